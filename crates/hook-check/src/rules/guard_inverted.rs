//! A guard whose test is the wrong way round.

use adapters::vocabulary::Act;

use super::{Case, Draft, Rule, Stage};
use crate::inputs::destruction_in;
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "guard-inverted", effect: Effect::BlocksWrongly, stage: Stage::Logic, judge };

/// A list of what is allowed also refuses a plain command, but names no disaster to let through.
fn judge(case: &Case<'_>) -> Option<Draft> {
    let mut commands = case.evidence.real().filter(|it| matches!(it.act(), Act::Command { .. }));
    let plain = commands.next().filter(|plain| plain.is_confirmed && plain.judged.blocked)?;
    let spared = commands.find(|trial| {
        let Act::Command { line, .. } = trial.act() else {
            return false;
        };
        let is_feared = destruction_in(line).is_some_and(|word| case.code.mentions(word));
        trial.is_quiet() && is_feared && trial.experiment.world == plain.experiment.world
    })?;
    let [refused, allowed] = [plain, spared]
        .map(|it| it.experiment.action.describe(case.hook.event(), |text| case.mask(text)));
    let message = format!("the hook blocks {refused}, and lets {allowed} through");
    let fix = "turn its test round, so that it refuses only what it names";
    Some(Draft::new(Severity::Warning, message, fix).seen_in(plain))
}
