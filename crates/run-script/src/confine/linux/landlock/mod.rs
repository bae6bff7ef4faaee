//! The second rung, for machines that give no user namespaces.
//!
//! Landlock keeps the command's writes inside a mirror and its reads inside an allow-list. What
//! Landlock does not cover, the filter refuses or hands to us: the network, changes to a file's
//! metadata, and signals.

mod files;
mod filter;
mod network;
mod redirect;
mod ruleset;
mod signals;

use std::os::fd::{AsFd, BorrowedFd};
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::libc;
use nix::poll::PollFlags;
use nix::sys::resource::Resource;
use nix::unistd::Pid;

use self::files::Held;
use self::network::Network;
use super::launch::{Init, Isolation, Plan, Program, c_string, launch};
use super::observe::{
    Call, Destination, Egress, FileCall, Files, Lookup, Observations, Purpose, Reply, Sight,
    exists, sight_of_absent,
};
use super::run::{Policy, Setup, run_command};
use crate::confine::files::{Ground, Mirror};
use crate::confine::readable::Readable;
use crate::confine::view::View;
use crate::confine::{Failure, Request, unavailable};
use crate::error::During;
use crate::process::Streams;
use crate::{Exit, Limit, Rung, ScriptResult};

pub(crate) fn run(request: &Request<'_>) -> Result<ScriptResult, Failure> {
    let Request { command, options, view } = *request;
    let readable = Readable::find(view);
    let mirror = Mirror::create(request, &readable)?;
    let ruleset =
        ruleset::build(&mirror).map_err(|why| Failure::Rung(unavailable(Rung::Landlock, why)))?;

    let translator = &mirror.translator;
    // Without this, a resolver would append the machine's search domains to the names we record.
    let variables = mirror.env().chain([("RES_OPTIONS".into(), "ndots:0".into())]);
    let plan = Plan {
        isolation: Isolation::Landlock {
            ruleset: ruleset.as_fd(),
            litter: c_string(&mirror.ground.0),
        },
        steps: Vec::new(),
        // The mirror is filled once init is there to remove it, should we be interrupted.
        pauses: true,
        cwd: c_string(translator.inward_os(&view.cwd)),
        limit: (Resource::RLIMIT_FSIZE, options.disk_cap),
        forbidden: c"/".into(),
        filter: &filter::FILTER,
        program: Program::shell(
            &translator.inward_os(&options.shell),
            &translator.inward_os(command),
            variables,
        ),
    };
    let setup = Setup { rung: Rung::Landlock, request, steps: &[] };
    let input = translator.inward(&options.stdin);
    let (streams, stdio) = Streams::open(&input, options)?;
    let result = launch(&plan, stdio, |init| {
        let result = direct(init, &mirror, &setup, streams);
        if init.kill().is_ok() {
            mirror.remove();
        }
        result
    });
    result.during("start init")?
}

fn direct(
    init: &mut Init<'_>,
    mirror: &Mirror<'_>,
    setup: &Setup<'_>,
    streams: Streams<'_>,
) -> Result<ScriptResult, Failure> {
    let Request { options, view, .. } = *setup.request;
    init.ready().map_err(|halt| setup.failure(halt))?;
    let baseline = mirror.populate()?;

    let egress = Egress::new(&options.routes, network::resolvers());
    let mut seen = Observations::new("/", egress, options);
    let mut guard = Guard { mirror, view, init: init.ancestor(), network: Network::default() };
    let mut result = run_command(init, &mut guard, &mut seen, streams, setup)?;

    result.writes = Some(Vec::new());
    if seen.attempts.may_have_written() {
        mirror.record_writes(&baseline, &mut result);
    }
    let is_full = |write: &crate::Write| {
        let file = mirror.ground.locate(&view.project.join(&write.path)).symlink_metadata();
        file.is_ok_and(|file| file.is_file() && file.len() >= options.disk_cap)
    };
    if result.exit == Exit::Signal(libc::SIGXFSZ) || result.writes.iter().flatten().any(is_full) {
        result.reach(Limit::Disk);
    }
    seen.finish(&mut result);
    mirror.translate_back(&mut result);
    Ok(result)
}

/// Answers the calls that Landlock would let through.
struct Guard<'a> {
    mirror: &'a Mirror<'a>,
    view: &'a View,
    init: Pid,
    network: Network,
}

impl Files for Guard<'_> {
    fn look(&self, lookup: &Lookup) -> Sight {
        let counterpart = self.mirror.counterpart(&lookup.path);
        let place = counterpart.as_deref().unwrap_or(&lookup.path);
        if !exists(place, lookup.follows) {
            return sight_of_absent(self, lookup, self.view);
        }
        let is_refused = match lookup.purpose {
            Purpose::Examine => false,
            // These two calls cannot be carried out on another's behalf.
            Purpose::Enter | Purpose::Execute(_) if counterpart.is_some() => {
                lookup.purpose != Purpose::Enter || !lookup.path.is_dir()
            }
            Purpose::Enter => false,
            Purpose::Open(_) | Purpose::Execute(_) => Held::destination(place, lookup.follows)
                .is_some_and(|real| !self.mirror.shows(&real)),
        };
        if is_refused { Sight::Hidden } else { Sight::Found }
    }

    fn place(&self, path: &Path, follow_last: bool) -> Option<PathBuf> {
        let counterpart = self.mirror.counterpart(path);
        Ground("/".into()).resolve(counterpart.as_deref().unwrap_or(path), follow_last).ok()
    }

    fn real(&self, place: &Path) -> PathBuf {
        self.mirror.ground.path_of(place)
    }
}

impl Policy for Guard<'_> {
    fn locate(&self, path: &Path, follow_last: bool) -> Option<Destination> {
        let place = self.place(path, follow_last)?;
        let inside =
            place.strip_prefix(&self.mirror.ground.0).map(|inside| Path::new("/").join(inside));
        let path = self.view.spell(inside.as_ref().unwrap_or(&place));
        Some(Destination { path, writable: inside.is_ok(), place })
    }

    fn answer(&mut self, call: &Call<'_>, seen: &mut Observations) -> Reply {
        match call.number {
            libc::SYS_socket => Reply::Return(self.network.socket(call)),
            libc::SYS_connect => {
                Reply::Return(self.network.connect(call, &seen.egress, self.mirror))
            }
            libc::SYS_chdir | libc::SYS_execve | libc::SYS_execveat => Reply::Continue,
            libc::SYS_bind => network::bind(call),
            libc::SYS_sendto | libc::SYS_sendmsg | libc::SYS_sendmmsg => network::send(call),
            number if signals::CALLS.contains(&number) => signals::send(call, self.init),
            number => redirect::answer(call, self.mirror)
                .or_else(|| Some(files::answer(call, FileCall::find(number)?, self.mirror)))
                .unwrap_or(Reply::Return(Err(Errno::ENOSYS))),
        }
    }

    fn sockets(&self) -> Vec<BorrowedFd<'_>> {
        self.network.sockets()
    }

    fn serve(&mut self, events: &[PollFlags], seen: &mut Observations) {
        self.network.serve(events, &mut seen.egress);
    }
}
