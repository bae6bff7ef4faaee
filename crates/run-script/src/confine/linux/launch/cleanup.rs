//! What init clears away where no process namespace does it. The rules of [`init`](super::init)
//! hold.

use std::os::fd::BorrowedFd;

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::{self, getpgid, getpid};
use rustix::process::{WaitOptions, wait};

use super::vfork::ANY_CHILD;

/// Kills our children until there are none, and with them the orphans that become our children.
pub(super) fn kill_descendants(children: BorrowedFd<'_>) {
    let mut list = [0; 4096];
    while wait(WaitOptions::NOHANG | ANY_CHILD).is_ok() {
        let length = rustix::io::pread(children, &mut list, 0).unwrap_or(0);
        let mut killed = false;
        // Each id ends in a space, so one that the buffer has cut is left for the next round.
        for word in list.get(..length).unwrap_or_default().split_inclusive(|&byte| byte == b' ') {
            let id = word.strip_suffix(b" ").and_then(|id| str::from_utf8(id).ok()?.parse().ok());
            let Some(child) = id.filter(|&id| id > 1).map(unistd::Pid::from_raw) else { continue };
            // An unreaped child pins its id and that of its group, which is in the command's
            // session or a newer one. A whole group dies at once, however fast it forks.
            if let Some(group) = getpgid(Some(child)).ok().filter(|group| *group != getpid()) {
                let _ = killpg(group, Signal::SIGKILL);
            }
            killed |= kill(child, Signal::SIGKILL).is_ok();
        }
        if killed {
            let _ = wait(ANY_CHILD);
        }
        while let Ok(Some(_)) = wait(WaitOptions::NOHANG | ANY_CHILD) {}
    }
}
