//! A block whose reason does not reach the model.

use hook_protocol::Capability;

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};
use crate::wording::{self, Tone};

pub(super) const RULE: Rule =
    Rule { id: "reason-lost", effect: Effect::Undelivered, stage: Stage::Text, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    if !case.hook.honours(Capability::Feedback) {
        return None;
    }
    let block_code = case.hook.harness.protocol.block_exit_code;
    let trial = case.evidence.sound().find(|trial| {
        let stdout = trial.stdout();
        let objects = !trial.judged.blocked_by.is_empty()
            || (!case.hook.guards()
                && (trial.run.code == Some(block_code) || wording::json_refuses(stdout)));
        let message =
            trial.json.as_ref().and_then(|json| json.text("systemMessage")).unwrap_or_default();
        let printed = if trial.json.is_some() {
            wording::json_prose(&stdout.replace(message, ""))
        } else {
            stdout.to_owned()
        };
        objects
            && !trial.tells_model()
            && Tone::of(&format!("{printed}\n{}", trial.stderr())) != Tone::Log
    })?;
    let fix = trial.judged.delivery.stranded().first().map_or(
        "put the text in `reason`, or with `permissionDecision` in `permissionDecisionReason`",
        |lost| &lost.why,
    );
    Some(
        Draft::new(Severity::Error, "the hook objects, but the model is not told why", fix)
            .seen_in(trial),
    )
}
