//! What the relay needs of a store.

use std::collections::BTreeMap;
use std::fmt::{self, Debug};

use hook_delivery::inbox::{Entry, Lane};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::versioned::decode;
use crate::error::Cause;
use crate::message::{Content, Message, Name};

pub(crate) type StoreResult<T> = Result<T, Cause>;

/// The most messages that are read, and so delivered, at once.
pub(crate) const PAGE_LENGTH: usize = 100;

/// What takes the place of the lane of a message that was set aside.
pub(super) const ASIDE: &str = "damaged";

/// Mailboxes and records. Many processes use one store at once, and any may die at any point.
pub(crate) trait Store: Debug + Send + Sync {
    /// Whether each call costs a round trip, and several may be under way at once.
    fn is_remote(&self) -> bool;

    /// A number that changes when the store was found replaced, so that ids have begun anew.
    fn generation(&self) -> u64;

    /// Queues `content` in each of the mailboxes, durably.
    fn append(&self, content: &Content, recipients: &[(Name, Lane)]) -> StoreResult<()>;

    /// Which mailboxes have mail.
    fn survey(&self) -> StoreResult<Survey>;

    /// The oldest messages in `lanes` of `mailboxes` with an id above `after`: at most `limit`,
    /// with no gaps. Those that came after `survey` may be left out.
    fn peek(
        &self,
        survey: &Survey,
        mailboxes: &[Name],
        lanes: &[Lane],
        after: u64,
        limit: usize,
    ) -> StoreResult<Page>;

    /// The last message of `lane`, unless it is damaged.
    fn newest(&self, mailbox: &Name, lane: Lane) -> StoreResult<Option<Message>>;

    /// Drops `entries`, if the store is still of `generation`. Some may be gone already.
    fn commit(&self, generation: u64, entries: &[Entry]) -> StoreResult<()>;

    /// Takes a damaged message out of its lane, and keeps its bytes.
    fn set_aside(&self, damaged: &Damaged) -> StoreResult<()>;

    /// A record, if it was ever written.
    fn load(&self, kind: Kind, name: &Name) -> StoreResult<Option<Stored>>;

    /// Replaces a record if it is still at `revision` (0: absent), and then returns the new one.
    fn swap(
        &self,
        kind: Kind,
        name: &Name,
        revision: u64,
        json: String,
    ) -> StoreResult<Option<u64>>;

    /// The names that have a record of `kind`, sorted.
    fn names(&self, kind: Kind) -> StoreResult<Vec<Name>>;
}

/// The lanes that had mail at one time.
#[derive(Debug, Default)]
pub(crate) struct Survey {
    /// No message had a higher id.
    #[cfg(feature = "nats")]
    pub(super) last: u64,
    depths: BTreeMap<String, BTreeMap<Lane, u64>>,
}

impl Survey {
    /// Notes that `lane` of `mailbox` has at most `depth` messages.
    pub(crate) fn note(&mut self, mailbox: &str, lane: Lane, depth: u64) {
        self.depths.entry(mailbox.to_owned()).or_default().insert(lane, depth);
    }

    pub(crate) fn has_mail(&self, mailbox: &Name) -> bool {
        self.depths.contains_key(mailbox.as_str())
    }

    /// The most messages that `lane` of `mailbox` had.
    pub(crate) fn depth(&self, mailbox: &Name, lane: Lane) -> u64 {
        let depth = self.depths.get(mailbox.as_str()).and_then(|lanes| lanes.get(&lane));
        depth.copied().unwrap_or_default()
    }
}

/// A message as it is stored.
#[derive(Debug)]
pub(crate) struct Row {
    pub(super) mailbox: Name,
    pub(super) entry: Entry,
    pub(super) json: Vec<u8>,
}

impl Row {
    /// The message, unless it is damaged.
    pub(super) fn decode(&self) -> StoreResult<Option<Message>> {
        Ok(decode(&self.json)?.map(|it| Message::new(self.mailbox.clone(), self.entry, it)))
    }
}

/// A message that cannot be read.
#[derive(Debug)]
pub(crate) struct Damaged(pub(super) Row);

impl fmt::Display for Damaged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a damaged message for {} (id {})", self.0.mailbox, self.0.entry.id)
    }
}

/// The front of some lanes, by rising id.
#[derive(Debug, Default)]
pub(crate) struct Page {
    pub(crate) messages: Vec<Message>,
    pub(crate) damaged: Vec<Damaged>,
    /// The id after which the next page starts.
    pub(crate) last: u64,
    /// Whether more messages may follow. If so, the page is not empty.
    pub(crate) more: bool,
}

impl Page {
    pub(super) fn of(rows: Vec<Row>, more: bool) -> StoreResult<Self> {
        let mut page = Self { more, ..Self::default() };
        for row in rows {
            page.last = row.entry.id;
            match row.decode()? {
                Some(message) => page.messages.push(message),
                None => page.damaged.push(Damaged(row)),
            }
        }
        Ok(page)
    }
}

/// A small value that a store keeps under a name. One that was never written is the default.
pub(crate) trait Record: Clone + Default + PartialEq + Serialize + DeserializeOwned {
    const KIND: Kind;
}

/// The kinds of record. Each has at most one record per name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Inbox,
    Presence,
    Channel,
    History,
    /// The copy of a record that could not be read.
    Damaged,
}

impl Kind {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Inbox => "inbox",
            Self::Presence => "presence",
            Self::Channel => "channel",
            Self::History => "history",
            Self::Damaged => ASIDE,
        }
    }
}

/// A record as it is stored.
#[derive(Debug)]
pub(crate) struct Stored {
    pub(crate) revision: u64,
    pub(crate) json: Vec<u8>,
}
