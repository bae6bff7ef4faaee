//! An order for the model in a field that only the user sees.

use hook_delivery::HookDelivery;
use hook_protocol::{Capability, Carries};

use super::{Case, Draft, Rule};
use crate::check::tone::{self, Tone};
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule = Rule { id: "message-for-user", effect: Effect::Undelivered, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    let knows_how = case.code.mentions("additionalContext") || case.evidence.sways_model();
    if knows_how || !hook.honours(Capability::Inject) || hook.row()?.carries == Carries::Stop {
        return None;
    }
    case.evidence.sound_trials().find_map(|trial| {
        let json =
            trial.run.json.as_ref().filter(|_| trial.run.delivery == HookDelivery::Silent)?;
        let texts = [
            ("systemMessage", json.text("systemMessage")),
            ("permissionDecisionReason", json.specific_text("permissionDecisionReason")),
        ];
        let instructs = |text: &str| {
            tone::orders_the_model(text)
                || (trial.provoked.is_some() && Tone::of(text) == Tone::Instruction)
        };
        let (field, _) = texts.into_iter().find(|(_, text)| text.is_some_and(instructs))?;
        let message = format!(
            "the hook gives an instruction in `{field}`, which the model does not see here"
        );
        let fix = "if it is for the model, send it as `hookSpecificOutput.additionalContext`";
        Some(Draft::new(Severity::Warning, message, fix).seen_in(trial))
    })
}
