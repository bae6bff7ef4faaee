use std::path::Path;

use adapters::Session;
use hook_delivery::{Exit, HookDelivery, HookEmission, Reaction, judge, select};
use hook_protocol::{
    BlockMechanism, Convention, Decision, HookInput, HookOutput, Roots, parse_hook_output,
};
use run_script::{
    Error, PipeWait, RunOptions, ScriptResult, Spawner, SystemSpawner, run_script_with,
};

use crate::HookOptions;

/// What a hook did, and what the harness would make of it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct HookRun {
    /// Whether the harness would start the hook. Read it before `blocked`: a guard that was never
    /// asked has not allowed anything.
    pub ran: bool,
    /// Why it would, or would not.
    pub condition_reason: String,
    /// What the process did. If it did not run, this is exit 0 with no output.
    pub script: ScriptResult,
    /// Its stdout as a JSON object, whether or not the harness accepts that.
    pub json: Option<HookOutput>,
    /// Whether the action is stopped. A hook that asks has not stopped it.
    pub blocked: bool,
    /// Whether the turn ends.
    pub halts_turn: bool,
    /// The mechanisms that stop the action or end the turn.
    pub blocked_by: Vec<BlockMechanism>,
    /// The decision in its JSON, if the harness accepts that.
    pub decision: Option<Decision>,
    /// What becomes of its text. Test a message by this, not by what was printed.
    pub delivery: HookDelivery,
    /// The text that the model gets, and the rest of what the harness does next.
    pub reaction: Reaction,
}

/// Runs `command` through a shell as a hook on `event`, unless its matcher or condition keeps the
/// harness from starting it.
///
/// # Errors
///
/// The command could not be started, or had to be confined and could not be.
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
pub fn run_hook_with(
    command: &str,
    event: &HookInput,
    options: &HookOptions<'_>,
    spawner: &(impl Spawner + ?Sized),
) -> Result<HookRun, Error> {
    let facts = options.facts();
    let session = session(options);
    let project = options.script.get_project().map(|_| session.project.clone());
    let roots = Roots::new(project, Some(session.home.clone()));
    let selection = select(event, [&options.handler], facts, &roots).swap_remove(0);
    let script = if selection.runs {
        run_script_with(command, &script_options(event, options, &session), spawner)?
    } else {
        ScriptResult::new(run_script::Exit::Code(0))
    };

    let (stdout, stderr) = (script.stdout.text(), script.stderr.text());
    let exit = match script.exit {
        run_script::Exit::Code(code) => Exit::Code(code),
        run_script::Exit::Signal(_) => Exit::Signal,
        _ => Exit::TimedOut,
    };
    let judged = judge(event, &options.handler, &HookEmission::new(exit, &stdout, &stderr), facts);
    Ok(HookRun {
        ran: selection.runs,
        condition_reason: selection.reason,
        json: parse_hook_output(&stdout),
        blocked: judged.blocked,
        halts_turn: judged.halts_turn,
        blocked_by: judged.blocked_by,
        decision: judged.decision,
        delivery: judged.delivery,
        reaction: judged.reaction,
        script,
    })
}

fn session(options: &HookOptions<'_>) -> Session {
    let absolute = |path: &Path| {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        path.components().as_path().to_string_lossy().into_owned()
    };
    let project = options.script.get_project().unwrap_or(Path::new("."));
    let mut session = Session::new(absolute(project), absolute(&run_script::confined_home()));
    session.plugin_root = options.plugin_root.as_deref().map(absolute);
    session
}

/// The caller's options, with what the harness adds where the caller has not chosen.
fn script_options(event: &HookInput, options: &HookOptions<'_>, session: &Session) -> RunOptions {
    let chosen = &options.script;
    let mut script = chosen.clone().stdin(format!("{event}\n"));
    if options.protocol.has(Convention::WaitsForPipes)
        && chosen.get_pipe_wait() == PipeWait::default()
    {
        script = script.pipe_wait(PipeWait::UntilDeadline);
    }
    let Some(harness) = options.harness else {
        return script;
    };
    if chosen.get_shell() == RunOptions::new().get_shell() {
        script = script.shell(harness.shell);
    }
    let is_free = |name: &str| chosen.get_envs().all(|(set, _)| set != name);
    script.envs((harness.variables)(event, session).into_iter().filter(|(name, _)| is_free(name)))
}
