//! Making `/tmp`, the home and the project work when a program spells them out.
//!
//! Translation cannot reach a path that is written in a script. So when a call names a place that
//! has a counterpart in the mirror, we carry it out there. This only ever adds to what the command
//! can do inside the mirror: a call that we leave alone goes on to Landlock, which refuses it.

#![expect(unsafe_code)]

use std::ffi::OsStr;
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::fcntl::{AtFlags, FcntlArg, OFlag, fcntl, open, openat, readlinkat};
use nix::libc;
use nix::sys::stat::{Mode, mkdirat};
use nix::unistd::{AccessFlags, UnlinkatFlags, access, linkat, symlinkat, unlinkat};
use rustix::fs::{RenameFlags, renameat_with};

use super::files::Held;
use crate::confine::files::Mirror;
use crate::confine::linux::launch::errno;
use crate::confine::linux::observe::{Call, RENAMEAT, Reply};

/// A call in the form that takes a directory: the operation, and the indices of its arguments.
#[derive(Debug, Clone, Copy)]
enum Operation {
    /// The flags, and after them the mode.
    Open(u8),
    /// The buffer, and whether a final link is followed.
    Stat(u8, bool),
    Statx,
    Access(u8),
    /// The buffer, and after it its size.
    ReadLink(u8),
    MakeDir(u8),
    Remove {
        directory: bool,
    },
    Symlink,
    Link(Name),
    Rename(Name, u32),
}

/// A directory, and the index of the path that starts there.
type Name = (RawFd, u8);

fn decode(call: &Call<'_>) -> Option<(Operation, Name)> {
    use Operation::{Access, Link, MakeDir, Open, ReadLink, Remove, Rename, Stat, Statx, Symlink};
    let at = |index| (call.int(index), index + 1);
    Some(match call.number {
        libc::SYS_openat => (Open(2), at(0)),
        libc::SYS_newfstatat => (Stat(2, call.int(3) & libc::AT_SYMLINK_NOFOLLOW == 0), at(0)),
        libc::SYS_statx => (Statx, at(0)),
        libc::SYS_faccessat | libc::SYS_faccessat2 => (Access(2), at(0)),
        libc::SYS_readlinkat => (ReadLink(2), at(0)),
        libc::SYS_mkdirat => (MakeDir(2), at(0)),
        libc::SYS_unlinkat => (Remove { directory: call.int(2) & libc::AT_REMOVEDIR != 0 }, at(0)),
        libc::SYS_symlinkat => (Symlink, at(1)),
        libc::SYS_linkat => (Link(at(0)), at(2)),
        RENAMEAT => (Rename(at(0), 0), at(2)),
        libc::SYS_renameat2 => (Rename(at(0), call.int(4).cast_unsigned()), at(2)),
        #[cfg(target_arch = "x86_64")]
        older => match older {
            libc::SYS_open => (Open(1), (libc::AT_FDCWD, 0)),
            libc::SYS_stat | libc::SYS_lstat => {
                (Stat(1, older == libc::SYS_stat), (libc::AT_FDCWD, 0))
            }
            libc::SYS_access => (Access(1), (libc::AT_FDCWD, 0)),
            libc::SYS_readlink => (ReadLink(1), (libc::AT_FDCWD, 0)),
            libc::SYS_mkdir => (MakeDir(1), (libc::AT_FDCWD, 0)),
            libc::SYS_unlink | libc::SYS_rmdir => {
                (Remove { directory: older == libc::SYS_rmdir }, (libc::AT_FDCWD, 0))
            }
            libc::SYS_symlink => (Symlink, (libc::AT_FDCWD, 1)),
            libc::SYS_link => (Link((libc::AT_FDCWD, 0)), (libc::AT_FDCWD, 1)),
            libc::SYS_rename => (Rename((libc::AT_FDCWD, 0), 0), (libc::AT_FDCWD, 1)),
            _ => return None,
        },
        #[cfg(not(target_arch = "x86_64"))]
        _ => return None,
    })
}

/// Answers a call that Landlock checks, or `None` if it is not one that can be redirected.
pub(super) fn answer(call: &Call<'_>, mirror: &Mirror<'_>) -> Option<Reply> {
    let (operation, name) = decode(call)?;
    let redirect = Redirect { call, mirror };
    let outcome = match (operation, redirect.counterpart(name)) {
        (_, Some(path)) => redirect.carry_out(operation, &path),
        (Operation::Link(from) | Operation::Rename(from, _), None)
            if redirect.counterpart(from).is_some() =>
        {
            redirect.in_mirror(name).and_then(|path| redirect.carry_out(operation, &path))
        }
        (_, None) => return Some(Reply::Continue),
    };
    // A link that leads out of the mirror is for Landlock to judge.
    Some(if outcome == Err(Held::OUTSIDE) { Reply::Continue } else { Reply::Return(outcome) })
}

struct Redirect<'a> {
    call: &'a Call<'a>,
    mirror: &'a Mirror<'a>,
}

impl Redirect<'_> {
    fn absolute(&self, (directory, index): Name) -> Option<PathBuf> {
        let path = self.call.path(index).ok().filter(|path| !path.as_os_str().is_empty())?;
        self.call.absolute(directory, &path, "/".as_ref()).ok()
    }

    fn counterpart(&self, name: Name) -> Option<PathBuf> {
        self.mirror.counterpart(&self.absolute(name)?)
    }

    /// One end of a link or a move. Outside the mirror it fails as between two file systems, which
    /// makes `mv` copy.
    fn in_mirror(&self, name: Name) -> nix::Result<PathBuf> {
        let path = self.counterpart(name).or_else(|| self.absolute(name));
        path.filter(|path| path.starts_with(&self.mirror.ground.0)).ok_or(Errno::EXDEV)
    }

    fn hold(&self, path: &Path, follow: bool) -> nix::Result<Held> {
        Held::open(path, follow, &self.mirror.ground.0)
    }

    /// A directory in the mirror and a plain name, with which no call reaches outside it.
    fn split<'p>(&self, path: &'p Path) -> nix::Result<(Held, &'p OsStr)> {
        let (parent, name) = path.parent().zip(path.file_name()).ok_or(Held::OUTSIDE)?;
        Ok((self.hold(parent, true)?, name))
    }

    /// The mode of a new file, after the caller's umask. Ours applies on top of that.
    fn mode(&self, index: u8) -> Mode {
        let umask = self.call.octal_field("status", "Umask:").unwrap_or(0);
        Mode::from_bits_truncate((self.call.int(index) & !umask).cast_unsigned() & 0o777)
    }

    fn carry_out(&self, operation: Operation, path: &Path) -> nix::Result<i32> {
        let call = self.call;
        match operation {
            Operation::Open(flags) => return self.open(path, flags),
            Operation::Stat(buffer, follow) => {
                call.write(buffer, &stat(&self.hold(path, follow)?)?)?;
            }
            Operation::Statx => {
                let file = self.hold(path, call.int(2) & libc::AT_SYMLINK_NOFOLLOW == 0)?;
                call.write(4, &statx(&file, call.int(3))?)?;
            }
            Operation::Access(mode) => {
                access(
                    &self.hold(path, true)?.path(),
                    AccessFlags::from_bits_truncate(call.int(mode)),
                )?;
            }
            Operation::ReadLink(buffer) => {
                let target =
                    self.split(path).and_then(|(parent, name)| readlinkat(parent, name))?;
                let room = usize::try_from(call.int(buffer + 1)).map_err(|_| Errno::EINVAL)?;
                let kept = &target.as_bytes()[..target.len().min(room)];
                return call.write(buffer, kept).and(kept.len().try_into().or(Err(Errno::EINVAL)));
            }
            Operation::MakeDir(mode) => {
                self.split(path)
                    .and_then(|(parent, name)| mkdirat(parent, name, self.mode(mode)))?;
            }
            Operation::Remove { directory } => {
                let kind =
                    if directory { UnlinkatFlags::RemoveDir } else { UnlinkatFlags::NoRemoveDir };
                self.split(path).and_then(|(parent, name)| unlinkat(parent, name, kind))?;
            }
            Operation::Symlink => {
                let target = self.mirror.translator().inward_os(call.path(0)?);
                self.split(path).and_then(|(parent, name)| symlinkat(&*target, parent, name))?;
            }
            Operation::Link(from) => {
                let from = self.in_mirror(from)?;
                let ((old_parent, old), (parent, name)) = (self.split(&from)?, self.split(path)?);
                linkat(old_parent, old, parent, name, AtFlags::empty())?;
            }
            Operation::Rename(from, flags) => {
                let from = self.in_mirror(from)?;
                let flags = RenameFlags::from_bits_retain(flags) - RenameFlags::WHITEOUT;
                let ((old_parent, old), (parent, name)) = (self.split(&from)?, self.split(path)?);
                renameat_with(old_parent, old, parent, name, flags).map_err(errno)?;
            }
        }
        Ok(0)
    }

    fn open(&self, path: &Path, flags_index: u8) -> nix::Result<i32> {
        let asked = OFlag::from_bits_truncate(self.call.int(flags_index));
        let creates = asked.contains(OFlag::O_CREAT) || asked.contains(OFlag::O_TMPFILE);
        let mode = if creates { self.mode(flags_index + 1) } else { Mode::empty() };
        // A bare handle cannot be handed over, and a FIFO must not keep us waiting.
        let flags =
            (asked - OFlag::O_PATH - OFlag::O_NOFOLLOW) | OFlag::O_CLOEXEC | OFlag::O_NONBLOCK;
        let file = match self.hold(path, !asked.contains(OFlag::O_NOFOLLOW)) {
            Ok(existing) => open(&existing.path(), flags, mode)?,
            Err(Errno::ENOENT) => {
                let (parent, name) = self.split(path)?;
                openat(parent, name, flags | OFlag::O_NOFOLLOW, mode)?
            }
            Err(errno) => return Err(errno),
        };
        fcntl(&file, FcntlArg::F_SETFL(asked & (OFlag::O_APPEND | OFlag::O_NONBLOCK)))?;
        self.call.give(file.as_fd(), None, asked.contains(OFlag::O_CLOEXEC))
    }
}

fn stat(file: &Held) -> nix::Result<[u8; size_of::<libc::stat>()]> {
    let mut bytes = [0_u8; _];
    // SAFETY: the buffer has the size of the structure that the kernel writes.
    let result =
        unsafe { libc::syscall(libc::SYS_fstat, file.as_fd().as_raw_fd(), bytes.as_mut_ptr()) };
    Errno::result(result).map(|_| bytes)
}

fn statx(file: &Held, mask: i32) -> nix::Result<[u8; 256]> {
    let (fd, mut bytes) = (file.as_fd().as_raw_fd(), [0_u8; _]);
    // SAFETY: the path is a C string, and `struct statx` has a fixed size of 256 bytes.
    let result = unsafe {
        libc::syscall(
            libc::SYS_statx,
            fd,
            c"".as_ptr(),
            libc::AT_EMPTY_PATH,
            mask,
            bytes.as_mut_ptr(),
        )
    };
    Errno::result(result).map(|_| bytes)
}
