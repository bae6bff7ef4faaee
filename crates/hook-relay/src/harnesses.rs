//! What the measured tables allow.
//!
//! A payload does not say which harness sent it, so the relay does only what is sound on all.

use adapters::Harness;
use hook_protocol::Consequence;

/// The most bytes of context that every harness passes on whole.
///
/// It also holds for a harness that counts UTF-16 units, of which no text has more than bytes.
pub(crate) fn context_limit() -> usize {
    let limits = adapters::all().filter_map(|harness| harness.protocol.context_limit);
    limits.map(|limit| limit.max()).min().unwrap_or(usize::MAX)
}

/// Whether context on `event` reaches the model and does nothing else, such as veto a stop.
pub(crate) fn injects_quietly(event: &str) -> bool {
    let only_tells = |harness: &Harness| {
        harness.row(event).is_some_and(|row| row.context == [Consequence::Tell])
    };
    let mut senders = adapters::all().filter(|harness| has_event(harness, event)).peekable();
    senders.peek().is_some() && senders.all(only_tells)
}

pub(crate) fn is_event(name: &str) -> bool {
    adapters::all().any(|harness| has_event(harness, name))
}

pub(crate) fn has_event(harness: &Harness, event: &str) -> bool {
    // A host that names its events in another field never sends us one.
    harness.protocol.event_field == "hook_event_name" && harness.events().any(|name| name == event)
}
