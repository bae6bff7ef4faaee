//! The uncaught errors of Python and Node.js.

use std::path::Path;

use super::{Diagnosis, Failure};
use crate::report::ReasonCode;
use crate::text::{between, contains_any, is_among, is_word_char};

impl Diagnosis<'_> {
    pub(super) fn in_python(&self, errors: &str) -> Option<Failure> {
        let unstarted = errors.lines().find_map(|line| line.split_once(": No module named "));
        if let Some((_, module)) = unstarted.filter(|(program, _)| program.contains("python")) {
            return Some(Failure::lacking(ReasonCode::NeedsModule, module));
        }
        let first_file = between(errors, "  File \"", "\", line ")?;
        let is_own = self.code.named_in(first_file).is_some() || first_file.starts_with('<');
        let (whole, class, message) = errors.lines().rev().find_map(exception)?;
        let quoted = between(message, "'", "'").unwrap_or_default();
        let error = Failure::ScriptError(whole.to_owned());
        Some(match class {
            "ModuleNotFoundError" if self.comes_with_hook(quoted) => error,
            "ModuleNotFoundError" | "ImportError" => {
                Failure::lacking(ReasonCode::NeedsModule, quoted)
            }
            _ if !is_own || self.relays_output() => return None,
            "SyntaxError" if message.contains("f-string") || errors.contains("\n    type ") => {
                Failure::obstacle(ReasonCode::NeedsProgram, "it needs a newer Python")
            }
            "FileNotFoundError" if errors.contains("subprocess.py") => self.not_found(quoted),
            "FileNotFoundError" => self.missing_file(quoted),
            "KeyError" if self.code.mentions("environ") && quoted == quoted.to_uppercase() => {
                self.unset(quoted).unwrap_or(error)
            }
            "PermissionError" | "OSError" | "CalledProcessError" | "TimeoutExpired"
            | "URLError" | "OperationalError" => failing_here(whole),
            _ => error,
        })
    }

    /// Whether `module`, or what the hook imports from it, lies beside the hook's config. No
    /// installation would then help: its search path is wrong.
    fn comes_with_hook(&self, module: &str) -> bool {
        const MAX_DEPTH: usize = 4;
        let (hook, disk) = (self.bench.hook, self.bench.disk);
        let Some(home) = hook.plugin_root().or(hook.file.path.parent()) else {
            return false;
        };
        if ["pyproject.toml", "setup.py"].iter().any(|it| disk.kind(&home.join(it)).is_some()) {
            return false;
        }
        let is_module = |path: &Path, name: &str| {
            path.ends_with(format!("{name}.py")) || path.ends_with(format!("{name}/__init__.py"))
        };
        let inner = between(&self.code.text, &format!("from {module}."), " ");
        let inner = inner.and_then(|path| path.split('.').next());
        let own = disk.files().iter().filter_map(|path| path.strip_prefix(home).ok());
        own.filter(|path| path.iter().count() <= MAX_DEPTH).any(|path| {
            is_module(path, module)
                || inner.is_some_and(|it| path.starts_with(it) && is_module(path, it))
        })
    }

    pub(super) fn in_node(&self, errors: &str) -> Option<Failure> {
        const TOO_OLD: &str = "node: bad option|ERR_UNKNOWN_FILE_EXTENSION|ERR_REQUIRE_ESM|\
            ERR_UNKNOWN_BUILTIN_MODULE|does not provide an export named|EBADENGINE|.untyped|\
            ERR_UNSUPPORTED_ESM_URL_SCHEME";
        if contains_any(errors, TOO_OLD) {
            return Some(Failure::obstacle(
                ReasonCode::NeedsProgram,
                "it needs a newer Node.js, or Bun",
            ));
        }
        let mut lines = errors
            .lines()
            .filter(|line| line.split([':', ' ']).next().is_some_and(|it| it.ends_with("Error")));
        let error = lines.next()?;
        let unresolved = between(error, "Cannot find module '", "'");
        if let Some(module) = unresolved.or(between(error, "Cannot find package '", "'")) {
            return Some(if module.starts_with(['/', '.']) {
                self.not_found(module)
            } else {
                Failure::lacking(ReasonCode::NeedsModule, module)
            });
        }
        if !errors.contains("\nNode.js v") || self.relays_output() {
            return None;
        }
        let spawned = error.strip_suffix(" ENOENT").filter(|start| start.contains("spawn"));
        Some(if let Some(program) = spawned.and_then(|start| start.rsplit(' ').next()) {
            self.not_found(program)
        } else if let Some(file) = between(error, "'", "'").filter(|_| error.contains("ENOENT")) {
            self.missing_file(file)
        } else if contains_any(error, "Command failed|EACCES|EROFS|EPERM") {
            failing_here(error)
        } else {
            Failure::ScriptError(error.to_owned())
        })
    }
}

fn failing_here(error: &str) -> Failure {
    Failure::obstacle(ReasonCode::FailsHere, format!("it fails here with {error}"))
}

/// The whole of `line`, its class and its message, if it is the last line of a traceback.
fn exception(line: &str) -> Option<(&str, &str, &str)> {
    let (name, message) = line.split_once(':').unwrap_or((line, ""));
    let class = name.rsplit('.').next()?;
    let is_name = name.chars().all(|char| is_word_char(char) || char == '.');
    let is_exception = ["Error", "Exception", "Expired"].iter().any(|end| class.ends_with(end));
    (is_name && (is_exception || is_among(name, "re.error"))).then_some((
        line.trim(),
        class,
        message,
    ))
}
