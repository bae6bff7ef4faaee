//! The cache's folder, with a file for each entry.
//!
//! A file is a checksum, a line break and JSON. It is put in place whole, so checks need no lock.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use anyhow::ensure;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::digest::Digest;

/// A release with another format takes another folder.
const FOLDER: &str = "checks-v1";

const MAX_ENTRY_BYTES: u64 = 8 << 20;
const MAX_TOTAL_BYTES: u64 = 64 << 20;

/// No record shows all of a machine, such as its kernel, so nothing is trusted for long.
const MAX_AGE: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Debug)]
pub(super) struct Store {
    folder: PathBuf,
    has_grown: AtomicBool,
    /// The first thing that went wrong.
    trouble: OnceLock<String>,
}

impl Store {
    /// Opens the store below `parent`, unless someone else could have filled it: another user, or
    /// the author of the `project`.
    pub(super) fn open(parent: &Path, project: &Path) -> anyhow::Result<Self> {
        let folder = std::path::absolute(parent)?.join(FOLDER);
        let real = folder.ancestors().find_map(|above| above.canonicalize().ok());
        let is_inside =
            folder.starts_with(project) || real.is_some_and(|it| it.starts_with(project));
        ensure!(!is_inside, "it lies in the project");
        DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
        let metadata = folder.metadata()?;
        let is_own = metadata.uid() == nix::unistd::geteuid().as_raw();
        ensure!(is_own && metadata.mode() & 0o022 == 0, "other users can write to it");
        Ok(Self { folder, has_grown: AtomicBool::new(false), trouble: OnceLock::new() })
    }

    /// The entry `key`, if there is a sound and recent one.
    pub(super) fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let path = self.folder.join(key);
        let metadata = path.symlink_metadata().ok().filter(|it| !has_expired(it))?;
        let entry = if metadata.is_file() { read(&path, key) } else { None };
        if entry.is_none() && path.symlink_metadata().is_ok() {
            let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir(&path));
            let folder = self.folder.display();
            let _ = self.trouble.set(format!(
                "the cache in {folder} had a damaged entry, so its hook was run again"
            ));
        }
        entry
    }

    pub(super) fn put(&self, key: &str, entry: &impl Serialize) {
        let Ok(body) = serde_json::to_string(entry) else { return };
        let text = format!("{}\n{body}", Digest::of([key, &body]));
        if text.len() as u64 > MAX_ENTRY_BYTES {
            return;
        }
        self.has_grown.store(true, Ordering::Relaxed);
        if let Err(error) = self.write(key, &text) {
            let folder = self.folder.display();
            let _ = self.trouble.set(format!("cannot write to the cache in {folder}: {error}"));
        }
    }

    fn write(&self, key: &str, text: &str) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(text.as_bytes())?;
        file.persist(self.folder.join(key))?;
        Ok(())
    }

    /// Brings the store within its limits, and tells what went wrong since it was opened.
    pub(super) fn close(self) -> Option<String> {
        if self.has_grown.load(Ordering::Relaxed) {
            self.prune(MAX_TOTAL_BYTES);
        }
        self.trouble.into_inner()
    }

    /// Removes the entries that have expired, and the oldest of those that do not fit in `room`.
    fn prune(&self, room: u64) {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if is_ours(&entry.file_name().to_string_lossy()) {
                files.extend(entry.metadata().map(|metadata| (metadata, entry.path())));
            }
        }
        files.sort_by_key(|(metadata, _)| std::cmp::Reverse(metadata.modified().ok()));
        let mut total = 0;
        for (metadata, path) in files {
            total += metadata.len();
            if total > room || has_expired(&metadata) {
                let _ = fs::remove_file(path);
            }
        }
    }
}

fn read<T: DeserializeOwned>(path: &Path, key: &str) -> Option<T> {
    let mut text = String::new();
    File::open(path).ok()?.take(MAX_ENTRY_BYTES).read_to_string(&mut text).ok()?;
    let (checksum, body) = text.split_once('\n')?;
    if checksum != Digest::of([key, body]) {
        return None;
    }
    serde_json::from_str(body).ok()
}

/// Whether `name` is that of an entry, or of one that a check left half written.
fn is_ours(name: &str) -> bool {
    name.starts_with(".tmp") || (name.len() == 64 && name.bytes().all(|it| it.is_ascii_hexdigit()))
}

fn has_expired(file: &fs::Metadata) -> bool {
    let written = file.modified().unwrap_or(SystemTime::UNIX_EPOCH);
    written.elapsed().unwrap_or_else(|ahead| ahead.duration()) > MAX_AGE
}

#[cfg(test)]
mod tests {
    use super::*;

    fn put_ago(store: &Store, name: &str, hours: u64) -> String {
        let key = Digest::of([name]);
        store.put(&key, &"x".repeat(1000));
        let file = File::open(store.folder.join(&key)).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(hours * 60 * 60)).unwrap();
        key
    }

    #[test]
    fn the_oldest_entries_make_room_and_other_files_stay() {
        let parent = tempfile::tempdir().unwrap();
        let store = Store::open(parent.path(), "/project".as_ref()).unwrap();
        let keys = [("a", 1), ("b", 2), ("c", 3)].map(|(name, hours)| put_ago(&store, name, hours));
        fs::write(store.folder.join("notes.txt"), "x".repeat(5000)).unwrap();
        store.prune(2500);
        assert_eq!(keys.map(|key| store.get::<String>(&key).is_some()), [true, true, false]);
        assert!(store.folder.join("notes.txt").exists());
    }

    #[test]
    fn an_entry_of_yesterday_is_neither_used_nor_kept() {
        let parent = tempfile::tempdir().unwrap();
        let store = Store::open(parent.path(), "/project".as_ref()).unwrap();
        let key = put_ago(&store, "a", 25);
        assert_eq!(store.get::<String>(&key), None);
        let path = store.folder.join(key);
        assert_eq!(store.close(), None);
        assert!(!path.exists());
    }
}
