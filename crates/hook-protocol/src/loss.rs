use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A way in which a hook's output goes nowhere.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LossCause {
    /// Text on stderr from a hook that succeeded.
    StderrAtSuccess,
    /// Output of a hook that ended with a code or signal at which that stream is not read.
    WrongExitCode,
    /// Text on stderr, beside JSON that gives the reason itself.
    StderrBesideJson,
    /// Plain text on stdout, where only JSON is read.
    PlainStdoutIgnored,
    /// JSON with other text before or after it.
    TextAroundJson,
    /// Output that looks like JSON and does not parse.
    MalformedJson,
    /// JSON that the harness's schema rejects.
    InvalidJson,
    /// JSON that names another event.
    WrongEventName,
    /// Well-formed JSON that asks for something that the harness refuses to do.
    UnsupportedAnswer,
    /// A field in a place, or under a name, that the harness does not read.
    MisplacedField,
    /// Context on an event that takes none.
    ContextIgnored,
    /// A block on an event that ignores it.
    BlockIgnored,
    /// A block that the harness takes for a missing script.
    MistakenForMissingScript,
    /// A halt on an event that ignores it.
    HaltIgnored,
    /// Text that another part of the answer pushed out.
    Displaced,
    /// Output that a hook in the background cannot use.
    Background,
    /// Output of a hook that missed its deadline.
    TimedOut,
    /// The part of a text beyond the harness's size limit.
    TooLong,
}

/// Output that goes nowhere, and what to do about it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loss {
    /// The kind of loss.
    pub cause: LossCause,
    /// What to change, as an instruction.
    pub why: String,
}

impl Loss {
    /// A loss whose fix is `why`.
    pub fn new(cause: LossCause, why: impl Into<String>) -> Self {
        Self { cause, why: why.into() }
    }
}
