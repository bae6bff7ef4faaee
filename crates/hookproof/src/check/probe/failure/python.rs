//! Python's tracebacks.

use std::path::Path;

use walkdir::WalkDir;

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
            "ModuleNotFoundError" if self.comes_with_hook(quoted) => error(),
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

    /// Whether `module`, or what the hook imports from it, lies beside the hook's config. No
    /// installation would then help: its search path is wrong.
    fn comes_with_hook(&self, module: &str) -> bool {
        const DEPTH: usize = 2;
        let Some(home) = self.hook.plugin_root().or(self.hook.file.path.parent()) else {
            return false;
        };
        let imports =
            pattern!(r"(?m)^\s*(?:from|import) (\w+)\.(\w+)").captures_iter(&self.code.text);
        let mut inner = imports.filter(|found| found[1] == *module);
        let is_module =
            |path: &Path| path.join("__init__.py").is_file() || path.with_extension("py").is_file();
        let mut folders = WalkDir::new(home)
            .max_depth(DEPTH)
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_dir());
        let is_package = ["pyproject.toml", "setup.py"].iter().any(|name| home.join(name).exists());
        !is_package
            && (inner.any(|found| is_module(&home.join(&found[2])))
                || folders.any(|folder| is_module(&folder.path().join(module))))
    }
}
