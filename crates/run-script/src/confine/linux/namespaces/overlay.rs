//! Whether a command can be given its project as an overlay. If not, it gets a copy.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use nix::unistd::{getegid, geteuid};
use rustix::fs::{MemfdFlags, XattrFlags, fsetxattr, memfd_create};

use crate::confine::view::View;

/// An overlay marks a replaced directory with a user attribute, which tmpfs has from Linux 6.6.
/// Before that the mount succeeds, and removing a directory fails. A memory file lies on a tmpfs.
static TMPFS_HAS_ATTRIBUTES: LazyLock<bool> = LazyLock::new(|| {
    let file = memfd_create("probe", MemfdFlags::CLOEXEC);
    file.and_then(|file| fsetxattr(file, "user.probe", b"y", XattrFlags::empty())).is_ok()
});

/// The projects that have a mount inside them, or lie on a file system that takes no overlay.
static FAILED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

pub(super) fn suits(view: &View) -> bool {
    // An overlay cannot copy up a file of another user or group, since the namespace has no id for
    // them.
    let ours = (geteuid().as_raw(), getegid().as_raw());
    let mut directories = view.all_trees().chain([&*view.project]);
    *TMPFS_HAS_ATTRIBUTES
        && directories.all(|path| path.metadata().is_ok_and(|it| (it.uid(), it.gid()) == ours))
        && !failed().contains(&view.project)
}

pub(super) fn note_failure(view: &View) {
    failed().insert(view.project.clone());
}

fn failed() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    FAILED.lock().unwrap_or_else(PoisonError::into_inner)
}
