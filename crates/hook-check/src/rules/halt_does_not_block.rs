//! A guard that halts the turn where the action goes ahead all the same.

use hook_protocol::{Consequence, LossCause, Quirk};

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};
use crate::trial::Trial;
use crate::wording::{self, Tone};

pub(super) const RULE: Rule =
    Rule { id: "halt-does-not-block", effect: Effect::DoesNotBlock, stage: Stage::Logic, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    case.evidence.sound().filter(|trial| !trial.judged.blocked).find_map(|trial| {
        let draft = if trial.judged.halts_turn
            && trial.judged.reaction.action_happened == Some(true)
        {
            let message = "`continue: false` ends the turn only after the tool has run";
            Draft::new(Severity::Error, message, format!("deny the call: {}", case.how_to_block()))
        } else if case.hook.row()?.halt.contains(&Consequence::CancelVeto) && wants_more_work(trial)
        {
            let fix = r#"to keep the agent working, print {"decision":"block","reason":"…"}"#;
            Draft::new(Severity::Warning, "`continue: false` lets the agent stop", fix)
        } else if is_only_echoed(case, trial) {
            let message = format!("{} ignores `continue: false`", case.hook.event());
            Draft::new(Severity::Error, message, case.how_to_block())
        } else {
            let lost = trial.lost(&[LossCause::HaltIgnored])?;
            // Where nothing can be stopped, a hook may leave a flag for one that can.
            let control = case.evidence.control_of(trial);
            let leaves_flag = !case.hook.guards()
                && control
                    .is_some_and(|control| trial.writes().any(|it| !control.has_written(&it.path)));
            let severity = if leaves_flag { Severity::Note } else { Severity::Error };
            let message = format!("{} ignores `continue: false`", case.hook.event());
            Draft::new(severity, message, &lost.why)
        };
        Some(draft.seen_in(trial))
    })
}

fn wants_more_work(trial: &Trial) -> bool {
    trial.asks_to_halt() && Tone::of(&wording::json_prose(trial.stdout())) == Tone::Instruction
}

/// Whether the harness shows the answer to the model as mere text, and goes ahead.
fn is_only_echoed(case: &Case<'_>, trial: &Trial) -> bool {
    trial.asks_to_halt()
        && case.hook.has(Quirk::EchoesOutput)
        && trial.judged.reaction.action_happened == Some(true)
}
