//! Changing a directory of the copy through a descriptor.
//!
//! A lazy copy grows while the command runs. The command could swap a directory for a link at any
//! moment, so no link is followed here, and nothing that exists is overwritten by name.

use std::ffi::OsStr;
use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use nix::fcntl::{OFlag, openat};
use nix::sys::stat::{Mode, mkdirat};
use nix::unistd::symlinkat;

use super::{Ground, names};
use crate::Entry;

#[derive(Debug)]
pub(super) struct Folder(pub(super) File);

impl Folder {
    /// Opens the directory at `path` of the view.
    pub(super) fn open(ground: &Ground, path: &Path) -> io::Result<Self> {
        let mut folder = Self(File::open(&ground.0)?);
        for name in names(path) {
            folder = Self(folder.open_entry(&name, OFlag::O_DIRECTORY)?);
        }
        Ok(folder)
    }

    pub(super) fn open_entry(&self, name: &OsStr, flags: OFlag) -> io::Result<File> {
        // A FIFO in the entry's place must not keep us waiting.
        let flags = flags | OFlag::O_NOFOLLOW | OFlag::O_NONBLOCK | OFlag::O_CLOEXEC;
        Ok(openat(&self.0, name, flags, Mode::S_IRUSR | Mode::S_IWUSR)?.into())
    }

    pub(super) fn make(&self, name: &OsStr, entry: &Entry) -> io::Result<()> {
        match entry {
            Entry::Directory => self.make_directory(name, 0o755),
            Entry::Symlink(target) => Ok(symlinkat(target, &self.0, name)?),
            Entry::File { content, mode } => {
                self.make_file(name, *mode, |file| file.write_all(content))
            }
        }
    }

    pub(super) fn make_directory(&self, name: &OsStr, mode: u32) -> io::Result<()> {
        mkdirat(&self.0, name, Mode::S_IRWXU)?;
        self.open_entry(name, OFlag::O_DIRECTORY)?.set_permissions(Permissions::from_mode(mode))
    }

    pub(super) fn make_file(
        &self,
        name: &OsStr,
        mode: u32,
        write: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> io::Result<()> {
        let file = self.open_entry(name, OFlag::O_WRONLY | OFlag::O_CREAT | OFlag::O_EXCL)?;
        finish_file(file, mode, write, || self.open_entry(name, OFlag::O_RDONLY))
    }
}

/// Writes and closes a file, so that it can be executed as soon as this returns.
///
/// A process that another thread starts meanwhile briefly inherits the descriptor, and executing
/// the file fails for as long as it does. The lock passes only once every copy is closed.
pub(super) fn finish_file(
    mut file: File,
    mode: u32,
    write: impl FnOnce(&mut File) -> io::Result<()>,
    reopen: impl FnOnce() -> io::Result<File>,
) -> io::Result<()> {
    write(&mut file)?;
    let permissions = Permissions::from_mode(mode & 0o777);
    if mode & 0o111 == 0 || file.try_lock().is_err() {
        return file.set_permissions(permissions);
    }
    let waiter = reopen()?;
    file.set_permissions(permissions)?;
    drop(file);
    // A running command could take the lock itself, so the wait is bounded.
    for _ in 0..1000 {
        if waiter.try_lock_shared().is_ok() {
            break;
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    Ok(())
}
