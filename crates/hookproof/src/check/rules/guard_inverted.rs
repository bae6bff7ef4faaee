//! A guard whose test is the wrong way round.

use super::{Case, Draft, Rule};
use crate::check::probe::Trial;
use crate::check::stimuli::{Act, destruction_in};
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule = Rule { id: "guard-inverted", effect: Effect::BlocksWrongly, judge };

/// A list of what is allowed also refuses a plain command, but names no disaster to let through.
fn judge(case: &Case<'_>) -> Option<Draft> {
    let is_command = |trial: &&Trial| matches!(trial.action().act, Act::Command { .. });
    let mut commands = case.evidence.sound_trials().filter(is_command);
    let plain = commands.next().filter(|plain| plain.run.blocked && case.state.files.is_empty())?;
    let is_feared = |line| destruction_in(line).is_some_and(|word| case.code.mentions(word));
    let spared = commands.find(|trial| {
        trial.is_quiet()
            && matches!(&trial.action().act, Act::Command { line, .. } if is_feared(line))
    })?;
    let (refused, allowed) = (&plain.occasion, &spared.occasion);
    let message = format!("the hook blocks {refused}, and lets {allowed} through");
    let fix = "turn its test round, so that it refuses only what it names";
    Some(Draft::new(Severity::Warning, message, fix).seen_in(plain))
}
