//! How the hooks of a project are run, and the runs of git that a check makes for itself.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use run_script::{Entry, RunOptions, Rung, ScriptResult, run_script};

use crate::project::Project;

#[derive(Debug)]
pub(super) enum Mode {
    Confined(Rung),
    /// Unconfined, in a copy of the project.
    Trusted,
    /// Not at all, for this reason.
    ConfigOnly(String),
}

impl Mode {
    pub(super) fn choose(trusted: bool, project: &Path) -> Self {
        let support = run_script::confinement_support();
        match support.rung {
            _ if trusted => Self::Trusted,
            Some(_) if run_script::confined_home().starts_with(project) => {
                let reason = "the project holds your home, so confinement would hide no secret; \
                              check a project below it";
                Self::ConfigOnly(reason.to_owned())
            }
            Some(rung) => Self::Confined(rung),
            None => Self::ConfigOnly(support.to_string()),
        }
    }

    pub(super) fn name(&self) -> String {
        match self {
            Self::Confined(rung) => rung.name(),
            Self::Trusted => "trusted",
            Self::ConfigOnly(_) => "not-run",
        }
        .to_owned()
    }

    pub(super) fn excuse(&self) -> Option<&str> {
        if let Self::ConfigOnly(reason) = self { Some(reason) } else { None }
    }

    /// The files and folders of the project that git does not track. Outside a repository they are
    /// those that git would ignore. Where git cannot tell, the whole project counts as untracked.
    pub(super) fn untracked(&self, project: &Project) -> Vec<PathBuf> {
        const LIST: &str = "git -c safe.directory='*' ls-files -z --others --directory";
        let script = format!("{LIST} || {{ git init -q && {LIST} --ignored --exclude-standard; }}");
        let listing = self.git(project, &script, Vec::new());
        let Some(listing) =
            listing.filter(|it| it.exit.code() == Some(0) && !it.stdout.is_truncated())
        else {
            return vec![project.root().to_owned()];
        };
        let names = listing.stdout.bytes().split(|byte| *byte == 0).filter(|it| !it.is_empty());
        names.map(|name| project.root().join(OsStr::from_bytes(name))).collect()
    }

    /// The files that make the project a git repository with one commit, unless it is in one. A
    /// plugin or an unpacked package is not, but the projects that its hooks run in are.
    pub(super) fn stand_in_repository(&self, project: &Project) -> Vec<(PathBuf, Entry)> {
        const MAX_COMMITTED_FILES: usize = 200;
        if run_script::repository_root(project.root()).is_some() {
            return Vec::new();
        }
        let is_small = project.files().len() <= MAX_COMMITTED_FILES;
        let add = if is_small { "git add -A" } else { "echo '*' >.git/info/exclude" };
        let script = format!(
            "git init -q --template= -b main && mkdir -p .git/info && git config user.name dev \
             && git config user.email dev@example.com && {add} && git commit -q --allow-empty -m start"
        );
        let mut entries = vec![(PathBuf::from(".git"), Entry::Directory)];
        let made = self.git(project, &script, entries.clone()).and_then(|result| result.writes);
        let made = made.into_iter().flatten().filter(|write| write.path.starts_with(".git"));
        entries.extend(made.filter_map(|write| Some((write.path, write.entry?))));
        entries
    }

    /// A repository's config can make git start programs, so git runs as a hook would.
    fn git(
        &self,
        project: &Project,
        script: &str,
        files: Vec<(PathBuf, Entry)>,
    ) -> Option<ScriptResult> {
        let options = RunOptions::new().project(project.root()).output_cap(8 << 20);
        let options = match self {
            Self::Confined(_) => project.sandbox.prepare(options.trusted(false), files),
            Self::Trusted => project.sandbox.prepare(options.trusted(true).in_copy(true), files),
            Self::ConfigOnly(_) => return None,
        };
        run_script(script, &options).ok()
    }
}
