//! The code of the child processes: init, which owns a run's process tree, and the command up to
//! the moment when it executes the shell.
//!
//! All of it runs on the caller's memory, under the rules of [`vfork`](super::vfork): it does not
//! allocate, free, lock or panic. Paths are C strings, with which `nix` and `rustix` do neither.

#![expect(unsafe_code)]

use std::ffi::{CStr, CString, c_char};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, Ordering};
use std::{io, ptr};

use nix::errno::Errno;
use nix::fcntl::{OFlag, open};
use nix::libc;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sched::{CloneFlags, setns, unshare};
use nix::sys::prctl;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{SigSet, Signal, kill, killpg};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use nix::sys::stat::Mode;
use nix::unistd::{self, AccessFlags, getpgid, getpid};
use rustix::process::{Pid, WaitOptions, wait};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};

use super::channel::{Order, Report};
use super::plan::{Isolation, Plan, Stage, Stumble};
use super::step::{MAX_OPENED, Step, errno};
use super::vfork::{ANY_CHILD, Stack, reap, run_chain, vfork};

/// What the children leave for the supervisor in the memory that they share with it.
#[derive(Debug, Default)]
pub(super) struct Notes {
    /// The process id of the first child, an ancestor of all the others.
    pub(super) first: AtomicI32,
    /// Only one process runs at a time, so setting this never waits.
    pub(super) stumble: OnceLock<Stumble>,
}

/// Starts init, and blocks until it is gone.
///
/// `stdio` and `control` stay open until init has reported for the first time or this returns.
pub(super) fn run(
    plan: &Plan<'_>,
    stdio: [RawFd; 3],
    control: BorrowedFd<'_>,
    notes: &Notes,
) -> io::Result<()> {
    let (mut init_stack, mut command_stack) = (Stack::new()?, Stack::new()?);
    let argv = pointers(&plan.program.arguments);
    let envp = pointers(&plan.program.environment);
    let child = Child { plan, stdio, control, notes, argv: &argv, envp: &envp };
    let mut body =
        |lifeline| child.note(child.first(lifeline, &mut init_stack, &mut command_stack));
    // SAFETY: this module keeps the rules. `keep_only` spares the lifeline, and both nested children
    // are started with `CLONE_FILES`.
    unsafe { run_chain(CloneFlags::empty(), &mut body) }
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([ptr::null()]).collect()
}

struct Child<'a> {
    plan: &'a Plan<'a>,
    stdio: [RawFd; 3],
    control: BorrowedFd<'a>,
    notes: &'a Notes,
    argv: &'a [*const c_char],
    envp: &'a [*const c_char],
}

type Outcome = Result<(), Stumble>;

fn cannot(action: &'static str) -> impl Fn(Errno) -> Stumble {
    move |errno| Stumble { at: Stage::Action(action), errno }
}

impl Child<'_> {
    fn note(&self, outcome: Outcome) {
        if let Err(stumble) = outcome {
            let _ = self.notes.stumble.set(stumble);
        }
    }

    /// The first child. It becomes init, or starts it inside the namespaces.
    fn first(&self, lifeline: RawFd, init_stack: &mut Stack, command_stack: &mut Stack) -> Outcome {
        self.notes.first.store(getpid().as_raw(), Ordering::Release);
        // Out of the caller's process group, we live to clean up after whatever kills that.
        unistd::setpgid(getpid(), getpid()).map_err(cannot("start a process group"))?;
        let control = self.control.as_raw_fd();
        match &self.plan.isolation {
            Isolation::Namespaces(namespaces) => {
                let [user, net, mount] = namespaces.map(|fd| fd.as_raw_fd());
                self.keep_only(&mut [lifeline, control, user, net, mount])?;
                for namespace in namespaces {
                    setns(namespace, CloneFlags::empty()).map_err(cannot("join the namespaces"))?;
                }
                let flags = CloneFlags::CLONE_FILES
                    | CloneFlags::CLONE_NEWNS
                    | CloneFlags::CLONE_NEWPID
                    | CloneFlags::CLONE_NEWIPC;
                // SAFETY: signals are still blocked, and `init` keeps the rules.
                let init = unsafe {
                    vfork(init_stack, flags, &mut || self.note(self.init(command_stack)))
                };
                // When the head of a process namespace can be reaped, the rest is dead.
                reap(init.map_err(cannot("create the run's namespaces"))?);
                Ok(())
            }
            Isolation::Landlock { ruleset, litter } => {
                self.keep_only(&mut [lifeline, control, ruleset.as_raw_fd()])?;
                prctl::set_child_subreaper(true).map_err(cannot("adopt orphans"))?;
                let children = open(c"/proc/thread-self/children", OFlag::O_CLOEXEC, Mode::empty())
                    .map_err(cannot("list child processes in /proc"))?;
                let outcome = self.init(command_stack);
                kill_descendants(children.as_fd());
                if outcome.is_ok() {
                    let _ = Report::Drained.send(self.control, &[]);
                    while Order::receive(self.control).is_some() {}
                    sweep(litter);
                }
                outcome
            }
        }
    }

    /// Puts the command's streams in place, and closes every other descriptor but those in `keep`.
    fn keep_only(&self, keep: &mut [RawFd]) -> Outcome {
        let failed = cannot("arrange the descriptors");
        if self.stdio.iter().chain(&*keep).any(|&fd| fd < 3) {
            // The caller has closed a standard stream, and its number went to something else.
            return Err(failed(Errno::EBADF));
        }
        for (from, to) in self.stdio.into_iter().zip(0..) {
            // SAFETY: the descriptor table is this process's own copy, which no object owns.
            Errno::result(unsafe { libc::dup2(from, to) }).map_err(&failed)?;
        }
        keep.sort_unstable();
        let mut next = 3;
        for &kept in &*keep {
            close_range(next, kept - 1).map_err(&failed)?;
            next = kept + 1;
        }
        close_range(next, RawFd::MAX).map_err(failed)
    }

    /// Sets up, starts the command, and returns when its processes are gone or are to be killed.
    fn init(&self, command_stack: &mut Stack) -> Outcome {
        let lost = |error| cannot("report to the supervisor")(errno(error));
        let mut opened = [const { None }; MAX_OPENED];
        Step::take_all(&self.plan.steps, &mut opened)
            .map_err(|(index, errno)| Stumble { at: Stage::Step(index), errno })?;
        reset_signals();
        let exits = SignalFd::with_flags(&Signal::SIGCHLD.into(), SfdFlags::SFD_CLOEXEC)
            .map_err(cannot("watch for exits"))?;
        Report::Ready.send(self.control, &opened).map_err(lost)?;
        drop(opened);
        if self.plan.pauses && Order::receive(self.control) != Some(Order::Start) {
            return Ok(());
        }

        // The table is shared until the command executes, so the listener it opens is ours too.
        let mut listener = [None];
        let mut body = || self.note(self.command(&mut listener[0]));
        // SAFETY: signals are still blocked, and `command` keeps the rules.
        let command = unsafe { vfork(command_stack, CloneFlags::CLONE_FILES, &mut body) };
        let command = command.map_err(cannot("start the command"))?;
        if let Some(stumble) = self.notes.stumble.get() {
            return Err(*stumble);
        }
        let _ = close_range(0, 2);
        // From here on the command has run, and no failure may pass for one of the setup.
        if Report::Started.send(self.control, &listener).is_ok() {
            drop(listener);
            self.tend(command, &exits);
        }
        Ok(())
    }

    /// Reaps processes until none is left or the supervisor speaks.
    fn tend(&self, command: Pid, exits: &SignalFd) {
        loop {
            let mut status = None;
            let children = loop {
                match wait(WaitOptions::NOHANG | ANY_CHILD) {
                    Ok(Some((pid, ended))) if pid == command => status = Some(ended.as_raw()),
                    Ok(Some(_)) => {}
                    Ok(None) => break true,
                    Err(_) => break false,
                }
            };
            if let Some(status) = status {
                let _ = Report::Exited { status, children }.send(self.control, &[]);
            }
            let mut fds =
                [self.control, exits.as_fd()].map(|fd| PollFd::new(fd, PollFlags::POLLIN));
            if !children || poll(&mut fds, PollTimeout::NONE).is_err() {
                return;
            }
            let [control, _] = &fds;
            if control.any() != Some(false) || exits.read_signal().is_err() {
                return;
            }
        }
    }

    /// Gives up every right, checks that it has, and executes the shell.
    fn command(&self, listener: &mut Option<OwnedFd>) -> Outcome {
        unistd::setsid().map_err(cannot("start a session"))?;
        // A core limit of 1 also keeps the system's crash reporter out.
        for (resource, limit) in [(Resource::RLIMIT_CORE, 1), self.plan.limit] {
            let limit = getrlimit(resource).map_or(limit, |(_, hard)| hard.min(limit));
            setrlimit(resource, limit, limit).map_err(cannot("limit resources"))?;
        }
        // With no new privileges, not even root gets its capabilities back by executing.
        prctl::set_no_new_privs().map_err(cannot("give up new privileges"))?;
        let none = CapabilitySet::empty();
        set_capabilities(
            None,
            CapabilitySets { effective: none, permitted: none, inheritable: none },
        )
        .map_err(|error| cannot("give up capabilities")(errno(error)))?;
        if let Isolation::Landlock { ruleset, .. } = &self.plan.isolation {
            // SAFETY: the call takes plain integers.
            let result =
                unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) };
            Errno::result(result).map_err(cannot("apply the Landlock ruleset"))?;
        }
        unistd::chdir(&*self.plan.cwd).map_err(|errno| Stumble { at: Stage::Cwd, errno })?;

        // The canary: each of these two succeeds for a process that is not confined. The first must
        // come before the filter, whose held calls nobody can answer until we have executed.
        let sees_outside = open(&*self.plan.forbidden, OFlag::O_CLOEXEC, Mode::empty()).is_ok();
        *listener = Some(self.install_filter().map_err(cannot("install the seccomp filter"))?);
        if sees_outside || unshare(CloneFlags::empty()).is_ok() {
            return Err(cannot("contain the canary")(Errno::EPERM));
        }
        // Init has reset every handler, so a signal runs none of the caller's code.
        SigSet::empty().thread_set_mask().map_err(cannot("unblock signals"))?;
        Err(Stumble { at: Stage::Exec, errno: self.execute() })
    }

    fn install_filter(&self) -> nix::Result<OwnedFd> {
        let filter = self.plan.filter;
        let len = filter.len().try_into().map_err(|_| Errno::E2BIG)?;
        let program = libc::sock_fprog { len, filter: filter.as_ptr().cast_mut() };
        let install = |flags: libc::c_ulong| {
            let (mode, flags) =
                (libc::SECCOMP_SET_MODE_FILTER, flags | libc::SECCOMP_FILTER_FLAG_NEW_LISTENER);
            // SAFETY: the kernel only reads the program, which points to `len` instructions.
            Errno::result(unsafe {
                libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program)
            })
        };
        // The flag, from Linux 5.19, keeps signals from interrupting a call that we are answering.
        let fd = install(libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|_| install(0))?;
        let fd = fd.try_into().map_err(|_| Errno::EBADF)?;
        // SAFETY: the call returned a new descriptor, which nothing else owns.
        Ok(unsafe { OwnedFd::from_raw_fd(fd) })
    }

    /// Returns only on failure, with the most telling error.
    fn execute(&self) -> Errno {
        let mut failure = Errno::ENOENT;
        for path in &self.plan.program.candidates {
            // SAFETY: both arrays end in null, and point to strings that the plan keeps alive.
            unsafe { libc::execve(path.as_ptr(), self.argv.as_ptr(), self.envp.as_ptr()) };
            if !matches!(Errno::last(), Errno::ENOENT | Errno::ENOTDIR) {
                failure = Errno::last();
            }
        }
        failure
    }
}

fn close_range(first: RawFd, last: RawFd) -> nix::Result<()> {
    if first > last {
        return Ok(());
    }
    // SAFETY: the descriptor table is the children's own copy, and no object of theirs owns these.
    Errno::result(unsafe { libc::syscall(libc::SYS_close_range, first, last, 0) }).map(drop)
}

/// Forgets the caller's handlers, and the signals that it ignores, SIGPIPE above all.
fn reset_signals() {
    for signal in 1..=libc::SIGRTMAX() {
        // SAFETY: the default action runs no code, and the table is this process's own copy.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

/// Kills our children until there are none, and with them the orphans that become our children.
fn kill_descendants(children: BorrowedFd<'_>) {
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

/// Removes `litter` if it is still there, which means that the supervisor has died.
fn sweep(litter: &CStr) {
    if unistd::access(litter, AccessFlags::F_OK).is_err() {
        return;
    }
    let script = c"command -p chmod -R u+rwX \"$0\"; command -p rm -rf \"$0\"";
    let argv = [c"sh".as_ptr(), c"-c".as_ptr(), script.as_ptr(), litter.as_ptr(), ptr::null()];
    // SAFETY: both arrays end in null, and point to strings that outlive the call.
    unsafe { libc::execve(c"/bin/sh".as_ptr(), argv.as_ptr(), [ptr::null()].as_ptr()) };
}
