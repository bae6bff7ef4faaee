//! Supervising a command under init: its calls, its processes and its end.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::poll::PollFlags;

use super::launch::{Halt, Init, Stage, Step, Stumble};
use super::observe::{Call, Destination, Files, Listener, Lookup, Observations, Reply, needs};
use super::oversight::{self, Oversight};
use super::remedy;
use crate::confine::files::Need;
use crate::confine::{Failure, Request, unavailable};
use crate::error::During;
use crate::process::{Job, Progress, Streams, supervise, tree};
use crate::{Error, Limit, Record, Rung, ScriptResult, Unavailable};

/// How often the command's processes are counted.
const CENSUS: Duration = Duration::from_millis(20);

/// Filling a lazy copy is left out of the command's time when it takes this long at once.
const NOTICEABLE: Duration = Duration::from_micros(200);

/// The most that is left out in all.
const MAX_DELAY: Duration = Duration::from_secs(120);

/// What a backend does about a command's calls, once they are recorded.
pub(super) trait Policy: Files {
    /// Where the absolute `path` leads the command.
    fn locate(&self, path: &Path, follow_last: bool) -> Option<Destination>;

    /// Whether the command works in a copy that is filled as it goes.
    fn is_lazy(&self) -> bool;

    /// Has that copy hold what the command needs at the absolute `path`.
    fn provide(&self, path: &Path, need: Need) -> Result<(), Error>;

    fn answer(&mut self, call: &Call<'_>, seen: &mut Observations) -> Reply;

    /// The sockets on which the backend serves the command.
    fn sockets(&self) -> Vec<BorrowedFd<'_>>;

    /// Serves the sockets that have events. There is an entry for each.
    fn serve(&mut self, events: &[PollFlags], seen: &mut Observations);
}

/// Starts the command, and sees it to its end.
pub(super) fn run_command(
    init: &mut Init<'_>,
    policy: &mut impl Policy,
    seen: &mut Observations,
    streams: Streams<'_>,
    setup: &Setup<'_>,
) -> Result<ScriptResult, Failure> {
    let listener = init.start().map_err(|halt| setup.failure(halt))?.map(Listener::new);
    let options = setup.request.options;
    let mut run = Run {
        init,
        policy,
        seen,
        listener,
        // Under namespaces, init is a descendant too.
        process_cap: options.process_cap.saturating_add((setup.rung == Rung::Namespaces).into()),
        next_census: Instant::now() + CENSUS,
        overpopulated: false,
        copying: Duration::ZERO,
        rung: setup.rung,
        failure: None,
    };
    let supervised = supervise(&mut run, streams, options);
    if let Some(failure) = run.failure {
        return Err(failure);
    }
    let mut result = supervised.during("wait for the command")?;
    if run.overpopulated {
        result.reach(Limit::Processes);
    }
    let mut confinement = setup.rung.confinement();
    if setup.oversight == Oversight::Unwatched {
        confinement.recorded = vec![Record::Writes];
    }
    result.confinement = Some(confinement);
    Ok(result)
}

struct Run<'a, 'init, P> {
    init: &'a mut Init<'init>,
    policy: &'a mut P,
    seen: &'a mut Observations,
    /// `None` once no process uses the filter.
    listener: Option<Listener>,
    process_cap: usize,
    next_census: Instant,
    overpopulated: bool,
    /// How long the command has waited for a lazy copy to be filled.
    copying: Duration,
    rung: Rung,
    /// Why we ended the run.
    failure: Option<Failure>,
}

impl<P: Policy> Run<'_, '_, P> {
    /// Answers the call that made the listener readable.
    fn answer_call(&mut self) -> Result<(), Failure> {
        let Some(listener) = &self.listener else { return Ok(()) };
        let Some(call) = listener.receive().during("wait for the command")? else { return Ok(()) };
        if !oversight::can_read(&call) {
            return Err(Failure::Rung(unavailable(self.rung, "cannot read the command's memory")));
        }
        let (policy, seen) = (&mut *self.policy, &mut *self.seen);
        let is_wanted = policy.is_lazy() || seen.trace.is_some() || seen.sources.is_some();
        let lookup = if is_wanted { Lookup::of(&call, &seen.attempts.root) } else { Ok(None) };
        if policy.is_lazy() {
            let start = Instant::now();
            let lookup = lookup.as_ref().ok().and_then(Option::as_ref);
            for (path, need) in needs(&call, lookup, &seen.attempts.root) {
                policy.provide(&path, need)?;
            }
            // A command that only keeps us looking must still meet its deadline.
            if start.elapsed() > NOTICEABLE {
                self.copying += start.elapsed();
            }
        }
        seen.record(&call, &|path, follow| policy.locate(path, follow));
        match (&mut seen.sources, &lookup) {
            (Some(sources), Ok(lookup)) => {
                sources.record(&call, lookup.as_ref(), &seen.attempts.root, policy);
            }
            (Some(sources), Err(error)) if error.kind() == io::ErrorKind::PermissionDenied => {
                sources.miss();
            }
            _ => {}
        }
        match (&mut seen.trace, lookup) {
            (Some(trace), Ok(Some(lookup))) => trace.record(&call, &lookup, policy),
            (Some(trace), Err(error)) if error.kind() == io::ErrorKind::PermissionDenied => {
                trace.miss();
            }
            // A bad pointer or descriptor fails the call itself.
            _ => {}
        }
        call.reply(policy.answer(&call, seen));
        Ok(())
    }

    /// Counts processes, because the kernel's own limit does not bind root, and because trapping
    /// `fork` would let a signal interrupt it, which shells do not expect.
    fn take_census(&mut self) -> io::Result<()> {
        let cap = self.process_cap;
        if tree::descendants(self.init.ancestor(), cap.saturating_add(1)).len() > cap {
            self.overpopulated = true;
            self.init.kill()?;
        }
        self.next_census = Instant::now() + CENSUS;
        Ok(())
    }
}

impl<P: Policy> Job for Run<'_, '_, P> {
    const SEES_EVERY_CHILD: bool = true;

    fn watched(&self) -> Vec<BorrowedFd<'_>> {
        let own = self.init.reports().into_iter().chain(self.listener.as_ref().map(AsFd::as_fd));
        own.chain(self.policy.sockets()).collect()
    }

    fn advance(&mut self, events: &[PollFlags]) -> io::Result<Progress> {
        let mut events = events.iter();
        let report = self.init.reports().and_then(|_| events.next());
        let call = self.listener.as_ref().and_then(|_| events.next());
        self.policy.serve(events.as_slice(), self.seen);
        match call {
            Some(events) if events.contains(PollFlags::POLLIN) => {
                if let Err(failure) = self.answer_call() {
                    self.failure = Some(failure);
                    return Err(io::ErrorKind::Interrupted.into());
                }
            }
            Some(events) if !events.is_empty() => self.listener = None,
            _ => {}
        }
        if report.is_some_and(|events| !events.is_empty()) {
            self.init.listen()?;
        }
        if self.init.reports().is_some() && Instant::now() >= self.next_census {
            self.take_census()?;
        }
        self.init.progress()
    }

    fn delay(&self) -> Duration {
        self.copying.min(MAX_DELAY)
    }

    fn kill(&mut self) -> io::Result<()> {
        self.init.kill()
    }
}

/// What it takes to explain a failed setup.
#[derive(Debug, Clone, Copy)]
pub(super) struct Setup<'a> {
    pub(super) rung: Rung,
    pub(super) oversight: Oversight,
    pub(super) request: &'a Request<'a>,
    pub(super) steps: &'a [Step],
}

impl Setup<'_> {
    pub(super) fn failure(&self, halt: Halt) -> Failure {
        let Stumble { at, errno } = match halt {
            Halt::Stumbled(stumble) => stumble,
            Halt::Lost(source) => {
                return Error::System { action: "start the command", source }.into();
            }
        };
        let (Request { options, view, .. }, source) = (self.request, io::Error::from(errno));
        let action = match at {
            Stage::Cwd => return Error::Directory { path: view.cwd.clone(), source }.into(),
            Stage::Exec => return Error::Shell { shell: options.shell.clone(), source }.into(),
            Stage::Filter => {
                if errno == Errno::EBUSY {
                    oversight::note_foreign_listener();
                }
                let reason = format!("cannot install the seccomp filter: {}", errno.desc());
                let remedy = "use a kernel and a container that allow seccomp filters".into();
                return Failure::Rung(Unavailable { remedy, ..unavailable(self.rung, reason) });
            }
            Stage::Action(action) => action.to_owned(),
            Stage::Step(index) => self.steps[index].to_string(),
        };
        // A weaker backend is no answer to a passing shortage.
        if matches!(errno, Errno::EAGAIN | Errno::EMFILE | Errno::ENFILE | Errno::ENOMEM) {
            return Error::System { action: "set up confinement", source }.into();
        }
        let mut refusal = unavailable(self.rung, format_args!("cannot {action}: {}", errno.desc()));
        if self.rung == Rung::Namespaces
            && let Some(remedy) = remedy::for_namespaces()
        {
            refusal.remedy = remedy;
        }
        Failure::Rung(refusal)
    }
}
