//! A hook that answers `allow` where it only means that it has no objection.

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "approves-everything", effect: Effect::DoesNotBlock, stage: Stage::Wording, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let trial = &case.evidence.trials[case.evidence.approves_anything?];
    let message = "the hook approves calls that it knows nothing of, so the user is never asked";
    let fix = "print nothing where the hook has no objection";
    let cause =
        case.code.find("\"allow\"").or(case.code.find("'allow'")).or(case.code.find("approve"));
    Some(Draft::new(Severity::Warning, message, fix).seen_in(trial).caused_at(cause))
}
