//! A guard that refuses every call or prompt, however harmless.

use hook_protocol::Carries;

use super::{Case, Draft, Rule};
use crate::check::stimuli::Act;
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "blocks-everything", effect: Effect::BlocksWrongly, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    let trial =
        case.evidence.unrelenting.as_ref().filter(|_| case.evidence.misreading.is_none())?;
    let has_condition =
        hook.config.handler.condition.as_deref().is_some_and(|condition| !condition.is_empty());
    // Banning one tool outright is a design, and so is a skill or agent that may not edit.
    let bans_basics =
        case.evidence.trials.iter().any(|trial| matches!(trial.action().act, Act::Command { .. }));
    let reads_event = case.code.mentions("tool_input");

    let (what, fix) = match hook.row()?.carries {
        _ if has_condition || hook.is_in_front_matter() => return None,
        _ if !case.state.files.is_empty() => return None,
        Carries::Prompt if hook.row()?.matcher_field.is_none() => (
            "prompt",
            "test the event's `prompt` in the script, and exit 0 for the rest: \
             this event has no matcher",
        ),
        Carries::Tool
            if bans_basics || (reads_event && matches!(trial.action().act, Act::File { .. })) =>
        {
            ("call", "exit 0 for what the hook does not object to")
        }
        _ => return None,
    };
    let message = format!(
        "the hook blocked every {what} that it was shown, harmless ones included, \
         and again on a retry"
    );
    Some(Draft::new(Severity::Warning, message, fix).seen_in(trial))
}
