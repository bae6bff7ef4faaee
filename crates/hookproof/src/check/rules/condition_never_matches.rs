//! An `if` that keeps the hook from the calls that it is meant for.

use hook_protocol::Carries;
use hook_protocol::tool_rules::split_rule;

use super::{Case, Draft, Rule};
use crate::check::stimuli::ToolKind;
use crate::check::{Effect, Severity};
use crate::pattern;
use crate::project::Hook;

pub(super) const RULE: Rule =
    Rule { id: "condition-never-matches", effect: Effect::NeverRuns, judge };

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
    if !pattern!(r"^[\w-]+$").is_match(tool)
        || pattern.is_some_and(|pattern| {
            pattern!(r"\)\s*(\|+|,|&&|or|OR)?\s*[A-Z]\w*\(").is_match(pattern)
        })
    {
        return flaw("it is not one rule for one tool", one_rule);
    }
    if let Some(right) = known.iter().find(|name| name.eq_ignore_ascii_case(tool) && **name != tool)
    {
        return flaw("tool names are compared exactly", &format!("write `{right}`"));
    }
    let tool =
        known.iter().copied().find(|name| protocol.names_of(name).contains(&tool)).unwrap_or(tool);
    let matcher =
        protocol.matcher.parse(hook.config.handler.matcher.as_deref().unwrap_or_default()).ok()?;
    if protocol.names_of(tool).iter().all(|name| matcher.matches(name) == Ok(false)) {
        return flaw(
            &format!("the matcher does not let {tool} through"),
            "name the same tool in both",
        );
    }
    let pattern = pattern?;
    match ToolKind::of(hook, tool) {
        ToolKind::Other if tool == "Agent" || tool.starts_with("mcp__") => {
            flaw(&format!("{tool} takes no pattern"), "test its input in the script")
        }
        ToolKind::Shell if pattern!(r"\||&&|;").is_match(pattern) => flaw(
            "the pattern is tried on one simple command at a time, and has no alternatives",
            one_rule,
        ),
        ToolKind::Shell
            if pattern!(r"\.[*+]$|^\^|\\s|\{.*,.*\}|:\*.|^command:").is_match(pattern)
                && !pattern.ends_with(" .*") =>
        {
            flaw(
                "the pattern is no regex, and `*` is its only wildcard",
                "write it like `Bash(git push *)`",
            )
        }
        ToolKind::WritesFile | ToolKind::ReadsFile
            if pattern!(r"\{.*,.*\}|\||^!|^\.\./|\\\.").is_match(pattern) =>
        {
            flaw("a path pattern has no `{}`, `|`, `!`, `..` or regex", one_rule)
        }
        _ => None,
    }
}

/// A matcher of `Edit|Write` suggests both, but a condition names one.
fn uncovered_tool(hook: Hook<'_>, rule: &str) -> Option<Draft> {
    let (tool, pattern) = split_rule(rule);
    let matcher =
        hook.harness.protocol.matcher.parse(hook.config.handler.matcher.as_deref()?).ok()?;
    let other = ["Edit", "Write"]
        .into_iter()
        .find(|other| *other != tool)
        .filter(|_| matches!(tool, "Edit" | "Write"))?;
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
