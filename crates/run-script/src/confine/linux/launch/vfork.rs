//! Child processes that borrow the calling thread.
//!
//! Forking copies the caller's page tables, which takes tens of milliseconds in a large process,
//! and a program with threads cannot enter a user namespace itself. So, like `posix_spawn`, we
//! start children that share our memory while the thread that started them is suspended. A child
//! may start another in the same way. At any moment one process of such a chain runs, so it may use
//! the thread's borrows and its `errno` as if it were the thread.

#![expect(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::io;
use std::num::NonZeroUsize;
use std::os::fd::{AsRawFd, RawFd};
use std::ptr::NonNull;
use std::sync::{Mutex, PoisonError};

use nix::errno::Errno;
use nix::libc;
use nix::sched::CloneFlags;
use nix::sys::mman::{MapFlags, ProtFlags, mmap_anonymous, mprotect};
use nix::sys::signal::{SigSet, SigmaskHow};
use rustix::process::{Pid, WaitOptions, WaitStatus, waitpid};

/// Memory for a child to run on, above a guard that turns an overflow into a crash of the child.
#[derive(Debug)]
pub(crate) struct Stack(NonNull<c_void>);

/// Stacks that are not in use, as many as were ever in use at once. Unmapping one would interrupt
/// every other thread of the program.
static SPARE: Mutex<Vec<Spare>> = Mutex::new(Vec::new());

struct Spare(NonNull<c_void>);

// SAFETY: it is the only pointer to its mapping, which any thread may use.
unsafe impl Send for Spare {}

impl Stack {
    const SIZE: NonZeroUsize = NonZeroUsize::new(256 << 10).unwrap();

    /// A whole number of pages, whatever their size.
    const GUARD: usize = 64 << 10;

    pub(crate) fn new() -> nix::Result<Self> {
        if let Some(Spare(start)) = SPARE.lock().unwrap_or_else(PoisonError::into_inner).pop() {
            return Ok(Self(start));
        }
        let access = ProtFlags::PROT_READ | ProtFlags::PROT_WRITE;
        let flags = MapFlags::MAP_PRIVATE | MapFlags::MAP_STACK;
        // SAFETY: a new mapping at an address of the kernel's choice touches no other memory.
        let start = unsafe { mmap_anonymous(None, Self::SIZE, access, flags) }?;
        // SAFETY: the range is the start of that mapping, which nothing uses yet.
        unsafe { mprotect(start, Self::GUARD, ProtFlags::PROT_NONE) }?;
        Ok(Self(start))
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        SPARE.lock().unwrap_or_else(PoisonError::into_inner).push(Spare(self.0));
    }
}

/// Runs `body` in a child process, and returns once the child has exited or executed a program.
///
/// # Safety
///
/// - Every signal is blocked, so that none of our handlers runs in the child.
/// - `body` does not allocate, free, lock or panic: the child can be killed at any point, and what
///   it held would stay held in our memory.
/// - If `body` itself calls `vfork`, the chain was started by [`run_chain`].
pub(super) unsafe fn vfork(
    stack: &mut Stack,
    flags: CloneFlags,
    mut body: &mut dyn FnMut(),
) -> nix::Result<Pid> {
    extern "C" fn enter(body: *mut c_void) -> c_int {
        // SAFETY: this is the pointer made below, to a local of a frame that is suspended.
        let body = unsafe { &mut *body.cast::<&mut dyn FnMut()>() };
        body();
        0
    }
    // No exit signal is asked for, so the program's own SIGCHLD handling never sees the child.
    let flags = flags | CloneFlags::CLONE_VM | CloneFlags::CLONE_VFORK;
    let top = stack.0.as_ptr().wrapping_byte_add(Stack::SIZE.get());
    // SAFETY: the stack is exclusively ours and grows down from its aligned end. `CLONE_VFORK`
    // suspends us, which keeps it and `body` alive and unshared while the child uses them.
    let pid = unsafe { libc::clone(enter, top, flags.bits(), (&raw mut body).cast()) };
    Pid::from_raw(Errno::result(pid)?).ok_or(Errno::ESRCH)
}

/// Runs `body` in a child process, and returns once no process uses our memory for it any more.
///
/// # Safety
///
/// `body` does not allocate, free, lock or panic. It keeps the descriptor that it is given open,
/// and shares its descriptor table with every child that it starts with [`vfork`].
pub(crate) unsafe fn run_chain(flags: CloneFlags, body: &mut dyn FnMut(RawFd)) -> io::Result<()> {
    let mut stack = Stack::new()?;
    let (lifeline, held_by_chain) = io::pipe()?;
    let held = held_by_chain.as_raw_fd();
    let signals = SigSet::all().thread_swap_mask(SigmaskHow::SIG_SETMASK)?;
    // SAFETY: signals are blocked, and the caller vouches for `body`.
    let child = unsafe { vfork(&mut stack, flags, &mut || body(held)) };
    // A child that was killed from outside leaves its own child running on our memory. Until the
    // last of them has let go of the lifeline, only calls that leave `errno` alone are made.
    let exited = child.map(|child| reap(child).is_some_and(WaitStatus::exited));
    if exited == Ok(false) {
        drop(held_by_chain);
        while rustix::io::read(&lifeline, &mut [0]) == Err(rustix::io::Errno::INTR) {}
    }
    signals.thread_set_mask()?;
    Ok(exited.map(drop)?)
}

/// Matches children whatever signal they send on exit.
pub(super) const ANY_CHILD: WaitOptions = WaitOptions::from_bits_retain(libc::__WALL as u32);

/// Waits for a child of [`vfork`] to end.
pub(super) fn reap(child: Pid) -> Option<WaitStatus> {
    let status = rustix::io::retry_on_intr(|| waitpid(Some(child), ANY_CHILD));
    status.ok().flatten().map(|(_, status)| status)
}
