//! The two Linux rungs, and what they share: an init process that owns the command's process tree
//! (`launch`), and a seccomp filter that shows us its file and network calls (`observe`).

pub(super) mod landlock;
mod launch;
pub(super) mod namespaces;
mod observe;
pub(super) mod oversight;
mod remedy;
mod run;

/// The files in `/dev` that a command may use.
const DEVICES: [&str; 6] =
    ["/dev/full", "/dev/null", "/dev/random", "/dev/tty", "/dev/urandom", "/dev/zero"];
