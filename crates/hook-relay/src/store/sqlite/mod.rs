//! The embedded store: one SQLite file, shared by the processes of one user.

mod file;

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use hook_delivery::inbox::{Entry, Lane};
use rusqlite::{Connection, OptionalExtension, Row, Transaction, TransactionBehavior};

use super::{Kind, Page, Store, StoreResult, Stored, decode, encode};
use crate::message::{Content, Message, Name};

#[derive(Debug)]
pub(super) struct Sqlite {
    connection: Mutex<Connection>,
    patience: Duration,
}

/// What a write survives.
#[derive(Debug, Clone, Copy)]
enum Survives {
    PowerLoss,
    /// Enough where a write that is undone costs at most a duplicate.
    Crash,
}

impl Sqlite {
    pub(super) fn open(path: &Path, patience: Duration) -> StoreResult<Self> {
        Ok(Self { connection: Mutex::new(file::open(path, patience)?), patience })
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        // A panic rolls its transaction back, so the connection is sound.
        self.connection.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write<T>(
        &self,
        survives: Survives,
        change: impl FnOnce(&Transaction<'_>) -> StoreResult<T>,
    ) -> StoreResult<T> {
        let mut connection = self.connection();
        let synchronous = match survives {
            Survives::PowerLoss => "FULL",
            Survives::Crash => "NORMAL",
        };
        connection.pragma_update(None, "synchronous", synchronous)?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let result = change(&transaction)?;
        transaction.commit()?;
        // The write stands whatever happens to the log, and the next one tries again.
        let _ = file::trim_log(&connection, self.patience);
        Ok(result)
    }
}

fn message(lane: Lane, row: &Row<'_>) -> StoreResult<Message> {
    let entry = Entry::new(lane, row.get::<_, i64>(0)?.cast_unsigned());
    Ok(Message::new(entry, decode(row.get_ref(1)?.as_bytes()?)?))
}

impl Store for Sqlite {
    fn append(&self, content: &Content, recipients: &[(Name, Lane)]) -> StoreResult<()> {
        let json = encode(content)?;
        self.write(Survives::PowerLoss, |transaction| {
            let mut insert =
                transaction.prepare("INSERT INTO messages (peer, lane, json) VALUES (?, ?, ?)")?;
            for (peer, lane) in recipients {
                insert.execute((peer.as_str(), lane.as_str(), &json))?;
            }
            Ok(())
        })
    }

    fn peek(&self, peer: &Name, lanes: &[Lane], after: u64, limit: usize) -> StoreResult<Page> {
        let mut connection = self.connection();
        let snapshot = connection.transaction()?;
        let mut select = snapshot.prepare(
            "SELECT id, json FROM messages WHERE peer = ? AND lane = ? AND id > ? ORDER BY id",
        )?;
        let mut messages = Vec::new();
        for &lane in lanes {
            let queue = (peer.as_str(), lane.as_str(), after.cast_signed());
            for row in select.query_and_then(queue, |row| message(lane, row))?.take(limit + 1) {
                messages.push(row?);
            }
        }
        messages.sort_by_key(Message::id);
        let more = messages.len() > limit;
        messages.truncate(limit);
        Ok(Page { messages, more })
    }

    fn newest(&self, peer: &Name, lane: Lane) -> StoreResult<Option<Message>> {
        let connection = self.connection();
        let mut select = connection.prepare(
            "SELECT id, json FROM messages WHERE peer = ? AND lane = ? ORDER BY id DESC LIMIT 1",
        )?;
        let queue = (peer.as_str(), lane.as_str());
        select.query_and_then(queue, |row| message(lane, row))?.next().transpose()
    }

    fn commit(&self, _peer: &Name, entries: &[Entry]) -> StoreResult<()> {
        self.write(Survives::Crash, |transaction| {
            let mut delete = transaction.prepare("DELETE FROM messages WHERE id = ?")?;
            for entry in entries {
                delete.execute([entry.id.cast_signed()])?;
            }
            Ok(())
        })
    }

    fn load(&self, kind: Kind, name: &Name) -> StoreResult<Option<Stored>> {
        let stored = self.connection().query_row(
            "SELECT revision, json FROM records WHERE kind = ? AND name = ?",
            (kind.as_str(), name.as_str()),
            |row| {
                let revision = row.get::<_, i64>(0)?.cast_unsigned();
                Ok(Stored { revision, json: row.get::<_, String>(1)?.into_bytes() })
            },
        );
        Ok(stored.optional()?)
    }

    fn swap(&self, kind: Kind, name: &Name, revision: u64, json: String) -> StoreResult<bool> {
        let survives = match kind {
            Kind::Channel => Survives::PowerLoss,
            Kind::Inbox | Kind::Presence => Survives::Crash,
        };
        self.write(survives, |transaction| {
            let changed = transaction.execute(
                "INSERT INTO records VALUES (?1, ?2, ?3 + 1, ?4)
                 ON CONFLICT DO UPDATE SET revision = ?3 + 1, json = ?4 WHERE revision = ?3",
                (kind.as_str(), name.as_str(), revision.cast_signed(), json),
            )?;
            Ok(changed == 1)
        })
    }

    fn names(&self, kind: Kind) -> StoreResult<Vec<Name>> {
        let connection = self.connection();
        let mut select =
            connection.prepare("SELECT name FROM records WHERE kind = ? ORDER BY name")?;
        select
            .query_and_then([kind.as_str()], |row| Ok(row.get_ref(0)?.as_str()?.parse()?))?
            .collect()
    }
}
