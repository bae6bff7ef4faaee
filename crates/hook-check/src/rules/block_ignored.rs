//! A block on an event, or from a kind of hook, that cannot block.

use hook_protocol::LossCause::{Background, BlockIgnored, MistakenForMissingScript};

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};
use crate::trial::Trial;
use crate::wording::{self, Tone};

pub(super) const RULE: Rule =
    Rule { id: "block-ignored", effect: Effect::DoesNotBlock, stage: Stage::Answer, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let passing = |trial: &&Trial| !trial.judged.blocked && !trial.judged.halts_turn;
    let mut trials = case.evidence.sound().filter(passing);
    trials.find_map(|trial| Some(ignored_in(case, trial)?.seen_in(trial)))
}

fn ignored_in(case: &Case<'_>, trial: &Trial) -> Option<Draft> {
    let (hook, event, row) = (case.hook, case.hook.event(), case.hook.row()?);
    let is_background = hook.config.handler.background;
    let exits_to_block = trial.run.code == Some(hook.harness.protocol.block_exit_code);
    let refuses = exits_to_block || wording::json_refuses(trial.stdout());
    // With `asyncRewake`, the block exit code is how a hook reports.
    let has_reported = hook.config.handler.rewakes && trial.tells_model();
    // The file that a tool misses may be absent only here.
    let relays_lack =
        trial.failed_tool().is_some() && trial.lost(&[MistakenForMissingScript]).is_some();
    if !refuses || trial.rests_on_guess() || has_reported || relays_lack {
        None
    } else if is_background && case.hook.guards() {
        let message =
            "the hook runs in the background, so the action goes ahead before it can refuse";
        let draft = Draft::new(Severity::Error, message, "remove `async`");
        Some(draft.at(hook.config.span_of("async")))
    } else if let Some(lost) = trial.lost(&[BlockIgnored, Background, MistakenForMissingScript]) {
        let means_to_stop =
            row.gate.is_some() || Tone::of(trial.stderr()) == Tone::Refusal || !exits_to_block;
        let message = format!("{event} does not act on the hook's block");
        let draft = Draft::new(Severity::Error, message, &lost.why);
        Some(draft.blocking(means_to_stop && !is_background))
    } else if exits_to_block && case.hook.guards() && row.block_exit.is_empty() {
        let message = format!("{event} ignores the exit code");
        Some(Draft::new(Severity::Error, message, case.how_to_block()))
    } else {
        None
    }
}
