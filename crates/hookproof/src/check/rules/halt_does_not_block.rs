//! A guard that halts the turn where the action goes ahead all the same.

use hook_protocol::{Consequence, LossCause};

use super::{Case, Draft, Rule};
use crate::check::probe::Trial;
use crate::check::tone::{self, Tone};
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "halt-does-not-block", effect: Effect::DoesNotBlock, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    case.evidence.sound_trials().filter(|trial| !trial.run.blocked).find_map(|trial| {
        let draft = if trial.run.halts_turn && trial.run.reaction.action_happened == Some(true) {
            let message = "`continue: false` ends the turn only after the tool has run";
            Draft::new(Severity::Error, message, format!("deny the call: {}", case.how_to_block()))
        } else if case.hook.row()?.halt.contains(&Consequence::CancelVeto) && wants_more_work(trial)
        {
            let fix = r#"to keep the agent working, print {"decision":"block","reason":"…"}"#;
            Draft::new(Severity::Warning, "`continue: false` lets the agent stop", fix)
        } else {
            let lost = trial.lost(&[LossCause::HaltIgnored])?;
            Draft::new(
                Severity::Error,
                format!("{} ignores `continue: false`", case.hook.event()),
                &lost.why,
            )
        };
        Some(draft.seen_in(trial))
    })
}

fn wants_more_work(trial: &Trial) -> bool {
    let halts = trial
        .run
        .json
        .as_ref()
        .is_some_and(|json| json.get("continue").is_some_and(|value| value == false));
    halts && Tone::of(&tone::json_prose(trial.stdout())) == Tone::Instruction
}
