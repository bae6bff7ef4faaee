//! A hook that expects another form of transcript than the harness writes.

use super::{Case, Draft, Rule};
use crate::check::stimuli::Belief;
use crate::check::{Effect, Severity};
use crate::terminal::shortened;

pub(super) const RULE: Rule =
    Rule { id: "transcript-misread", effect: Effect::MisreadsEvent, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let found = case.misreads(|belief| matches!(belief, Belief::FlatTranscript { .. }))?;
    let title = case.hook.harness.title;
    let message = format!("the hook expects another form of transcript than {title} writes");
    let real = case.hook.harness.transcript(std::slice::from_ref(&found.real.event))?;
    let fix = format!("read entries of this form: {}", shortened(real.lines().last()?, 160));
    Some(Draft::new(Severity::Error, message, fix).seen_in_twins(found))
}
