//! A hook that acts beyond a matcher or condition that the harness does not apply.

use adapters::Subjects;
use hook_delivery::{DeliveryFacts, select};
use hook_protocol::Roots;

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "filter-ignored", effect: Effect::BlocksWrongly, stage: Stage::Input, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    misplaced(case).or_else(|| matcher_of_another_harness(case))
}

/// A matcher that the default harness applies to this event, and this one does not.
fn matcher_of_another_harness(case: &Case<'_>) -> Option<Draft> {
    let (hook, usual) = (case.hook, adapters::default_harness());
    hook.config.handler.matcher.as_ref()?;
    let name = usual.event_like(hook.event())?;
    if hook.row()?.matcher_field.is_some() || usual.row(name)?.matcher_field.is_none() {
        return None;
    }
    let facts = DeliveryFacts::new(&usual.protocol, usual.table.as_ref());
    let trial = case.evidence.sound().filter(|trial| !trial.is_idle()).find(|trial| {
        let tool = trial.event().tool_name();
        let spellings = [tool, tool.map(|tool| usual.tool_like(name, tool))];
        spellings.into_iter().all(|tool| {
            let event = usual.tool_event(name, tool, None, &trial.setup.session);
            let is_telling = tool.is_some() || matches!(usual.subjects(name), Subjects::Closed(_));
            is_telling && !select(&event, [&hook.config.handler], facts, &Roots::default())[0].runs
        })
    })?;
    let message = format!(
        "{} ignores a `matcher` on {}, so the hook also acts where it is not meant to",
        hook.harness.title,
        hook.event()
    );
    let draft = Draft::new(Severity::Warning, message, "test the event in the script");
    Some(draft.at(hook.config.span_of("matcher")).seen_in(trial))
}

fn misplaced(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    let filter = hook.config.ignored_filter.as_ref()?;
    // A condition is read as its author meant it, which is by a harness that has them.
    let mut protocol = hook.harness.protocol.clone();
    protocol.condition = adapters::all().find_map(|harness| harness.protocol.condition.clone());
    let facts = DeliveryFacts::new(&protocol, hook.harness.table.as_ref());
    let trial = case.evidence.sound().find(|trial| {
        !trial.is_idle() && !select(trial.event(), [filter], facts, &Roots::default())[0].runs
    })?;
    let (option, problem, fix) = match (&filter.matcher, &hook.harness.protocol.condition) {
        (Some(_), _) => (
            "matcher",
            "a `matcher` on the handler is ignored".to_owned(),
            "move it to the group, beside `hooks`",
        ),
        (None, Some(_)) => (
            "if",
            "an `if` on the group is ignored".to_owned(),
            "move it to the handler, beside `command`",
        ),
        (None, None) => (
            "if",
            format!("{} ignores `if`", hook.harness.title),
            "test the tool's input in the script",
        ),
    };
    let severity = if trial.judged.blocked { Severity::Error } else { Severity::Warning };
    Some(
        Draft::new(severity, format!("{problem}, so the hook also acts on other calls"), fix)
            .at(hook.config.span_of(option))
            .seen_in(trial),
    )
}
