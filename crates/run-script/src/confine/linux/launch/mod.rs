//! Starting a command under an init process, and the supervisor's hold on that process.

mod channel;
mod cleanup;
mod command;
mod init;
mod plan;
mod step;
mod vfork;

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::atomic::Ordering;
use std::thread;

use nix::errno::Errno;
use nix::sched::CloneFlags;
use nix::unistd::Pid;
use rustix::net::{Shutdown, shutdown};

use self::channel::{Order, Report};
use self::init::Notes;
pub(super) use self::plan::{Isolation, Plan, Program, Stage, Stumble};
pub(super) use self::step::{MAX_OPENED, Step, c_string, errno};
use crate::Exit;
use crate::process::Progress;

/// Starts init on `plan` and lets `supervise` direct it. Every process is gone when this returns.
pub(super) fn launch<T>(
    plan: &Plan<'_>,
    stdio: [OwnedFd; 3],
    supervise: impl FnOnce(&mut Init<'_>) -> T,
) -> io::Result<T> {
    let (control, far_control) = channel::pair()?;
    let notes = Notes::default();
    let raw_stdio = stdio.each_ref().map(AsRawFd::as_raw_fd);
    let mut stdio = Some(stdio);
    thread::scope(|scope| {
        // Init borrows this thread, which sleeps for as long as init lives.
        thread::Builder::new().name("confined-run".into()).spawn_scoped(scope, || {
            if let Err(error) = init::run(plan, raw_stdio, far_control.as_fd(), &notes) {
                let errno = Errno::try_from(error).unwrap_or(Errno::EIO);
                let _ = notes.stumble.set(Stumble { at: Stage::Action("start init"), errno });
            }
            let _ = shutdown(&far_control, Shutdown::Write);
        })?;
        let (control, progress) = (control.as_fd(), Progress::default());
        let pauses = plan.pauses;
        let stdio = &mut stdio;
        Ok(supervise(&mut Init { control, notes: &notes, stdio, pauses, progress, drained: false }))
    })
}

/// Takes `steps` in a short-lived child in new namespaces, and returns the descriptors they open.
#[expect(unsafe_code)]
pub(super) fn take_steps_in(
    namespaces: CloneFlags,
    steps: &[Step],
) -> Result<Vec<OwnedFd>, Stumble> {
    let mut opened = [const { None }; MAX_OPENED];
    let mut outcome = None;
    let mut body = |_| outcome = Some(Step::take_all(steps, &mut opened));
    // SAFETY: steps are taken without allocating, freeing, locking or panicking, and start no
    // child. The descriptor table is shared, so what they open is valid here.
    let started = unsafe { vfork::run_chain(namespaces | CloneFlags::CLONE_FILES, &mut body) };
    match outcome {
        Some(Ok(())) => Ok(opened.into_iter().flatten().collect()),
        Some(Err((index, errno))) => Err(Stumble { at: Stage::Step(index), errno }),
        None => {
            let errno = started.err().and_then(|error| Errno::try_from(error).ok());
            Err(Stumble {
                at: Stage::Action("create namespaces"),
                errno: errno.unwrap_or(Errno::EINTR),
            })
        }
    }
}

/// The supervisor's hold on init. Dropping it has init kill what is left and exit.
#[derive(Debug)]
pub(super) struct Init<'a> {
    control: BorrowedFd<'a>,
    notes: &'a Notes,
    /// Our copies of the command's streams, to be closed once init has its own.
    stdio: &'a mut Option<[OwnedFd; 3]>,
    pauses: bool,
    progress: Progress,
    drained: bool,
}

/// Why init did not get as far as expected.
#[derive(Debug)]
pub(super) enum Halt {
    /// The command has not run.
    Stumbled(Stumble),
    /// It may have.
    Lost(io::Error),
}

impl Init<'_> {
    /// Waits until the plan's steps are done, and returns the descriptors that they opened.
    pub(super) fn ready(&mut self) -> Result<Vec<OwnedFd>, Halt> {
        let opened = self.expect(Report::Ready)?;
        *self.stdio = None;
        Ok(opened)
    }

    /// Waits until the command runs, and returns the listener of its filter if that has one.
    pub(super) fn start(&mut self) -> Result<Option<OwnedFd>, Halt> {
        if self.pauses {
            Order::Start.send(self.control);
        }
        Ok(self.expect(Report::Started)?.pop())
    }

    fn expect(&self, expected: Report) -> Result<Vec<OwnedFd>, Halt> {
        match Report::receive(self.control).map_err(|error| Halt::Lost(error.into()))? {
            Some((report, fds)) if report == expected => Ok(fds),
            _ => Err(self
                .notes
                .stumble
                .get()
                .map_or_else(|| Halt::Lost(killed()), |s| Halt::Stumbled(*s))),
        }
    }

    /// An ancestor of all the command's processes.
    pub(super) fn ancestor(&self) -> Pid {
        Pid::from_raw(self.notes.first.load(Ordering::Acquire))
    }

    /// Readable when there is a report for [`listen`](Self::listen).
    pub(super) fn reports(&self) -> Option<BorrowedFd<'_>> {
        (!self.drained).then_some(self.control)
    }

    /// Waits for one report.
    pub(super) fn listen(&mut self) -> io::Result<()> {
        if let Some((Report::Exited { status, children }, _)) = Report::receive(self.control)? {
            let exit = Some(Exit::from_status(ExitStatus::from_raw(status)));
            self.progress = Progress { exit, children };
        } else {
            self.drained = true;
            self.progress.children = false;
        }
        Ok(())
    }

    pub(super) fn progress(&self) -> io::Result<Progress> {
        if self.drained && self.progress.exit.is_none() { Err(killed()) } else { Ok(self.progress) }
    }

    /// Kills every process of the command, and waits until they are gone.
    pub(super) fn kill(&mut self) -> io::Result<()> {
        Order::Kill.send(self.control);
        while !self.drained {
            self.listen()?;
        }
        self.progress.exit.get_or_insert(Exit::Signal(nix::libc::SIGKILL));
        Ok(())
    }
}

impl Drop for Init<'_> {
    fn drop(&mut self) {
        let _ = shutdown(self.control, Shutdown::Write);
    }
}

fn killed() -> io::Error {
    io::Error::other("its init process was killed from outside")
}
