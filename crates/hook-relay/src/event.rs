//! A hook's input, as far as the relay reads it.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use crate::error::{Error, Result};
use crate::names::MARK;

/// The points in a session's life that the relay tells apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moment {
    SessionStarted,
    TurnStarted,
    ToolStarting,
    ToolFinished,
    Waiting,
    TurnEnded,
    TurnFailed,
    SessionEnded,
}

/// The events that mark a moment. Harnesses that share a name agree on its meaning.
pub(crate) const LIFECYCLE: [(&str, Moment); 16] = [
    ("SessionStart", Moment::SessionStarted),
    ("UserPromptSubmit", Moment::TurnStarted),
    ("PreToolUse", Moment::ToolStarting),
    ("PermissionRequest", Moment::Waiting),
    ("Notification", Moment::Waiting),
    ("PostToolUse", Moment::ToolFinished),
    ("PostToolUseFailure", Moment::ToolFinished),
    ("PostToolBatch", Moment::ToolFinished),
    ("Stop", Moment::TurnEnded),
    ("Interrupt", Moment::TurnEnded),
    ("StopFailure", Moment::TurnFailed),
    ("BeforeAgent", Moment::TurnStarted),
    ("BeforeTool", Moment::ToolStarting),
    ("AfterTool", Moment::ToolFinished),
    ("AfterAgent", Moment::TurnEnded),
    ("SessionEnd", Moment::SessionEnded),
];

/// What a harness wrote to a hook's stdin.
#[derive(Debug, Clone)]
pub struct Event {
    name: String,
    /// Left unparsed, so that an odd prompt or tool result cannot stand in the way of delivery.
    fields: BTreeMap<String, Box<RawValue>>,
}

impl Event {
    /// Reads the payload of any harness.
    ///
    /// # Errors
    ///
    /// If `json` is not an object with a string `hook_event_name`.
    pub fn parse(json: &[u8]) -> Result<Self> {
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let bad = |reason: String| Error::BadEvent { reason };
        let fields = serde_json::from_slice(json).map_err(|error| bad(error.to_string()))?;
        let event = Self { name: String::new(), fields };
        match event.text("hook_event_name") {
            Some(name) => Ok(Self { name, ..event }),
            None => Err(bad("`hook_event_name` is missing".to_owned())),
        }
    }

    /// The event's name, such as `UserPromptSubmit`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The field `key` as JSON text.
    pub(crate) fn json(&self, key: &str) -> Option<&str> {
        self.fields.get(key).map(|value| value.get())
    }

    /// The field `key`, if it is a string.
    pub(crate) fn text(&self, key: &str) -> Option<String> {
        serde_json::from_str(self.json(key)?).ok()
    }

    /// What the harness calls the session.
    pub(crate) fn session_id(&self) -> Option<String> {
        self.text("session_id").filter(|id| !id.is_empty())
    }

    /// Whether the event's prompt is one that the relay brought about, and not the user's.
    pub(crate) fn is_our_prompt(&self) -> bool {
        self.json("prompt").is_some_and(|prompt| prompt.contains(MARK))
    }

    /// Whether the event is a subagent's. What a hook says then never reaches the peer itself.
    pub(crate) fn is_from_subagent(&self) -> bool {
        self.name.starts_with("Subagent") || self.text("agent_id").is_some_and(|id| !id.is_empty())
    }

    /// What the event means for the peer's own session.
    pub(crate) fn moment(&self) -> Option<Moment> {
        let &(_, moment) = LIFECYCLE.iter().find(|(name, _)| *name == self.name)?;
        // A compaction restarts the context, but neither the session nor its turn.
        let compacted = self.text("source").is_some_and(|source| source == "compact");
        (!self.is_from_subagent() && !compacted).then_some(moment)
    }
}
