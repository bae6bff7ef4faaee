//! The embedded store: one SQLite file, shared by the processes of one user.

mod file;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use hook_delivery::inbox::{Entry, Lane};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior};

use self::file::Identity;
use super::interface::{ASIDE, Damaged, Kind, Page, Row, Store, StoreResult, Stored, Survey};
use super::versioned::encode;
use crate::message::{Content, Message, Name};

#[derive(Debug)]
pub(super) struct Sqlite {
    path: PathBuf,
    /// Absent after an attempt to open a new file has failed.
    open: Mutex<Option<(Connection, Identity)>>,
    generation: AtomicU64,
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
        // An absolute path is never taken for `:memory:` or a `file:` URI.
        let path = std::path::absolute(path)?;
        let open = Mutex::new(Some(file::open(&path, patience)?));
        Ok(Self { path, open, generation: AtomicU64::new(0), patience })
    }

    /// Runs `call` on the file that is at the path now. SQLite itself would go on using a deleted
    /// one, which no other process can see.
    fn connected<T>(
        &self,
        call: impl FnOnce(&mut Connection, &Identity) -> StoreResult<T>,
    ) -> StoreResult<T> {
        // A panic rolls its transaction back, so the connection is sound.
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        // The old connection is closed first, since closing it would drop the locks of the new.
        let current = open.take().filter(|(_, identity)| identity.is_current());
        let (connection, identity) = if let Some(current) = current {
            open.insert(current)
        } else {
            self.generation.fetch_add(1, SeqCst);
            open.insert(file::open(&self.path, self.patience)?)
        };
        call(connection, identity)
    }

    fn write<T>(
        &self,
        survives: Survives,
        change: impl FnOnce(&Transaction<'_>) -> StoreResult<T>,
    ) -> StoreResult<T> {
        self.connected(|connection, identity| {
            let synchronous = match survives {
                Survives::PowerLoss => "FULL",
                Survives::Crash => "NORMAL",
            };
            connection.pragma_update(None, "synchronous", synchronous)?;
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let result = change(&transaction)?;
            transaction.commit()?;
            if !identity.is_current() {
                return Err("it was deleted or replaced during a write; try again".into());
            }
            // The write stands whatever happens to the log, and the next one tries again.
            let _ = file::trim_log(connection, self.patience);
            Ok(result)
        })
    }
}

/// The bytes of a column that should hold text.
fn bytes(value: ValueRef<'_>) -> Vec<u8> {
    value.as_bytes().unwrap_or_default().to_vec()
}

fn stored_message(mailbox: &Name, lane: Lane, row: &rusqlite::Row<'_>) -> rusqlite::Result<Row> {
    let entry = Entry::new(lane, row.get::<_, i64>(0)?.cast_unsigned());
    Ok(Row { mailbox: mailbox.clone(), entry, json: bytes(row.get_ref(1)?) })
}

impl Store for Sqlite {
    fn is_remote(&self) -> bool {
        false
    }

    fn generation(&self) -> u64 {
        self.generation.load(SeqCst)
    }

    fn append(&self, content: &Content, recipients: &[(Name, Lane)]) -> StoreResult<()> {
        let json = encode(content)?;
        self.write(Survives::PowerLoss, |transaction| {
            let mut insert =
                transaction.prepare("INSERT INTO messages (peer, lane, json) VALUES (?, ?, ?)")?;
            for (mailbox, lane) in recipients {
                insert.execute((mailbox.as_str(), lane.as_str(), &json))?;
            }
            Ok(())
        })
    }

    /// Steps through the index from one mailbox to the next. Counting would read all of it.
    fn survey(&self) -> StoreResult<Survey> {
        self.connected(|connection, _| {
            let mut next = connection.prepare(
                "SELECT peer FROM messages WHERE peer > CAST(? AS TEXT) AND peer < '~'
                 ORDER BY peer LIMIT 1",
            )?;
            let (mut survey, mut mailbox) = (Survey::default(), Vec::new());
            loop {
                match next.query_row([&mailbox], |row| Ok(bytes(row.get_ref(0)?))).optional()? {
                    Some(found) => mailbox = found,
                    None => return Ok(survey),
                }
                for &lane in Lane::ALL {
                    survey.note(&String::from_utf8_lossy(&mailbox), lane, u64::MAX);
                }
            }
        })
    }

    fn peek(
        &self,
        _: &Survey,
        mailboxes: &[Name],
        lanes: &[Lane],
        after: u64,
        limit: usize,
    ) -> StoreResult<Page> {
        self.connected(|connection, _| {
            let snapshot = connection.transaction()?;
            let mut select = snapshot.prepare(
                "SELECT id, json FROM messages WHERE peer = ? AND lane = ? AND id > ? ORDER BY id",
            )?;
            let mut rows = Vec::new();
            for mailbox in mailboxes {
                for &lane in lanes {
                    let queue = (mailbox.as_str(), lane.as_str(), after.cast_signed());
                    let found =
                        select.query_map(queue, |row| stored_message(mailbox, lane, row))?;
                    for row in found.take(limit + 1) {
                        rows.push(row?);
                    }
                }
            }
            rows.sort_by_key(|row| row.entry.id);
            let more = rows.len() > limit;
            rows.truncate(limit);
            Page::of(rows, more)
        })
    }

    fn newest(&self, mailbox: &Name, lane: Lane) -> StoreResult<Option<Message>> {
        self.connected(|connection, _| {
            let row = connection.query_row(
                "SELECT id, json FROM messages WHERE peer = ? AND lane = ? ORDER BY id DESC LIMIT 1",
                (mailbox.as_str(), lane.as_str()),
                |row| stored_message(mailbox, lane, row),
            );
            row.optional()?.map_or(Ok(None), |row| row.decode())
        })
    }

    fn commit(&self, generation: u64, entries: &[Entry]) -> StoreResult<()> {
        if entries.is_empty() {
            return Ok(());
        }
        self.write(Survives::Crash, |transaction| {
            // In a new file the same ids are those of other messages.
            if generation == self.generation() {
                let mut delete = transaction.prepare("DELETE FROM messages WHERE id = ?")?;
                for entry in entries {
                    delete.execute([entry.id.cast_signed()])?;
                }
            }
            Ok(())
        })
    }

    fn set_aside(&self, Damaged(row): &Damaged) -> StoreResult<()> {
        self.write(Survives::Crash, |transaction| {
            let id = row.entry.id.cast_signed();
            transaction.execute("UPDATE messages SET lane = ? WHERE id = ?", (ASIDE, id))?;
            Ok(())
        })
    }

    fn load(&self, kind: Kind, name: &Name) -> StoreResult<Option<Stored>> {
        self.connected(|connection, _| {
            let stored = connection.query_row(
                "SELECT revision, json FROM records WHERE kind = ? AND name = ?",
                (kind.as_str(), name.as_str()),
                |row| {
                    let revision = row.get::<_, i64>(0).unwrap_or_default().cast_unsigned();
                    Ok(Stored { revision, json: bytes(row.get_ref(1)?) })
                },
            );
            Ok(stored.optional()?)
        })
    }

    fn swap(
        &self,
        kind: Kind,
        name: &Name,
        revision: u64,
        json: String,
    ) -> StoreResult<Option<u64>> {
        let survives = match kind {
            Kind::Channel => Survives::PowerLoss,
            Kind::Inbox | Kind::Presence | Kind::History | Kind::Damaged => Survives::Crash,
        };
        self.write(survives, |transaction| {
            let changed = transaction.execute(
                "INSERT INTO records VALUES (?1, ?2, ?3 + 1, ?4)
                 ON CONFLICT DO UPDATE SET revision = ?3 + 1, json = ?4
                 WHERE revision = ?3 OR typeof(revision) != 'integer'",
                (kind.as_str(), name.as_str(), revision.cast_signed(), json),
            )?;
            Ok((changed == 1).then_some(revision.wrapping_add(1)))
        })
    }

    fn names(&self, kind: Kind) -> StoreResult<Vec<Name>> {
        self.connected(|connection, _| {
            let mut select =
                connection.prepare("SELECT name FROM records WHERE kind = ? ORDER BY name")?;
            let mut names = Vec::new();
            for name in select.query_map([kind.as_str()], |row| Ok(bytes(row.get_ref(0)?)))? {
                names.extend(String::from_utf8_lossy(&name?).parse::<Name>());
            }
            Ok(names)
        })
    }
}
