//! Codex CLI.

mod config;
mod output;
mod table;
mod transcript;
mod vocabulary;

use std::sync::LazyLock;
use std::time::Duration;

use hook_protocol::{Convention, Handler, HookInput, HookProtocol, TextLimit};
use serde_json::{Map, Value, json};

use crate::harness::common_options;
use crate::{Harness, Session};

/// The default limit on context, in tokens.
const CONTEXT_TOKENS: usize = 2_500;

/// The description of Codex.
pub fn harness() -> &'static Harness {
    static HARNESS: LazyLock<Harness> = LazyLock::new(|| {
        let mut harness = Harness::new("Codex", protocol())
            .with_table(table::table())
            .with_variables(variables)
            .with_vocabulary(vocabulary::VOCABULARY)
            .with_payloads(include_str!("payloads.jsonl"));
        // Codex takes the user's login shell, and bash if there is none.
        harness.shell = "/bin/bash";
        harness.expand_command = expand_command;
        harness.read_handler = read_handler;
        harness.transcript = transcript::after;
        harness.discover = config::discover;
        harness.load = Some(config::load);
        harness.subjects = table::subjects;
        harness
    });
    &HARNESS
}

fn protocol() -> HookProtocol {
    let mut protocol =
        HookProtocol::new("codex", 2).denying_with(&["block", "deny"]).halting_with("continue");
    protocol.tool_aliases =
        &[("apply_patch", "Edit"), ("apply_patch", "Write"), ("spawn_agent", "Agent")];
    protocol.context_limit = Some(token_limit(CONTEXT_TOKENS));
    protocol.read_stdout = output::read;
    protocol.rewrite_input = |tool, offered| match tool {
        "Bash" | "apply_patch" => {
            offered["command"].as_str().map(|command| json!({ "command": command }))
        }
        _ => Some(offered.clone()),
    };
    protocol.conventions = &[
        Convention::ReadsStdoutOnlyOnSuccess,
        Convention::BlockExitNeedsReason,
        Convention::WaitsForPipes,
    ];
    protocol
}

/// A token counts as four bytes. A longer text keeps both ends, less room for the path of a copy.
const fn token_limit(tokens: usize) -> TextLimit {
    const PATH_TOKENS: usize = 31;
    let end = tokens.saturating_sub(PATH_TOKENS).saturating_mul(2);
    TextLimit::utf8(tokens.saturating_mul(4)).keeping(end, end)
}

fn read_handler(event: &str, options: &Map<String, Value>) -> Handler {
    let mut handler = common_options(options);
    let second = Duration::from_secs(1);
    handler.timeout = Some(match event {
        "SessionEnd" | "Interrupt" => handler.timeout.unwrap_or(second).clamp(second, 3 * second),
        _ => handler.timeout.unwrap_or(600 * second).max(second),
    });
    handler.context_limit =
        options.get("additionalContextLimit").and_then(Value::as_u64).map(|tokens| {
            usize::try_from(tokens)
                .ok()
                .filter(|tokens| *tokens > 0)
                .map_or(TextLimit::NONE, token_limit)
        });
    if handler.blocks_on_failure && handler.background {
        handler.refused = Some("`onFailure: \"block\"` cannot go with `async`");
    } else if handler.blocks_on_failure && matches!(event, "SessionEnd" | "PreModelRequest") {
        handler.refused = Some("this event does not take `onFailure: \"block\"`");
    }
    handler
}

fn variables(_: &HookInput, session: &Session) -> Vec<(&'static str, String)> {
    let Some(root) = &session.plugin_root else {
        return Vec::new();
    };
    let data = format!("{}/.codex/plugins/data/plugin", session.home);
    vec![
        ("PLUGIN_ROOT", root.clone()),
        ("PLUGIN_DATA", data.clone()),
        ("CLAUDE_PLUGIN_ROOT", root.clone()),
        ("CLAUDE_PLUGIN_DATA", data),
    ]
}

/// The variables of a plugin are also pasted into its commands, so that they work in any quotes.
fn expand_command(command: &str, variables: &[(String, String)]) -> String {
    let mut command = command.to_owned();
    for (name, value) in variables {
        if matches!(name.trim_start_matches("CLAUDE_"), "PLUGIN_ROOT" | "PLUGIN_DATA") {
            command = command.replace(&format!("${{{name}}}"), value);
        }
    }
    command
}
