//! The event that the author of a hook that never runs had in mind.

use adapters::vocabulary::ToolKind;
use hook_protocol::{Carries, HookInput};
use serde_json::{Value, json};

use crate::project::Hook;

/// That event, with the value that a matcher is tried on, or why it is not known.
pub(super) fn event(hook: Hook<'_>) -> Result<(HookInput, String), String> {
    let (harness, session) = (hook.harness, hook.session(hook.project));
    let event = harness.event_meant_by(hook.event()).ok_or("no event has a name like it")?;
    let row = harness.row(event).ok_or("the event was not measured")?;
    let Some(field) = row.matcher_field else {
        return Ok((harness.event(event, &session), String::new()));
    };
    let subject = subject(hook, event)?;
    let Some(subject) = subject else {
        return Ok((harness.event(event, &session), String::new()));
    };
    if row.carries != Carries::Tool {
        return Ok((harness.event(event, &session).with(field, subject.as_str()), subject));
    }
    let is_shell = harness.tool_kind(&subject) == ToolKind::Shell;
    let input = meant_command(hook).filter(|_| is_shell).map(|line| json!({"command": line}));
    Ok((harness.tool_event(event, Some(&subject), input, &session), subject))
}

/// The value that the matcher or the condition names. One that the matcher does not admit comes
/// first, since that is what a finding is about.
fn subject(hook: Hook<'_>, event: &str) -> Result<Option<String>, String> {
    let handler = &hook.config.handler;
    let matcher = handler.matcher.as_deref().filter(|source| !matches!(*source, "" | "*"));
    let rule = handler.condition.as_deref().and_then(|rule| rule.split('(').next());
    let Some(written) = matcher.or(rule) else {
        return Ok(None);
    };
    let named: Vec<_> =
        alternatives(written).into_iter().flat_map(|part| named_in(part, hook, event)).collect();
    let compiled = hook.harness.matcher_syntax(event).parse(written).ok();
    let is_admitted = |subject: &String| {
        let names = hook.harness.protocol.names_of(subject);
        compiled.as_ref().is_some_and(|it| it.matches_tool(&names) == Ok(true))
    };
    match named.iter().find(|subject| !is_admitted(subject)).or(named.first()) {
        Some(subject) => Ok(Some(subject.clone())),
        None => Err("it is not clear which event the hook is meant for".to_owned()),
    }
}

/// The parts of a matcher between those `|` that stand in no group.
fn alternatives(matcher: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let is_separator = |char: char| {
        match char {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        char == '|' && depth == 0
    };
    matcher.split(is_separator).collect()
}

/// The values that one alternative of a matcher names, in whatever case.
fn named_in(part: &str, hook: Hook<'_>, event: &str) -> Vec<String> {
    let is_in_word = |char: char| char.is_ascii_alphanumeric() || matches!(char, '_' | '-');
    if let Some((_, rest)) = part.split_once("mcp__") {
        // The words in it belong to an MCP tool's name, whatever built-in tool they resemble.
        let mut words = rest.split(|char| !is_in_word(char)).flat_map(|word| word.split("__"));
        let mut next = |default| words.find(|word| !word.is_empty()).unwrap_or(default);
        return vec![hook.harness.mcp_tool(next("server"), next("tool"))];
    }
    let mut named = Vec::new();
    for word in part.split(|char| !is_in_word(char)) {
        for subject in hook.harness.subjects(event).known() {
            let names = hook.harness.protocol.names_of(subject);
            let is_counterpart = hook.harness.tool_like(event, word) == *subject;
            if is_counterpart || names.iter().any(|name| name.eq_ignore_ascii_case(word)) {
                named.push((*subject).to_owned());
            }
        }
    }
    named
}

/// The command line in a rule such as `Bash(git push:*)`, which may stand as a matcher too.
fn meant_command(hook: Hook<'_>) -> Option<Value> {
    let handler = &hook.config.handler;
    let (_, pattern) = handler.condition.as_ref().or(handler.matcher.as_ref())?.split_once('(')?;
    let first = pattern.split(['|', ')']).next()?;
    Some(first.replace(":*", "").replace('*', "x").into())
}

#[cfg(test)]
mod tests {
    use super::alternatives;

    #[test]
    fn a_group_keeps_its_alternatives_together() {
        assert_eq!(
            alternatives("bash|mcp__a__(read|write)|"),
            ["bash", "mcp__a__(read|write)", ""]
        );
    }
}
