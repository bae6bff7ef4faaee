//! The sessions that go by one name, and what their hooks, waiters and servers tell each other.
//!
//! A name has a mailbox that all its sessions read, and each session has one under its address.
//! That of a session that is over is read by the others, so that its mail is not stranded.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use hook_delivery::inbox::Ledger;
use hook_delivery::wake::{Attention, Session};
use serde::{Deserialize, Serialize};

use crate::clock;
use crate::lineage::Lineage;
use crate::message::Name;
use crate::store::{Kind, Record, Survey};

/// A session whose process is out of sight is taken to be over after this long without a turn.
const SILENCE: Duration = Duration::from_secs(24 * 60 * 60);

/// How many sessions that are over keep their addresses although no mail waits for them.
const REMEMBERED: usize = 16;

/// How long a session that was woken for shared mail has, before another is woken for it.
const CLAIM: Duration = Duration::from_secs(10);

/// The record of a name. A role has one too, with no sessions.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Roster {
    ledger: Ledger,
    /// The state of a peer whose session is not known.
    session: Session,
    /// By their addresses.
    #[serde(default)]
    pub(crate) sessions: BTreeMap<Name, Member>,
    /// The roles that all its sessions have.
    #[serde(default)]
    pub(crate) roles: BTreeSet<Name>,
    #[serde(default)]
    claim: Option<Claim>,
}

impl Record for Roster {
    const KIND: Kind = Kind::Inbox;
}

/// One session.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Member {
    /// What its harness calls it.
    id: String,
    pub(crate) lineage: Option<Lineage>,
    pub(crate) ended: bool,
    /// When it started, or its latest turn did.
    pub(crate) active_at: Duration,
    ledger: Ledger,
    pub(crate) session: Session,
    pub(crate) roles: BTreeSet<Name>,
    /// The number of its latest waiter, for which the others make way.
    pub(crate) waiter: u64,
    /// How many of its waiters in a row have woken it soon after they started.
    pub(crate) quick_wakes: u32,
    /// The id of the latest held message that it was woken for.
    pub(crate) announced: u64,
}

impl Member {
    pub(crate) fn is_live(&self) -> bool {
        let is_running = self.lineage.as_ref().and_then(Lineage::is_running);
        !self.ended && is_running.unwrap_or(clock::now().abs_diff(self.active_at) < SILENCE)
    }
}

/// A session was woken for the shared mail up to `id`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Claim {
    by: Name,
    id: u64,
    at: Duration,
}

/// What a command or a server can tell of the session that started it.
#[derive(Debug)]
pub(crate) struct Caller {
    lineage: Option<Lineage>,
    /// The values of the variables that may hold a session's id.
    ids: Vec<String>,
}

impl Caller {
    pub(crate) fn of_this_process() -> Self {
        let mut ids = Vec::new();
        for (name, value) in std::env::vars_os() {
            let name = name.to_string_lossy();
            if name.ends_with("SESSION_ID") || name.ends_with("THREAD_ID") {
                ids.push(value.to_string_lossy().into_owned());
            }
        }
        Self { lineage: Lineage::whole(), ids }
    }
}

impl Roster {
    /// The session with the `id`, at `address`, which is added if it is new.
    pub(crate) fn enrol(&mut self, address: &Name, id: &str) -> &mut Member {
        self.sessions.entry(address.clone()).or_insert_with(|| {
            let mut session = Session::default();
            session.set_attention(self.session.attention());
            Member { id: id.to_owned(), active_at: clock::now(), session, ..Member::default() }
        })
    }

    /// The address of the live session that started `caller`. The nearest process counts first,
    /// since one harness may run in the shell of another and inherit its variables.
    pub(crate) fn session_of(&self, caller: &Caller) -> Option<Name> {
        let mut candidates = Vec::new();
        for (address, member) in self.live() {
            let lineages = member.lineage.as_ref().zip(caller.lineage.as_ref());
            let height = lineages.and_then(|(harness, caller)| harness.height_in(caller));
            let is_named = caller.ids.contains(&member.id);
            if height.is_some() || is_named {
                let height = height.unwrap_or(usize::MAX);
                candidates.push((height, !is_named, Reverse(member.active_at), address));
            }
        }
        candidates.into_iter().min().map(|(.., address)| address.clone())
    }

    pub(crate) fn live(&self) -> impl Iterator<Item = (&Name, &Member)> {
        self.sessions.iter().filter(|(_, member)| member.is_live())
    }

    /// The state of the session at `address`, or else that of the name.
    pub(crate) fn state(&self, address: Option<&Name>) -> Session {
        address.and_then(|it| self.sessions.get(it)).map_or(self.session, |member| member.session)
    }

    pub(crate) fn state_mut(&mut self, address: Option<&Name>) -> &mut Session {
        let member = address.and_then(|address| self.sessions.get_mut(address));
        member.map_or(&mut self.session, |member| &mut member.session)
    }

    /// Sets the attention of the session at `address`, or else of all.
    pub(crate) fn set_attention(&mut self, address: Option<&Name>, attention: Attention) {
        self.state_mut(address).set_attention(attention);
        if address.is_none() {
            for member in self.sessions.values_mut() {
                member.session.set_attention(attention);
            }
        }
    }

    /// The roles of the name, and those of the session at `address`.
    pub(crate) fn roles_of(&self, address: Option<&Name>) -> BTreeSet<Name> {
        let member = address.and_then(|address| self.sessions.get(address));
        self.roles.iter().chain(member.iter().flat_map(|member| &member.roles)).cloned().collect()
    }

    pub(crate) fn ledger(&self, mailbox: &Name) -> &Ledger {
        self.sessions.get(mailbox).map_or(&self.ledger, |member| &member.ledger)
    }

    pub(crate) fn ledger_mut(&mut self, mailbox: &Name) -> &mut Ledger {
        self.sessions.get_mut(mailbox).map_or(&mut self.ledger, |member| &mut member.ledger)
    }

    /// The mailboxes with mail that `reader` takes from, in the record of `owner`.
    pub(crate) fn mailboxes(
        &self,
        owner: &Name,
        reader: Option<&Name>,
        survey: &Survey,
    ) -> Vec<Name> {
        let mut mailboxes = Vec::new();
        if survey.has_mail(owner) {
            mailboxes.push(owner.clone());
        }
        for (address, member) in &self.sessions {
            if survey.has_mail(address) && (Some(address) == reader || !member.is_live()) {
                mailboxes.push(address.clone());
            }
        }
        mailboxes
    }

    /// Says whether `session` is the one to be woken for the shared message `id`.
    pub(crate) fn claim(&mut self, session: &Name, id: u64, now: Duration) -> bool {
        if let Some(claim) = &self.claim
            && claim.by != *session
            && claim.id >= id
            && now.abs_diff(claim.at) < CLAIM
        {
            return false;
        }
        self.claim = Some(Claim { by: session.clone(), id, at: now });
        true
    }

    /// Forgets the oldest of the sessions that are over, unless mail waits for them.
    pub(crate) fn prune(&mut self, survey: &Survey) {
        if self.sessions.len() <= REMEMBERED {
            return;
        }
        let mut over = Vec::new();
        for (address, member) in &self.sessions {
            if !survey.has_mail(address) && !member.is_live() {
                over.push((Reverse(member.active_at), address.clone()));
            }
        }
        over.sort();
        for (_, address) in over.iter().skip(REMEMBERED) {
            self.sessions.remove(address);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_claim_keeps_others_asleep_only_for_a_while_and_for_its_own_mail() {
        let [ann, bob] = ["ann", "bob"].map(|name| name.parse::<Name>().unwrap());
        let mut roster = Roster::default();
        assert!(roster.claim(&ann, 1, Duration::ZERO));
        assert!(!roster.claim(&bob, 1, CLAIM / 2));
        assert!(roster.claim(&bob, 1, CLAIM));
        assert!(roster.claim(&ann, 2, CLAIM));
    }

    #[test]
    fn pruning_spares_live_sessions_and_those_with_mail() {
        let name: Name = "api".parse().unwrap();
        let mut roster = Roster::default();
        for number in 0..100 {
            let id = number.to_string();
            roster.enrol(&name.of_session(&id), &id).ended = number != 0;
        }
        let mut survey = Survey::default();
        survey.note(name.of_session("1").as_str(), hook_delivery::inbox::Lane::Direct, 1);
        roster.prune(&survey);
        assert_eq!(roster.sessions.len(), REMEMBERED + 2);
        assert!(["0", "1"].iter().all(|id| roster.sessions.contains_key(&name.of_session(id))));
    }
}
