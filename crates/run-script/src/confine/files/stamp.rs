//! Enough about a copied file to tell, without reading it, that it has not been touched.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::time::{SystemTime, UNIX_EPOCH};

use nix::sys::stat::FileStat;

const KIND: u32 = 0o170_000;
const DIRECTORY: u32 = 0o040_000;
const FILE: u32 = 0o100_000;

#[derive(Debug, Clone, Copy)]
pub(super) struct Stamp {
    pub(super) mode: u32,
    inode: u64,
    length: u64,
    /// Each in seconds and nanoseconds.
    modified: [i64; 2],
    changed: [i64; 2],
    /// Whether a write could leave the times as they are, on a file system that counts seconds.
    is_unsure: bool,
}

impl Stamp {
    pub(super) fn is_dir(&self) -> bool {
        self.mode & KIND == DIRECTORY
    }

    /// The bytes of content.
    pub(super) fn bytes(&self) -> u64 {
        if self.mode & KIND == FILE { self.length } else { 0 }
    }

    pub(super) fn is_same_file(&self, now: &Self) -> bool {
        (self.mode, self.inode, self.length, self.modified)
            == (now.mode, now.inode, now.length, now.modified)
    }

    pub(super) fn is_untouched(&self, now: &Self) -> bool {
        !self.is_unsure && self.is_same_file(now) && self.changed == now.changed
    }
}

impl From<&Metadata> for Stamp {
    fn from(file: &Metadata) -> Self {
        Self {
            mode: file.mode(),
            inode: file.ino(),
            length: file.len(),
            modified: [file.mtime(), file.mtime_nsec()],
            changed: [file.ctime(), file.ctime_nsec()],
            is_unsure: false,
        }
    }
}

impl From<&FileStat> for Stamp {
    #[allow(clippy::useless_conversion, reason = "the widths differ between systems")]
    fn from(file: &FileStat) -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let modified: [i64; 2] = [file.st_mtime.into(), file.st_mtime_nsec.into()];
        Self {
            mode: file.st_mode.into(),
            inode: file.st_ino.into(),
            length: file.st_size.try_into().unwrap_or(0),
            modified,
            changed: [file.st_ctime.into(), file.st_ctime_nsec.into()],
            is_unsure: modified[1] == 0 && modified[0].abs_diff(now.cast_signed()) <= 2,
        }
    }
}
