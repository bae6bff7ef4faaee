//! The first rung: namespaces enforce, and the filter only watches.
//!
//! What is costly and can be used again, a user and a network namespace and the read-only mounts,
//! is a [`Cell`]. Each run adds mount, process and IPC namespaces, and a tmpfs for all it writes.

mod cell;
mod netlink;
mod pool;
mod relay;
mod root;

use std::net::TcpListener;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use nix::errno::Errno;
use nix::libc::{self, sock_filter};
use nix::poll::PollFlags;
use nix::sys::resource::Resource;
use nix::sys::statvfs::statvfs;

use self::cell::{Cell, RESOLVER};
use self::relay::Relays;
use self::root::{ORIGINAL, ProjectView, Root, SCRATCH, VIEW};
use super::launch::{Halt, Init, Isolation, Plan, Program, Stage, c_string, launch};
use super::observe::{
    Address, Attempts, Call, Destination, Egress, Observations, Reply, common_rules,
};
use super::run::{Policy, Setup, run_command};
use crate::confine::files::{Baseline, Effects, Ground, copy_project, stage};
use crate::confine::view::{OTHER_TEMP, View};
use crate::confine::{Failure, Request};
use crate::error::During;
use crate::process::Streams;
use crate::{Error, Limit, Rung, ScriptResult};

/// The kernel's limit on processes counts threads too.
const THREADS_PER_PROCESS: u64 = 16;

static FILTER: LazyLock<Vec<sock_filter>> = LazyLock::new(|| common_rules().compile());

pub(crate) fn run(request: &Request<'_>) -> Result<ScriptResult, Failure> {
    let mut cell = pool::take(request)?;
    let mut finished = run_in(&cell, request)?;
    if finished.is_none() {
        // The project has a mount inside it, or lies on a file system that takes no overlay.
        cell.project_view = ProjectView::Copy;
        finished = run_in(&cell, request)?;
    }
    let Finished { result, mounts, cell_is_clean } =
        finished.expect("only an overlay can fail to mount");
    pool::give_back(cell, cell_is_clean, mounts);
    Ok(result)
}

struct Finished {
    result: ScriptResult,
    /// The last hold on the run's mounts, which take a while to tear down.
    mounts: [OwnedFd; 2],
    /// A network that was used keeps state, such as ports in `TIME_WAIT`.
    cell_is_clean: bool,
}

/// Returns `None` if the project's overlay could not be mounted.
fn run_in(cell: &Cell, request: &Request<'_>) -> Result<Option<Finished>, Failure> {
    let Request { command, options, view } = *request;
    let egress = Egress::new(&options.routes, vec![RESOLVER.ip()]);
    let Root { steps, overlay_step, baseline } = Root::plan(cell, request, &egress.routes)?;
    let plan = Plan {
        isolation: Isolation::Namespaces(cell.namespaces.each_ref().map(AsFd::as_fd)),
        steps,
        pauses: !options.staged.is_empty() || cell.project_view == ProjectView::Copy,
        cwd: c_string(&view.cwd),
        limit: (
            Resource::RLIMIT_NPROC,
            THREADS_PER_PROCESS.saturating_mul(options.process_cap as u64),
        ),
        forbidden: c"/proc/1".into(),
        filter: &FILTER,
        program: Program::shell(options.shell.as_ref(), command.as_ref(), view.env.clone()),
    };
    let setup = Setup { rung: Rung::Namespaces, request, steps: &plan.steps };
    let (streams, stdio) = Streams::open(&options.stdin, options)?;
    let finished = launch(&plan, stdio, |init| match init.ready() {
        Ok(opened) => direct(init, cell, &setup, opened, baseline, egress, streams).map(Some),
        Err(Halt::Stumbled(stumble)) if Some(stumble.at) == overlay_step.map(Stage::Step) => {
            Ok(None)
        }
        Err(halt) => Err(setup.failure(halt)),
    });
    finished.during("start init")?
}

/// Takes a run from the moment when its root is built to its result.
fn direct(
    init: &mut Init<'_>,
    cell: &Cell,
    setup: &Setup<'_>,
    mut opened: Vec<OwnedFd>,
    mut baseline: Baseline,
    egress: Egress,
    streams: Streams<'_>,
) -> Result<Finished, Failure> {
    let Request { options, view, .. } = *setup.request;
    let entrances = opened.drain(..egress.routes.len()).map(TcpListener::from).collect();
    let mounts: [OwnedFd; 2] =
        opened.try_into().expect("the plan opens the root and its namespace");
    let outer_root = Ground(format!("/proc/self/fd/{}", mounts[0].as_raw_fd()).into());
    let (scratch, ground) =
        (outer_root.locate(SCRATCH.as_ref()), Ground(outer_root.locate(VIEW.as_ref())));

    if cell.project_view == ProjectView::Copy {
        copy_project(&view.project, ORIGINAL.as_ref(), &Path::to_owned, &ground, &mut baseline)?;
    }
    for (path, entry) in &options.staged {
        stage(path, entry.clone(), view, &ground, &mut baseline)?;
    }

    let mut seen = Observations { attempts: Attempts::new(VIEW), egress };
    let mut services =
        Services { cell, view, ground: &ground, entrances, relays: Relays::default() };
    let mut result = run_command(init, &mut services, &mut seen, streams, setup)?;
    drop(services);

    result.writes = Some(Vec::new());
    if seen.attempts.may_have_written() {
        record_writes(&scratch, &baseline, view, &mut result)?;
    }
    let cell_is_clean = options.routes.is_empty() && !seen.egress.used_network();
    seen.finish(&mut result);
    Ok(Finished { result, mounts, cell_is_clean })
}

fn record_writes(
    scratch: &Path,
    baseline: &Baseline,
    view: &View,
    result: &mut ScriptResult,
) -> Result<(), Error> {
    let mut effects = Effects::new(baseline);
    effects.compare(Path::new("/"), &scratch.join(root::BASE), false);
    effects.compare(&view.project, &scratch.join(root::UPPER), true);
    effects.finish(view, result);
    let space = statvfs(scratch).during("measure the private disk")?;
    if space.blocks_free() == 0 || space.files_free() == 0 {
        result.reach(Limit::Disk);
    }
    Ok(())
}

fn is_read_only(path: &Path, cell: &Cell, view: &View) -> bool {
    let is_shown = |above: &Path| cell.readable.paths.contains(above);
    !path.starts_with(&view.project)
        && (path.ancestors().any(is_shown)
            || view.exposed.iter().any(|shown| path.starts_with(shown)))
}

/// The resolver and the routes of one run.
struct Services<'a> {
    cell: &'a Cell,
    view: &'a View,
    ground: &'a Ground,
    /// A listener for each route.
    entrances: Vec<TcpListener>,
    relays: Relays,
}

impl Services<'_> {
    /// An overlay cuts a socket off from its server, but what takes no overlay is a plain bind.
    fn leads_to_real_socket(&self, call: &Call<'_>) -> Option<bool> {
        let Address::Path(path) = call.peer().ok()?? else { return None };
        let path: PathBuf = call.absolute(libc::AT_FDCWD, &path, VIEW.as_ref()).ok()?;
        let path = self.ground.resolve(&path, true).ok()?;
        Some(path.starts_with(ORIGINAL) || is_read_only(&path, self.cell, self.view))
    }
}

impl Policy for Services<'_> {
    fn locate(&self, path: &Path, follow_last: bool) -> Option<Destination> {
        let Self { cell, view, ground, .. } = self;
        let path = ground.resolve(path, follow_last).ok()?;
        let mut private = view.private_roots().into_iter().chain(OTHER_TEMP.map(Path::new));
        let writable =
            private.any(|root| path.starts_with(root)) && !is_read_only(&path, cell, view);
        let real = path.strip_prefix(ORIGINAL).map(|inside| view.project.join(inside));
        Some(Destination {
            path: view.spell(real.as_ref().unwrap_or(&path)),
            place: ground.locate(&path),
            writable,
        })
    }

    fn answer(&mut self, call: &Call<'_>, _: &mut Observations) -> Reply {
        if call.number == libc::SYS_connect && self.leads_to_real_socket(call) == Some(true) {
            return Reply::Return(Err(Errno::ECONNREFUSED));
        }
        Reply::Continue
    }

    fn sockets(&self) -> Vec<BorrowedFd<'_>> {
        self.entrances.iter().map(AsFd::as_fd).chain([self.cell.resolver.as_fd()]).collect()
    }

    fn serve(&mut self, events: &[PollFlags], seen: &mut Observations) {
        let Some((queries, arrivals)) = events.split_last() else { return };
        for ((entrance, route), events) in
            self.entrances.iter().zip(&seen.egress.routes).zip(arrivals)
        {
            if !events.is_empty()
                && let Ok((client, _)) = entrance.accept()
            {
                self.relays.start(client, route.clone());
            }
        }
        let mut packet = [0; 512];
        if !queries.is_empty()
            && let Ok((length, client)) = self.cell.resolver.recv_from(&mut packet)
            && let Some(answer) = seen.egress.resolve(&packet[..length])
        {
            // A client that misses its answer asks again.
            let _ = self.cell.resolver.send_to(&answer, client);
        }
    }
}
