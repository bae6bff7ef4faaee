//! A guard on an event that comes after the action.

use adapters::vocabulary::{Act, Fact, Role};
use hook_protocol::{Capability, Carries};

use super::{Case, Draft, Rule, Stage};
use crate::inputs::destruction_in;
use crate::report::{Effect, Severity};
use crate::trial::{Trial, Trigger};
use crate::wording::{self, Tone};

pub(super) const RULE: Rule =
    Rule { id: "block-too-late", effect: Effect::DoesNotBlock, stage: Stage::Keys, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    if case.hook.guards()
        || !hook.honours(Capability::Feedback)
        || hook.row()?.carries != Carries::Tool
    {
        return None;
    }
    let trial = case.evidence.sound().find(|trial| {
        let objects = !trial.is_success() || trial.judged.decision.is_some();
        trial.trigger.is_some_and(Trigger::is_of_event)
            && objects
            && trial.tells_model()
            && means_to_prevent(case, trial)
    })?;
    let message =
        format!("the hook refuses the call on {}, when the tool has already run", hook.event());
    Some(
        Draft::new(
            Severity::Warning,
            message,
            format!("register it on {}", hook.event_with(Role::BeforeTool)),
        )
        .seen_in(trial),
    )
}

/// What a linter objects to can still be mended afterwards, so that is no attempt to prevent it.
fn means_to_prevent(case: &Case<'_>, trial: &Trial) -> bool {
    let said = format!("{} {}", wording::json_prose(trial.stdout()), trial.stderr());
    let claims_to_stop = wording::claims_to_stop(&said);
    let response = case.hook.harness.field(Fact::Response, trial.event());
    let reads_response = response.is_some_and(|field| case.code.mentions(field));
    match trial.act() {
        // It looks at the commit, which it could not have seen earlier.
        Act::Command { .. } if trial.experiment.world.commit.is_some() => false,
        Act::Command { line, .. } => {
            claims_to_stop || (destruction_in(line).is_some() && !reads_response)
        }
        act => {
            let is_clean = !matches!(act, Act::File { added, .. } if !added.is_empty());
            trial.trigger == Some(Trigger::Path)
                && (claims_to_stop || (is_clean && Tone::of(&said) == Tone::Refusal))
        }
    }
}
