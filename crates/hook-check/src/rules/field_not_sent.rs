//! A hook that looks for its event where the harness does not put it.

use adapters::vocabulary::{Fact, Role};

use super::{Case, Draft, Rule, Stage};
use crate::assumption::Assumption;
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "field-not-sent", effect: Effect::MisreadsEvent, stage: Stage::Logic, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let (hook, found) = (case.hook, case.evidence.misreading?);
    let (harness, event) = (hook.harness, case.evidence.trials[found.faulty].event());
    let assumptions = &case.evidence.trials[found.control].experiment.assumptions;
    let sought: Vec<_> = assumptions.iter().map(ToString::to_string).collect();
    let subject = event.tool_name().unwrap_or(hook.event());
    let message = format!(
        "the hook looks for {}, which {} does not send there for {subject}",
        sought.join(" and "),
        harness.title
    );
    let fix = match assumptions.first()? {
        Assumption::Field(sought, _) => match sought.place_in(harness, event) {
            Some(place) => format!("read {place}"),
            None => format!("register it on an event that has this, as {} does not", hook.event()),
        },
        Assumption::Value(field, _) => format!("compare it with {}", event.get(field)?),
        Assumption::OmittedIfFalse(field) => {
            format!("test whether `{field}` is true; it is always there")
        }
        Assumption::Argument => "read the event as JSON from stdin".to_owned(),
        Assumption::TextResponse => format!("read `{}`", harness.field(Fact::Output, event)?),
        Assumption::OutputIn(_) => format!(
            "register it on {}, which a command that fails fires instead; both streams of any \
             other are in `{}`",
            hook.event_with(Role::AfterFailedTool),
            harness.field(Fact::Output, event)?
        ),
        // The others have rules of their own.
        _ => return None,
    };
    let severity = if case.works_on_some_event() { Severity::Warning } else { Severity::Error };
    Some(Draft::new(severity, message, fix).seen_beside(case, found))
}
