//! Valid JSON that says what it has to say under keys that nobody reads.

use hook_delivery::HookDelivery;
use hook_protocol::LossCause;

use super::{Case, Draft, Rule};
use crate::check::probe::{Deed, Trial};
use crate::check::tone::{self, Tone};
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule = Rule { id: "json-not-read", effect: Effect::Undelivered, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    case.evidence.sound_trials().filter(|trial| trial.run.json.is_some()).find_map(|trial| {
        let stdout = trial.stdout();
        let refuses = tone::json_refuses(stdout) && case.guards() && trial.deed().is_none_or(|deed| deed > Deed::Asks);
        let is_idle = trial.deed().is_none_or(|deed| deed > Deed::Tells);
        let draft = if let Some(lost) = trial.lost(&[LossCause::MisplacedField]).filter(|_| refuses || is_idle) {
            Draft::new(Severity::Error, "the hook answers in a field that is not read there", &lost.why)
        } else if trial.run.delivery == HookDelivery::Silent && (refuses || has_unread_message(trial)) && trial.run.decision.is_none() {
            let severity = if refuses && trial.provoked.is_some() { Severity::Error } else { Severity::Warning };
            let message = format!("the hook answers with keys that {} does not know", case.hook.harness.title);
            let cure = if refuses {
                "write the reason to stderr and exit 2"
            } else {
                r#"print the text as {"hookSpecificOutput":{"hookEventName":"…","additionalContext":"…"}}"#
            };
            Draft::new(severity, message, cure)
        } else {
            return None;
        };
        Some(draft.seen_in(trial).blocking(refuses))
    })
}

fn has_unread_message(trial: &Trial) -> bool {
    let Some(json) =
        trial.run.json.as_ref().filter(|_| !trial.stdout().is_empty() && trial.deed().is_none())
    else {
        return false;
    };
    let specific = json.get("hookSpecificOutput").and_then(|specific| specific.as_object());
    let is_for_model = |key: &str| {
        crate::pattern!(r"(?i)context|feedback|prompt|instruction|content").is_match(key)
    };
    json.fields()
        .iter()
        .chain(specific.into_iter().flatten())
        .filter(|(key, _)| *key != "systemMessage" && *key != "hookSpecificOutput")
        .any(|(key, value)| match Tone::of(&tone::json_prose(&value.to_string())) {
            Tone::Log => false,
            tone => tone.is_addressed() || is_for_model(key) || trial.provoked.is_some(),
        })
}
