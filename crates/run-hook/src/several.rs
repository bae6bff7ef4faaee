//! All the hooks of one event, and their joint effect.

use hook_delivery::{Approval, Assumptions, FinishedHook, Reaction, react, select};
use hook_host::launch::Printed;
use hook_protocol::{Decision, Handler, HookInput, Selection};
use run_script::{Error, SystemSpawner};

use crate::run::{roots, run_selected};
use crate::{HookOptions, HookRun};

/// What the hooks of one event did, and what the harness would make of them together.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct EventRun {
    /// Each hook, judged as if it were the only one.
    pub hooks: Vec<HookRun>,
    /// Whether the action is stopped.
    pub blocked: bool,
    /// Whether the action is left to the user.
    pub asks: bool,
    /// What the harness does next, if the user approves any prompt.
    pub reaction: Reaction,
}

/// Runs the commands that the harness would start for `event`, and combines their answers as it
/// would. They are given in the order of the config, and the first one's harness applies to all.
///
/// ```
/// use run_hook::{Events, HookOptions, run_hooks};
///
/// let hooks = [("true", HookOptions::new()), ("echo No. >&2; exit 2", HookOptions::new())];
/// let run = run_hooks(&hooks, &Events::new().shell("PreToolUse", "make deploy"))?;
/// assert!(run.blocked);
/// # Ok::<(), run_hook::Error>(())
/// ```
///
/// # Errors
///
/// A command could not be started, or had to be confined and could not be.
pub fn run_hooks(
    hooks: &[(impl AsRef<str>, HookOptions<'_>)],
    event: &HookInput,
) -> Result<EventRun, Error> {
    let Some((_, first)) = hooks.first() else {
        return Ok(EventRun::default());
    };
    let facts = first.facts();
    let handlers: Vec<_> =
        hooks.iter().map(|(command, options)| identified(command.as_ref(), options)).collect();
    let events: Vec<_> = hooks.iter().map(|(_, options)| respelt(event, options)).collect();
    let mut selections = select(event, &handlers, facts, &roots(first));
    let mut runs = Vec::new();
    let mut is_settled = false;
    for (index, (command, options)) in hooks.iter().enumerate() {
        let own_event = &events[index];
        if is_settled {
            selections[index] = Selection::skip("an earlier hook has settled the matter");
        } else if own_event != event {
            selections[index] =
                select(own_event, [&handlers[index]], facts, &roots(first)).remove(0);
        }
        let selection = selections[index].clone();
        let run = run_selected(command.as_ref(), own_event, options, selection, &SystemSpawner)?;
        let printed = Printed::by(&run.script);
        is_settled |= FinishedHook::new(&options.handler, printed.emission(), run.script.elapsed)
            .skips_later_hooks(own_event, facts);
        runs.push(run);
    }

    let started: Vec<_> = (0..runs.len())
        .filter(|index| runs[*index].ran)
        .map(|index| (index, Printed::by(&runs[index].script)))
        .collect();
    let mut finished = Vec::new();
    for (index, printed) in &started {
        let elapsed = runs[*index].script.elapsed;
        let mut hook = FinishedHook::new(&handlers[*index], printed.emission(), elapsed);
        hook.event = Some(&events[*index]);
        finished.push(hook);
    }
    let mut assume = Assumptions::default();
    assume.approval = Approval::Approved;
    let mut reaction = react(event, &finished, facts, assume);
    let mut blocked = reaction.action_happened == Some(false);
    if facts.row(event).is_none() {
        // Without a row, all that is known is what each hook asked for.
        blocked = runs.iter().any(|run| run.blocked);
        reaction.turn_halted = runs.iter().any(|run| run.halts_turn);
        reaction.model_text = runs.iter().flat_map(|run| run.reaction.model_text.clone()).collect();
    }
    let asks = !blocked
        && runs
            .iter()
            .zip(&handlers)
            .any(|(run, handler)| run.decision == Some(Decision::Ask) && !handler.background);
    Ok(EventRun { hooks: runs, blocked, asks, reaction })
}

/// The hook's config, with all that tells it from its duplicates: two plugins may share a command.
fn identified(command: &str, options: &HookOptions<'_>) -> Handler {
    let mut handler = options.handler.clone();
    let plugin = options.plugin_root.clone().unwrap_or_default();
    handler.command = format!("{}\0{command}", plugin.display());
    handler
}

/// `event` in the dialect that the hook is configured in.
fn respelt(event: &HookInput, options: &HookOptions<'_>) -> HookInput {
    match options.harness.zip(options.configured_for.as_deref()) {
        Some((harness, name)) => harness.respell(event, name),
        None => event.clone(),
    }
}
