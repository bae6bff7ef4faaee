//! The first backend: namespaces enforce, and the filter only watches.
//!
//! What is costly and can be used again, a user and a network namespace and the read-only mounts,
//! is a [`Cell`]. Each run adds mount, process and IPC namespaces, and a tmpfs for all it writes.

mod cell;
mod netlink;
mod overlay;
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
use self::root::{ORIGINAL, Root, SCRATCH, VIEW};
use self::services::Services;
use super::launch::{Halt, Init, Isolation, Plan, Program, Stage, Stumble, c_string, launch};
use super::observe::{Egress, Observations, common_rules, watch_lookups, watch_other_paths};
use super::oversight::{self, Oversight};
use super::run::{Setup, run_command};
use crate::confine::files::{Activity, Baseline, Effects, Ground, Method, Mirror, Style, stage};
use crate::confine::{Failure, Request};
use crate::error::During;
use crate::process::Streams;
use crate::{Limit, Protection, Rung, ScriptResult};

/// The kernel's limit on processes counts threads too.
const THREADS_PER_PROCESS: u64 = 16;

static FILTER: LazyLock<Vec<sock_filter>> = LazyLock::new(|| common_rules().compile());

static TRACING_FILTER: LazyLock<Vec<sock_filter>> = LazyLock::new(|| {
    let mut rules = common_rules();
    watch_lookups(&mut rules);
    rules.compile()
});

static COPYING_FILTER: LazyLock<Vec<sock_filter>> = LazyLock::new(|| {
    let mut rules = common_rules();
    watch_lookups(&mut rules);
    watch_other_paths(&mut rules);
    rules.compile()
});

static UNWATCHED_FILTER: LazyLock<Vec<sock_filter>> = LazyLock::new(|| {
    let mut rules = common_rules();
    rules.stop_holding();
    rules.compile()
});

pub(crate) fn run(request: &Request<'_>) -> Result<ScriptResult, Failure> {
    oversight::with_best(request, run_with)
}

fn run_with(request: &Request<'_>, oversight: Oversight) -> Result<ScriptResult, Failure> {
    Cell::ensure_not_forbidden()?;
    if overlay::suits(request.view) {
        if let Some(result) = run_in_cell(request, oversight, None)? {
            return Ok(result);
        }
        overlay::note_failure(request.view);
    }
    let method = if oversight == Oversight::Watched { Method::Lazy } else { Method::Linking };
    let mut mirror = Mirror::obtain(request, Style { method, original: Some(ORIGINAL) })?;
    let result = run_in_cell(request, oversight, Some(&mut mirror))?;
    Ok(result.expect("only an overlay can fail to mount"))
}

/// Runs the command on overlays, or in `mirror`. Returns `None` if an overlay could not be mounted.
fn run_in_cell(
    request: &Request<'_>,
    oversight: Oversight,
    mirror: Option<&mut Mirror<'_>>,
) -> Result<Option<ScriptResult>, Failure> {
    let cell = pool::take(request, mirror.as_deref())?;
    let Some(finished) = run_in(&cell, request, oversight, mirror)? else { return Ok(None) };
    let is_reusable =
        finished.cell_is_clean && !(cell.has_copy && request.options.copies.is_none());
    pool::give_back(cell, is_reusable, finished.mounts);
    Ok(Some(finished.result))
}

struct Finished {
    result: ScriptResult,
    /// The last hold on the run's mounts, which take a while to tear down.
    mounts: [OwnedFd; 2],
    /// A network that was used keeps state, such as ports in `TIME_WAIT`.
    cell_is_clean: bool,
}

fn run_in(
    cell: &Cell,
    request: &Request<'_>,
    oversight: Oversight,
    mirror: Option<&mut Mirror<'_>>,
) -> Result<Option<Finished>, Failure> {
    let Request { command, options, view } = *request;
    let egress = Egress::new(&options.routes, vec![RESOLVER.ip()]);
    let Root { steps, overlay_steps, baseline } = Root::plan(cell, request, &egress.routes)?;
    let threads = THREADS_PER_PROCESS.saturating_mul(options.process_cap as u64);
    let mut limits = vec![(Resource::RLIMIT_NPROC, threads)];
    if cell.has_copy {
        limits.push((Resource::RLIMIT_FSIZE, options.disk_cap));
    }
    let variables = match &mirror {
        Some(mirror) => mirror.env(),
        None => view.env.clone().into_iter().collect(),
    };
    let plan = Plan {
        isolation: Isolation::Namespaces(cell.namespaces.each_ref().map(AsFd::as_fd)),
        steps,
        pauses: !options.staged.is_empty() || cell.has_copy,
        cwd: c_string(&view.cwd),
        limits,
        forbidden: c"/proc/1".into(),
        filter: match oversight {
            Oversight::Unwatched => &UNWATCHED_FILTER,
            Oversight::Watched if cell.has_copy => &COPYING_FILTER,
            Oversight::Watched if options.record_calls || options.record_sources => &TRACING_FILTER,
            Oversight::Watched => &FILTER,
        },
        listens: oversight == Oversight::Watched,
        program: Program::shell(options.shell.as_ref(), command.as_ref(), variables),
    };
    let setup = Setup { rung: Rung::Namespaces, oversight, request, steps: &plan.steps };
    let (streams, stdio) = Streams::open(&options.stdin, options)?;
    let run = Run { cell, setup, baseline, egress, mirror };
    let finished = launch(&plan, stdio, |init| match init.ready() {
        Ok(opened) => run.direct(init, opened, streams).map(Some),
        Err(Halt::Stumbled(Stumble { at: Stage::Step(index), .. }))
            if overlay_steps.contains(&index) =>
        {
            Ok(None)
        }
        Err(halt) => Err(setup.failure(halt)),
    });
    finished.during("start init")?
}

/// A run whose root is about to be built.
struct Run<'a, 'request> {
    cell: &'a Cell,
    setup: Setup<'a>,
    baseline: Baseline,
    egress: Egress,
    mirror: Option<&'a mut Mirror<'request>>,
}

impl Run<'_, '_> {
    /// Takes the run from the moment when its root is built to its result.
    fn direct(
        self,
        init: &mut Init<'_>,
        mut opened: Vec<OwnedFd>,
        streams: Streams<'_>,
    ) -> Result<Finished, Failure> {
        let Self { cell, setup, mut baseline, egress, mirror } = self;
        let Request { options, view, .. } = *setup.request;
        let entrances = opened.drain(..egress.routes.len()).map(TcpListener::from).collect();
        let mounts: [OwnedFd; 2] =
            opened.try_into().expect("the plan opens the root and its namespace");
        let outer_root = Ground(format!("/proc/self/fd/{}", mounts[0].as_raw_fd()).into());
        let (scratch, ground) =
            (outer_root.locate(SCRATCH.as_ref()), Ground(outer_root.locate(VIEW.as_ref())));

        if let Some(mirror) = &mirror {
            mirror.stage_all(&ground, &mut baseline)?;
        } else {
            for staged in &options.staged {
                stage(staged.clone(), view, &ground, &mut baseline)?;
            }
        }

        let mut seen = Observations::new(VIEW, egress, options, setup.oversight);
        let services = Services::new(cell, view, &ground, mirror.as_deref(), entrances);
        let mut services = services.during("open the root")?;
        let mut result = run_command(init, &mut services, &mut seen, streams, &setup)?;
        drop(services);

        let (base, activity) = (scratch.join(root::BASE), seen.activity());
        result.writes = Some(Vec::new());
        if let Some(mirror) = mirror {
            mirror.conclude(&baseline, &base, activity, &mut result)?;
            // The copy lies on the real disk, where only each file is capped.
            if let Some(confinement) = &mut result.confinement {
                confinement.enforced.retain(|protection| *protection != Protection::Disk);
            }
        } else if activity != Activity::None {
            let mut effects = Effects::new(&baseline);
            effects.compare(Path::new("/"), &base, false);
            for (index, tree) in cell.trees.iter().enumerate() {
                effects.compare(tree, &scratch.join(root::upper(index)), true);
            }
            effects.finish(view, &mut result);
        }
        if activity != Activity::None {
            let space = statvfs(&scratch).during("measure the private disk")?;
            if space.blocks_free() == 0 || space.files_free() == 0 {
                result.reach(Limit::Disk);
            }
        }
        let cell_is_clean = options.routes.is_empty() && !seen.may_have_used_network();
        seen.finish(&mut result);
        Ok(Finished { result, mounts, cell_is_clean })
    }
}
