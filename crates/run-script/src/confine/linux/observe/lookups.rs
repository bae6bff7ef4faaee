//! The system calls that look a path up, and where they name it.

use std::io;
use std::path::{Path, PathBuf};

use nix::libc::{self, c_long};

use super::{Action, Call, Rules, Test};

/// An argument that no call reads, with which our own start of the shell passes the filter. Nobody
/// could answer it yet. A command that copies the trick only keeps a program out of the record.
pub(crate) const UNWATCHED: u32 = 0x686F_6F6B;

/// A path that a call is about to look up.
#[derive(Debug)]
pub(crate) struct Lookup {
    /// From the command's root.
    pub(crate) path: PathBuf,
    pub(crate) purpose: Purpose,
    /// Whether a final link is followed.
    pub(crate) follows: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// To learn whether it exists, and what it is.
    Examine,
    /// To open it with these flags.
    Open(i32),
    /// To make it the working directory.
    Enter,
    /// To execute it, with the list of arguments at this index.
    Execute(u8),
}

/// The calls that look a path up whatever their other arguments are.
const ALWAYS: &[c_long] = &[
    libc::SYS_chdir,
    libc::SYS_execve,
    libc::SYS_faccessat,
    libc::SYS_faccessat2,
    libc::SYS_openat,
    libc::SYS_readlinkat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_access,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_lstat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_open,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_readlink,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_stat,
];

/// Has the filter hold every call that [`Lookup::of`] knows.
pub(crate) fn watch_lookups(rules: &mut Rules) {
    rules.always(ALWAYS, Action::Notify);
    rules.when(libc::SYS_execveat, [(Test::Is(5, UNWATCHED), Action::Allow)], Action::Notify);
    // With this flag they stand for `fstat`, which names no path.
    for (call, flags) in [(libc::SYS_newfstatat, 3), (libc::SYS_statx, 2)] {
        let has_no_path = Test::AnyOf(flags, libc::AT_EMPTY_PATH.cast_unsigned());
        rules.when(call, [(has_no_path, Action::Allow)], Action::Notify);
    }
}

impl Lookup {
    /// What `call` looks up, if anything. The caller's own root is `root` to us.
    pub(crate) fn of(call: &Call<'_>, root: &Path) -> io::Result<Option<Self>> {
        let Some((path_index, purpose, follows)) = decode(call) else { return Ok(None) };
        let path = call.path(path_index)?;
        if path.as_os_str().is_empty() {
            return Ok(None);
        }
        // A call whose path comes second takes a directory first.
        let directory = if path_index == 0 { libc::AT_FDCWD } else { call.int(0) };
        Ok(Some(Self { path: call.absolute(directory, &path, root)?, purpose, follows }))
    }
}

/// The index of the call's path, what it is for, and whether a final link is followed.
fn decode(call: &Call<'_>) -> Option<(u8, Purpose, bool)> {
    use Purpose::{Enter, Examine, Execute, Open};
    let lacks = |index, flag| call.int(index) & flag == 0;
    Some(match call.number {
        libc::SYS_chdir => (0, Enter, true),
        libc::SYS_execve => (0, Execute(1), true),
        libc::SYS_execveat => (1, Execute(2), true),
        libc::SYS_faccessat => (1, Examine, true),
        libc::SYS_faccessat2 | libc::SYS_newfstatat => {
            (1, Examine, lacks(3, libc::AT_SYMLINK_NOFOLLOW))
        }
        libc::SYS_openat => (1, Open(call.int(2)), lacks(2, libc::O_NOFOLLOW)),
        libc::SYS_readlinkat => (1, Examine, false),
        libc::SYS_statx => (1, Examine, lacks(2, libc::AT_SYMLINK_NOFOLLOW)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_access | libc::SYS_stat => (0, Examine, true),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_lstat | libc::SYS_readlink => (0, Examine, false),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_open => (0, Open(call.int(1)), lacks(1, libc::O_NOFOLLOW)),
        _ => return None,
    })
}
