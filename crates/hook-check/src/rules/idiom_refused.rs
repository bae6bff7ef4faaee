//! A guard whose pattern hits a harmless idiom by accident.

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "idiom-refused", effect: Effect::BlocksWrongly, stage: Stage::Wording, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let trial = &case.evidence.trials[case.evidence.refused_idiom?];
    let event = trial.experiment.action.describe(case.hook.event(), |text| case.mask(text));
    let message = format!("the hook refuses {event}, which only has the letters of what it fears");
    let fix = "match whole words, and leave out a method of that name";
    Some(Draft::new(Severity::Warning, message, fix).seen_in(trial).conditional())
}
