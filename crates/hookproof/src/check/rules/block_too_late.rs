//! A guard on an event that comes after the action.

use hook_protocol::{Capability, Carries};

use super::{Case, Draft, Rule};
use crate::check::probe::{Provoked, Trial};
use crate::check::stimuli::{Act, destruction_in};
use crate::check::tone::{self, Tone};
use crate::check::{Effect, Severity};
use crate::pattern;

pub(super) const RULE: Rule = Rule { id: "block-too-late", effect: Effect::DoesNotBlock, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    if case.guards() || !hook.honours(Capability::Feedback) || hook.row()?.carries != Carries::Tool
    {
        return None;
    }
    let trial = case.evidence.sound_trials().find(|trial| {
        let objects = !trial.exit().is_success() || trial.run.decision.is_some();
        trial.provoked.is_some() && objects && trial.tells_model() && means_to_prevent(case, trial)
    })?;
    let message =
        format!("the hook refuses the call on {}, when the tool has already run", hook.event());
    Some(Draft::new(Severity::Warning, message, "register it on PreToolUse").seen_in(trial))
}

/// What a linter objects to can still be mended afterwards, so that is no attempt to prevent it.
fn means_to_prevent(case: &Case<'_>, trial: &Trial) -> bool {
    let said = format!("{} {}", tone::json_prose(trial.stdout()), trial.stderr());
    let claims_to_stop =
        pattern!(r"(?i)\b(blocked|blocking|denied|refus(ed|ing)|prevented|cancell?ed|aborted)\b")
            .is_match(&said);
    match &trial.action().act {
        Act::Command { line, .. } => {
            claims_to_stop
                || (destruction_in(line).is_some() && !case.code.mentions("tool_response"))
        }
        _ => {
            trial.provoked == Some(Provoked::Path)
                && (claims_to_stop || Tone::of(&said) == Tone::Refusal)
        }
    }
}
