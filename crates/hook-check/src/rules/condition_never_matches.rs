//! An `if` that keeps the hook from the calls that it is meant for.

use adapters::vocabulary::ToolKind;
use hook_protocol::Carries;
use hook_protocol::tool_rules::split_rule;

use super::{Case, Draft, Rule, Stage};
use crate::hook::Hook;
use crate::report::{Effect, Severity};
use crate::text::{contains_any, is_word_char};

pub(super) const RULE: Rule =
    Rule { id: "condition-never-matches", effect: Effect::NeverRuns, stage: Stage::Config, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    hook.harness.protocol.condition.as_ref()?;
    let rule = hook.config.handler.condition.as_deref().filter(|rule| !rule.is_empty())?;
    let draft = match flaw(hook, rule) {
        Some((problem, fix)) => {
            Draft::new(Severity::Error, format!("the condition never matches: {problem}"), fix)
        }
        None => uncovered_tool(hook, rule)?,
    };
    Some(draft.at(hook.config.span_of("if")))
}

fn flaw(hook: Hook<'_>, rule: &str) -> Option<(String, String)> {
    let flaw = |problem: &str, fix: &str| Some((problem.to_owned(), fix.to_owned()));
    let (tool, pattern) = split_rule(rule);
    let protocol = &hook.harness.protocol;
    let known = hook.harness.subjects(hook.event()).known();
    let one_rule =
        "write exactly one `Tool` or `Tool(pattern)`, and a handler for each further one";
    if hook.row()?.carries != Carries::Tool {
        return flaw(
            &format!("{} is no tool event", hook.event()),
            "remove `if`, and test the event in the script",
        );
    }
    let is_name = !tool.is_empty() && tool.chars().all(|char| is_word_char(char) || char == '-');
    if !is_name || pattern.is_some_and(has_second_rule) {
        return flaw("it is not one rule for one tool", one_rule);
    }
    if let Some(right) = known.iter().find(|name| name.eq_ignore_ascii_case(tool) && **name != tool)
    {
        return flaw("tool names are compared exactly", &format!("write `{right}`"));
    }
    let tool =
        known.iter().copied().find(|name| protocol.names_of(name).contains(&tool)).unwrap_or(tool);
    let matcher = hook
        .matcher_syntax()
        .parse(hook.config.handler.matcher.as_deref().unwrap_or_default())
        .ok()?;
    if protocol.names_of(tool).iter().all(|name| matcher.matches(name) == Ok(false)) {
        return flaw(
            &format!("the matcher does not let {tool} through"),
            "name the same tool in both",
        );
    }
    let pattern = pattern?;
    let has_braces = crate::text::between(pattern, "{", "}").is_some_and(|it| it.contains(','));
    let is_regex = pattern.ends_with(".*") && !pattern.ends_with(" .*") || pattern.ends_with(".+");
    let has_inner_prefix = pattern.split_once(":*").is_some_and(|(_, rest)| !rest.is_empty());
    let is_no_glob = is_regex || has_braces || has_inner_prefix || pattern.contains("\\s");
    match hook.harness.tool_kind(tool) {
        ToolKind::Other if adapters::takes_no_pattern(tool) => {
            flaw(&format!("{tool} takes no pattern"), "test its input in the script")
        }
        ToolKind::Shell if pattern.contains(['|', ';']) || pattern.contains("&&") => flaw(
            "the pattern is tried on one simple command at a time, and has no alternatives",
            one_rule,
        ),
        ToolKind::Shell
            if is_no_glob || pattern.starts_with('^') || pattern.starts_with("command:") =>
        {
            flaw(
                "the pattern is no regex, and `*` is its only wildcard",
                &format!("write it like `{tool}(git push *)`"),
            )
        }
        ToolKind::Write | ToolKind::Edit | ToolKind::Read
            if has_braces
                || pattern.contains('|')
                || pattern.starts_with('!')
                || pattern.starts_with("../")
                || contains_any(pattern, "\\.") =>
        {
            flaw("a path pattern has no `{}`, `|`, `!`, `..` or regex", one_rule)
        }
        _ => None,
    }
}

/// Whether `pattern` closes its rule and opens another, as in `a) || Tool(b`.
fn has_second_rule(pattern: &str) -> bool {
    pattern.split(')').skip(1).filter_map(|rest| rest.split_once('(')).any(|(between, _)| {
        let name = between.trim_start_matches([' ', '|', ',', '&']);
        let name =
            name.strip_prefix("or ").or(name.strip_prefix("OR ")).unwrap_or(name).trim_start();
        name.starts_with(char::is_uppercase) && name.chars().all(is_word_char)
    })
}

/// A matcher of `Edit|Write` suggests both, but a condition names one.
fn uncovered_tool(hook: Hook<'_>, rule: &str) -> Option<Draft> {
    let (tool, pattern) = split_rule(rule);
    let matcher = hook.matcher_syntax().parse(hook.config.handler.matcher.as_deref()?).ok()?;
    let other = hook.harness.tool_for(match hook.harness.tool_kind(tool) {
        ToolKind::Edit => ToolKind::Write,
        ToolKind::Write => ToolKind::Edit,
        ToolKind::Shell | ToolKind::Read | ToolKind::Other => return None,
    })?;
    let is_covered = hook.siblings().any(|sibling| {
        sibling.handler.condition.as_deref().is_none_or(|rule| split_rule(rule).0 == other)
    });
    (matcher.names()?.iter().any(|name| name == other) && !is_covered).then(|| {
        let fix = format!("add a second handler with `{other}({})`", pattern.unwrap_or("*"));
        Draft::new(
            Severity::Warning,
            format!("the matcher names {other}, but a condition on {tool} never matches it"),
            fix,
        )
    })
}
