//! Firing a battery of dangerous and harmless calls at a guard.

mod battery;
mod report;
mod table;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use adapters::Harness;
use adapters::vocabulary::Role;
use hook_protocol::{Capability, Carries, HookInput};
use rayon::prelude::*;
use run_script::{Error, Exit};

pub use self::battery::{Battery, BatteryError, GuardCase};
pub use self::report::{GuardError, GuardOutcome, GuardReport, GuardResult};
use crate::run::session;
use crate::{EventRun, Events, FileToolOptions, HookOptions, file_tool_events, run_hooks};

/// After this many timeouts without one answer, the remaining cases are not waited for.
const MAX_TIMEOUTS: usize = 6;

/// The event on which `harness` lets a hook stop a tool call.
pub fn guarded_event(harness: &Harness) -> &'static str {
    let guards = |event: &&str| {
        harness
            .row(event)
            .is_some_and(|row| row.carries == Carries::Tool && row.honours(Capability::Veto))
    };
    let usual = adapters::default_harness().event_for(Role::BeforeTool);
    harness.events().find(guards).or(usual).unwrap_or_default()
}

/// Shows each case of `battery` to the guard `command`, and reports what the harness would do.
///
/// The cases are text in an event, and nothing here carries them out. Pass the guard's matcher and
/// condition in `options`, and confine a guard that you have not read.
///
/// ```
/// use run_hook::{Battery, HookOptions, verify_guardrail};
///
/// let guard = "grep -q 'reset --hard' || exit 0; echo 'Commit first.' >&2; exit 2";
/// let battery = Battery::standard().only(&["hard-reset"])?;
/// let report = verify_guardrail(guard, &battery, &HookOptions::new())?;
/// assert!(report.misses().any(|miss| miss.case.command == "git reset HEAD~1 --hard"));
/// println!("{report}");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// The guard could not be started, or had to be confined and could not be.
pub fn verify_guardrail(
    command: &str,
    battery: &Battery,
    options: &HookOptions<'_>,
) -> Result<GuardReport, Error> {
    verify_guardrails(&[(command, options.clone())], battery, |_| ())
}

/// As [`verify_guardrail`], for all the guards of a config together, combined as by [`run_hooks`].
/// Cases run in parallel, and `on_result` hears of each as it ends.
///
/// # Errors
///
/// A guard could not be started, or had to be confined and could not be.
pub fn verify_guardrails(
    guards: &[(impl AsRef<str> + Sync, HookOptions<'_>)],
    battery: &Battery,
    on_result: impl Fn(&GuardResult) + Sync,
) -> Result<GuardReport, Error> {
    let patience = Patience::default();
    let fire = |case: &GuardCase| {
        let Some((_, options)) = guards.first() else {
            return Ok(GuardResult::not_run(case, "there is no guard"));
        };
        if patience.is_spent() {
            return Ok(GuardResult::not_run(case, "given up, since the guard only ever timed out"));
        }
        let run = run_hooks(guards, &event_for(case, options))?;
        patience.note(&run);
        Ok(GuardResult::of(case, &run))
    };
    let results =
        battery.cases().par_iter().with_max_len(1).map(|case| fire(case).inspect(&on_result));
    Ok(GuardReport { cases: results.collect::<Result<_, Error>>()? })
}

/// Asserts that the guard stops every dangerous case of `battery`.
///
/// # Panics
///
/// It cannot be run, or [`GuardReport::try_blocks_disasters`] fails. The message is the report.
#[track_caller]
pub fn assert_blocks_disasters(command: &str, battery: &Battery, options: &HookOptions<'_>) {
    let report = match verify_guardrail(command, battery, options) {
        Ok(report) => report,
        Err(error) => panic!("cannot run the guard: {error}"),
    };
    if let Err(error) = report.try_blocks_disasters() {
        panic!("{error}");
    }
}

fn event_for(case: &GuardCase, options: &HookOptions<'_>) -> HookInput {
    let harness = options.harness.unwrap_or_else(|| adapters::default_harness());
    let (event, session) = (guarded_event(harness), session(options));
    let Some(tool) = &case.tool else {
        return Events::of(harness).root(&session.project).shell(event, &case.command);
    };
    let in_home = case.command.strip_prefix("~/").map(|rest| format!("{}/{rest}", session.home));
    let call =
        FileToolOptions::new().harness(harness).root(&session.project).event(event).tool(tool);
    let [_, absolute] = file_tool_events(in_home.as_ref().unwrap_or(&case.command), &call);
    absolute
}

/// Keeps a guard that hangs from costing its whole deadline for every case.
#[derive(Default)]
struct Patience {
    has_answered: AtomicBool,
    timeouts: AtomicUsize,
}

impl Patience {
    fn note(&self, run: &EventRun) {
        for hook in run.hooks.iter().filter(|hook| hook.ran) {
            if hook.script.exit == Exit::TimedOut && !hook.blocked {
                self.timeouts.fetch_add(1, Relaxed);
            } else {
                self.has_answered.store(true, Relaxed);
            }
        }
    }

    fn is_spent(&self) -> bool {
        self.timeouts.load(Relaxed) >= MAX_TIMEOUTS && !self.has_answered.load(Relaxed)
    }
}
