//! A rewritten input that the tool cannot take.

use super::{Case, Draft, Rule};
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "rewrite-breaks-call", effect: Effect::BlocksWrongly, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let trial = case.evidence.sound_trials().find(|trial| {
        let rewrites =
            trial.run.json.as_ref().is_some_and(|json| json.specific("updatedInput").is_some());
        rewrites && trial.run.blocked && trial.run.blocked_by.is_empty() && !trial.run.halts_turn
    })?;
    let message = "`updatedInput` lacks a field that the tool needs, so the call fails";
    Some(
        Draft::new(
            Severity::Error,
            message,
            "return the whole input: it replaces the original, and is not merged into it",
        )
        .seen_in(trial),
    )
}
