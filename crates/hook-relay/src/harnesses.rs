//! What the measured tables allow.
//!
//! A payload does not say which harness sent it, so unless the hook was told, the relay does only
//! what is sound on all.

use adapters::Harness;
use hook_protocol::{Carries, Consequence, Quirk};
use serde_json::{Value, json};

/// The most bytes of context that every harness passes on whole.
///
/// It also holds for a harness that counts UTF-16 units, of which no text has more than bytes.
pub(crate) fn context_limit() -> usize {
    let limits = adapters::all().filter_map(|harness| harness.protocol.context_limit);
    limits.map(|limit| limit.max()).min().unwrap_or(usize::MAX)
}

/// How a reply brings a text to the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Carrier {
    /// As context, and nothing else follows.
    Context,
    /// As the reason why the agent may not stop yet.
    Veto,
}

impl Carrier {
    /// What can carry a text on `event` of `harness`, or of any harness if that is not known.
    pub(crate) fn on(event: &str, harness: Option<&Harness>) -> Option<Self> {
        let Some(harness) = harness else {
            let mut senders = adapters::all().filter(|it| has_event(it, event)).peekable();
            let is_sound = senders.peek().is_some() && senders.all(|it| only_tells(it, event));
            return is_sound.then_some(Self::Context);
        };
        let row = harness.row(event)?;
        // Where another hook's context would replace ours, a message would be lost.
        if only_tells(harness, event) && !row.has(Quirk::LastContextWins) {
            Some(Self::Context)
        } else if row.carries == Carries::Stop && row.block_decision.contains(&Consequence::Tell) {
            Some(Self::Veto)
        } else {
            None
        }
    }

    /// The reply to `event` that carries `text`.
    pub(crate) fn reply(self, event: &str, harness: Option<&Harness>, text: &str) -> Value {
        const NESTED: &str = "hookSpecificOutput";
        // Where context vetoes a stop too, the model gets it once, and a reason twice.
        let row = harness.and_then(|harness| harness.row(event));
        let context_vetoes = row.is_some_and(|row| row.context.contains(&Consequence::Veto));
        if self == Self::Veto && !context_vetoes {
            json!({"decision": "block", "reason": text})
        } else if harness.is_none_or(|it| it.protocol.context_example.contains(NESTED)) {
            json!({NESTED: {"hookEventName": event, "additionalContext": text}})
        } else {
            json!({"additionalContext": text})
        }
    }
}

fn only_tells(harness: &Harness, event: &str) -> bool {
    harness.row(event).is_some_and(|row| row.context == [Consequence::Tell])
}

/// The field of a reply that `harness` shows to its user.
pub(crate) fn user_message_field(harness: Option<&Harness>) -> Option<&'static str> {
    harness.unwrap_or(adapters::default_harness()).vocabulary().user_message_field
}

pub(crate) fn is_event(name: &str) -> bool {
    adapters::all().any(|harness| has_event(harness, name))
}

pub(crate) fn has_event(harness: &Harness, event: &str) -> bool {
    // A host that names its events in another field never sends us one.
    harness.protocol.event_field == "hook_event_name" && harness.events().any(|name| name == event)
}
