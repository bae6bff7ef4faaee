//! A hook that acts beyond a matcher or condition that the harness does not apply.

use hook_delivery::{DeliveryFacts, select};
use hook_protocol::Roots;

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "filter-ignored", effect: Effect::BlocksWrongly, stage: Stage::Input, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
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
