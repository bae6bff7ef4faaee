//! Where messages wait: ordered queues, and small records beside them.

mod interface;
mod location;
#[cfg(feature = "nats")]
mod nats;
mod sqlite;
mod versioned;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use self::interface::{Kind, PAGE_LENGTH, Record, Store, StoreResult, Survey};
use self::location::Backend;
pub use self::location::Location;
pub(crate) use self::location::data_directory;
pub(crate) use self::versioned::{decode, encode};

/// Opens the store at `location`. No call to it waits much longer than `patience`.
pub(crate) fn open(location: &Location, patience: Duration) -> StoreResult<Arc<dyn Store>> {
    Ok(match location.backend() {
        Backend::Sqlite(path) => Arc::new(sqlite::Sqlite::open(path, patience)?),
        #[cfg(feature = "nats")]
        Backend::Nats(servers) => Arc::new(nats::Nats::open(servers.clone(), patience)?),
    })
}
