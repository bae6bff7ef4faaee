//! Where messages wait: ordered queues, and small records beside them.

mod location;
mod nats;
mod sqlite;
mod versioned;

use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use hook_delivery::inbox::{Entry, Lane};

use self::location::Backend;
pub use self::location::Location;
pub(crate) use self::nats::VARIABLES as NATS_VARIABLES;
pub(crate) use self::versioned::{decode, encode};
use crate::error::Cause;
use crate::message::{Content, Message, Name};

pub(crate) type StoreResult<T> = Result<T, Cause>;

/// What the relay needs of a store. Many processes use one at once, and any may die at any point.
pub(crate) trait Store: Debug + Send + Sync {
    /// Queues `content` for each recipient, durably.
    fn append(&self, content: &Content, recipients: &[(Name, Lane)]) -> StoreResult<()>;

    /// The oldest messages of `lanes` with an id above `after`: at most `limit`, with no gaps.
    fn peek(&self, peer: &Name, lanes: &[Lane], after: u64, limit: usize) -> StoreResult<Page>;

    /// The last message of `lane`.
    fn newest(&self, peer: &Name, lane: Lane) -> StoreResult<Option<Message>>;

    /// Drops `entries`, which were the front of their lanes. Some may be gone already.
    fn commit(&self, peer: &Name, entries: &[Entry]) -> StoreResult<()>;

    /// A record, if it was ever written.
    fn load(&self, kind: Kind, name: &Name) -> StoreResult<Option<Stored>>;

    /// Replaces a record if it is still at `revision` (0: absent), and says whether it was.
    fn swap(&self, kind: Kind, name: &Name, revision: u64, json: String) -> StoreResult<bool>;

    /// The names that have a record of `kind`, sorted.
    fn names(&self, kind: Kind) -> StoreResult<Vec<Name>>;
}

/// Opens the store at `location`. No call to it waits much longer than `patience`.
pub(crate) fn open(location: &Location, patience: Duration) -> StoreResult<Arc<dyn Store>> {
    Ok(match location.backend() {
        Backend::Sqlite(path) => Arc::new(sqlite::Sqlite::open(path, patience)?),
        Backend::Nats(servers) => Arc::new(nats::Nats::open(servers.clone(), patience)?),
    })
}

/// The front of some lanes, by rising id.
#[derive(Debug)]
pub(crate) struct Page {
    pub(crate) messages: Vec<Message>,
    /// Whether more messages follow. If so, the page has at least one.
    pub(crate) more: bool,
}

/// The kinds of record. Each has at most one record per name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Inbox,
    Presence,
    Channel,
}

impl Kind {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Inbox => "inbox",
            Self::Presence => "presence",
            Self::Channel => "channel",
        }
    }
}

/// A record as it is stored.
#[derive(Debug)]
pub(crate) struct Stored {
    pub(crate) revision: u64,
    pub(crate) json: Vec<u8>,
}
