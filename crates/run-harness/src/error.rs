//! Why a session could not be had.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use run_script::Exit;

/// Why a harness could not be run, or could not be made to do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no driver for a harness of this name.
    #[error("cannot drive a harness named `{name}`; the known ones are {}", known.join(", "))]
    #[non_exhaustive]
    UnknownHarness {
        /// The name that was asked for.
        name: String,
        /// The names that there are.
        known: Vec<&'static str>,
    },

    /// The harness's binary is missing.
    #[error(
        "cannot find the {harness} binary `{}`: install it, or name it in {variable}",
        program.display()
    )]
    #[non_exhaustive]
    NotFound {
        /// The harness's name.
        harness: &'static str,
        /// The name or path that was looked for.
        program: PathBuf,
        /// The environment variable that names the binary.
        variable: &'static str,
    },

    /// The session's directories, servers or pipes could not be set up.
    #[error("cannot {action}")]
    #[non_exhaustive]
    Io {
        /// What was being done.
        action: String,
        /// The cause.
        source: io::Error,
    },

    /// The harness could not be confined with the project and the staged files, so it did not
    /// start.
    #[error(transparent)]
    Confinement(#[from] run_script::Error),

    /// The harness did not do its part. Its processes are gone.
    #[error("the harness {failure}{}", indented(stderr))]
    #[non_exhaustive]
    Harness {
        /// What went wrong.
        failure: Failure,
        /// The end of the harness's error output.
        stderr: String,
    },

    /// The harness asked the model for more replies than the script has.
    #[error("the harness asked for more replies to the prompt {prompt:?} than the script has")]
    #[non_exhaustive]
    PastScript {
        /// The prompt whose replies ran out.
        prompt: String,
    },

    /// The script calls a tool that the harness does not have.
    #[error("the harness has no tool named `{tool}`")]
    #[non_exhaustive]
    UnknownTool {
        /// The tool's name.
        tool: String,
    },

    /// The harness cannot be made to fire this event. That says nothing about the hooks.
    #[error("cannot trigger {event}: {why}")]
    #[non_exhaustive]
    CannotTrigger {
        /// The event's name.
        event: String,
        /// What stands in the way.
        why: String,
    },

    /// A line is not shaped like a recording.
    #[error("not a recording")]
    BadRecording(#[source] serde_json::Error),
}

/// How a harness let a session down.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// It was still running at the deadline.
    #[error("did not finish within {0:?}")]
    Hung(Duration),
    /// It ended before its work was done, with this status as a shell reports it.
    #[error("ended early with exit status {0}")]
    Crashed(i32),
    /// It ran to its end without a request or a hook.
    #[error("never called the model")]
    NeverCalledModel,
    /// It does not hand its shell commands to the stand-in, so that they would really run.
    #[error("does not use the stand-in shell, so its commands cannot be made inert")]
    ShellNotInert,
}

impl Error {
    pub(crate) fn io(action: impl Into<String>) -> impl FnOnce(io::Error) -> Self {
        |source| Self::Io { action: action.into(), source }
    }
}

impl Failure {
    /// What it means that a run with this `timeout` came to `exit` before its work was done.
    pub(crate) fn of(exit: Exit, timeout: Duration) -> Self {
        match exit {
            Exit::Code(code) => Self::Crashed(code),
            Exit::Signal(signal) => Self::Crashed(128 + signal),
            Exit::TimedOut | Exit::Cancelled => Self::Hung(timeout),
        }
    }
}

/// Indents a program's output below a message, with its control characters made harmless.
fn indented(stderr: &str) -> String {
    let stderr = stderr.trim();
    if stderr.is_empty() {
        return "; its stderr is empty".to_owned();
    }
    let lines = stderr.lines().map(|line| line.replace(char::is_control, " "));
    lines.fold("; its stderr:".to_owned(), |text, line| text + "\n    " + &line)
}
