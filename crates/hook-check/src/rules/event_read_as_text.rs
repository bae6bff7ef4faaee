//! A shell hook that handles the JSON of its event as if it were plain text.

use super::{Case, Draft, Rule, Stage};
use crate::assumption::Assumption;
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "event-read-as-text", effect: Effect::MisreadsEvent, stage: Stage::Input, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    if let Some(found) = case.misreads(|assumption| *assumption == Assumption::SpacedJson) {
        let message = "the hook expects a space after each colon, but the event is compact JSON";
        let draft =
            Draft::new(Severity::Error, message, "parse the event, for instance with `jq -r`");
        return Some(draft.seen_beside(case, found).caused_at(case.code.find("\": ")));
    }
    let found = case.misreads(|assumption| *assumption == Assumption::NoEscapes)?;
    let message = "`echo` in sh turns the escapes in the event into JSON that does not parse";
    let draft = Draft::new(Severity::Warning, message, "pass the event on with `printf '%s'`");
    Some(draft.seen_beside(case, found).caused_at(case.code.find("echo \"$")))
}
