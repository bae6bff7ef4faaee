//! A check of new content that reads the file before the tool has changed it.

use super::{Case, Draft, Rule};
use crate::check::stimuli::Belief;
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "file-not-yet-written", effect: Effect::MisreadsEvent, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let found = case.misreads(|belief| *belief == Belief::FileChanged)?;
    let event = case.hook.event();
    let message = format!("the hook checks the file on disk, which on {event} has not changed yet");
    let fix = "check the new text in `tool_input`, or register the hook on PostToolUse";
    Some(Draft::new(Severity::Warning, message, fix).seen_in_twins(found))
}
