//! Python's tracebacks.

use super::{Diagnosis, Failure, captured};
use crate::pattern;

impl Diagnosis<'_> {
    pub(super) fn in_python(&self, stderr: &str) -> Option<Failure> {
        let first_file = captured(pattern!(r#"(?m)^  File "(.+)", line \d+"#), stderr)?;
        let is_own =
            self.code.is_named_in(first_file) || matches!(first_file, "<string>" | "<stdin>");
        let exception = pattern!(r"(?m)^([\w.]+(?:Error|Exception|Expired))\b:? ?(.*)");
        let found = exception.captures_iter(stderr).last()?;
        let (whole, class, message) = (found[0].trim(), &found[1], &found[2]);
        let quoted = captured(pattern!(r"'([^']*)'"), message).unwrap_or_default();
        let error = || Failure::ScriptError(whole.to_owned());
        Some(match class.rsplit('.').next().unwrap_or_default() {
            "ModuleNotFoundError" | "ImportError" => {
                Failure::not_installed(format_args!("the Python module `{quoted}`"))
            }
            _ if !is_own || self.relays_output() => return None,
            "SyntaxError" if message.contains("f-string") || stderr.contains("\n    type ") => {
                Failure::Environment("it needs a newer Python".to_owned())
            }
            "FileNotFoundError" if stderr.contains("subprocess.py") => self.not_found(quoted),
            "FileNotFoundError" => self.missing_file(quoted),
            "KeyError" if self.code.mentions("environ") && quoted == quoted.to_uppercase() => {
                self.unset(quoted).unwrap_or_else(error)
            }
            "PermissionError" | "OSError" | "CalledProcessError" | "TimeoutExpired"
            | "URLError" | "OperationalError" => {
                Failure::Environment(format!("it fails here with {whole}"))
            }
            _ => error(),
        })
    }
}
