//! The system calls that change files, and where they name them.

use std::os::fd::RawFd;
use std::path::PathBuf;

use nix::libc::{self, c_long};

use super::Call;

/// The flags of `open` with which it can change a file.
pub(crate) const WRITING: u32 =
    (libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC).cast_unsigned();

/// A system call that changes files.
#[derive(Debug)]
pub(crate) struct FileCall {
    pub(crate) number: c_long,
    pub(super) intent: Intent,
    targets: &'static [Target],
    /// The index of the flags, for a call that opens and may only read.
    pub(crate) open_flags: Option<u8>,
}

/// The arguments that name a file.
#[derive(Debug, Clone, Copy)]
enum Target {
    Path(u8),
    /// A directory's descriptor, followed by a path.
    At(u8),
    Fd(u8),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Intent {
    /// To change a file, or what a link leads to.
    Change,
    /// To make a name, which fails if it exists.
    Make,
    /// To remove a name, which fails unless it exists.
    Remove,
    /// To take a name away, or give it to another file.
    Move,
}

const fn call(number: c_long, intent: Intent, targets: &'static [Target]) -> FileCall {
    FileCall { number, intent, targets, open_flags: None }
}

pub(super) const FILE_CALLS: &[FileCall] = {
    use Intent::{Change, Make, Move, Remove};
    use Target::{At, Fd, Path};
    &[
        FileCall { open_flags: Some(2), ..call(libc::SYS_openat, Change, &[At(0)]) },
        call(libc::SYS_truncate, Change, &[Path(0)]),
        call(libc::SYS_fchmod, Change, &[Fd(0)]),
        call(libc::SYS_fchmodat, Change, &[At(0)]),
        call(libc::SYS_fchown, Change, &[Fd(0)]),
        call(libc::SYS_fchownat, Change, &[At(0)]),
        call(libc::SYS_utimensat, Change, &[At(0)]),
        call(libc::SYS_mkdirat, Make, &[At(0)]),
        call(libc::SYS_mknodat, Make, &[At(0)]),
        call(libc::SYS_linkat, Make, &[At(2)]),
        call(libc::SYS_symlinkat, Make, &[At(1)]),
        call(libc::SYS_unlinkat, Remove, &[At(0)]),
        call(RENAMEAT, Move, &[At(0), At(2)]),
        call(libc::SYS_renameat2, Move, &[At(0), At(2)]),
        #[cfg(target_arch = "x86_64")]
        FileCall { open_flags: Some(1), ..call(libc::SYS_open, Change, &[Path(0)]) },
        #[cfg(target_arch = "x86_64")]
        call(libc::SYS_creat, Change, &[Path(0)]),
        #[cfg(target_arch = "x86_64")]
        call(libc::SYS_chmod, Change, &[Path(0)]),
        #[cfg(target_arch = "x86_64")]
        call(libc::SYS_chown, Change, &[Path(0)]),
        #[cfg(target_arch = "x86_64")]
        call(libc::SYS_lchown, Move, &[Path(0)]),
        #[cfg(target_arch = "x86_64")]
        call(libc::SYS_mkdir, Make, &[Path(0)]),
        #[cfg(target_arch = "x86_64")]
        call(libc::SYS_mknod, Make, &[Path(0)]),
        #[cfg(target_arch = "x86_64")]
        call(libc::SYS_link, Make, &[Path(1)]),
        #[cfg(target_arch = "x86_64")]
        call(libc::SYS_symlink, Make, &[Path(1)]),
        #[cfg(target_arch = "x86_64")]
        call(libc::SYS_unlink, Remove, &[Path(0)]),
        #[cfg(target_arch = "x86_64")]
        call(libc::SYS_rmdir, Remove, &[Path(0)]),
        #[cfg(target_arch = "x86_64")]
        call(libc::SYS_rename, Move, &[Path(0), Path(1)]),
    ]
};

/// The `libc` crate lacks the name on some targets that have the call.
pub(crate) const RENAMEAT: c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };

impl FileCall {
    pub(crate) fn find(number: c_long) -> Option<&'static Self> {
        FILE_CALLS.iter().find(|call| call.number == number)
    }

    /// The files that `call` names, each as a directory and a path that starts there. The empty
    /// path means the descriptor itself.
    pub(crate) fn targets(&self, call: &Call<'_>) -> nix::Result<Vec<(RawFd, PathBuf)>> {
        let read = |&target| match target {
            Target::Path(index) => Ok((libc::AT_FDCWD, call.path(index)?)),
            Target::At(index) => Ok((call.int(index), call.path(index + 1)?)),
            Target::Fd(index) => Ok((call.int(index), PathBuf::new())),
        };
        self.targets.iter().map(read).collect()
    }
}
