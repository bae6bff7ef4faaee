//! An order for the model in `systemMessage`, which only the user sees.

use hook_protocol::{Capability, Carries};

use super::{Case, Draft, Rule};
use crate::check::probe::Deed;
use crate::check::tone::{self, Tone};
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule = Rule { id: "message-for-user", effect: Effect::Undelivered, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    let knows_how = case.code.mentions("additionalContext")
        || case
            .evidence
            .sound_trials()
            .any(|trial| trial.deed().is_some_and(|deed| deed <= Deed::Tells));
    if knows_how || !hook.honours(Capability::Inject) || hook.row()?.carries == Carries::Stop {
        return None;
    }
    let trial = case
        .evidence
        .sound_trials()
        .filter(|trial| trial.deed() == Some(Deed::Notifies))
        .find(|trial| {
        let message =
            trial.run.json.as_ref().and_then(|json| json.text("systemMessage")).unwrap_or_default();
        tone::orders_the_model(message)
            || (trial.provoked.is_some() && Tone::of(message) == Tone::Instruction)
    })?;
    let message = "the hook gives an instruction in `systemMessage`, which the user sees and the model does not";
    Some(
        Draft::new(
            Severity::Warning,
            message,
            "if it is for the model, send it as `hookSpecificOutput.additionalContext`",
        )
        .seen_in(trial),
    )
}
