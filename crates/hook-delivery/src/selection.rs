use std::collections::HashSet;

use hook_protocol::{Carries, Convention, Handler, HookInput, Quirk, Roots, Selection};

use crate::DeliveryFacts;

/// Says, for each of `handlers`, whether the harness starts it for `event`, and why.
pub fn select<'a>(
    event: &HookInput,
    handlers: impl IntoIterator<Item = &'a Handler>,
    facts: DeliveryFacts<'_>,
    roots: &Roots,
) -> Vec<Selection> {
    let deduplicates = facts.protocol.has(Convention::Deduplicates);
    let handlers: Vec<_> = handlers.into_iter().collect();
    let spoilt = handlers.iter().find(|handler| handler.spoils_others).and_then(|it| it.refused);
    let mut started = HashSet::new();
    let select_next = |handler: &'a Handler| {
        let refused = handler.refused.or(spoilt).map(str::to_owned);
        let selection = match refused.or_else(|| mismatch(event, handler, facts)) {
            Some(reason) => Selection::skip(reason),
            None => by_condition(event, handler, facts, roots),
        };
        let condition = facts.protocol.condition.as_ref().and(handler.condition.as_deref());
        let identity = (&handler.name, &handler.command, condition.unwrap_or_default());
        if selection.runs && deduplicates && !started.insert(identity) {
            return Selection::skip("an earlier hook has the same command, and runs in its place");
        }
        selection
    };
    handlers.into_iter().map(select_next).collect()
}

/// Why the matcher keeps the hook from running, if it does.
fn mismatch(event: &HookInput, handler: &Handler, facts: DeliveryFacts<'_>) -> Option<String> {
    let source = handler.matcher.as_deref()?;
    let row = facts.row(event);
    let (subject, is_tool) = match row {
        Some(row) if row.has(Quirk::MatchesFileName) => {
            (event.text(row.matcher_field?)?.rsplit('/').next()?, false)
        }
        Some(row) => {
            (event.text(row.matcher_field?).unwrap_or_default(), row.carries == Carries::Tool)
        }
        None => (event.tool_name()?, true),
    };
    let mut names = if is_tool { facts.protocol.names_of(subject) } else { vec![subject] };
    if row.is_some_and(|row| row.has(Quirk::MatchesUnderAlias)) {
        names.rotate_left(1);
    }
    let syntax = row.and_then(|row| row.matcher).unwrap_or(facts.protocol.matcher);
    let admits = syntax.parse(source).and_then(|matcher| matcher.matches_tool(&names));
    match admits {
        Ok(true) => None,
        Ok(false) => Some(format!("the matcher `{source}` does not match `{subject}`")),
        Err(error) => Some(format!("the matcher `{source}` matches nothing: {error}")),
    }
}

fn by_condition(
    event: &HookInput,
    handler: &Handler,
    facts: DeliveryFacts<'_>,
    roots: &Roots,
) -> Selection {
    let protocol = facts.protocol;
    let Some(condition) = handler.condition.as_deref().filter(|text| !text.is_empty()) else {
        return Selection::run("no condition");
    };
    let Some(grammar) = &protocol.condition else {
        return Selection::run(format!("{} ignores conditions", protocol.name));
    };
    if !facts.row(event).map_or(event.tool_name().is_some(), |row| row.carries == Carries::Tool) {
        let name = protocol.event_of(event);
        return Selection::skip(format!("{name} is no tool event, so a condition never matches"));
    }
    grammar.select(condition, event, protocol, roots)
}
