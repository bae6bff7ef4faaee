//! The second backend, for machines that give no user namespaces.
//!
//! Landlock keeps the command's writes inside a mirror and its reads inside an allow-list. What
//! Landlock does not cover, the filter refuses or hands to us: the network, changes to a file's
//! metadata, and signals.

mod detour;
mod files;
mod filter;
mod network;
mod redirect;
mod ruleset;
mod signals;

use std::os::fd::{AsFd, BorrowedFd, RawFd};
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::libc;
use nix::poll::PollFlags;
use nix::sys::resource::Resource;
use nix::unistd::Pid;

use self::detour::detour;
use self::files::Held;
use self::network::Network;
use super::launch::{Isolation, Plan, Program, c_string, launch};
use super::observe::{
    Call, Destination, Egress, FileCall, Files, Lookup, Observations, Purpose, Reply, Sight,
    WRITING, exists, sight_of_absent,
};
use super::oversight::{self, Oversight};
use super::run::{Policy, Setup, run_command};
use crate::confine::files::{Ground, Method, Mirror, Need, Style};
use crate::confine::view::View;
use crate::confine::{Failure, Request, unavailable};
use crate::error::During;
use crate::process::Streams;
use crate::{Error, Rung, ScriptResult};

pub(crate) fn run(request: &Request<'_>) -> Result<ScriptResult, Failure> {
    oversight::with_best(request, run_with)
}

fn run_with(request: &Request<'_>, oversight: Oversight) -> Result<ScriptResult, Failure> {
    let Request { command, options, view } = *request;
    let refuse = |why: String| Failure::Rung(unavailable(Rung::Landlock, why));
    ruleset::require_support().map_err(refuse)?;
    let (method, filter) = match oversight {
        Oversight::Watched => (Method::Lazy, &*filter::FILTER),
        Oversight::Unwatched if options.routes.is_empty() => {
            (Method::Linking, &*filter::UNWATCHED_FILTER)
        }
        Oversight::Unwatched => {
            return Err(refuse("it has no routes where calls cannot be watched".into()));
        }
    };
    let mut mirror = Mirror::obtain(request, Style { method, original: None })?;
    let ruleset = mirror.ruleset(|| ruleset::build(&mirror, view)).map_err(refuse)?;
    let baseline = mirror.populate()?;

    let translator = mirror.translator();
    let mut variables = mirror.env();
    // Without this, a resolver would append the machine's search domains to the names we record.
    variables.push(("RES_OPTIONS".into(), "ndots:0".into()));
    let plan = Plan {
        isolation: Isolation::Landlock { ruleset: ruleset.as_fd(), lease: mirror.lease() },
        steps: Vec::new(),
        pauses: false,
        cwd: c_string(translator.inward_os(&view.cwd)),
        limits: vec![(Resource::RLIMIT_FSIZE, options.disk_cap)],
        forbidden: c"/".into(),
        filter,
        listens: oversight == Oversight::Watched,
        program: Program::shell(
            &translator.inward_os(&options.shell),
            &translator.inward_os(command),
            variables,
        ),
    };
    let setup = Setup { rung: Rung::Landlock, oversight, request, steps: &[] };
    let input = translator.inward(&options.stdin);
    let (streams, stdio) = Streams::open(&input, options)?;
    let egress = Egress::new(&options.routes, network::resolvers());
    let mut seen = Observations::new("/", egress, options, oversight);
    let ran = launch(&plan, stdio, |init| {
        init.ready().map_err(|halt| setup.failure(halt))?;
        let network = Network::default();
        let mut guard = Guard { mirror: &mirror, view, init: init.ancestor(), network };
        run_command(init, &mut guard, &mut seen, streams, &setup)
    });
    let mut result = ran.during("start init")??;

    let root = mirror.ground.0.clone();
    mirror.conclude(&baseline, &root, seen.activity(), &mut result)?;
    seen.finish(&mut result);
    mirror.translate_arguments(&mut result);
    Ok(result)
}

/// Answers the calls that Landlock would let through.
struct Guard<'a> {
    mirror: &'a Mirror<'a>,
    view: &'a View,
    init: Pid,
    network: Network,
}

impl Guard<'_> {
    /// Whether `call` looks for a real file that the command may not read. Such a file is made to
    /// seem absent, as on the other backend: many programs pass over a missing file of settings,
    /// and stop at one that they cannot open.
    fn seeks_hidden_file(&self, call: &Call<'_>) -> bool {
        let Ok(Some(Lookup { path, purpose, .. })) = Lookup::of(call, "/".as_ref()) else {
            return false;
        };
        let writes =
            matches!(purpose, Purpose::Open(flags) if flags.cast_unsigned() & WRITING != 0);
        !writes && self.is_hidden_file(&path) && self.mirror.counterpart(&path).is_none()
    }

    fn is_hidden_file(&self, path: &Path) -> bool {
        let is_special = path.starts_with("/proc") || path.starts_with("/dev");
        if is_special || self.mirror.shows(path) || self.mirror.is_alias(path) {
            return false;
        }
        Held::destination(path, true)
            .is_some_and(|real| !self.mirror.shows(&real) && real.is_file())
    }

    /// Answers a call that enters or executes the path in its argument at `index`.
    fn lead_into_mirror(&self, call: &Call<'_>, directory: RawFd, index: u8) -> Reply {
        let named = call.path(index).ok().filter(|path| !path.as_os_str().is_empty());
        let path = named.and_then(|path| call.absolute(directory, &path, "/".as_ref()).ok());
        match path.as_ref().and_then(|path| self.mirror.counterpart(path)) {
            // `mkdir -p` enters each directory on its way, which for a path in the mirror is the
            // real temp directory. What is named from there is redirected all the same.
            Some(_) if path.is_some_and(|path| self.mirror.ground.0.starts_with(path)) => {
                Reply::Continue
            }
            Some(place) if place.exists() => detour(call, index, &place),
            Some(_) => Reply::Return(Err(Errno::ENOENT)),
            None => Reply::Continue,
        }
    }
}

impl Files for Guard<'_> {
    fn look(&self, lookup: &Lookup) -> Sight {
        let counterpart = self.mirror.counterpart(&lookup.path);
        let place = counterpart.as_deref().unwrap_or(&lookup.path);
        if !exists(place, lookup.follows) {
            return sight_of_absent(self, lookup, self.view);
        }
        let is_refused = match lookup.purpose {
            Purpose::Enter => false,
            Purpose::Examine => counterpart.is_none() && self.is_hidden_file(place),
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

    fn is_lazy(&self) -> bool {
        self.mirror.is_lazy()
    }

    fn provide(&self, path: &Path, need: Need) -> Result<(), Error> {
        let (counterpart, ground) = (self.mirror.counterpart(path), &self.mirror.ground);
        let place = counterpart.as_deref().unwrap_or(path);
        if !place.starts_with(&ground.0) {
            return Ok(());
        }
        self.mirror.provide(ground, &ground.path_of(place), need)
    }

    fn answer(&mut self, call: &Call<'_>, seen: &mut Observations) -> Reply {
        match call.number {
            _ if self.seeks_hidden_file(call) => Reply::Return(Err(Errno::ENOENT)),
            libc::SYS_socket => Reply::Return(self.network.socket(call)),
            libc::SYS_connect => {
                Reply::Return(self.network.connect(call, &seen.egress, self.mirror))
            }
            libc::SYS_chdir | libc::SYS_execve => self.lead_into_mirror(call, libc::AT_FDCWD, 0),
            libc::SYS_execveat => self.lead_into_mirror(call, call.int(0), 1),
            libc::SYS_bind => network::bind(call),
            libc::SYS_sendto | libc::SYS_sendmsg | libc::SYS_sendmmsg => network::send(call),
            number if signals::CALLS.contains(&number) => signals::send(call, self.init),
            number => redirect::answer(call, self.mirror)
                .or_else(|| Some(files::answer(call, FileCall::find(number)?, self.mirror)))
                // The rest only look at a file, and were held for the sake of the lazy copy.
                .unwrap_or(Reply::Continue),
        }
    }

    fn sockets(&self) -> Vec<BorrowedFd<'_>> {
        self.network.sockets()
    }

    fn serve(&mut self, events: &[PollFlags], seen: &mut Observations) {
        self.network.serve(events, &mut seen.egress);
    }
}
