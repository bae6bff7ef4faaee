//! A script that exits to block, inside a command that drops its exit code.

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};
use crate::trial::Outcome;

pub(super) const RULE: Rule =
    Rule { id: "block-swallowed", effect: Effect::DoesNotBlock, stage: Stage::Logic, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    let code = hook.harness.protocol.block_exit_code;
    case.evidence.sound().find_map(|trial| {
        let (location, _) = trial.trace.exits.iter().find(|(_, asked)| *asked == code)?;
        // A script may use the code for a meaning of its own, which its caller then acts on.
        let is_acted_on =
            trial.outcome().is_some_and(|it| it <= Outcome::Tells || it == Outcome::Notifies);
        let is_usage = crate::wording::asks_for_setup(trial.stderr());
        if trial.run.code == Some(code)
            || trial.trigger.is_none()
            || is_acted_on
            || is_usage
            || hook.is_only_for_user()
        {
            return None;
        }
        let ending = trial.run.code.map_or("otherwise".to_owned(), |own| format!("with {own}"));
        let message = format!("the script exits {code}, but the hook as a whole ends {ending}");
        let fix = "let the exit code through: no `||` or pipe after the script, no subshell \
                   around the exit, and no handler that catches it";
        let draft = Draft::new(Severity::Error, message, fix).seen_in(trial);
        Some(draft.caused_at(Some(*location)).blocking(hook.guards()))
    })
}
