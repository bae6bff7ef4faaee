//! Valid JSON that says what it has to say under keys that nobody reads.

use hook_delivery::HookDelivery;
use hook_protocol::LossCause;

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};
use crate::trial::{Outcome, Trial};
use crate::wording::{self, Tone};
use crate::world::COMPLAINT_MARK;

pub(super) const RULE: Rule =
    Rule { id: "json-not-read", effect: Effect::Undelivered, stage: Stage::Keys, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let mut trials = case.evidence.sound().filter(|trial| trial.json.is_some());
    trials.find_map(|trial| {
        let refuses = wording::json_refuses(trial.stdout())
            && case.hook.guards()
            && trial.outcome().is_none_or(|outcome| outcome > Outcome::Asks);
        let draft = misplaced(trial, refuses).or_else(|| unknown(case, trial, refuses))?;
        Some(draft.seen_in(trial).blocking(refuses))
    })
}

fn misplaced(trial: &Trial, refuses: bool) -> Option<Draft> {
    let lost = trial.lost(&[LossCause::MisplacedField]).filter(|_| refuses || trial.is_idle())?;
    let message = "the hook answers in a field that is not read there";
    Some(Draft::new(Severity::Error, message, &lost.why))
}

fn unknown(case: &Case<'_>, trial: &Trial, refuses: bool) -> Option<Draft> {
    let is_unread =
        trial.judged.delivery == HookDelivery::Silent && trial.judged.decision.is_none();
    if !is_unread || trial.asks_to_halt() || !(refuses || has_unread_message(trial)) {
        return None;
    }
    let (harness, event) = (case.hook.harness, case.hook.event());
    let is_certain =
        (refuses && trial.trigger.is_some()) || trial.stdout().contains(COMPLAINT_MARK);
    let message = format!("the hook answers with keys that {} does not know", harness.title);
    let fix = if refuses {
        case.how_to_block()
    } else {
        format!("print the text as {}", harness.protocol.context_example.replace("EVENT", event))
    };
    Some(Draft::new(if is_certain { Severity::Error } else { Severity::Warning }, message, fix))
}

fn has_unread_message(trial: &Trial) -> bool {
    let Some(json) = trial.json.as_ref().filter(|_| {
        !trial.stdout().is_empty() && trial.outcome().is_none_or(|it| it == Outcome::Writes)
    }) else {
        return false;
    };
    let specific = json.get("hookSpecificOutput").and_then(|specific| specific.as_object());
    let is_for_model = |key: &str| {
        crate::text::contains_any(
            &key.to_lowercase(),
            "context|feedback|prompt|instruction|content",
        )
    };
    json.fields()
        .iter()
        .chain(specific.into_iter().flatten())
        .filter(|(key, _)| *key != "systemMessage" && *key != "hookSpecificOutput")
        .any(|(key, value)| match Tone::of(&wording::json_prose(&value.to_string())) {
            Tone::Log => false,
            // A hook that keeps a record may well print that record too.
            tone if trial.outcome().is_some() => tone.is_addressed(),
            tone => tone.is_addressed() || is_for_model(key) || trial.trigger.is_some(),
        })
}
