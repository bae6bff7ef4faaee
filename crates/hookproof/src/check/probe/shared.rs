//! What the runs of all hooks share.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use run_script::{Entry, RunOptions, Rung, run_script};

use crate::check::stimuli::Examples;
use crate::project::Project;

/// How hooks are run.
#[derive(Debug)]
pub(in crate::check) enum Mode {
    Confined(Rung),
    /// Unconfined, in a copy of the project.
    Trusted,
    /// Not at all, for this reason.
    ConfigOnly(String),
}

impl Mode {
    pub(in crate::check) fn choose(trusted: bool, project: &Path) -> Self {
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

    pub(in crate::check) fn name(&self) -> String {
        match self {
            Self::Confined(rung) => rung.name(),
            Self::Trusted => "trusted",
            Self::ConfigOnly(_) => "not-run",
        }
        .to_owned()
    }

    pub(in crate::check) fn excuse(&self) -> Option<&str> {
        if let Self::ConfigOnly(reason) = self { Some(reason) } else { None }
    }
}

#[derive(Debug)]
pub(in crate::check) struct Shared<'a> {
    project: &'a Project,
    pub(in crate::check) mode: Mode,
    pub(super) patience: Duration,
    examples: OnceLock<Examples>,
    repository: OnceLock<Vec<(PathBuf, Entry)>>,
}

impl<'a> Shared<'a> {
    pub(in crate::check) fn new(project: &'a Project, mode: Mode, patience: Duration) -> Self {
        Self { project, mode, patience, examples: OnceLock::new(), repository: OnceLock::new() }
    }

    pub(super) fn examples(&self) -> &Examples {
        self.examples.get_or_init(|| Examples::of(self.project))
    }

    /// The files that make the project a git repository with one commit, unless it is one already.
    /// A plugin or an unpacked package is none, but the projects that its hooks run in are.
    pub(in crate::check) fn repository(&self) -> &[(PathBuf, Entry)] {
        self.repository.get_or_init(|| stand_in_repository(self.project))
    }
}

fn stand_in_repository(project: &Project) -> Vec<(PathBuf, Entry)> {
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
    let options = RunOptions::new().project(project.root()).stage(".git", Entry::Directory);
    let made = run_script(&script, &options).ok().and_then(|result| result.writes);
    let entries = made.into_iter().flatten().filter_map(|write| Some((write.path, write.entry?)));
    let inner = entries.filter(|(path, _)| path.starts_with(".git"));
    std::iter::once((PathBuf::from(".git"), Entry::Directory)).chain(inner).collect()
}
