"""Stands in for a module that `uv run` would have installed. It can be imported, and not used."""


class Absent:
    def __call__(self, *arguments: object, **options: object) -> None:
        # Settings from a file are optional, and the check has its own.
        if __name__ != "dotenv":
            raise ModuleNotFoundError(f"No module named '{__name__}'")


def __getattr__(name: str) -> Absent:
    if name.startswith("__"):
        raise AttributeError(name)
    return Absent()
