//! What a call needs of a lazy copy, before it may go on.

use std::os::fd::RawFd;
use std::path::{Path, PathBuf};

use nix::libc::{self, c_long};

use super::file_calls::Intent;
use super::{Action, Address, Call, FileCall, Lookup, Purpose, Rules};
use crate::confine::files::Need;

/// Calls that name a path, and are of no interest to the record. Each has the path's index.
const OTHERS: [(c_long, u8); 6] = [
    (libc::SYS_getxattr, 0),
    (libc::SYS_inotify_add_watch, 1),
    (libc::SYS_lgetxattr, 0),
    (libc::SYS_listxattr, 0),
    (libc::SYS_llistxattr, 0),
    (libc::SYS_statfs, 0),
];

/// Has the filter hold the calls that only [`needs`] looks at.
pub(crate) fn watch_other_paths(rules: &mut Rules) {
    rules.always(&OTHERS.map(|(call, _)| call), Action::Notify);
}

/// The absolute paths that `call` names, besides or through its `lookup`. The caller's own root is
/// `root` to us. What cannot be read is left out, and the call then finds less than it might.
pub(crate) fn needs(call: &Call<'_>, lookup: Option<&Lookup>, root: &Path) -> Vec<(PathBuf, Need)> {
    let mut needs = Vec::new();
    for (directory, path, need) in named(call, lookup).unwrap_or_default() {
        let (directory, path) = through_proc(&path).unwrap_or((directory, &path));
        if let Ok(path) = call.absolute(directory, path, root) {
            needs.push((path, need));
        }
    }
    needs
}

fn named(call: &Call<'_>, lookup: Option<&Lookup>) -> nix::Result<Vec<(RawFd, PathBuf, Need)>> {
    const HERE: RawFd = libc::AT_FDCWD;
    if let Some(lookup) = lookup {
        let need = match lookup.purpose {
            Purpose::Examine | Purpose::Enter => Need::Outline,
            Purpose::Open(_) | Purpose::Execute(_) => Need::Content,
        };
        return Ok(vec![(HERE, lookup.path.clone(), need)]);
    }
    let mut named = Vec::new();
    if let Some(file_call) = FileCall::find(call.number) {
        let need = match file_call.intent {
            Intent::Make | Intent::Remove => Need::Outline,
            Intent::Change => Need::Content,
            Intent::Move => Need::Subtree,
        };
        for (directory, path) in file_call.targets(call)? {
            named.push((directory, path, need));
        }
    }
    match call.number {
        libc::SYS_linkat => named.push((call.int(0), call.path(1)?, Need::Content)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_link => named.push((HERE, call.path(0)?, Need::Content)),
        libc::SYS_bind => {
            if let Some(Address::Path(path)) = call.peer()? {
                named.push((HERE, path, Need::Outline));
            }
        }
        number => {
            if let Some(&(_, index)) = OTHERS.iter().find(|(other, _)| *other == number) {
                named.push((HERE, call.path(index)?, Need::Outline));
            }
        }
    }
    Ok(named)
}

/// A path that starts at one of the caller's descriptors by way of `/proc`, as that and the rest.
fn through_proc(path: &Path) -> Option<(RawFd, &Path)> {
    if let Ok(rest) = path.strip_prefix("/proc/self/cwd") {
        return Some((libc::AT_FDCWD, rest));
    }
    let rest = path.strip_prefix("/proc/self/fd").or_else(|_| path.strip_prefix("/dev/fd")).ok()?;
    let mut names = rest.iter();
    Some((names.next()?.to_str()?.parse().ok()?, names.as_path()))
}
