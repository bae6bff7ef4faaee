//! A hook that compares the path of a file with paths relative to the project.

use super::{Case, Draft, Rule, Stage};
use crate::assumption::Assumption;
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "path-assumed-relative", effect: Effect::MisreadsEvent, stage: Stage::Input, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let found = case.misreads(|assumption| *assumption == Assumption::RelativePath)?;
    let message = format!(
        "the hook expects a relative path, but {} sends an absolute one",
        case.hook.harness.title
    );
    let root = case.hook.harness.project_path("");
    let fix = format!("strip {root} from the path before comparing it, or compare its last part");
    Some(Draft::new(Severity::Error, message, fix).seen_beside(case, found))
}
