//! Who is to blame for a program or a file that was not found.

use std::path::{Path, PathBuf};

use super::{Diagnosis, Failure};
use crate::lab::FileKind;
use crate::report::ReasonCode;
use crate::source::Language;
use crate::text::{base_name, is_among};

impl Diagnosis<'_> {
    /// The failure of a hook that could not start `program`.
    pub(super) fn not_found(&self, program: &str) -> Failure {
        let (hook, disk) = (self.bench.hook, self.bench.disk);
        let path = self.real(program);
        let is_bare = !program.contains('/');
        let is_script = Language::of_path(&path).is_some();
        let is_file = disk.kind(&path).is_some_and(|kind| kind != FileKind::Directory);
        // A plugin may expect to be installed in the home; a project's hook is dead for this user.
        let is_missing_for_user = hook.plugin_root().is_none()
            && is_script
            && !is_file
            && !path.starts_with(hook.project);
        let is_named_script =
            is_script || self.code.paths().any(|script| script.ends_with(program));
        let is_name = program.chars().all(|it| it.is_alphanumeric() || "_.+-@".contains(it));
        if is_bare && is_name && !is_named_script && !program.is_empty() {
            Failure::lacking(ReasonCode::NeedsProgram, program)
        } else if let Some(obstacle) = self.out_of_reach(&path).filter(|_| !is_missing_for_user) {
            obstacle
        } else if !is_bare && is_file {
            self.bad_interpreter(&path)
        } else if !is_script && is_system_path(&path) && !path.starts_with(hook.project) {
            Failure::lacking(ReasonCode::NeedsProgram, program)
        } else {
            Failure::MissingScript(program.to_owned())
        }
    }

    pub(super) fn missing_file(&self, file: &str) -> Failure {
        self.out_of_reach(&self.real(file)).unwrap_or_else(|| Failure::MissingFile(file.to_owned()))
    }

    /// A path that would be there once the project is built, or that confinement hides.
    fn out_of_reach(&self, path: &Path) -> Option<Failure> {
        const BUILT: &str = "node_modules venv .venv dist build target out vendor";
        let hook = self.bench.hook;
        let is_inside = self.code.roots.iter().any(|root| path.starts_with(root));
        let inner = path.strip_prefix(hook.project).unwrap_or(path);
        let shown = inner.to_string_lossy();
        let exists = self.bench.disk.kind(path).is_some();
        let is_cut_at_space = hook.project.to_string_lossy().starts_with(&*shown);
        let is_users = path.starts_with(&self.trial.setup.session.home) && !is_cut_at_space;
        if is_inside && !exists && inner.iter().any(|it| is_among(&it.to_string_lossy(), BUILT)) {
            Some(Failure::lacking(ReasonCode::NeedsBuild, &shown))
        } else if is_inside || is_cut_at_space {
            None
        } else if exists {
            Some(Self::hidden(path))
        } else {
            let text = format!("it needs {shown}, which lies outside the project");
            is_users.then(|| Failure::obstacle(ReasonCode::NeedsFile, text))
        }
    }

    fn bad_interpreter(&self, script: &Path) -> Failure {
        let disk = self.bench.disk;
        let text = disk.text(script).unwrap_or_default();
        let first_line = text.split('\n').next().unwrap_or_default();
        let Some(interpreter) =
            first_line.strip_prefix("#!").and_then(|it| it.split_whitespace().next())
        else {
            return Failure::obstacle(
                ReasonCode::NeedsProgram,
                "it starts a program for another system",
            );
        };
        let name = base_name(interpreter).trim_end_matches(|it: char| it.is_numeric() || it == '.');
        let is_common = is_among(name, "bash sh env node python") || !interpreter.starts_with('/');
        if first_line.ends_with('\r') {
            Failure::crlf()
        } else if is_common && disk.kind(Path::new(interpreter)).is_none() {
            Failure::BadInterpreter(
                format!("its first line names {interpreter}, which does not exist"),
                "start it with `#!/usr/bin/env` and the interpreter's name",
            )
        } else {
            Failure::lacking(ReasonCode::NeedsProgram, interpreter)
        }
    }

    /// Where a path that the hook saw lies on the disk.
    pub(super) fn real(&self, seen: &str) -> PathBuf {
        let setup = &self.trial.setup;
        let seen: PathBuf = setup.cwd.join(seen).components().collect();
        let root = self.bench.lab.session(None).project;
        seen.strip_prefix(&setup.session.project)
            .map_or_else(|_| seen.clone(), |inner| Path::new(&root).join(inner))
    }
}

fn is_system_path(path: &Path) -> bool {
    ["/usr", "/bin", "/sbin", "/opt", "/Applications", "/System", "/mnt/c"]
        .iter()
        .any(|prefix| path.starts_with(prefix))
}
