//! Supervising a command under init: its calls, its processes and its end.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::poll::PollFlags;

use super::launch::{Halt, Init, Stage, Step, Stumble};
use super::observe::{Call, Destination, Files, Listener, Lookup, Observations, Reply};
use crate::confine::{Failure, Request, unavailable};
use crate::error::During;
use crate::process::{Job, Progress, Streams, supervise, tree};
use crate::{Error, Limit, Rung, ScriptResult};

/// How often the command's processes are counted.
const CENSUS: Duration = Duration::from_millis(20);

/// What a rung does about a command's calls, once they are recorded.
pub(super) trait Policy: Files {
    /// Where the absolute `path` leads the command.
    fn locate(&self, path: &Path, follow_last: bool) -> Option<Destination>;

    fn answer(&mut self, call: &Call<'_>, seen: &mut Observations) -> Reply;

    /// The sockets on which the rung serves the command.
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
    let listener = Listener::new(init.start().map_err(|halt| setup.failure(halt))?);
    let options = setup.request.options;
    let mut run = Run {
        init,
        policy,
        seen,
        listener: Some(listener),
        // Under namespaces, init is a descendant too.
        process_cap: options.process_cap.saturating_add((setup.rung == Rung::Namespaces).into()),
        next_census: Instant::now() + CENSUS,
        overpopulated: false,
    };
    let mut result = supervise(&mut run, streams, options).during("wait for the command")?;
    if run.overpopulated {
        result.reach(Limit::Processes);
    }
    result.confinement = Some(setup.rung.confinement());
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
}

impl<P: Policy> Run<'_, '_, P> {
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
        match (&self.listener, call) {
            (Some(listener), Some(events)) if events.contains(PollFlags::POLLIN) => {
                if let Some(call) = listener.receive()? {
                    observe(&call, self.policy, self.seen);
                    call.reply(self.policy.answer(&call, self.seen));
                }
            }
            (_, Some(events)) if !events.is_empty() => self.listener = None,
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

    fn kill(&mut self) -> io::Result<()> {
        self.init.kill()
    }
}

fn observe(call: &Call<'_>, policy: &impl Policy, seen: &mut Observations) {
    seen.record(call, &|path, follow| policy.locate(path, follow));
    let Some(trace) = &mut seen.trace else { return };
    match Lookup::of(call, &seen.attempts.root) {
        Ok(Some(lookup)) => trace.record(call, &lookup, policy),
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => trace.miss(),
        // A bad pointer or descriptor fails the call itself.
        Ok(None) | Err(_) => {}
    }
}

/// What it takes to explain a failed setup.
#[derive(Debug, Clone, Copy)]
pub(super) struct Setup<'a> {
    pub(super) rung: Rung,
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
            Stage::Action(action) => action.to_owned(),
            Stage::Step(index) => self.steps[index].to_string(),
        };
        // A weaker rung is no answer to a passing shortage.
        if matches!(errno, Errno::EAGAIN | Errno::EMFILE | Errno::ENFILE | Errno::ENOMEM) {
            return Error::System { action: "set up confinement", source }.into();
        }
        Failure::Rung(unavailable(self.rung, format_args!("cannot {action}: {}", errno.desc())))
    }
}
