//! Having a process make its call again with another path.
//!
//! `chdir` and `execve` cannot be carried out on another's behalf. So we stop the caller as a
//! debugger would, write the path below its stack and point the argument there. Landlock judges the
//! new call like any other, so no protection rests on this.

#![expect(unsafe_code)]

use std::ffi::c_void;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr;

use nix::errno::Errno;
use nix::libc;
use nix::unistd::Pid;

use crate::confine::linux::observe::{Call, Reply};

/// Where the first two arguments of a call and the stack pointer lie among the registers.
const ARGUMENTS: [usize; 2] = if cfg!(target_arch = "x86_64") { [14, 13] } else { [0, 1] };
const STACK_POINTER: usize = if cfg!(target_arch = "x86_64") { 19 } else { 31 };

/// The bytes below the stack pointer that a function may be using.
const RED_ZONE: u64 = 128;

/// Go keeps little more than this free below the stack pointer.
const MAX_PATH_BYTES: usize = 400;

/// Repeats `call` with `path` as its argument at `index`, which is 0 or 1. Where the caller cannot
/// be stopped, its call goes on as it is.
pub(super) fn detour(call: &Call<'_>, index: u8, path: &Path) -> Reply {
    let (thread, bytes) = (call.thread, [path.as_os_str().as_bytes(), b"\0"].concat());
    if bytes.len() > MAX_PATH_BYTES {
        return Reply::Continue;
    }
    let Ok(memory) = call.memory() else { return Reply::Continue };
    if request(libc::PTRACE_SEIZE, thread, 0).is_err() {
        return Reply::Continue;
    }
    let _ = request(libc::PTRACE_INTERRUPT, thread, 0);
    call.reply(Reply::Restart);
    if let Some(signal) = wait_for_stop(thread) {
        // A call that could not be changed would come back here for ever.
        if change_argument(thread, &memory, index, &bytes).is_none() {
            let _ = request(libc::PTRACE_DETACH, thread, libc::SIGKILL);
        } else if request(libc::PTRACE_DETACH, thread, signal).is_ok() {
            return Reply::Sent;
        }
        // If it was killed meanwhile, its parent can reap it only after we have.
        wait_for_stop(thread);
    }
    Reply::Sent
}

fn change_argument(thread: Pid, memory: &std::fs::File, index: u8, bytes: &[u8]) -> Option<()> {
    use std::os::unix::fs::FileExt;

    let mut registers = [0_u64; 34];
    let length = transfer(libc::PTRACE_GETREGSET, thread, &mut registers).ok()?;
    let address = registers[STACK_POINTER].checked_sub(RED_ZONE + bytes.len() as u64)?;
    memory.write_all_at(bytes, address).ok()?;
    registers[ARGUMENTS[usize::from(index)]] = address;
    transfer(libc::PTRACE_SETREGSET, thread, registers.get_mut(..length)?).ok().map(drop)
}

/// Returns the signal that the thread was about to get, or 0. `None` means that it is not ours.
fn wait_for_stop(thread: Pid) -> Option<i32> {
    let mut status = 0;
    loop {
        // SAFETY: the call writes one integer.
        let waited = unsafe { libc::waitpid(thread.as_raw(), &raw mut status, libc::__WALL) };
        match Errno::result(waited) {
            Err(Errno::EINTR) => {}
            Ok(_) if libc::WIFSTOPPED(status) => {
                return Some(if status >> 16 == 0 { libc::WSTOPSIG(status) } else { 0 });
            }
            _ => return None,
        }
    }
}

/// Makes a request of `ptrace` that takes no pointer.
fn request(kind: impl Into<i64>, thread: Pid, value: i32) -> nix::Result<()> {
    let (kind, none, value) = (kind.into(), ptr::null_mut::<c_void>(), i64::from(value));
    // SAFETY: every request made here takes a plain integer.
    let result = unsafe { libc::syscall(libc::SYS_ptrace, kind, thread.as_raw(), none, value) };
    Errno::result(result).map(drop)
}

/// Reads or writes the general registers, and returns how many there are.
fn transfer(kind: impl Into<i64>, thread: Pid, registers: &mut [u64]) -> nix::Result<usize> {
    const GENERAL: usize = 1;
    let (iov_len, iov_base) = (size_of_val(registers), registers.as_mut_ptr().cast());
    let mut buffer = libc::iovec { iov_base, iov_len };
    // SAFETY: the kernel stays within the buffer's length, and stores the length that it used.
    let result = unsafe {
        libc::syscall(libc::SYS_ptrace, kind.into(), thread.as_raw(), GENERAL, &raw mut buffer)
    };
    Errno::result(result).map(|_| buffer.iov_len / size_of::<u64>())
}
