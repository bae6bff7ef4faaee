//! One exchange with the model: surface a batch, then settle it once its fate is known.
//!
//! The hook and the inbox tool both deliver this way, and nothing else drops a message.

use std::time::{Duration, Instant};

use hook_delivery::inbox::{Batch, HOLD, Handoff, Lane};
use hook_delivery::wake::Session;

use crate::error::{Error, Result};
use crate::message::{Message, Name};
use crate::records::Snapshot;
use crate::relay::Relay;
use crate::roster::Roster;
use crate::store::{PAGE_LENGTH, Survey};
use crate::{clock, frame, harnesses};

/// How often an exchange looks whether another has finished.
const HOLD_POLL: Duration = Duration::from_millis(5);

/// How long a session searches behind its own messages for those of others.
const SEARCH_TIME: Duration = Duration::from_millis(500);

/// Which lanes an exchange reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    /// Those that the session's attention mode lets through.
    Unasked,
    /// Those of them that are worth another turn.
    Waking,
    /// All, because the peer asked.
    Everything,
}

impl Scope {
    fn lanes(self, session: Session) -> Vec<Lane> {
        let injected = session.attention().injected_lanes();
        match self {
            Self::Unasked => injected.to_vec(),
            Self::Waking => {
                injected.iter().copied().filter(|&it| session.is_woken_by(it)).collect()
            }
            Self::Everything => Lane::ALL.to_vec(),
        }
    }
}

/// Messages that are noted as surfaced, and framed for the model.
#[derive(Debug)]
pub(crate) struct Surfaced {
    pub(crate) hold: Hold,
    pub(crate) text: String,
}

/// What it takes to settle an exchange.
#[derive(Debug)]
pub(crate) struct Hold {
    /// The name or the role whose record has the ledgers.
    owner: Name,
    roster: Snapshot<Roster>,
    /// By mailbox.
    batches: Vec<(Name, Batch)>,
    generation: u64,
}

/// Who reads, and what they know of the store.
struct Reader<'a> {
    address: Option<&'a Name>,
    lanes: Vec<Lane>,
    survey: &'a Survey,
    generation: u64,
    /// Whether mail waits for one of its roles, which comes after its own.
    role_has_mail: bool,
}

enum Attempt {
    Surfaced(Box<Surfaced>),
    Empty,
    /// Another exchange holds a mailbox.
    Held,
    /// Another process changed the record, so nothing was written.
    Overtaken,
}

impl Relay {
    /// Surfaces as much of the inbox as one injection can carry, or `None` if it is empty.
    pub(crate) fn surface(&self, scope: Scope) -> Result<Option<Surfaced>> {
        self.surface_after(scope, |_| {})
    }

    /// As [`surface`](Self::surface), with one `change` to the roster in the same write.
    pub(crate) fn surface_after(
        &self,
        scope: Scope,
        change: impl Fn(&mut Roster),
    ) -> Result<Option<Surfaced>> {
        let start = Instant::now();
        let mut is_changed = false;
        loop {
            let (before, survey) =
                self.records.both(|| self.records.read::<Roster>(self.name()), || self.survey());
            let (before, survey) = (before?, survey?);
            let mut roster = before.value.clone();
            if !is_changed {
                change(&mut roster);
                roster.prune(&survey);
            }
            let address = self.address(&roster);
            let mut roles: Vec<Name> =
                roster.roles_of(address.as_ref()).iter().map(Name::of_role).collect();
            roles.retain(|role| survey.has_mail(role));
            let reader = Reader {
                address: address.as_ref(),
                lanes: scope.lanes(roster.state(address.as_ref())),
                survey: &survey,
                generation: self.records.generation(),
                role_has_mail: !roles.is_empty(),
            };
            match self.attempt(self.name(), &before, roster, &reader)? {
                Attempt::Surfaced(surfaced) => return Ok(Some(*surfaced)),
                Attempt::Empty => return self.surface_a_role(&roles, reader),
                Attempt::Overtaken => {}
                Attempt::Held if start.elapsed() < 2 * HOLD => {
                    is_changed = true;
                    std::thread::sleep(HOLD_POLL);
                }
                Attempt::Held => return Err(Error::Busy { peer: self.name().clone() }),
            }
        }
    }

    /// Takes from the first of `roles` that no other holder is reading.
    fn surface_a_role(&self, roles: &[Name], reader: Reader<'_>) -> Result<Option<Surfaced>> {
        let reader = Reader { role_has_mail: false, ..reader };
        for role in roles {
            loop {
                let before = self.records.read::<Roster>(role)?;
                match self.attempt(role, &before, before.value.clone(), &reader)? {
                    Attempt::Surfaced(surfaced) => return Ok(Some(*surfaced)),
                    Attempt::Empty | Attempt::Held => break,
                    Attempt::Overtaken => {}
                }
            }
        }
        Ok(None)
    }

    /// Notes a batch in the `roster` of `owner`, if there is one to take, and stores the roster.
    fn attempt(
        &self,
        owner: &Name,
        before: &Snapshot<Roster>,
        mut roster: Roster,
        reader: &Reader<'_>,
    ) -> Result<Attempt> {
        let mailboxes = roster.mailboxes(owner, reader.address, reader.survey);
        let is_held = mailboxes.iter().any(|it| roster.ledger(it).held_for(clock::now()).is_some());
        let start = Instant::now();
        let (mut messages, mut more) = (Vec::new(), false);
        if !is_held && !mailboxes.is_empty() {
            (messages, more) = self.front(&mut roster, &mailboxes, reader)?;
        }
        more |= keep_what_fits(&mut messages) || reader.role_has_mail;

        let mut batches = Vec::new();
        for mailbox in mailboxes {
            let own = messages.iter().filter(|message| message.mailbox == mailbox);
            let ledger = roster.ledger_mut(&mailbox);
            // They fit, as was seen above for all mailboxes together.
            if let Some(batch) = ledger.surface(own.map(|it| (it.entry(), 0)), 0, clock::now()) {
                if self.records.is_remote() {
                    // Noting and committing take a round trip each, and reading took at least one.
                    ledger.extend_hold(2 * start.elapsed());
                }
                batches.push((mailbox, batch));
            }
        }
        let Some(roster) = self.records.write(owner, before, roster)? else {
            return Ok(Attempt::Overtaken);
        };
        if batches.is_empty() {
            return Ok(if is_held { Attempt::Held } else { Attempt::Empty });
        }
        let hold = Hold { owner: owner.clone(), roster, batches, generation: reader.generation };
        Ok(Attempt::Surfaced(Box::new(Surfaced { hold, text: frame::render(&messages, more) })))
    }

    /// The oldest messages of `mailboxes` that are for `reader`, and whether more follow. Damaged
    /// ones are set aside.
    fn front(
        &self,
        roster: &mut Roster,
        mailboxes: &[Name],
        reader: &Reader<'_>,
    ) -> Result<(Vec<Message>, bool)> {
        let (start, mut after) = (Instant::now(), 0);
        loop {
            let page = self.records.call(|store| {
                store.peek(reader.survey, mailboxes, &reader.lanes, after, PAGE_LENGTH)
            })?;
            for damaged in &page.damaged {
                let fate = match self.records.call(|store| store.set_aside(damaged)) {
                    Ok(()) => "was set aside",
                    Err(_) => "was passed over",
                };
                self.records.warn(format_args!("had {damaged}, which {fate}"));
            }
            let mut messages = Vec::new();
            for message in page.messages {
                if !message.is_for(reader.address) {
                    roster.ledger_mut(&message.mailbox).pass_over(message.entry());
                    continue;
                }
                // A session that is over leaves posts of which the reader had its own copy.
                let is_inherited = Some(&message.mailbox) != reader.address
                    && roster.sessions.contains_key(&message.mailbox);
                let ledger = roster.ledger(&message.mailbox);
                let mut message = message.labelled_by(ledger);
                message.repeat |= is_inherited && message.channel().is_some();
                messages.push(message);
            }
            if !messages.is_empty() || !page.more || start.elapsed() > SEARCH_TIME {
                return Ok((messages, page.more));
            }
            after = page.last;
        }
    }

    /// Drops the messages of `hold` if they were delivered, and lets the next exchange begin.
    pub(crate) fn settle(&self, hold: Hold, handoff: Handoff) -> Result<()> {
        let Hold { owner, roster, batches, generation } = hold;
        let mut entries = Vec::new();
        for (_, batch) in &batches {
            entries.extend(batch.to_commit(handoff));
        }
        let (committed, released) = self.records.both(
            || self.records.call(|store| store.commit(generation, &entries)),
            || {
                if generation != self.records.generation() {
                    return Ok(());
                }
                self.records.update_from(&owner, roster, |roster| {
                    for (mailbox, batch) in &batches {
                        if *mailbox == owner || roster.sessions.contains_key(mailbox) {
                            roster.ledger_mut(mailbox).release(batch);
                        }
                    }
                })
            },
        );
        committed.and(released)
    }
}

/// Cuts `messages` to what one injection can carry, and says whether any were cut.
fn keep_what_fits(messages: &mut Vec<Message>) -> bool {
    if messages.is_empty() {
        return false;
    }
    let fitting = frame::count_fitting(messages.iter(), harnesses::context_limit());
    !messages.split_off(fitting).is_empty()
}
