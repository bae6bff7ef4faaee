//! A shell hook that handles the JSON of its event as if it were plain text.

use super::{Case, Draft, Rule};
use crate::check::stimuli::Belief;
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "event-read-as-text", effect: Effect::MisreadsEvent, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let found = case.misreads(|belief| matches!(belief, Belief::SpacedJson | Belief::NoEscapes))?;
    let (severity, message, fix) = if found.beliefs.contains(&Belief::SpacedJson) {
        let message = "the hook expects a space after each colon, but the event is compact JSON";
        (Severity::Error, message, "parse the event, for instance with `jq -r`")
    } else {
        let message = "`echo` in sh turns the escapes in the event into JSON that does not parse";
        (Severity::Warning, message, "pass the event on with `printf '%s'`")
    };
    Some(Draft::new(severity, message, fix).seen_in_twins(found))
}
