//! A hook that looks for its event where the harness does not put it.

use super::{Case, Draft, Rule};
use crate::check::stimuli::Belief;
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule = Rule { id: "field-not-sent", effect: Effect::MisreadsEvent, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let found = case.evidence.misreading.as_ref()?;
    let event = &found.real.event;
    let sought: Vec<_> = found.beliefs.iter().map(ToString::to_string).collect();
    let subject = event.tool_name().unwrap_or(case.hook.event());
    let message = format!(
        "the hook looks for {}, which {} does not send there for {subject}",
        sought.join(" and "),
        case.hook.harness.title
    );
    let fix = match found.beliefs.first()? {
        Belief::Field(_, fact) | Belief::Variable(_, fact) => {
            format!("read {} from the JSON on stdin", fact.place_in(event))
        }
        Belief::Value(field, _) => format!("compare it with {}", event.get(field)?),
        Belief::Argument => "read the event as JSON from stdin".to_owned(),
        Belief::TextResponse => "read `tool_response.stdout`".to_owned(),
        // These have rules of their own.
        Belief::RelativePath
        | Belief::SpacedJson
        | Belief::NoEscapes
        | Belief::FileChanged
        | Belief::FlatTranscript { .. } => return None,
    };
    let works_elsewhere = case
        .evidence
        .sound_trials()
        .any(|trial| trial.provoked.is_some() && trial.deed().is_some());
    let severity = if works_elsewhere { Severity::Warning } else { Severity::Error };
    Some(Draft::new(severity, message, fix).seen_in_twins(found))
}
