//! A hook that is cut off at its deadline.

use std::time::Duration;

use adapters::config::Span;
use adapters::vocabulary::TimeUnit;

use super::{Case, Draft, Rule, Stage};
use crate::failure::Failure;
use crate::hook::Hook;
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "timeout-too-short", effect: Effect::TimesOut, stage: Stage::Logic, judge };

/// Nobody means a deadline as short as this, and many mean as many seconds.
const LONGEST_SLIP: Duration = Duration::from_millis(120);

fn judge(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    let (key, unit) = hook.harness.vocabulary().timeout;
    let deadline = hook.config.handler.timeout?;
    let fix_for_unit = (unit == TimeUnit::Milliseconds && deadline <= LONGEST_SLIP).then(|| {
        let number = deadline.as_millis();
        format!("`{key}` is in milliseconds: for {number} seconds, write {number}000")
    });
    let timed_out =
        case.failed(
            |failure| {
                if let Failure::TimedOut(deadline) = failure { Some(*deadline) } else { None }
            },
        );
    let Some((trial, deadline)) = timed_out else {
        let message = format!("the hook has only {deadline:?}, which a busy machine will overrun");
        return Some(
            Draft::new(Severity::Warning, message, fix_for_unit?).at(place(hook)).conditional(),
        );
    };
    let fix = fix_for_unit.unwrap_or_else(|| {
        if trial.run.held_pipes {
            "redirect the output of what it starts in the background: \
             the hook runs until its pipes close"
                .to_owned()
        } else {
            let unit = unit.name();
            format!("raise `{key}`, which is in {unit}, or move the slow work to the background")
        }
    });
    let message = format!(
        "the hook is still running at its deadline of {deadline:?}, \
         so it is killed and its output is thrown away"
    );
    Some(Draft::new(Severity::Error, message, fix).at(place(hook)).seen_in(trial))
}

/// Where the deadline is set, or else the command.
fn place(hook: Hook<'_>) -> Span {
    let mut keys = [hook.harness.vocabulary().timeout.0, "timeout"].into_iter();
    hook.config
        .span_of(keys.find(|key| hook.config.options.contains_key(*key)).unwrap_or("command"))
}
