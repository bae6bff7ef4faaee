//! A guard on an event that comes after the action.

use hook_protocol::{Capability, Carries};

use super::{Case, Draft, Rule};
use crate::check::probe::Provoked;
use crate::check::stimuli::Act;
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule = Rule { id: "block-too-late", effect: Effect::DoesNotBlock, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    if case.guards() || !hook.honours(Capability::Feedback) || hook.row()?.carries != Carries::Tool
    {
        return None;
    }
    let claims_to_stop = crate::pattern!(
        r"(?i)\b(blocked|blocking|denied|refus(ed|ing)|forbidden|not (allowed|permitted)|prohibited|prevented|may not be|must not be|is protected|read-only|off.limits|cancell?ed|aborted)\b"
    );
    let trial = case.evidence.sound_trials().find(|trial| {
        // What a linter forbids can still be mended after the edit.
        let is_about_action = matches!(trial.action().act, Act::Command { .. })
            || trial.provoked == Some(Provoked::Path);
        let objects = !trial.exit().is_success() || trial.run.decision.is_some();
        trial.provoked.is_some()
            && is_about_action
            && objects
            && trial.run.reaction.model_text.iter().any(|text| claims_to_stop.is_match(text))
    })?;
    let message =
        format!("the hook refuses the call on {}, when the tool has already run", hook.event());
    Some(Draft::new(Severity::Warning, message, "register it on PreToolUse").seen_in(trial))
}
