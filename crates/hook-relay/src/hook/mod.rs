//! The hook side of the relay.

mod agui;
mod event;

use std::fmt;
use std::io::{self, Write};

use hook_delivery::inbox::{Batch, Handoff};
use hook_delivery::wake::{Attention, Session};
use serde_json::json;

pub use self::event::Event;
pub(crate) use self::event::{LIFECYCLE, Moment};
use crate::error::{Error, Result};
use crate::exchange::{Scope, Surfaced};
use crate::presence::Presence;
use crate::relay::{InboxState, Relay};
use crate::{clock, harnesses};

/// The reply that lets the agent carry on and tells it nothing.
pub(crate) const EMPTY_REPLY: &str = "{}";

type OpenEvents = dyn Fn() -> io::Result<Box<dyn Write>> + Send + Sync;

/// Answers the hook events of one peer's session.
///
/// Call [`handle`](Self::handle), write its reply to the harness, and tell
/// [`on_reply`](Self::on_reply) how that went. See the [crate] docs for an example.
pub struct Hook {
    relay: Relay,
    open_events: Option<Box<OpenEvents>>,
}

/// The answer to one event. If it is dropped, its messages come again as possible repeats.
#[derive(Debug)]
#[must_use = "messages are committed only by `Hook::on_reply`"]
pub struct Reply {
    json: String,
    event: Event,
    batch: Option<Batch>,
    problems: Vec<Error>,
}

impl Reply {
    /// What to write to the harness.
    pub fn json(&self) -> &str {
        &self.json
    }
}

impl Hook {
    /// A handler that delivers the inbox of `relay`.
    #[doc(alias = "create_claude_handle")]
    pub fn new(relay: Relay) -> Self {
        Self { relay, open_events: None }
    }

    /// Also writes the session as AG-UI events, one JSON object per line.
    ///
    /// `open` is called each time that there are events, and only after delivery is settled.
    #[must_use]
    pub fn with_events<W: Write + 'static>(
        mut self,
        open: impl Fn() -> io::Result<W> + Send + Sync + 'static,
    ) -> Self {
        self.open_events = Some(Box::new(move || Ok(Box::new(open()?))));
        self
    }

    /// Notes the start or end of a turn, and surfaces the inbox if `event` can carry it.
    ///
    /// It commits nothing and never blocks the agent: whatever fails, the reply is valid.
    pub fn handle(&self, event: Event) -> Reply {
        let noted = self.note_turn(&event);
        let can_inject = !event.is_from_subagent() && harnesses::injects_quietly(event.name());
        let surfaced = if can_inject { self.relay.surface(Scope::Unasked) } else { Ok(None) };

        let mut problems = Vec::from_iter(noted.err());
        let (json, batch) = match surfaced.map_err(|error| problems.push(error)) {
            Ok(Some(Surfaced { batch, text })) => {
                let output = json!({"hookEventName": event.name(), "additionalContext": text});
                (json!({"hookSpecificOutput": output}).to_string(), Some(batch))
            }
            Ok(None) | Err(()) => (EMPTY_REPLY.to_owned(), None),
        };
        Reply { json, event, batch, problems }
    }

    /// Commits the messages of `reply` if it was delivered. Then sets presence and writes events,
    /// which come last so that neither can hold up delivery.
    ///
    /// Returns what failed in the whole exchange, for a log. None of it loses a message.
    pub fn on_reply(&self, reply: Reply, handoff: Handoff) -> Vec<Error> {
        let Reply { event, batch, mut problems, .. } = reply;
        problems.extend(batch.and_then(|batch| self.relay.settle(&batch, handoff).err()));
        problems.extend(self.set_presence(&event).err());
        problems.extend(self.write_events(&event).err().map(|cause| Error::Events { cause }));
        problems
    }

    fn note_turn(&self, event: &Event) -> Result<()> {
        let change: fn(&mut Session) = match event.moment() {
            Some(Moment::SessionStarted) => |session| {
                // The last session may have died in mid-turn.
                session.end_turn();
                session.set_attention(Attention::Open);
            },
            Some(Moment::TurnStarted | Moment::ToolStarting) => Session::begin_turn,
            Some(Moment::TurnEnded | Moment::TurnFailed) => Session::end_turn,
            Some(Moment::ToolFinished | Moment::Waiting | Moment::SessionEnded) | None => {
                return Ok(());
            }
        };
        self.relay.update(self.relay.name(), |state: &mut InboxState| change(&mut state.session))
    }

    fn set_presence(&self, event: &Event) -> Result<()> {
        let now = clock::now().as_secs();
        self.relay.update(self.relay.name(), |presence: &mut Presence| presence.observe(event, now))
    }

    fn write_events(&self, event: &Event) -> io::Result<()> {
        let Some(open) = &self.open_events else { return Ok(()) };
        let lines: String =
            agui::events(event).iter().map(|event| event.to_string() + "\n").collect();
        if lines.is_empty() {
            return Ok(());
        }
        // One write keeps the lines of parallel hooks apart in a file opened for appending.
        let mut stream = open()?;
        stream.write_all(lines.as_bytes())?;
        stream.flush()
    }
}

impl fmt::Debug for Hook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hook").field("relay", &self.relay).finish_non_exhaustive()
    }
}
