use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::Path;

use adapters::Session;
use hook_delivery::{Exit, HookDelivery, HookEmission, Reaction, judge, select};
use hook_protocol::{
    BlockMechanism, Convention, Decision, HookInput, HookOutput, Roots, Selection,
    parse_hook_output,
};
use run_script::{
    Error, PipeWait, RunOptions, ScriptResult, Spawner, StreamKind, SystemSpawner, run_script_with,
};

use crate::HookOptions;

/// What a hook did, and what the harness would make of it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct HookRun {
    /// The command line.
    pub command: String,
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
    pub(crate) event: String,
    /// What to do about it, if the harness has no event of this name.
    pub(crate) unknown_event: Option<String>,
    pub(crate) block_exit_code: i32,
}

/// The end and the output of a process, as a harness reads them.
pub(crate) struct Printed<'a> {
    exit: Exit,
    stdout: Cow<'a, str>,
    stderr: Cow<'a, str>,
}

impl<'a> Printed<'a> {
    pub(crate) fn by(script: &'a ScriptResult) -> Self {
        let exit = match script.exit {
            run_script::Exit::Code(code) => Exit::Code(code),
            run_script::Exit::Signal(_) => Exit::Signal,
            run_script::Exit::TimedOut | run_script::Exit::Cancelled => Exit::TimedOut,
        };
        Self { exit, stdout: script.stdout.text(), stderr: script.stderr.text() }
    }

    pub(crate) fn emission(&self) -> HookEmission<'_> {
        HookEmission::new(self.exit, &self.stdout, &self.stderr)
    }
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
        let script = script_options(event, options, &session(options));
        run_script_with(&shell_line(command, options, &script), &script, spawner)?
    } else {
        ScriptResult::new(run_script::Exit::Code(0))
    };
    let printed = Printed::by(&script);
    let judged = judge(event, &options.handler, &printed.emission(), options.facts());
    Ok(HookRun {
        command: command.to_owned(),
        ran: selection.runs,
        condition_reason: selection.reason,
        json: parse_hook_output(&printed.stdout),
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

/// The caller's options, with what the harness adds where the caller has not chosen.
fn script_options(event: &HookInput, options: &HookOptions<'_>, session: &Session) -> RunOptions {
    let chosen = &options.script;
    let mut script = chosen.clone().stdin(format!("{event}\n"));
    if options.protocol.has(Convention::WaitsForPipes)
        && chosen.get_pipe_wait() == PipeWait::default()
    {
        script = script.pipe_wait(PipeWait::UntilDeadline);
    }
    if options.protocol.has(Convention::StreamsAreSockets) {
        script = script.stream_kind(StreamKind::Socket);
    }
    let Some(harness) = options.harness else {
        return script;
    };
    if chosen.get_shell() == RunOptions::new().get_shell() {
        script = script.shell(harness.shell);
    }
    let is_free = |name: &str| chosen.get_envs().all(|(set, _)| set != name);
    let variables = harness.variables(event, session).into_iter().filter(|(name, _)| is_free(name));
    script = script.envs(variables).envs(options.handler.env.clone());
    if options.protocol.has(Convention::RunsInProjectRoot) {
        // The caller may show the hook the project under another path, which the variable then has.
        let name = harness.vocabulary().project_variable.unwrap_or_default();
        let named = script.get_envs().find(|(set, _)| *set == name).and_then(|(_, value)| value);
        let root = Path::new(named.unwrap_or(session.project.as_ref()));
        let start = root.join(options.handler.cwd.as_deref().unwrap_or_default());
        script = script.project(&session.project).cwd(start.components().as_path());
    }
    script
}

/// What the shell gets, once the harness has made its own changes to `command`.
fn shell_line(command: &str, options: &HookOptions<'_>, script: &RunOptions) -> String {
    let Some(harness) = options.harness else {
        return command.to_owned();
    };
    let text = |word: &OsStr| word.to_string_lossy().into_owned();
    let variables: Vec<_> =
        script.get_envs().filter_map(|(name, value)| Some((text(name), text(value?)))).collect();
    harness.expand_command(&harness.prepare_command(command), &variables)
}
