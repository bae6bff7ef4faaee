//! What a replay needs to know of the run behind a finding.

use std::path::PathBuf;

use hook_protocol::HookInput;

/// The event behind a finding, and how our own runs of it ended.
#[derive(Debug, Clone)]
pub(crate) struct Scene {
    pub(crate) event: HookInput,
    /// The files that were laid over the project.
    pub(crate) files: Vec<(PathBuf, String)>,
    /// The name of the project's folder, if the fault needs a special one.
    pub(crate) project_name: Option<&'static str>,
    pub(crate) ending: Ending,
    /// How the control run ended, which lacked the cause of the fault.
    pub(crate) control: Option<Ending>,
}

/// As much of a run's end as stays the same from one session to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Ending {
    code: Option<i32>,
    has_stdout: bool,
    has_stderr: bool,
}

impl Ending {
    pub(crate) fn of(code: Option<i32>, stdout: &str, stderr: &str) -> Self {
        Self { code, has_stdout: !stdout.trim().is_empty(), has_stderr: !stderr.trim().is_empty() }
    }

    /// Whether the exit code or stderr shows that something went wrong.
    pub(crate) fn shows_trouble(self) -> bool {
        self.code != Some(0) || self.has_stderr
    }
}
