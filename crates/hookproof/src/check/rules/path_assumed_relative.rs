//! A hook that compares `file_path` with paths relative to the project.

use super::{Case, Draft, Rule};
use crate::check::stimuli::Belief;
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "path-assumed-relative", effect: Effect::MisreadsEvent, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let found = case.misreads(|belief| *belief == Belief::RelativePath)?;
    let message = format!(
        "the hook expects a relative `file_path`, but {} sends an absolute one",
        case.hook.harness.title
    );
    let fix = "strip \"$CLAUDE_PROJECT_DIR/\" from the path before comparing it";
    Some(Draft::new(Severity::Error, message, fix).seen_in_twins(found))
}
