//! Keeping a command's signals among its own processes, which Landlock does only from Linux 6.12.

use std::path::Path;

use nix::errno::Errno;
use nix::libc::{self, c_long};
use nix::unistd::{Pid, getpgid};

use crate::confine::linux::observe::{Call, Reply};
use crate::process::tree;

/// Each names its target in its first argument, which the caller cannot change behind our back.
pub(super) const CALLS: [c_long; 5] = [
    libc::SYS_kill,
    libc::SYS_rt_sigqueueinfo,
    libc::SYS_rt_tgsigqueueinfo,
    libc::SYS_tgkill,
    libc::SYS_tkill,
];

/// Lets a signal through to the descendants of `init`. Other processes seem not to exist.
pub(super) fn send(call: &Call<'_>, init: Pid) -> Reply {
    let family = || tree::descendants(init, usize::MAX);
    let is_own = match call.int(0) {
        // The caller's own group lies in the command's session.
        0 => true,
        -1 | i32::MIN => false,
        group @ ..0 => {
            family().into_iter().any(|member| getpgid(Some(member)) == Ok(Pid::from_raw(-group)))
        }
        id => {
            Path::new(&format!("/proc/{}/task/{id}", call.thread)).exists()
                || family().contains(&Pid::from_raw(id))
        }
    };
    if is_own { Reply::Continue } else { Reply::Return(Err(Errno::ESRCH)) }
}
