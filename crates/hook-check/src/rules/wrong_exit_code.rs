//! A refusal or a message that goes with an exit code at which it does not count.

use hook_protocol::LossCause;

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};
use crate::tools::Purpose;
use crate::trial::{Trial, Trigger};
use crate::wording::{self, Tone};

pub(super) const RULE: Rule =
    Rule { id: "wrong-exit-code", effect: Effect::DoesNotBlock, stage: Stage::Exit, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let block_code = case.hook.harness.protocol.block_exit_code;
    let is_idle = |trial: &&Trial| trial.is_idle();
    let drafts = case.evidence.sound().filter(is_idle).filter_map(|trial| {
        let Some(code @ 1..) = trial.run.code else {
            return None;
        };
        let lost = trial.lost(&[LossCause::WrongExitCode, LossCause::PlainStdoutIgnored]);
        let draft = if case.hook.guards() {
            let message = if code == block_code {
                format!("the hook exits {code} with nothing on stderr, which does not block")
            } else {
                format!("the hook refuses with exit {code}, which does not block")
            };
            Draft::new(severity(case, trial)?, message, case.how_to_block())
        } else {
            let message =
                format!("the hook ends with exit {code}, at which the model does not get its text");
            Draft::new(severity(case, trial)?, message, &lost?.why)
        };
        Some(draft.seen_in(trial).blocking(case.hook.guards()))
    });
    Draft::gravest(drafts)
}

fn severity(case: &Case<'_>, trial: &Trial) -> Option<Severity> {
    let text = format!("{}\n{}", trial.stdout(), trial.stderr());
    let tone = Tone::of(&text);
    let is_mute = text.trim().is_empty();
    // `grep -q x && …` leaves exit 1 behind whenever it has nothing to do.
    let is_asked_for = trial.trace.exits.iter().any(|(_, code)| Some(*code) == trial.run.code);
    let refuses = tone == Tone::Refusal && case.hook.guards();
    if wording::json_refuses(trial.stdout()) || trial.stdout().contains("additionalContext") {
        return Some(Severity::Error);
    }
    if case.hook.is_only_for_user() {
        return None;
    }
    if let Some((tool, _)) = trial.failed_tool() {
        let is_lost = tool.purpose() == Purpose::Checks || (is_asked_for && refuses);
        return is_lost.then_some(Severity::Error);
    }
    let asks_for_setup = wording::asks_for_setup(&text);
    match trial.trigger {
        _ if trial.rests_on_guess() => refuses.then_some(Severity::Warning),
        Some(Trigger::State) | None if is_mute || asks_for_setup => None,
        Some(_) if is_mute => is_asked_for.then_some(Severity::Error),
        Some(_) if text.contains("not found") || text.contains("not installed") => None,
        Some(_) if !is_asked_for && trial.trace.tools().next().is_some() => None,
        Some(_) => Some(Severity::Error),
        None => (tone != Tone::Log && is_asked_for).then_some(Severity::Warning),
    }
}
