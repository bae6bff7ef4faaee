//! Init and the command's process run on our memory until they execute, and must not allocate.
//!
//! The allocator counts each use by another process, and every trial ends by looking at the count.

#![expect(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

use nix::sched::{CloneFlags, clone};
use nix::sys::wait::{WaitPidFlag, waitpid};

use super::world::World;

super::checks! {
    UNCONFINED an_allocation_on_borrowed_memory_is_noticed;
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The process whose trial is running, or 0.
static OWNER: AtomicU32 = AtomicU32::new(0);

static USES_BY_OTHERS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count();
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count();
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn count() {
    let owner = OWNER.load(Ordering::Relaxed);
    if owner != 0 && owner != std::process::id() {
        USES_BY_OTHERS.fetch_add(1, Ordering::Relaxed);
    }
}

/// Runs a trial, and fails it if a child allocated or freed on its memory.
pub(super) fn forbid_in_children(trial: impl FnOnce()) {
    OWNER.store(std::process::id(), Ordering::Relaxed);
    trial();
    assert_eq!(USES_BY_OTHERS.load(Ordering::Relaxed), 0, "a child has used the allocator");
}

fn an_allocation_on_borrowed_memory_is_noticed(_: &World) {
    let body = Box::new(|| *black_box(Box::new(0)));
    let (mut stack, flags) = (vec![0; 1 << 18], CloneFlags::CLONE_VM | CloneFlags::CLONE_VFORK);
    // SAFETY: this process has one thread, which is suspended while the child runs.
    let child = unsafe { clone(body, &mut stack, flags, None) }.unwrap();
    waitpid(child, Some(WaitPidFlag::__WALL)).unwrap();
    assert_eq!(USES_BY_OTHERS.swap(0, Ordering::Relaxed), 2);
}
