//! A script whose first line or line endings keep it from starting.

use super::{Case, Draft, Rule};
use crate::check::probe::Failure;
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule = Rule { id: "bad-interpreter", effect: Effect::Crashes, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let (trial, draft) = case.failed(|failure| match failure {
        Failure::BadInterpreter(cause, cure) => {
            Some(Draft::new(Severity::Error, format!("the script cannot run: {cause}"), *cure))
        }
        _ => None,
    })?;
    Some(draft.seen_in(trial))
}
