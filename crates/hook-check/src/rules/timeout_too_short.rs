//! A hook that is cut off at its deadline.

use super::{Case, Draft, Rule, Stage};
use crate::failure::Failure;
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "timeout-too-short", effect: Effect::TimesOut, stage: Stage::Logic, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let (trial, deadline) = case.failed(|failure| {
        if let Failure::TimedOut(deadline) = failure { Some(*deadline) } else { None }
    })?;
    let fix = if trial.run.held_pipes {
        "redirect the output of what it starts in the background: \
         the hook runs until its pipes close"
    } else {
        "raise `timeout`, which is in seconds, or move the slow work to the background"
    };
    let message = format!(
        "the hook is still running at its deadline of {deadline:?}, \
         so it is killed and its output is thrown away"
    );
    let config = case.hook.config;
    let span =
        config.span_of(if config.options.contains_key("timeout") { "timeout" } else { "command" });
    Some(Draft::new(Severity::Error, message, fix).at(span).seen_in(trial))
}
