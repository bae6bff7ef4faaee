//! A rewritten input that the tool cannot take.

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "rewrite-breaks-call", effect: Effect::BlocksWrongly, stage: Stage::Logic, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let trial = case.evidence.sound().find(|trial| {
        let rewrites =
            trial.json.as_ref().is_some_and(|json| json.specific("updatedInput").is_some());
        rewrites
            && trial.judged.blocked
            && trial.judged.blocked_by.is_empty()
            && !trial.judged.halts_turn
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
