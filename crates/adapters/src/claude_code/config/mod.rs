//! Where Claude Code finds hooks, and what it drops.

mod front_matter;
mod plugin;
mod settings;

use serde_json::Value;

use crate::config::events::{EventRules, OptionType};
use crate::config::node::Node;
use crate::config::{ConfigFile, ConfiguredHook, Fault, Files, Owner};

pub(super) fn discover(files: &dyn Files) -> Vec<ConfigFile> {
    let mut loaded = settings::load(files);
    let plugins = plugin::load(files, &mut loaded);
    front_matter::load(files, &plugins, &mut loaded);
    settings::add_unread(files, &mut loaded);
    loaded
}

const OPTION_TYPES: &[OptionType] = &[
    ("timeout", "a number of seconds above 0", |value| {
        value.scalar().as_f64().is_some_and(|seconds| seconds > 0.0)
    }),
    ("async", "`true` or `false`", is_flag),
    ("asyncRewake", "`true` or `false`", is_flag),
    ("once", "`true` or `false`", is_flag),
    ("if", "a string", is_text),
    ("statusMessage", "a string", is_text),
    ("args", "an array of strings", |value| value.is_array() && value.items().iter().all(is_text)),
    ("shell", r#""bash" or "powershell""#, |value| {
        matches!(value.text(), Some("bash" | "powershell"))
    }),
    ("onFailure", r#""block" or "continue""#, |value| {
        matches!(value.text(), Some("block" | "continue"))
    }),
];

/// The options that people expect a handler to have, each with what to do instead.
const IGNORED_OPTIONS: &[(&str, &str)] = &[
    ("env", "set the variables in the command, or in the settings' top-level `env`"),
    ("cwd", "start the command with `cd`"),
    ("enabled", "remove the handler to turn it off"),
];

fn is_flag(value: &Node) -> bool {
    value.scalar().is_boolean()
}

fn is_text(value: &Node) -> bool {
    value.text().is_some()
}

fn rules() -> EventRules<'static> {
    EventRules {
        harness: super::harness(),
        kinds: &[
            ("command", "command"),
            ("http", "url"),
            ("mcp_tool", "tool"),
            ("prompt", "prompt"),
            ("agent", "prompt"),
        ],
        option_types: OPTION_TYPES,
        is_strict: |event| {
            matches!(event, "PreToolUse" | "PermissionRequest" | "PreSkillShellCommand")
        },
        is_exacting: true,
        inspect,
    }
}

fn inspect(hook: &mut ConfiguredHook, owner: &Owner) -> Vec<Fault> {
    let args = hook.options.get("args").and_then(Value::as_array);
    hook.args = args.map(|args| args.iter().filter_map(Value::as_str).map(str::to_owned).collect());
    let mut faults = Vec::new();
    let mut words = std::iter::once(&hook.handler.command).chain(hook.args.iter().flatten());
    if !matches!(owner, Owner::Plugin(_))
        && words.any(|word| word.contains("${CLAUDE_PLUGIN_ROOT}"))
    {
        let message = "a command that uses `${CLAUDE_PLUGIN_ROOT}` is not started outside a plugin";
        faults.push(hook.unsupported("command", message, r#"use "$CLAUDE_PROJECT_DIR" instead"#));
    }
    if hook.event == "SessionStart" && matches!(hook.kind.as_str(), "http" | "prompt" | "agent") {
        let message = format!("a handler of type `{}` is not run on SessionStart", hook.kind);
        faults.push(hook.unsupported("type", message, "use a `command` handler"));
    }
    faults.extend(hook.ignored_options(super::harness().title, IGNORED_OPTIONS));
    faults
}
