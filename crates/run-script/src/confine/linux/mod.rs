//! The two Linux backends, and what they share: an init process that owns the command's process
//! tree (`launch`), and a seccomp filter that shows us its file and network calls (`observe`).
//!
//! One loop in the calling thread (`run`) feeds the streams, answers the resolver and looks at the
//! calls that the filter holds. Like the child of `posix_spawn`, init runs on the caller's memory,
//! so it must not allocate. Every test of the crate's runs holds it to that.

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
