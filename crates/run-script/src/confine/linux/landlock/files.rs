//! Changes to a file's mode, owner and times, which Landlock does not check.
//!
//! We open the file, make sure that what we hold lies in the mirror, and change it ourselves. The
//! command can move nothing into or out of the mirror, so the check cannot be raced.

use std::fs;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::fcntl::{AT_FDCWD, OFlag, open};
use nix::libc;
use nix::sys::stat::{FchmodatFlags, Mode, UtimensatFlags, fchmodat, utimensat};
use nix::sys::time::TimeSpec;

use crate::confine::files::Mirror;
use crate::confine::linux::observe::{Call, FileCall, Reply};

enum Change {
    /// The index of the new mode.
    Mode(u8),
    Owner,
    Times,
}

pub(super) fn answer(call: &Call<'_>, file_call: &FileCall, mirror: &Mirror<'_>) -> Reply {
    let follows = |flags| call.int(flags) & libc::AT_SYMLINK_NOFOLLOW == 0;
    let (change, follow) = match call.number {
        libc::SYS_fchmod => (Change::Mode(1), true),
        libc::SYS_fchmodat => (Change::Mode(2), true),
        libc::SYS_fchown => (Change::Owner, true),
        libc::SYS_fchownat => (Change::Owner, follows(4)),
        libc::SYS_utimensat => (Change::Times, follows(3)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chmod => (Change::Mode(1), true),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chown => (Change::Owner, true),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_lchown => (Change::Owner, false),
        // Landlock checks the rest.
        _ => return Reply::Continue,
    };
    let changed = file_call.targets(call).and_then(|mut targets| {
        let (directory, path) = targets.pop().ok_or(Errno::EINVAL)?;
        apply(&change, call, &Held::named_by(call, directory, &path, follow, mirror)?)
    });
    Reply::Return(changed.map(|()| 0))
}

fn apply(change: &Change, call: &Call<'_>, file: &Held) -> nix::Result<()> {
    match *change {
        Change::Mode(index) => {
            // No set-id program is to be made in the user's name.
            let mode = Mode::from_bits_truncate(call.int(index).cast_unsigned() & 0o1777);
            fchmodat(AT_FDCWD, &file.path(), mode, FchmodatFlags::FollowSymlink)
        }
        // The files are the user's, and stay so.
        Change::Owner => Ok(()),
        Change::Times => {
            let [accessed, modified] = match call.pointer(2) {
                0 => [TimeSpec::UTIME_NOW; 2],
                times => {
                    let [a, a_nanos, m, m_nanos] =
                        call.words(times)?.map(|word| word.cast_signed() as i64);
                    [TimeSpec::new(a, a_nanos), TimeSpec::new(m, m_nanos)]
                }
            };
            utimensat(AT_FDCWD, &file.path(), &accessed, &modified, UtimensatFlags::FollowSymlink)
        }
    }
}

/// A file that is known to lie in the mirror.
#[derive(Debug)]
pub(super) struct Held(OwnedFd);

impl Held {
    /// The error for a file that lies elsewhere.
    pub(super) const OUTSIDE: Errno = Errno::EPERM;

    pub(super) fn open(path: &Path, follow: bool, mirror: &Path) -> nix::Result<Self> {
        let held = Self::anywhere(path, follow)?;
        let is_inside = |place: PathBuf| place.starts_with(mirror) && place != mirror;
        if fs::read_link(held.path()).is_ok_and(is_inside) { Ok(held) } else { Err(Self::OUTSIDE) }
    }

    /// The path without links that `path` leads to, in fewer calls than following them takes.
    pub(super) fn destination(path: &Path, follow: bool) -> Option<PathBuf> {
        fs::read_link(Self::anywhere(path, follow).ok()?.path()).ok()
    }

    fn anywhere(path: &Path, follow: bool) -> nix::Result<Self> {
        let follow = if follow { OFlag::empty() } else { OFlag::O_NOFOLLOW };
        open(path, OFlag::O_PATH | OFlag::O_CLOEXEC | follow, Mode::empty()).map(Self)
    }

    /// Opens what `path` means to the caller, starting at its `directory`.
    pub(super) fn named_by(
        call: &Call<'_>,
        directory: RawFd,
        path: &Path,
        follow: bool,
        mirror: &Mirror<'_>,
    ) -> nix::Result<Self> {
        let root = &mirror.ground.0;
        if path.as_os_str().is_empty() {
            return Self::open(&call.link_to(directory), true, root);
        }
        let absolute = call.absolute(directory, path, "/".as_ref()).ok();
        let path = match path.strip_prefix("/proc/self") {
            Ok(own) => Path::new("/proc").join(call.thread.to_string()).join(own),
            Err(_) => (absolute.and_then(|path| mirror.counterpart(&path)))
                .unwrap_or_else(|| call.link_to(directory).join(path)),
        };
        Self::open(&path, follow, root)
    }

    /// A path that leads to this very file, wherever it has been moved since.
    pub(super) fn path(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.0.as_raw_fd()).into()
    }
}

impl AsFd for Held {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
