//! What came of a run.

use std::fmt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use crate::{Calls, Confinement, EgressAttempt, Output, Write};

/// What came of a run. A record is `None` when it was not kept, and empty when nothing happened.
#[doc(alias("ScriptRunResult", "ScriptSpawnResult"))]
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScriptResult {
    /// How the command ended.
    pub exit: Exit,
    /// Its standard output.
    pub stdout: Output,
    /// Its standard error.
    pub stderr: Output,
    /// The time from its start until it had exited and its pipes were closed or given up.
    pub elapsed: Duration,
    /// What its children did after it had exited.
    pub leftovers: Leftovers,
    /// The paths that it left changed, sorted. A directory is listed only if nothing in it is.
    pub writes: Option<Vec<Write>>,
    /// The paths that it tried to change and confinement kept it from, sorted.
    pub refused_writes: Option<Vec<PathBuf>>,
    /// The paths that it was free to change and tried to, but left as they were, sorted. A file
    /// that it created and removed again is one.
    pub transient_writes: Option<Vec<PathBuf>>,
    /// The destinations that it tried to reach, each once, in order of first attempt.
    pub egress: Option<Vec<EgressAttempt>>,
    /// The programs that it started and the paths that it looked up, if that was asked for.
    pub calls: Option<Calls>,
    /// `None` unless they were asked for, and none can be missing.
    #[doc(hidden)]
    pub sources: Option<crate::Sources>,
    /// The limits of confinement that it ran into.
    pub limits_reached: Vec<Limit>,
    /// The confinement that it really had; `None` if it had none.
    pub confinement: Option<Confinement>,
}

impl ScriptResult {
    /// The result of an unconfined command that printed nothing, as a start for a fake one.
    pub fn new(exit: Exit) -> Self {
        Self {
            exit,
            stdout: Output::default(),
            stderr: Output::default(),
            elapsed: Duration::ZERO,
            leftovers: Leftovers::default(),
            writes: None,
            refused_writes: None,
            transient_writes: None,
            egress: None,
            calls: None,
            sources: None,
            limits_reached: Vec::new(),
            confinement: None,
        }
    }

    /// Replaces the standard output.
    #[must_use]
    pub fn with_stdout(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { stdout: Output { kept: bytes.into(), dropped: 0 }, ..self }
    }

    /// Replaces the standard error.
    #[must_use]
    pub fn with_stderr(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { stderr: Output { kept: bytes.into(), dropped: 0 }, ..self }
    }

    /// The content that the command left in a file that it created or modified. The path is spelled
    /// as in [`Write::path`].
    pub fn written(&self, path: impl AsRef<Path>) -> Option<&[u8]> {
        self.writes.as_ref()?.iter().find(|write| write.path == path.as_ref())?.content()
    }

    pub(crate) fn reach(&mut self, limit: Limit) {
        if !self.limits_reached.contains(&limit) {
            self.limits_reached.push(limit);
        }
    }
}

/// How a command ended.
///
/// The set is closed, so match it without a wildcard. A command that is killed at a [`Limit`] ends
/// by a signal, and the limit is in [`ScriptResult::limits_reached`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Exit {
    /// It exited with this code.
    Code(i32),
    /// This signal killed it.
    Signal(i32),
    /// It was killed at its deadline.
    TimedOut,
    /// It was killed, or never started, because its token was cancelled.
    Cancelled,
}

impl Exit {
    /// The exit code, if the command exited by itself.
    pub fn code(self) -> Option<i32> {
        match self {
            Self::Code(code) => Some(code),
            Self::Signal(_) | Self::TimedOut | Self::Cancelled => None,
        }
    }

    /// Whether it exited with code 0.
    pub fn is_success(self) -> bool {
        self == Self::Code(0)
    }

    pub(crate) fn from_status(status: ExitStatus) -> Self {
        status.code().map_or_else(|| Self::Signal(status.signal().unwrap_or(0)), Self::Code)
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exit {code}"),
            Self::Signal(signal) => write!(f, "killed by signal {signal}"),
            Self::TimedOut => f.write_str("timed out"),
            Self::Cancelled => f.write_str("cancelled"),
        }
    }
}

/// What a command's children were doing when the grace after its exit was over.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Leftovers {
    /// Some were still running.
    pub outlived: bool,
    /// Some still held its stdout or stderr open.
    pub held_pipes: bool,
}

/// A limit of confinement. A command that ran into one may have failed through no fault of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Limit {
    /// It filled its disk.
    Disk,
    /// It had too many processes and was killed.
    Processes,
    /// It did more than is recorded, so the lists of writes or egress are incomplete.
    Record,
}
