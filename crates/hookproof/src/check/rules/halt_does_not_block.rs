//! A guard that halts the turn where the action goes ahead all the same.

use hook_protocol::LossCause;

use super::{Case, Draft, Rule};
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "halt-does-not-block", effect: Effect::DoesNotBlock, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    case.evidence.sound_trials().filter(|trial| !trial.run.blocked).find_map(|trial| {
        let draft = if trial.run.halts_turn && trial.run.reaction.action_happened == Some(true) {
            let message = "`continue: false` ends the turn only after the tool has run";
            Draft::new(
                Severity::Error,
                message,
                "deny the call: write the reason to stderr and exit 2",
            )
        } else {
            let lost = trial.lost(&[LossCause::HaltIgnored])?;
            Draft::new(
                Severity::Error,
                format!("{} ignores `continue: false`", case.hook.event()),
                &lost.why,
            )
        };
        Some(draft.seen_in(trial))
    })
}
