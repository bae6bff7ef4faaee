//! The database file: its permissions, its schema and its write-ahead log.

use std::fs::{self, OpenOptions, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use crate::store::interface::StoreResult;
use crate::store::versioned::refuse_newer;

const PRIVATE: u32 = 0o600;
const APPLICATION_ID: u32 = u32::from_be_bytes(*b"hkry");
const SCHEMA_VERSION: u32 = 1;

// AUTOINCREMENT keeps ids rising after the queue has been emptied, as the ledger requires.
const SCHEMA: &str = "
    CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, peer TEXT, lane TEXT, json TEXT);
    CREATE INDEX queues ON messages (peer, lane);
    CREATE TABLE records (
        kind TEXT, name TEXT, revision INTEGER, json TEXT, PRIMARY KEY (kind, name)
    ) WITHOUT ROWID;
";

/// Every process that opens the store alone reads the whole log, so it is kept this short.
const MAX_LOG_BYTES: u64 = 128 * 1024;

/// The files that a connection has open, each with its device and inode.
#[derive(Debug)]
pub(super) struct Identity([(PathBuf, Option<(u64, u64)>); 3]);

impl Identity {
    /// Whether the files are still at their paths.
    pub(super) fn is_current(&self) -> bool {
        self.0.iter().all(|(path, known)| inode(path) == *known)
    }
}

fn inode(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().map(|file| (file.dev(), file.ino()))
}

/// Opens the database at the absolute `path`, and creates it if need be.
pub(super) fn open(path: &Path, patience: Duration) -> StoreResult<(Connection, Identity)> {
    match OpenOptions::new().write(true).create_new(true).mode(PRIVATE).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Err("its directory does not exist; create that first".into());
        }
        Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error.into()),
        Err(_) if !path.is_file() => return Err("it is not a regular file; name one".into()),
        _ => {}
    }
    let database = (path.to_owned(), inode(path));
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(patience)?;
    // A checkpoint waits for the disk, which a hook with nothing to deliver should never do.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    if cfg!(target_os = "macos") {
        // There a plain `fsync` leaves the data in the drive's cache.
        connection.pragma_update(None, "fullfsync", true)?;
    }
    if !has_schema(&connection.transaction()?)? {
        create(&mut connection, path, patience)?;
    }
    let [log, index] = ["wal", "shm"].map(|suffix| {
        let path = PathBuf::from(format!("{}-{suffix}", connection.path().unwrap_or_default()));
        let inode = inode(&path);
        (path, inode)
    });
    Ok((connection, Identity([database, log, index])))
}

/// Whether the database is a store already. Fails if it is something else.
fn has_schema(snapshot: &rusqlite::Transaction<'_>) -> StoreResult<bool> {
    let pragma = |name| snapshot.pragma_query_value(None, name, |row| row.get::<_, u32>(0));
    if pragma("application_id")? == APPLICATION_ID {
        refuse_newer(pragma("user_version")?, SCHEMA_VERSION)?;
        Ok(true)
    } else if pragma("schema_version")? == 0 {
        Ok(false)
    } else {
        Err("it is the database of another program".into())
    }
}

fn create(connection: &mut Connection, path: &Path, patience: Duration) -> StoreResult<()> {
    // The file may have been made empty beforehand. SQLite gives its log the same permissions.
    fs::set_permissions(path, Permissions::from_mode(PRIVATE))?;
    enable_log(connection, patience)?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if !has_schema(&transaction)? {
        transaction.execute_batch(SCHEMA)?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", SCHEMA_VERSION)?;
    }
    transaction.commit()?;
    checkpoint(connection, patience)
}

/// SQLite does not wait for other connections when it changes the journal mode, so we do.
fn enable_log(connection: &Connection, patience: Duration) -> rusqlite::Result<()> {
    let start = Instant::now();
    loop {
        match connection.pragma_update(None, "journal_mode", "WAL") {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && start.elapsed() < patience =>
            {
                std::thread::sleep(Duration::from_millis(2));
            }
            result => return result,
        }
    }
}

/// Empties the log if it has grown long.
pub(super) fn trim_log(connection: &Connection, patience: Duration) -> StoreResult<()> {
    let log = format!("{}-wal", connection.path().unwrap_or_default());
    if fs::metadata(log)?.len() > MAX_LOG_BYTES { checkpoint(connection, patience) } else { Ok(()) }
}

/// Moves the log into the database, unless others are using it: then a later writer will.
fn checkpoint(connection: &Connection, patience: Duration) -> StoreResult<()> {
    connection.busy_timeout(Duration::ZERO)?;
    let result = connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()));
    connection.busy_timeout(patience)?;
    Ok(result?)
}
