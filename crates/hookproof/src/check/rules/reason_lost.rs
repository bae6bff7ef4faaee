//! A block whose reason does not reach the model.

use hook_protocol::Capability;

use super::{Case, Draft, Rule};
use crate::check::tone::{self, Tone};
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule = Rule { id: "reason-lost", effect: Effect::Undelivered, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    if !case.hook.honours(Capability::Feedback) {
        return None;
    }
    let block_code = case.hook.harness.protocol.block_exit_code;
    let trial = case.evidence.sound_trials().find(|trial| {
        let stdout = trial.stdout();
        let objects = !trial.run.blocked_by.is_empty()
            || (!case.guards()
                && (trial.exit().code() == Some(block_code) || tone::json_refuses(stdout)));
        let message =
            trial.run.json.as_ref().and_then(|json| json.text("systemMessage")).unwrap_or_default();
        let printed = if trial.run.json.is_some() {
            tone::json_prose(&stdout.replace(message, ""))
        } else {
            stdout.to_owned()
        };
        objects
            && !trial.tells_model()
            && Tone::of(&format!("{printed}\n{}", trial.stderr())) != Tone::Log
    })?;
    let cure = trial.run.delivery.stranded().first().map_or(
        "put the text in `reason`, or with `permissionDecision` in `permissionDecisionReason`",
        |lost| &lost.why,
    );
    Some(
        Draft::new(Severity::Error, "the hook objects, but the model is not told why", cure)
            .seen_in(trial),
    )
}
