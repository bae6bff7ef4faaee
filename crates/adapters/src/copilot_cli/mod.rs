//! GitHub Copilot CLI.
//!
//! It has two dialects, and the spelling of an event picks one. `preToolUse` is native.
//! `PreToolUse` gets payloads and tool names like Claude Code's, whose settings it loads too.

mod config;
mod output;
mod table;
mod tools;
mod transcript;
mod vocabulary;

use std::sync::LazyLock;
use std::time::Duration;

use hook_protocol::{Convention, Handler, HookInput, HookProtocol};
use serde_json::{Map, Value};

use crate::harness::{common_options, own_variables};
use crate::{Harness, Session};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// The keys that can hold a handler's command on Linux, in the order in which they are tried.
const COMMAND_KEYS: [&str; 4] = ["linux", "bash", "command", "exec"];

/// The description of Copilot CLI.
pub fn harness() -> &'static Harness {
    static HARNESS: LazyLock<Harness> = LazyLock::new(|| {
        let mut harness = Harness::new("Copilot CLI", protocol())
            .with_table(table::table())
            .with_variables(variables)
            .with_vocabulary(vocabulary::VOCABULARY)
            .with_payloads(include_str!("payloads.jsonl"));
        harness.shell = "/bin/bash";
        harness.read_handler = read_handler;
        harness.transcript = transcript::after;
        harness.discover = config::discover;
        harness.subjects = tools::subjects;
        harness
    });
    &HARNESS
}

fn protocol() -> HookProtocol {
    let mut protocol = HookProtocol::new("copilot-cli", 2).denying_with(&["block", "deny"]);
    protocol.unnamed_events = table::UNNAMED;
    protocol.matcher = table::NATIVE_MATCHER;
    protocol.tool_aliases = tools::ALIASES;
    protocol.context_example = r#"{"additionalContext":"…"}"#;
    protocol.read_stdout = output::read;
    protocol.rewrite_input = tools::rewrite_input;
    protocol.conventions = &[
        Convention::ReadsStdoutUnlessFailed,
        Convention::LastRewriteWins,
        Convention::RunsInProjectRoot,
        Convention::WaitsForPipes,
    ];
    protocol
}

/// Whether `event` is spelled in the native dialect.
fn is_native(event: &str) -> bool {
    event.starts_with(char::is_lowercase)
}

/// The native spelling of `event`.
fn native(event: &str) -> &str {
    let pair = vocabulary::VOCABULARY.spellings.iter().find(|(_, other)| *other == event);
    pair.map_or(event, |(native, _)| native)
}

fn read_handler(event: &str, options: &Map<String, Value>) -> Handler {
    let text = |key: &str| options.get(key).and_then(Value::as_str).map(str::to_owned);
    let mut handler = common_options(options);
    (handler.background, handler.blocks_on_failure) = (false, false);
    handler.command = COMMAND_KEYS.into_iter().find_map(text).unwrap_or_default();
    handler.cwd = text("cwd");
    handler.env = own_variables(options);
    let seconds = options.get("timeoutSec").and_then(Value::as_f64);
    let own_timeout = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    handler.timeout = Some(own_timeout.or(handler.timeout).unwrap_or(DEFAULT_TIMEOUT));
    if handler.matcher.as_deref() == Some("") && table::checks_matcher(event) {
        handler.refused = Some("the config has an empty `matcher`");
        // The other dialect is at home in Claude Code's settings, where this costs the whole file.
        handler.spoils_others = !is_native(event);
    }
    handler
}

fn variables(_: &HookInput, session: &Session) -> Vec<(&'static str, String)> {
    let mut variables = vec![
        ("COPILOT_CLI", "1".to_owned()),
        ("COPILOT_PROJECT_DIR", session.project.clone()),
        ("CLAUDE_PROJECT_DIR", session.project.clone()),
    ];
    if let Some(root) = &session.plugin_root {
        let names = ["COPILOT_PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT", "PLUGIN_ROOT"];
        variables.extend(names.map(|name| (name, root.clone())));
        let data = format!("{}/.copilot/plugin-data/plugin", session.home);
        variables.extend([("COPILOT_PLUGIN_DATA", data.clone()), ("CLAUDE_PLUGIN_DATA", data)]);
    }
    variables
}
