//! Context that the event drops, in whole or in part.

use hook_protocol::LossCause::{Background, ContextIgnored, Displaced, TooLong};

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};
use crate::trial::Trigger;
use crate::wording::Tone;

pub(super) const RULE: Rule =
    Rule { id: "text-dropped", effect: Effect::Undelivered, stage: Stage::Text, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let event = case.hook.event();
    case.evidence.sound().find_map(|trial| {
        let lost = trial.lost(&[ContextIgnored, TooLong, Displaced, Background])?;
        let is_message = || {
            Tone::of(trial.stdout()).is_addressed()
                || matches!(trial.trigger, Some(Trigger::Content | Trigger::Failure))
                    && trial
                        .failed_tool()
                        .is_none_or(|(tool, _)| tool.purpose() == crate::tools::Purpose::Checks)
                || (trial.outcome().is_none()
                    && trial.failed_tool().is_none()
                    && Tone::of(trial.stdout()) != Tone::Log)
        };
        let (severity, message) = match lost.cause {
            ContextIgnored => (
                Severity::Error,
                format!("{event} takes no context, so the model never sees the hook's"),
            ),
            // Our own flawed files can make a linter wordy.
            TooLong if trial.trigger.is_none() => (
                Severity::Warning,
                "the hook's text is too long, so the model gets only a part".to_owned(),
            ),
            Displaced => (
                Severity::Warning,
                format!("on {event} the hook's refusal pushes its other text out"),
            ),
            Background if !trial.tells_model() && is_message() => (
                Severity::Warning,
                "the hook runs in the background, where this output is not read".to_owned(),
            ),
            _ => return None,
        };
        Some(Draft::new(severity, message, &lost.why).seen_in(trial))
    })
}
