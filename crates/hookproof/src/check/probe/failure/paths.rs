//! Who is to blame for a program or a file that was not found.

use std::path::{Path, PathBuf};

use super::{Diagnosis, Failure};
use crate::check::code::is_script;
use crate::pattern;
use crate::project::read_text;

impl Diagnosis<'_> {
    /// The failure of a hook that could not start `program`.
    pub(super) fn not_found(&self, program: &str) -> Failure {
        let path = self.real(program);
        let is_bare = !program.contains('/');
        // A plugin may expect to be installed in the home; a project's hook is dead for this user.
        let is_missing_for_user = self.hook.plugin_root().is_none()
            && is_script(&path)
            && !path.starts_with(self.hook.project)
            && !path.exists();
        let is_named_script =
            is_script(&path) || self.code.scripts.iter().any(|script| script.ends_with(program));
        if is_bare && !is_named_script && pattern!(r"^[\w.+-]+$").is_match(program) {
            Failure::not_installed(format_args!("`{program}`"))
        } else if let Some(obstacle) = self.out_of_reach(&path).filter(|_| !is_missing_for_user) {
            obstacle
        } else if !is_bare && path.is_file() {
            Self::bad_interpreter(&path)
        } else if !path.starts_with(self.hook.project) && is_system_program(&path) {
            Failure::not_installed(program)
        } else {
            Failure::MissingScript(program.to_owned())
        }
    }

    pub(super) fn missing_file(&self, file: &str) -> Failure {
        self.out_of_reach(&self.real(file)).unwrap_or_else(|| Failure::MissingFile(file.to_owned()))
    }

    /// A path that would be there once the project is built, or that confinement hides.
    fn out_of_reach(&self, path: &Path) -> Option<Failure> {
        let is_inside = path.starts_with(self.hook.project)
            || self.hook.plugin_root().is_some_and(|root| path.starts_with(root));
        let shown = path.strip_prefix(self.hook.project).unwrap_or(path).to_string_lossy();
        let is_users = path.starts_with(run_script::confined_home())
            && !self.hook.project.to_string_lossy().starts_with(&*shown);
        if is_inside
            && !path.exists()
            && pattern!(r"(^|/)(node_modules|\.?venv|dist|build|target|out|vendor/bin)/")
                .is_match(&shown)
        {
            Some(Failure::Environment(format!(
                "it needs {shown}, which has not been built or installed"
            )))
        } else if !is_inside && (is_users || path.is_file()) {
            Some(Failure::Environment(format!("it needs {shown}, which lies outside the project")))
        } else {
            None
        }
    }

    fn bad_interpreter(script: &Path) -> Failure {
        let text = read_text(script).unwrap_or_default();
        let first_line = text.split('\n').next().unwrap_or_default();
        let interpreter =
            first_line.trim_start_matches("#!").split_whitespace().next().unwrap_or_default();
        let is_common =
            pattern!(r"(^|/)(bash|sh|env|node|python[\d.]*)$|^[^/]").is_match(interpreter);
        if first_line.ends_with('\r') {
            Failure::crlf()
        } else if first_line.starts_with("#!") && is_common && !Path::new(interpreter).exists() {
            Failure::BadInterpreter(
                format!("its first line names {interpreter}, which does not exist"),
                "start it with `#!/usr/bin/env` and the interpreter's name",
            )
        } else {
            Failure::not_installed(interpreter)
        }
    }

    /// Where a path that the hook saw lies on disk.
    pub(super) fn real(&self, seen: &str) -> PathBuf {
        let seen: PathBuf = self.cwd.join(seen).components().collect();
        seen.strip_prefix(self.root)
            .map_or_else(|_| seen.clone(), |inner| self.hook.project.join(inner))
    }
}

fn is_system_program(path: &Path) -> bool {
    !is_script(path)
        && ["/usr", "/bin", "/sbin", "/Applications", "/System", "/mnt/c"]
            .iter()
            .any(|prefix| path.starts_with(prefix))
}
