//! The one loop that sees a started command to its end.

use std::io;
use std::os::fd::BorrowedFd;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

use super::Streams;
use crate::options::GRACE;
use crate::{Exit, Leftovers, PipeWait, RunOptions, ScriptResult};

/// The longest sleep, and so the delay with which a deadline or a cancellation is noticed.
const TICK: Duration = Duration::from_millis(10);

/// A started command, with everything that it starts.
pub(crate) trait Job {
    /// Whether no child can go unnoticed. Pipes that stay open without one are then only held by a
    /// process that another thread of ours is starting.
    const SEES_EVERY_CHILD: bool;

    /// The descriptors that become readable when [`advance`](Self::advance) has work.
    fn watched(&self) -> Vec<BorrowedFd<'_>>;

    /// Does the pending work. `events` has an entry for each watched descriptor.
    fn advance(&mut self, events: &[PollFlags]) -> io::Result<Progress>;

    /// Sleeps until the job may have changed, when there is no descriptor to sleep on.
    fn pause(&mut self, at_most: Duration) -> io::Result<()> {
        std::thread::sleep(at_most);
        Ok(())
    }

    /// The time for which we have kept the command waiting, which does not count as its own.
    fn delay(&self) -> Duration {
        Duration::ZERO
    }

    /// Kills every process of the job.
    fn kill(&mut self) -> io::Result<()>;
}

/// How far a job has come.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Progress {
    /// How the command itself ended, once it has.
    pub(crate) exit: Option<Exit>,
    /// Whether processes that it started have survived it so far.
    pub(crate) children: bool,
}

/// Runs `job` to its end. Unless the options keep its children, none of its processes is left.
pub(crate) fn supervise<J: Job>(
    job: &mut J,
    mut streams: Streams<'_>,
    options: &RunOptions,
) -> io::Result<ScriptResult> {
    let start = Instant::now();
    let mut ending = Ending::new(options);
    let (exit, must_kill) = loop {
        let progress = match turn(job, &mut streams) {
            Ok(progress) => progress,
            Err(error) => return job.kill().and(Err(error)),
        };
        let extinct = J::SEES_EVERY_CHILD && progress.exit.is_some() && !progress.children;
        let at = start.elapsed().saturating_sub(job.delay());
        let seen = Seen { progress, pipes_open: streams.outputs_open() && !extinct, at };
        if let Some(exit) = ending.decide(seen, options.is_cancelled()) {
            let interrupted = matches!(exit, Exit::TimedOut | Exit::Cancelled);
            let remains = progress.children || seen.pipes_open;
            break (exit, interrupted || (remains && !ending.keep_children));
        }
    };
    if must_kill {
        job.kill()?;
    }
    let (stdout, stderr) = streams.finish()?;
    let Ending { elapsed, leftovers, .. } = ending;
    Ok(ScriptResult { stdout, stderr, elapsed, leftovers, ..ScriptResult::new(exit) })
}

/// Sleeps until something happens, for a tick at most, and deals with it.
fn turn(job: &mut impl Job, streams: &mut Streams<'_>) -> io::Result<Progress> {
    let watched = job.watched().into_iter();
    let mut fds: Vec<_> = watched.map(|fd| PollFd::new(fd, PollFlags::POLLIN)).collect();
    let of_job = fds.len();
    streams.watch(&mut fds);
    let mut events = Vec::new();
    if fds.is_empty() {
        job.pause(TICK)?;
    } else {
        match poll(&mut fds, PollTimeout::try_from(TICK).unwrap_or(PollTimeout::ZERO)) {
            Ok(_) | Err(Errno::EINTR) => {}
            Err(errno) => return Err(errno.into()),
        }
        events.extend(fds.iter().map(|fd| fd.revents().unwrap_or(PollFlags::POLLERR)));
    }
    let (job_events, stream_events) = events.split_at(of_job);
    if stream_events.iter().any(|events| !events.is_empty()) {
        streams.pump()?;
    }
    job.advance(job_events)
}

/// The state of a run at one moment, counted from its start.
#[derive(Debug, Clone, Copy)]
struct Seen {
    progress: Progress,
    pipes_open: bool,
    at: Duration,
}

/// Decides when a run is over.
#[derive(Debug)]
struct Ending {
    timeout: Duration,
    pipe_wait: PipeWait,
    keep_children: bool,
    exited_at: Option<Duration>,
    output_ended: bool,
    elapsed: Duration,
    leftovers: Leftovers,
}

impl Ending {
    fn new(options: &RunOptions) -> Self {
        Self {
            timeout: options.timeout,
            pipe_wait: options.pipe_wait,
            keep_children: options.keep_children && !options.is_confined() && !options.in_copy,
            exited_at: None,
            output_ended: false,
            elapsed: Duration::ZERO,
            leftovers: Leftovers::default(),
        }
    }

    /// The run's exit, once there is nothing more to wait for.
    fn decide(&mut self, seen: Seen, cancelled: bool) -> Option<Exit> {
        let Seen { progress, pipes_open, at } = seen;
        if !self.output_ended {
            self.elapsed = at;
            self.output_ended = progress.exit.is_some() && !pipes_open;
        }
        let overdue = at >= self.timeout;
        let Some(exit) = progress.exit else {
            return cancelled.then_some(Exit::Cancelled).or(overdue.then_some(Exit::TimedOut));
        };

        let since_exit = at.saturating_sub(*self.exited_at.get_or_insert(at));
        let awaits_children = progress.children && !self.keep_children && since_exit < GRACE;
        let awaits_pipes = pipes_open
            && match self.pipe_wait {
                PipeWait::Grace(grace) => since_exit < grace,
                PipeWait::UntilDeadline => true,
            };
        let over = !(awaits_children || awaits_pipes) || overdue || cancelled;
        if over || since_exit >= GRACE {
            self.leftovers.outlived |= progress.children || pipes_open;
            self.leftovers.held_pipes |= pipes_open;
        }
        let timed_out = overdue && pipes_open && self.pipe_wait == PipeWait::UntilDeadline;
        over.then_some(match (timed_out, cancelled && awaits_pipes) {
            (true, _) => Exit::TimedOut,
            (false, true) => Exit::Cancelled,
            (false, false) => exit,
        })
    }
}
