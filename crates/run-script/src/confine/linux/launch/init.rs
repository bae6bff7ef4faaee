//! Init, the child process that owns a run's process tree.
//!
//! It runs on the caller's memory, under the rules of [`vfork`](super::vfork): it does not
//! allocate, free, lock or panic. Paths are C strings, with which `nix` and `rustix` do neither.

#![expect(unsafe_code)]

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, Ordering};

use nix::errno::Errno;
use nix::fcntl::{OFlag, open};
use nix::libc;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sched::{CloneFlags, setns};
use nix::sys::prctl;
use nix::sys::signal::Signal;
use nix::sys::signalfd::{SfdFlags, SignalFd};
use nix::sys::stat::Mode;
use nix::unistd::{self, getpid};
use rustix::process::{Pid, WaitOptions, wait};

use super::channel::{Order, Report};
use super::cleanup::kill_descendants;
use super::command::Command;
use super::plan::{Isolation, Outcome, Plan, Stage, Stumble, cannot};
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
    let child = Child { plan, stdio, control, notes, command: Command::new(plan) };
    let mut body =
        |lifeline| child.note(child.first(lifeline, &mut init_stack, &mut command_stack));
    // SAFETY: this module keeps the rules. `keep_only` spares the lifeline, and both nested
    // children are started with `CLONE_FILES`.
    unsafe { run_chain(CloneFlags::empty(), &mut body) }
}

struct Child<'a> {
    plan: &'a Plan<'a>,
    stdio: [RawFd; 3],
    control: BorrowedFd<'a>,
    notes: &'a Notes,
    command: Command<'a>,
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
            Isolation::Landlock { ruleset, lease } => {
                self.keep_only(&mut [lifeline, control, ruleset.as_raw_fd(), lease.as_raw_fd()])?;
                prctl::set_child_subreaper(true).map_err(cannot("adopt orphans"))?;
                let children = open(c"/proc/thread-self/children", OFlag::O_CLOEXEC, Mode::empty())
                    .map_err(cannot("list child processes in /proc"))?;
                let outcome = self.init(command_stack);
                kill_descendants(children.as_fd());
                if outcome.is_ok() {
                    let _ = Report::Drained.send(self.control, &[]);
                    while Order::receive(self.control).is_some() {}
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
        let mut body = || self.note(self.command.start(&mut listener[0]));
        // SAFETY: signals are still blocked, and `start` keeps the rules.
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
