//! The hook side of the relay.

mod agui;

use std::fmt;
use std::io::{self, Write};

use adapters::Harness;
use hook_delivery::inbox::Handoff;
use hook_delivery::wake::Attention;
use serde_json::{Value, json};

use crate::clock;
use crate::error::{Error, Result};
use crate::event::{Event, Moment};
use crate::exchange::{Hold, Scope, Surfaced};
use crate::harnesses::{self, Carrier};
use crate::lineage::Lineage;
use crate::message::Name;
use crate::presence::Presence;
use crate::records::Snapshot;
use crate::relay::Relay;
use crate::roster::Roster;

type OpenEvents = dyn Fn() -> io::Result<Box<dyn Write>> + Send + Sync;

/// Answers the hook events of one peer's sessions.
///
/// Call [`handle`](Self::handle), write its reply to the harness, and tell
/// [`on_reply`](Self::on_reply) how that went. See the [crate] docs for an example.
pub struct Hook {
    relay: Relay,
    harness: Option<&'static Harness>,
    /// Whether a waiter wakes the session, so that the end of a turn need not be put off for mail.
    has_waiter: bool,
    open_events: Option<Box<OpenEvents>>,
}

/// The answer to one event. If it is dropped, its messages come again as possible repeats.
#[derive(Debug)]
#[must_use = "messages are committed only by `Hook::on_reply`"]
pub struct Reply {
    json: String,
    event: Event,
    hold: Option<Hold>,
    /// Whether the reply keeps the agent from stopping.
    prolongs: bool,
    presence: Option<Snapshot<Presence>>,
    problems: Vec<Error>,
}

impl Reply {
    /// What to write to the harness.
    pub fn json(&self) -> &str {
        &self.json
    }

    pub(crate) fn has_messages(&self) -> bool {
        self.hold.is_some()
    }
}

impl Hook {
    /// A handler that delivers the inbox of `relay`.
    #[doc(alias = "create_claude_handle")]
    pub fn new(relay: Relay) -> Self {
        Self { relay, harness: None, has_waiter: false, open_events: None }
    }

    /// Answers in the way of `harness`, and on all events where that one takes a text.
    pub(crate) fn in_harness(self, harness: Option<&'static Harness>, has_waiter: bool) -> Self {
        Self { harness, has_waiter, ..self }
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
        let records = &self.relay.records;
        let carrier = self.carrier(&event);
        let (surfaced, presence) = records.both(
            || self.note_and_surface(&event, carrier),
            // Read now, it costs no round trip of its own.
            || if records.is_remote() { records.read(self.relay.name()).ok() } else { None },
        );
        let (mut reply, mut hold, mut problems) = (json!({}), None, Vec::new());
        match (surfaced, carrier) {
            (Ok(Some(surfaced)), Some(carrier)) => {
                reply = carrier.reply(event.name(), self.harness, &surfaced.text);
                hold = Some(surfaced.hold);
            }
            (Ok(_), _) => {}
            (Err(error), _) => problems.push(error),
        }
        let warnings = records.take_warnings();
        let mut news = warnings.clone();
        if is_time_to_complain(&event) {
            let failures = problems.iter().filter(|error| matches!(error, Error::Store { .. }));
            news.extend(failures.map(Error::to_string));
        }
        tell_user(&mut reply, self.harness, &news);
        problems.extend(warnings.into_iter().map(|what| Error::Damaged { what }));
        let prolongs = hold.is_some() && carrier == Some(Carrier::Veto);
        Reply { json: reply.to_string(), event, hold, prolongs, presence, problems }
    }

    /// Commits the messages of `reply` if it was delivered. Then sets presence and writes events,
    /// which come last so that neither can hold up delivery.
    ///
    /// Returns what failed in the whole exchange, for a log. None of it loses a message.
    pub fn on_reply(&self, reply: Reply, handoff: Handoff) -> Vec<Error> {
        let Reply { event, hold, prolongs, presence, mut problems, .. } = reply;
        let (settled, seen) = self.relay.records.both(
            || hold.map_or(Ok(()), |hold| self.relay.settle(hold, handoff)),
            || self.set_presence(&event, prolongs, presence),
        );
        problems.extend(settled.err().into_iter().chain(seen.err()));
        let warnings = self.relay.records.take_warnings();
        problems.extend(warnings.into_iter().map(|what| Error::Damaged { what }));
        problems.extend(self.write_events(&event).err().map(|cause| Error::Events { cause }));
        problems
    }

    fn carrier(&self, event: &Event) -> Option<Carrier> {
        match Carrier::on(event.name(), self.harness) {
            _ if event.is_from_subagent() => None,
            Some(Carrier::Veto) if self.has_waiter => None,
            carrier => carrier,
        }
    }

    fn address(&self, event: &Event) -> Option<Name> {
        Some(self.relay.name().of_session(&event.session_id()?))
    }

    fn note_and_surface(
        &self,
        event: &Event,
        carrier: Option<Carrier>,
    ) -> Result<Option<Surfaced>> {
        // A subagent may have an id of its own, and is no session.
        if event.is_from_subagent() {
            return Ok(None);
        }
        let (address, harness) = (self.address(event), Lineage::of_harness());
        let change = |roster: &mut Roster| note(roster, address.as_ref(), event, harness.as_ref());
        let scope = match carrier {
            Some(Carrier::Context) => Scope::Unasked,
            Some(Carrier::Veto) => Scope::Waking,
            None => return self.relay.records.update(self.relay.name(), change).map(|()| None),
        };
        self.relay.in_session(address.clone()).surface_after(scope, change)
    }

    fn set_presence(
        &self,
        event: &Event,
        prolongs: bool,
        known: Option<Snapshot<Presence>>,
    ) -> Result<()> {
        if event.is_from_subagent() {
            return Ok(());
        }
        let (records, name) = (&self.relay.records, self.relay.name());
        let (address, now) = (self.address(event), clock::now().as_secs());
        records.update_from(name, known.map_or_else(|| records.read(name), Ok)?, |presence| {
            presence.observe(address.as_ref(), event, prolongs, now);
        })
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

/// Notes what `event` means for the session at `address`, which runs in `harness`.
fn note(roster: &mut Roster, address: Option<&Name>, event: &Event, harness: Option<&Lineage>) {
    let moment = event.moment();
    if let Some((address, id)) = address.zip(event.session_id()) {
        let member = roster.enrol(address, &id);
        match (&mut member.lineage, harness) {
            // A session that is resumed has a new process.
            (Some(known), Some(seen)) if moment != Some(Moment::SessionStarted) => {
                known.narrow_to(seen);
            }
            (known, seen) => *known = seen.cloned(),
        }
        if matches!(moment, Some(Moment::SessionStarted | Moment::TurnStarted)) {
            (member.ended, member.active_at) = (false, clock::now());
        }
        member.ended |= moment == Some(Moment::SessionEnded);
    }
    let session = roster.state_mut(address);
    match moment {
        Some(Moment::SessionStarted) => {
            // It may have died in mid-turn.
            session.end_turn();
            session.attend();
            session.set_attention(Attention::Open);
        }
        Some(Moment::TurnStarted) if !event.is_our_prompt() => {
            session.begin_turn();
            session.attend();
        }
        Some(Moment::TurnStarted | Moment::ToolStarting) => session.begin_turn(),
        Some(Moment::TurnEnded | Moment::TurnFailed) => session.end_turn(),
        Some(Moment::ToolFinished | Moment::Waiting | Moment::SessionEnded) | None => {}
    }
}

/// Whether the user should hear on `event` that the store fails. Once a turn is enough.
pub(crate) fn is_time_to_complain(event: &Event) -> bool {
    matches!(event.moment(), Some(Moment::SessionStarted | Moment::TurnStarted))
}

/// Adds `news` to `reply` for the user, since a harness hides the stderr of a hook that exits 0.
pub(crate) fn tell_user(reply: &mut Value, harness: Option<&Harness>, news: &[String]) {
    if let Some(first) = news.first()
        && let Some(field) = harnesses::user_message_field(harness)
    {
        let others = match news.len() - 1 {
            0 => String::new(),
            count => format!(" (and {count} more)"),
        };
        reply[field] = format!("hook-relay: {first}{others}").into();
    }
}

impl fmt::Debug for Hook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hook").field("relay", &self.relay).finish_non_exhaustive()
    }
}
