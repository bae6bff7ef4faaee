"""Python imports this through PYTHONPATH. It logs what a hook's own code does.

trace/log.rs describes the records.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import FrameType
    from typing import Any

MAX_RECORDS = 20_000
ROOTS = tuple(root + "/" for root in os.environ.get("HOOKPROOF_ROOTS", "").split(":"))
INPUTS = [text.lower() for text in os.environ.get("HOOKPROOF_INPUTS", "").split("\x1f") if text]
EVENT_KEYS = set(os.environ.get("HOOKPROOF_EVENT_KEYS", "").split())
INLINE = ("<string>", "<stdin>")

logged: set[str] = set()
lines_run: set[tuple[object, int]] = set()
own_files: dict[str, bool] = {}
log_file = -1


def is_own(file: str) -> bool:
    if file not in own_files:
        is_library = "/site-packages/" in file or "venv/" in file or file.startswith("<")
        own_files[file] = file in INLINE or (not is_library and os.path.abspath(file).startswith(ROOTS))
    return own_files[file]


def is_own_frame(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    # Libraries compile text too, which has the same name as code on the command line.
    return is_own(file) and (file not in INLINE or frame.f_globals.get("__name__") == "__main__")


def caller(depth: int) -> FrameType | None:
    """The hook's own frame, if it is at most `depth` library calls away."""
    frame: FrameType | None = sys._getframe(1)
    while frame and depth >= 0 and "importlib" not in frame.f_code.co_filename:
        if is_own_frame(frame):
            return frame
        depth -= frame.f_code.co_filename != __file__
        frame = frame.f_back
    return None


def log(kind: str, frame: FrameType | None, *fields: object) -> None:
    if frame is None or len(logged) > MAX_RECORDS:
        return
    place = [kind, frame.f_code.co_filename, str(frame.f_lineno)]
    record = "\x1f".join(place + [str(field)[:2000] for field in fields])
    if record not in logged:
        logged.add(record)
        ending = "\x1ecut" if len(logged) > MAX_RECORDS else ""
        os.write(log_file, f"\x1e{record}{ending}".encode(errors="replace"))


def log_test(how: str, subject: object, pattern: object, holds: object, depth: int = 0) -> None:
    if not isinstance(subject, str):
        return
    text = str.lower(subject)
    if text and any(text in known or known in text for known in INPUTS):
        for one in pattern if isinstance(pattern, tuple) else [pattern]:
            if isinstance(one, str):
                log("test", caller(depth), how, subject, one, int(bool(holds)))


class Text(str):
    """A string of the event, which logs what it is tested against."""

    __slots__ = ()
    __hash__ = str.__hash__


def watched(value: Any, path: str = "") -> Any:
    if type(value) is str:
        return Text(value)
    if type(value) in (list, tuple):
        return type(value)(watched(item, path) for item in value)
    if type(value) is dict:
        fields = Fields((key, watched(item, f"{path}{key}.")) for key, item in value.items())
        fields.path = path
        return fields
    return value


def watch_test(method: str, how: str) -> None:
    real = getattr(str, method)

    def test(self: Text, other: Any, *rest: Any) -> Any:
        result = real(self, other, *rest)
        holds = {"find": result != -1, "__ne__": not result is True}.get(method, result is True)
        log_test(how, self, other, holds)
        return result

    setattr(Text, method, test)


def watch_results(method: str) -> None:
    real = getattr(str, method)

    def derive(self: Text, *arguments: Any, **options: Any) -> Any:
        return watched(real(self, *arguments, **options))

    setattr(Text, method, derive)


class Fields(dict):  # type: ignore[type-arg]
    """An object of the event, which logs the keys that are sought in it."""

    path = ""

    def __contains__(self, key: object) -> bool:
        is_sent = dict.__contains__(self, key)
        log("field", caller(0), f"{self.path}{key}", int(is_sent))
        return is_sent

    def __getitem__(self, key: str) -> Any:
        self.__contains__(key)
        return dict.__getitem__(self, key)

    def get(self, key: str, default: Any = None) -> Any:
        return dict.__getitem__(self, key) if key in self else default


# An error names the class of its value, and may end up in a report.
Text.__name__, Fields.__name__ = "str", "dict"


class Pattern:
    """A compiled regex, which logs what it is tried on."""

    def __init__(self, real: Any) -> None:
        self.real = real

    def __getattr__(self, name: str) -> Any:
        member = getattr(self.real, name)
        if name not in ("search", "match", "fullmatch", "findall", "finditer"):
            return member

        def test(string: Any, *rest: Any, **options: Any) -> Any:
            source = self.real.pattern
            is_anchored = name.endswith("match")
            holds = member(string) if is_anchored else self.real.search(string)
            if isinstance(source, str):
                source = ("(?x)" if self.real.flags & 64 else "") + source
                log_test("regex", string, f"^(?:{source})" if is_anchored else source, holds, 1)
            return member(string, *rest, **options)

        return test


class Stdin:
    """Stdin, which logs how much each read of the whole gets."""

    def __init__(self, real: Any) -> None:
        self.real = real

    def __getattr__(self, name: str) -> Any:
        log("input", caller(1))
        return getattr(self.real, name)

    def __iter__(self) -> Iterator[str]:
        log("input", caller(1))
        return iter(self.real)

    def read(self, size: int = -1) -> Any:
        text = self.real.read(size)
        if size < 0:
            log("stdin", caller(1), len(text))
        else:
            log("input", caller(1))
        return watched(text)


def watch_json() -> None:
    import json

    real = json.loads

    def loads(text: Any, **options: Any) -> Any:
        value = real(text, **options)
        return watched(value) if type(value) is dict and EVENT_KEYS <= value.keys() else value

    json.loads = loads  # type: ignore[assignment]


def watch_patterns() -> None:
    import fnmatch
    import re

    real_compile, real_match = re._compile, fnmatch.fnmatchcase  # type: ignore[attr-defined]

    def compile_pattern(pattern: Any, flags: int) -> Any:
        real = real_compile(pattern.real if isinstance(pattern, Pattern) else pattern, flags)
        return Pattern(real) if caller(1) else real

    def match(name: Any, pat: Any) -> bool:
        holds = real_match(name, pat)
        log_test("glob", name, pat, holds, 2)
        return holds

    re._compile, fnmatch.fnmatchcase = compile_pattern, match  # type: ignore[attr-defined]


def watch_files() -> None:
    real_stat = os.stat

    def log_file_use(path: Any, use: str) -> None:
        frame = caller(5) if isinstance(path, (str, os.PathLike)) else None
        if frame:
            exists = os.access(path, os.F_OK)
            log("file", frame, os.path.abspath(path), use, int(exists))

    def stat(path: Any, **options: Any) -> os.stat_result:
        asker = sys._getframe(1)
        if asker.f_code.co_name == "stat" and asker.f_back:
            asker = asker.f_back
        is_folder = asker.f_code.co_name in ("isdir", "is_dir")
        log_file_use(path, "lists" if is_folder else "seeks")
        return real_stat(path, **options)

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and arguments[2] & os.O_ACCMODE != os.O_WRONLY:
            log_file_use(arguments[0], "reads")
        elif event in ("os.listdir", "os.scandir"):
            log_file_use(arguments[0], "lists")
        elif event == "glob.glob":
            log_file_use(arguments[0], "seeks")
        elif event == "pathlib.Path.glob":
            log_file_use(os.path.join(*arguments[:2]), "seeks")
        elif event == "subprocess.Popen":
            log("starts", caller(6), *arguments[1])

    os.stat = stat  # type: ignore[assignment]
    sys.addaudithook(audit)


def watch_variables() -> None:
    environment = type(os.environ)
    real = environment.__getitem__

    def get(self: Any, name: str) -> Any:
        try:
            return real(self, name)
        except KeyError:
            log("unset", caller(2), name)
            raise

    environment.__getitem__ = get  # type: ignore[method-assign, assignment]


def trace_line(frame: FrameType, event: str, value: Any) -> Callable[..., Any]:
    if event == "line":
        line = (frame.f_code, frame.f_lineno)
        if line not in lines_run:
            lines_run.add(line)
            log("line", frame)
    elif event == "exception" and value[0] is SystemExit:
        code = getattr(value[1], "code", value[1])
        if not (value[2] and value[2].tb_next and is_own_frame(value[2].tb_next.tb_frame)):
            log("exit", frame, code if isinstance(code, int) else int(code is not None))
    elif event == "exception" and value[0] not in (StopIteration, GeneratorExit):
        log("error", frame, value[0].__name__, value[1])
    return trace_line


def trace_wait(frame: FrameType, event: str, status: Any) -> Callable[..., Any]:
    if event == "return" and isinstance(status, int):
        words = frame.f_locals["self"].args
        words = ["sh", "-c", words] if isinstance(words, str) else words
        log("ran", caller(6), status, "other", "", "", *words)
    return trace_wait


def trace_call(frame: FrameType, _event: str, _value: Any) -> Callable[..., Any] | None:
    code = frame.f_code
    if own_files.get(code.co_filename, True) and is_own_frame(frame):
        return trace_line
    return trace_wait if code.co_name == "wait" and code.co_filename.endswith("subprocess.py") else None


def install() -> None:
    global log_file
    log_file = os.open(os.environ["HOOKPROOF_PROBES"] + "/log", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    own_files[__file__] = False
    tests = {"__contains__": "contains", "find": "contains", "startswith": "starts", "endswith": "ends"}
    for method, how in {**tests, "__eq__": "equals", "__ne__": "equals"}.items():
        watch_test(method, how)
    for method in "lower upper casefold strip lstrip rstrip replace split rsplit splitlines __getitem__".split():
        watch_results(method)
    watch_json()
    watch_patterns()
    watch_variables()
    watch_files()
    sys.stdin = Stdin(sys.stdin)
    sys.settrace(trace_call)


program = getattr(sys, "argv", ["-m"])[0]
if program in ("", "-", "-c") or (program != "-m" and is_own(program)):
    install()
