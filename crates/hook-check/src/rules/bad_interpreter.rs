//! A script whose first line or line endings keep it from starting.

use super::{Case, Draft, Rule, Stage};
use crate::failure::Failure;
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "bad-interpreter", effect: Effect::Crashes, stage: Stage::Start, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let (trial, draft) = case.failed(|failure| match failure {
        Failure::BadInterpreter(cause, fix) => {
            Some(Draft::new(Severity::Error, format!("the script cannot run: {cause}"), *fix))
        }
        _ => None,
    })?;
    Some(draft.seen_in(trial))
}
