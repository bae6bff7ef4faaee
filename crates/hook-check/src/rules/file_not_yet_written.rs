//! A check of new content that reads the file before the tool has changed it.

use super::{Case, Draft, Rule, Stage};
use crate::assumption::Assumption;
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "file-not-yet-written", effect: Effect::MisreadsEvent, stage: Stage::Input, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let found = case.misreads(|assumption| *assumption == Assumption::FileChanged)?;
    let event = case.hook.event();
    let message = format!("the hook checks the file on disk, which on {event} has not changed yet");
    let later = case.hook.event_with(adapters::vocabulary::Role::AfterTool);
    let fix = format!("check the new text in the tool's input, or register the hook on {later}");
    Some(Draft::new(Severity::Warning, message, fix).seen_beside(case, found))
}
