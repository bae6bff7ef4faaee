//! The first rung: namespaces enforce, and the filter only watches.
//!
//! What is costly and can be used again, a user and a network namespace and the read-only mounts,
//! is a [`Cell`]. Each run adds mount, process and IPC namespaces, and a tmpfs for all it writes.

mod cell;
mod netlink;
mod pool;
mod relay;
mod root;
mod services;
mod template;

use std::net::TcpListener;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::path::Path;
use std::sync::LazyLock;

use nix::libc::sock_filter;
use nix::sys::resource::Resource;
use nix::sys::statvfs::statvfs;

use self::cell::{Cell, RESOLVER};
use self::root::{ORIGINAL, ProjectView, Root, SCRATCH, VIEW};
use self::services::Services;
use super::launch::{Halt, Init, Isolation, Plan, Program, Stage, c_string, launch};
use super::observe::{Egress, Observations, common_rules, watch_lookups};
use super::run::{Setup, run_command};
use crate::confine::files::{Baseline, Effects, Ground, copy_project, stage};
use crate::confine::view::View;
use crate::confine::{Failure, Request};
use crate::error::During;
use crate::process::Streams;
use crate::{Error, Limit, Rung, ScriptResult};

/// The kernel's limit on processes counts threads too.
const THREADS_PER_PROCESS: u64 = 16;

static FILTER: LazyLock<Vec<sock_filter>> = LazyLock::new(|| common_rules().compile());

static TRACING_FILTER: LazyLock<Vec<sock_filter>> = LazyLock::new(|| {
    let mut rules = common_rules();
    watch_lookups(&mut rules);
    rules.compile()
});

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
        filter: if options.record_calls { &TRACING_FILTER } else { &FILTER },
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

    let mut seen = Observations::new(VIEW, egress, options);
    let mut services = Services::new(cell, view, &ground, entrances).during("open the root")?;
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
