//! What Claude Code has against a handler that it has loaded.

use serde_json::Value;

use super::http;
use crate::config::{ConfiguredHook, Fault, Owner};

/// The options that people expect a handler to have, each with what to do instead.
const IGNORED_OPTIONS: &[(&str, &str)] = &[
    ("env", "set the variables in the command, or in the settings' top-level `env`"),
    ("cwd", "start the command with `cd`"),
    ("enabled", "remove the handler to turn it off"),
];

/// The events on which a handler may ask a model. The others have no conversation to give it.
const MODEL_EVENTS: &[&str] = &[
    "PermissionDenied",
    "PermissionRequest",
    "PostToolBatch",
    "PostToolUse",
    "PostToolUseFailure",
    "PreToolUse",
    "Stop",
    "SubagentStop",
    "TaskCompleted",
    "TaskCreated",
    "TeammateIdle",
    "UserPromptExpansion",
    "UserPromptSubmit",
];

pub(super) fn inspect(hook: &mut ConfiguredHook, owner: &Owner) -> Vec<Fault> {
    let args = hook.options.get("args").and_then(Value::as_array);
    hook.args = args.map(|args| args.iter().filter_map(Value::as_str).map(str::to_owned).collect());
    let mut faults = Vec::new();
    if !matches!(owner, Owner::Plugin(_))
        && hook.words().any(|word| word.contains("${CLAUDE_PLUGIN_ROOT}"))
    {
        let message = "a command that uses `${CLAUDE_PLUGIN_ROOT}` is not started outside a plugin";
        faults.push(hook.unsupported("command", message, r#"use "$CLAUDE_PROJECT_DIR" instead"#));
    }
    if cfg!(not(feature = "shell-parser"))
        && hook.handler.condition.as_deref().is_some_and(|condition| !condition.is_empty())
    {
        faults.push(Fault::needs_feature("shell-parser", hook.span_of("if"), "an `if`"));
    }
    if !runs_on(&hook.kind, &hook.event) {
        let message = format!("a handler of type `{}` is not run on {}", hook.kind, hook.event);
        faults.push(hook.unsupported("type", message, "use a `command` handler"));
    } else if hook.kind == "http" {
        faults.extend(http::faults(hook));
    }
    faults.extend(hook.ignored_options(super::super::harness().title, IGNORED_OPTIONS));
    faults
}

fn runs_on(kind: &str, event: &str) -> bool {
    match kind {
        "http" => !matches!(event, "SessionStart" | "Setup"),
        "agent" if event == "PermissionRequest" => false,
        "prompt" | "agent" => MODEL_EVENTS.contains(&event),
        _ => true,
    }
}
