//! What a host is told about an event.

use hook_delivery::Reaction;
use run_script::{Exit, ScriptResult};

/// What the hooks of one event did, and what the agent is to do now.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub struct Response {
    /// What to do, unless the user approves something. Its text is for the next request to the
    /// model, and includes that of hooks in the background which have ended since the last event.
    pub reaction: Reaction,
    /// If the action only lacks the user's approval: what to do instead, once they have given it.
    pub if_approved: Option<Reaction>,
    /// Each hook of the event, in the order of the config.
    pub hooks: Vec<HostedRun>,
}

/// What became of one hook on one event.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct HostedRun {
    /// The command, as the config has it.
    pub command: String,
    /// Whether it was started.
    pub ran: bool,
    /// Why, or why not.
    pub reason: String,
    /// What its process did, unless that was not started or is in the background.
    pub script: Option<ScriptResult>,
    /// How it failed, if it did. The harness carries on, so this is for the user to see.
    pub failure: Option<String>,
}

impl HostedRun {
    pub(super) fn finish(&mut self, result: Result<ScriptResult, String>, block_exit_code: i32) {
        match result {
            Ok(script) => {
                self.failure = failure(&script, block_exit_code);
                self.script = Some(script);
            }
            Err(cause) => self.not_started(&cause),
        }
    }

    pub(super) fn not_started(&mut self, cause: &str) {
        (self.ran, self.failure) = (false, Some(format!("was not started: {cause}")));
        cause.clone_into(&mut self.reason);
    }
}

/// Why no hook was given an event. To pass it over in silence would skip its guards.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EventError {
    /// It has no name.
    #[error("the event has no `{field}`")]
    #[non_exhaustive]
    Unnamed {
        /// The field for the name.
        field: &'static str,
    },
    /// The harness has no such event.
    #[error("there is no event `{name}`{}", meant.map(|it| format!("; send `{it}`")).unwrap_or_default())]
    #[non_exhaustive]
    Unknown {
        /// Its name.
        name: String,
        /// The event that was most likely meant.
        meant: Option<&'static str>,
    },
    /// It is about a tool, and names none.
    #[error("the event has no `tool_name`")]
    NoTool,
}

/// How a process failed, unless it succeeded or ended with the `block_exit_code`.
pub(super) fn failure(script: &ScriptResult, block_exit_code: i32) -> Option<String> {
    let ending = match script.exit {
        Exit::Code(code) if code == 0 || code == block_exit_code => return None,
        Exit::Code(code) => format!("exited with {code}"),
        Exit::Signal(signal) => format!("was killed by signal {signal}"),
        Exit::TimedOut => "timed out".to_owned(),
        Exit::Cancelled => "was cancelled".to_owned(),
    };
    // The last line is where an interpreter names the cause.
    Some(match script.stderr.text().trim().lines().next_back() {
        Some(line) => format!("{ending}: {}", line.chars().take(200).collect::<String>()),
        None => ending,
    })
}
