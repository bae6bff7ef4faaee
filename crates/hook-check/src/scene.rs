//! What a replay or a drafted test needs to know of a run.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hook_delivery::Judgement;
use hook_protocol::HookInput;

use crate::lab::Staged;
use crate::trial::Trial;
use crate::world::StandIn;

/// The event behind a finding, and how our own runs of it ended.
#[derive(Debug, Clone)]
pub struct Scene {
    /// What the hook got.
    pub event: HookInput,
    /// The files that were laid over the project.
    pub files: Vec<(PathBuf, String)>,
    /// The name of the project's folder, if the fault needs a special one.
    pub project_name: Option<&'static str>,
    /// How the run ended.
    pub ending: Ending,
    /// How the control run ended, which lacked the cause of the fault.
    pub control: Option<Ending>,
}

/// As much of a run's end as stays the same from one session to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ending {
    code: Option<i32>,
    has_stdout: bool,
    has_stderr: bool,
}

impl Ending {
    /// The ending of a run with this exit code and these streams.
    pub fn of(code: Option<i32>, stdout: &str, stderr: &str) -> Self {
        Self { code, has_stdout: !stdout.trim().is_empty(), has_stderr: !stderr.trim().is_empty() }
    }

    /// Whether the exit code or stderr shows that something went wrong.
    pub fn shows_trouble(self) -> bool {
        self.code != Some(0) || self.has_stderr
    }
}

/// The smallest run in which a working hook did the most that it was seen to do.
#[derive(Debug, Clone)]
pub struct Witness {
    /// What the hook got.
    pub event: HookInput,
    /// The files that were laid over the project.
    pub files: Vec<(PathBuf, String)>,
    /// The programs that were replaced.
    pub stand_ins: BTreeMap<String, StandIn>,
    /// What the harness makes of the run.
    pub judged: Judgement,
    /// The paths that the hook changed.
    pub writes: Vec<PathBuf>,
}

impl Trial {
    pub(crate) fn ending(&self) -> Ending {
        Ending::of(self.run.code, &self.run.stdout, &self.run.stderr)
    }

    /// Its files, if they are all that it needs and lie in the project.
    fn portable_files(&self) -> Option<Vec<(PathBuf, String)>> {
        let world = &self.experiment.world;
        let needs_git = world.branch.is_some() || world.commit.is_some() || world.is_file_tracked;
        if needs_git || world.is_session_long || !world.variables.is_empty() {
            return None;
        }
        let mut files = Vec::new();
        for (path, staged) in &self.setup.files {
            match staged {
                Staged::File(text) if path.is_relative() => {
                    files.push((path.clone(), text.clone()));
                }
                Staged::Directory if self.setup.cwd.ends_with(path) => {}
                _ => return None,
            }
        }
        Some(files)
    }

    /// Its scene, if any session could repeat it.
    pub(crate) fn scene(&self) -> Option<Scene> {
        Some(Scene {
            event: self.event().clone(),
            files: self.portable_files().filter(|_| self.setup.stand_ins.is_empty())?,
            project_name: self.setup.project_name,
            ending: self.ending(),
            control: None,
        })
    }

    pub(crate) fn witness(&self) -> Option<Witness> {
        Some(Witness {
            event: self.event().clone(),
            files: self.portable_files()?,
            stand_ins: self.setup.stand_ins.clone(),
            judged: self.judged.clone(),
            writes: self.writes().map(|write| write.path.clone()).collect(),
        })
    }
}
