//! What a program that runs its users' hooks needs from a contract, apart from starting processes.

mod index;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

pub(crate) use self::index::ToolIndex;

/// The longest value that is put in a variable. Linux starts no process with one over 128 KiB.
const MAX_VARIABLE_BYTES: usize = 120_000;

/// A host's contract with its hooks. A loaded config implements it.
///
/// For each event a dispatcher asks for [`hooks_for`](Self::hooks_for), and then takes each hook
/// through [`launch`](Self::launch), [`judge`](Self::judge) and [`absorb`](Self::absorb). A method
/// that a later release adds will have a default.
pub trait Dialect: Send + Sync {
    /// What the host reports.
    type Event: Clone;
    /// One configured hook.
    type Hook;
    /// What one run of a hook comes to.
    type Verdict;
    /// What the host is told once the hooks of an event have run.
    type Answer;

    /// How many hooks there are.
    fn hook_count(&self) -> usize;

    /// The hooks that `event` sets off, in the order in which they run.
    fn hooks_for(&self, event: &Self::Event) -> Vec<&Self::Hook>;

    /// Puts the time, in RFC 3339, on an event that should have one and lacks it.
    fn stamp(_event: &mut Self::Event, _now: impl FnOnce() -> String) {}

    /// How to start `hook` for `event`.
    fn launch(&self, hook: &Self::Hook, event: &Self::Event) -> Launch;

    /// Judges one run, and logs what went wrong in it.
    fn judge(&self, hook: &Self::Hook, event: &Self::Event, outcome: Outcome) -> Self::Verdict;

    /// How the hook failed, if it did.
    fn failure(verdict: &Self::Verdict) -> Option<&str>;

    /// The answer to an event that sets off no hook.
    fn no_answer(event: &Self::Event) -> Self::Answer;

    /// Adds a verdict to the answer, changes the event that later hooks get, and says whether they
    /// run.
    fn absorb(
        &self,
        answer: &mut Self::Answer,
        event: &mut Self::Event,
        verdict: Self::Verdict,
    ) -> ControlFlow<()>;
}

/// How to start one hook with `sh -c`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Launch {
    /// The command line.
    pub command: String,
    /// The event.
    pub stdin: String,
    /// The working directory, unless it is the host's.
    pub cwd: Option<PathBuf>,
    /// The variables to set, and with `None` those that must not be inherited.
    pub variables: Vec<(String, Option<String>)>,
    /// The deadline.
    pub timeout: Duration,
    /// The bytes to keep of each output stream.
    pub output_cap: usize,
    /// If the hook runs only once, what tells its runs apart: a session and a name.
    pub once: Option<(String, String)>,
}

/// What came of starting one hook.
#[doc(alias = "ShellHookOutcome")]
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// Its exit code, unless it was killed or never started.
    pub exit_code: Option<i32>,
    /// It was killed at its deadline.
    pub timed_out: bool,
    /// The host cancelled it.
    pub cancelled: bool,
    /// What it printed on stdout.
    pub stdout: String,
    /// What it printed on stderr.
    pub stderr: String,
    /// Why it could not be started.
    pub spawn_error: Option<String>,
    /// How long it took.
    pub elapsed: Duration,
}

impl Outcome {
    /// A hook that exited by itself.
    pub fn exited(code: i32, stdout: impl Into<String>, stderr: impl Into<String>) -> Self {
        Self {
            exit_code: Some(code),
            stdout: stdout.into(),
            stderr: stderr.into(),
            ..Self::default()
        }
    }

    /// Why the hook gave no exit code, if it gave none.
    pub(crate) fn mishap(&self) -> Option<String> {
        match (&self.spawn_error, self.exit_code) {
            (Some(error), _) => Some(format!("could not be started: {error}")),
            _ if self.timed_out => Some("timed out".to_owned()),
            _ if self.cancelled => Some("was cancelled".to_owned()),
            (None, None) => Some("was killed by a signal".to_owned()),
            (None, Some(_)) => None,
        }
    }
}

/// Why a host's config is refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(pub(crate) String);

/// `value` as a variable can hold it. Otherwise an event could keep its own guard from starting.
pub(crate) fn variable_value(value: &str) -> String {
    let mut value = value.replace('\0', "\u{fffd}");
    value.truncate(
        (0..=MAX_VARIABLE_BYTES.min(value.len()))
            .rfind(|end| value.is_char_boundary(*end))
            .unwrap_or_default(),
    );
    value
}

/// The first `max` characters of `text`, marked if there were more.
pub(crate) fn bounded(text: &str, max: usize) -> String {
    match text.char_indices().nth(max) {
        Some((end, _)) => format!("{}… [truncated]", &text[..end]),
        None => text.to_owned(),
    }
}
