//! A hook that takes a string from its event with the JSON quotes still on it.

use super::{Case, Draft, Rule, Stage};
use crate::assumption::Assumption;
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "jq-output-quoted", effect: Effect::MisreadsEvent, stage: Stage::Input, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let found = case.misreads(|assumption| *assumption == Assumption::RawJq)?;
    let message =
        "`jq` without `-r` prints the value with its quotes, so the hook's test never holds";
    Some(Draft::new(Severity::Error, message, "use `jq -r`").seen_beside(case, found))
}
