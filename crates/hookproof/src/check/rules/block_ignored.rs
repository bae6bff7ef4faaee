//! A block on an event, or from a kind of hook, that cannot block.

use hook_protocol::LossCause::{Background, BlockIgnored, MistakenForMissingScript};
use run_script::Exit;

use super::{Case, Draft, Rule};
use crate::check::tone::{self, Tone};
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule = Rule { id: "block-ignored", effect: Effect::DoesNotBlock, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    let block_exit = Exit::Code(hook.harness.protocol.block_exit_code);
    let is_background = hook.config.handler.background;
    case.evidence.sound_trials().filter(|trial| !trial.run.blocked && !trial.run.halts_turn).find_map(|trial| {
        let refuses = trial.exit() == block_exit || tone::json_refuses(trial.stdout());
        let lost = trial.lost(&[BlockIgnored, Background, MistakenForMissingScript]).filter(|_| refuses);
        let draft = match lost {
            // With `asyncRewake`, the block exit code is how a hook reports.
            _ if hook.config.handler.rewakes && trial.tells_model() => return None,
            _ if is_background && refuses && case.guards() => {
                let message = "the hook runs in the background, so the action goes ahead before it can refuse";
                Draft::new(Severity::Error, message, "remove `async`").at(hook.config.span_of("async"))
            }
            Some(lost) => {
                let means_to_stop = hook.row()?.gate.is_some() || Tone::of(trial.stderr()) == Tone::Refusal || trial.exit() != block_exit;
                let draft = Draft::new(Severity::Error, format!("{} does not act on the hook's block", hook.event()), &lost.why);
                draft.blocking(means_to_stop && (case.guards() || !is_background))
            }
            None if trial.exit() == block_exit && case.guards() && hook.row()?.block_exit.is_empty() => {
                Draft::new(Severity::Error, format!("{} ignores the exit code", hook.event()), "answer with `hookSpecificOutput.decision`")
            }
            None => return None,
        };
        Some(draft.seen_in(trial))
    })
}
