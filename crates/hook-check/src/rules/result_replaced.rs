//! Feedback after a tool, on a harness that gives it to the model in place of the tool's result.

use adapters::vocabulary::Fact;
use hook_delivery::{DeliveryChannel, HookDelivery};
use hook_protocol::Quirk;

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};
use crate::trial::Trial;

pub(super) const RULE: Rule =
    Rule { id: "result-replaced", effect: Effect::BlocksWrongly, stage: Stage::Text, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    if hook.guards() || !hook.row()?.has(Quirk::RefusalDropsContext) {
        return None;
    }
    let trial = case.evidence.sound().find(|trial| gives_feedback(trial))?;
    // A hook that reads the result may mean to hide it, as one that looks for secrets does.
    let response = hook.harness.field(Fact::Response, trial.event())?;
    if case.code.mentions(response) || trial.rests_on_guess() {
        return None;
    }
    let message = format!(
        "{} gives the model the hook's text in place of the tool's result",
        hook.harness.title
    );
    Some(Draft::new(Severity::Warning, message, case.how_to_tell()).seen_in(trial))
}

fn gives_feedback(trial: &Trial) -> bool {
    let HookDelivery::Delivered { via, .. } = &trial.judged.delivery else {
        return false;
    };
    via.contains(&DeliveryChannel::ExitCodeFeedback)
}
