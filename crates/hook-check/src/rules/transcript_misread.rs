//! A hook that expects another form of transcript than the harness writes.

use super::{Case, Draft, Rule, Stage};
use crate::assumption::Assumption;
use crate::report::{Effect, Severity};
use crate::text::shortened;

pub(super) const RULE: Rule =
    Rule { id: "transcript-misread", effect: Effect::MisreadsEvent, stage: Stage::Input, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let found = case.misreads(|assumption| matches!(assumption, Assumption::Transcript(_)))?;
    let title = case.hook.harness.title;
    let message = format!("the hook expects another form of transcript than {title} writes");
    let real = case
        .hook
        .harness
        .transcript(std::slice::from_ref(case.evidence.trials[found.faulty].event()))?;
    let fix = format!(
        "read one JSON entry from each line, of this form: {}",
        shortened(real.lines().last()?, 160)
    );
    Some(Draft::new(Severity::Error, message, fix).seen_beside(case, found))
}
