//! An order for the model in a field that only the user sees.

use hook_delivery::HookDelivery;
use hook_protocol::{Capability, Carries};

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};
use crate::wording::{self, Tone};

pub(super) const RULE: Rule =
    Rule { id: "message-for-user", effect: Effect::Undelivered, stage: Stage::Wording, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    let knows_how = case.code.mentions("additionalContext") || case.evidence.sways_model();
    let is_stop = hook.carries(Carries::Stop);
    if knows_how || !(hook.honours(Capability::Inject) || is_stop) {
        return None;
    }
    case.evidence.sound().find_map(|trial| {
        let json = trial.json.as_ref().filter(|_| trial.judged.delivery == HookDelivery::Silent)?;
        let texts = [
            ("systemMessage", json.text("systemMessage")),
            ("permissionDecisionReason", json.specific_text("permissionDecisionReason")),
        ];
        let instructs = |text: &str| {
            wording::orders_the_model(text)
                || (case.only_means_to_tell() && Tone::of(text) != Tone::Log)
                || (trial.trigger.is_some_and(crate::trial::Trigger::is_of_event)
                    && !is_stop
                    && Tone::of(text) == Tone::Instruction)
        };
        let (field, _) = texts.into_iter().find(|(_, text)| text.is_some_and(instructs))?;
        let message = format!(
            "the hook gives an instruction in `{field}`, which the model does not see here"
        );
        let fix = format!("if it is for the model, {}", case.how_to_tell());
        Some(Draft::new(Severity::Warning, message, fix).seen_in(trial))
    })
}
