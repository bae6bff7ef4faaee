//! Keeping cells between runs, and tearing mounts down off the caller's time.

use std::os::fd::OwnedFd;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use super::cell::{Cell, Key};
use crate::confine::files::Mirror;
use crate::confine::{Failure, Request};

/// How long a cell is used. Its overlays remember what they have seen, so this is also how long a
/// change to a toolchain can go unnoticed.
const LIFETIME: Duration = Duration::from_secs(3);

const MAX_IDLE: usize = 64;

/// The teardowns that may wait. Beyond that, runs wait for them.
const BACKLOG: usize = 16;

/// Oldest first.
static IDLE: Mutex<Vec<Cell>> = Mutex::new(Vec::new());

static JANITOR: LazyLock<SyncSender<Spent>> = LazyLock::new(|| {
    let (sender, receiver) = sync_channel(BACKLOG);
    // Without the thread, sending fails, and what was to be sent is dropped on the spot.
    let _ = thread::Builder::new().name("confined-cleanup".into()).spawn(move || tidy(&receiver));
    sender
});

type Spent = ([OwnedFd; 2], Option<Cell>);

/// A cell for `request` that no other run is using.
pub(super) fn take(request: &Request<'_>, mirror: Option<&Mirror<'_>>) -> Result<Cell, Failure> {
    let key = Key::of(request.view, mirror);
    let mut idle = idle();
    let suits = |cell: &Cell| cell.key == key && cell.built.elapsed() < LIFETIME;
    if let Some(index) = idle.iter().rposition(suits) {
        return Ok(idle.remove(index));
    }
    drop(idle);
    Cell::build(request, mirror, key)
}

pub(super) fn give_back(cell: Cell, is_reusable: bool, mounts: [OwnedFd; 2]) {
    let retired = if is_reusable {
        let mut idle = idle();
        idle.push(cell);
        (idle.len() > MAX_IDLE).then(|| idle.remove(0))
    } else {
        Some(cell)
    };
    let _ = JANITOR.send((mounts, retired));
}

fn tidy(spent: &Receiver<Spent>) {
    loop {
        let wait = if idle().is_empty() { Duration::MAX } else { LIFETIME / 4 };
        if matches!(spent.recv_timeout(wait), Err(RecvTimeoutError::Disconnected)) {
            return;
        }
        // They are dropped once the lock is released.
        let _expired: Vec<_> =
            idle().extract_if(.., |cell| cell.built.elapsed() >= LIFETIME).collect();
    }
}

fn idle() -> MutexGuard<'static, Vec<Cell>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}
