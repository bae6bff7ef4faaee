//! A message for the user, on an event that shows none.

use hook_protocol::Quirk;

use super::terminal_needed::how_to_alert;
use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};
use crate::trial::Outcome;

pub(super) const RULE: Rule =
    Rule { id: "user-message-discarded", effect: Effect::Undelivered, stage: Stage::Keys, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    let field = hook.harness.vocabulary().user_message_field?;
    if !hook.has(Quirk::DiscardsUserMessage) {
        return None;
    }
    let trial = case.evidence.sound().find(|trial| {
        trial.json.as_ref().and_then(|json| json.text(field)).is_some_and(|text| !text.is_empty())
    })?;
    // A hook that does its work and then reports on it loses only the report.
    let has_other_use =
        trial.outcome().is_some_and(|it| it != Outcome::Tells) || trial.writes().next().is_some();
    let severity = if has_other_use { Severity::Note } else { Severity::Warning };
    let message = format!("{} does not show a hook's `{field}`", hook.event());
    Some(Draft::new(severity, message, how_to_alert(hook)).seen_in(trial))
}
