//! Whether this process can watch a command's system calls.
//!
//! A process tree has one seccomp listener at most, and WSL2 and some containers hold it. Others
//! keep us from reading a command's memory. Both backends then still confine, and record less.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::observe::Call;
use crate::ScriptResult;
use crate::confine::{Failure, Request};

/// Why calls cannot be watched, once a run has shown it.
static OBSTACLE: OnceLock<&str> = OnceLock::new();

static MEMORY_IS_READABLE: AtomicBool = AtomicBool::new(false);

/// Whether a run holds and looks at the command's calls.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Oversight {
    Watched,
    Unwatched,
}

pub(crate) fn obstacle() -> Option<&'static str> {
    OBSTACLE.get().copied()
}

pub(super) fn note_foreign_listener() {
    let _ = OBSTACLE.set("another program holds the seccomp listener, as on WSL2");
}

/// Whether the arguments of calls can be read, as far as the first call of a run shows.
pub(super) fn can_read(first_call: &Call<'_>) -> bool {
    if MEMORY_IS_READABLE.load(Ordering::Relaxed) {
        return true;
    }
    if first_call.is_readable() {
        MEMORY_IS_READABLE.store(true, Ordering::Relaxed);
        return true;
    }
    let _ = OBSTACLE.set("both process_vm_readv and /proc/PID/mem are refused");
    false
}

/// Runs the request watched, or unwatched if that turns out to be impossible. The first attempt
/// then ended before any call that could have had an effect.
pub(super) fn with_best(
    request: &Request<'_>,
    run: fn(&Request<'_>, Oversight) -> Result<ScriptResult, Failure>,
) -> Result<ScriptResult, Failure> {
    if obstacle().is_none() {
        match run(request, Oversight::Watched) {
            Err(Failure::Rung(_)) if obstacle().is_some() => {}
            outcome => return outcome,
        }
    }
    run(request, Oversight::Unwatched)
}
