use std::path::Path;

use adapters::Session;
use hook_delivery::{HookDelivery, Reaction, judge, select};
use hook_host::launch::{self, Printed};
use hook_protocol::{
    BlockMechanism, Decision, HookInput, HookOutput, Roots, Selection, parse_hook_output,
};
use run_script::{Error, ScriptResult, Spawner, SystemSpawner, run_script_with};

use crate::HookOptions;

/// What a hook did, and what the harness would make of it.
#[doc(alias = "HookRunResult")]
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct HookRun {
    /// The command line.
    pub command: String,
    /// Whether the harness would start the hook. Read it before `blocked`: a guard that was never
    /// asked has not allowed anything.
    pub ran: bool,
    /// Why it would, or would not.
    #[doc(alias = "conditionReason")]
    pub condition_reason: String,
    /// What the process did. If it did not run, this is exit 0 with no output.
    #[doc(alias("exitCode", "stdout", "stderr"))]
    pub script: ScriptResult,
    /// Its stdout as a JSON object, whether or not the harness accepts that.
    pub json: Option<HookOutput>,
    /// Whether the action is stopped. A hook that asks has not stopped it.
    pub blocked: bool,
    /// Whether the turn ends.
    #[doc(alias = "haltsTurn")]
    pub halts_turn: bool,
    /// The mechanisms that stop the action or end the turn.
    #[doc(alias = "blockedBy")]
    pub blocked_by: Vec<BlockMechanism>,
    /// The decision in its JSON, if the harness accepts that.
    pub decision: Option<Decision>,
    /// What becomes of its text. Test a message by this, not by what was printed.
    pub delivery: HookDelivery,
    /// The text that the model gets, and the rest of what the harness does next.
    pub reaction: Reaction,
    pub(crate) event: String,
    /// What to do about it, if the harness has no event of this name.
    pub(crate) unknown_event: Option<String>,
    pub(crate) block_exit_code: i32,
}

/// Runs `command` through a shell as a hook on `event`, unless its matcher or condition keeps the
/// harness from starting it.
///
/// # Errors
///
/// The command could not be started, or had to be confined and could not be.
#[doc(alias = "runHook")]
pub fn run_hook(
    command: &str,
    event: &HookInput,
    options: &HookOptions<'_>,
) -> Result<HookRun, Error> {
    run_hook_with(command, event, options, &SystemSpawner)
}

/// [`run_hook`] with the part that starts processes replaced.
///
/// ```
/// use run_hook::{HookInput, HookOptions, RunOptions, run_hook_with};
/// use run_script::{Exit, ScriptResult};
///
/// let fails = |_: &str, _: &RunOptions| Ok(ScriptResult::new(Exit::Code(1)).with_stderr("No!"));
/// let run = run_hook_with("guard", &HookInput::new("PreToolUse"), &HookOptions::new(), &fails)?;
/// assert!(!run.blocked);
/// # Ok::<(), run_hook::Error>(())
/// ```
///
/// # Errors
///
/// The spawner failed.
#[doc(alias = "runHookWith")]
pub fn run_hook_with(
    command: &str,
    event: &HookInput,
    options: &HookOptions<'_>,
    spawner: &(impl Spawner + ?Sized),
) -> Result<HookRun, Error> {
    let selection =
        select(event, [&options.handler], options.facts(), &roots(options)).swap_remove(0);
    run_selected(command, event, options, selection, spawner)
}

/// Runs the hook if `selection` says so, and judges it.
pub(crate) fn run_selected(
    command: &str,
    event: &HookInput,
    options: &HookOptions<'_>,
    selection: Selection,
    spawner: &(impl Spawner + ?Sized),
) -> Result<HookRun, Error> {
    let script = if selection.runs {
        start(command, event, options, spawner)?
    } else {
        ScriptResult::new(run_script::Exit::Code(0))
    };
    let printed = Printed::by(&script);
    let judged = judge(event, &options.handler, &printed.emission(), options.facts());
    Ok(HookRun {
        command: command.to_owned(),
        ran: selection.runs,
        condition_reason: selection.reason,
        json: parse_hook_output(printed.emission().stdout),
        blocked: judged.blocked,
        halts_turn: judged.halts_turn,
        blocked_by: judged.blocked_by,
        decision: judged.decision,
        delivery: judged.delivery,
        reaction: judged.reaction,
        event: options.protocol.event_of(event).to_owned(),
        unknown_event: unknown_event(options.protocol.event_of(event), options),
        block_exit_code: options.protocol.block_exit_code,
        script,
    })
}

fn unknown_event(name: &str, options: &HookOptions<'_>) -> Option<String> {
    let harness = options.harness?;
    if harness.table.as_ref()?.knows(name) {
        return None;
    }
    Some(match harness.event_meant_by(name) {
        Some(meant) => format!("send `{meant}`"),
        None => format!("send one of {}", harness.events().collect::<Vec<_>>().join(", ")),
    })
}

/// The directories that the paths in a condition start from.
pub(crate) fn roots(options: &HookOptions<'_>) -> Roots {
    let Session { project, home, .. } = session(options);
    Roots::new(options.script.get_project().map(|_| project), Some(home))
}

pub(crate) fn session(options: &HookOptions<'_>) -> Session {
    let absolute = |path: &Path| {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        path.components().as_path().to_string_lossy().into_owned()
    };
    let project = options.script.get_project().unwrap_or(Path::new("."));
    let mut session = Session::new(absolute(project), absolute(&run_script::confined_home()));
    session.plugin_root = options.plugin_root.as_deref().map(absolute);
    session
}

/// Runs the hook with the caller's options, and with the harness's where the caller has not chosen.
fn start(
    command: &str,
    event: &HookInput,
    options: &HookOptions<'_>,
    spawner: &(impl Spawner + ?Sized),
) -> Result<ScriptResult, Error> {
    if cfg!(not(feature = "preserve-order")) {
        static WARNING: std::sync::Once = std::sync::Once::new();
        WARNING.call_once(|| {
            tracing::warn!("`preserve-order` is off, so hooks may get an event's fields sorted");
        });
    }
    let script = launch::with_streams(options.script.clone(), event, options.protocol);
    let Some(harness) = options.harness else {
        return run_script_with(command, &script, spawner);
    };
    let script =
        launch::with_environment(script, harness, &options.handler, event, &session(options));
    run_script_with(&launch::shell_line(command, harness, &script), &script, spawner)
}
