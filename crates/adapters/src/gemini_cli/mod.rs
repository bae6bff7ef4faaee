//! Gemini CLI.

mod command;
mod config;
mod output;
mod table;
mod transcript;
mod vocabulary;

use std::sync::LazyLock;
use std::time::Duration;

use hook_protocol::{Convention, Handler, HookInput, HookProtocol, MatcherSyntax, RegexDialect};
use serde_json::{Map, Value};

use crate::harness::{common_options, own_variables};
use crate::{Harness, Session};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// The description of Gemini CLI.
pub fn harness() -> &'static Harness {
    static HARNESS: LazyLock<Harness> = LazyLock::new(|| {
        let mut harness = Harness::new("Gemini CLI", protocol())
            .with_table(table::table())
            .with_variables(variables)
            .with_vocabulary(vocabulary::VOCABULARY)
            .with_payloads(include_str!("payloads.jsonl"));
        harness.shell = "/bin/bash";
        harness.prepare_command = command::on_loading;
        harness.expand_command = command::on_running;
        harness.read_handler = read_handler;
        harness.transcript = transcript::after;
        harness.discover = config::discover;
        harness.subjects = table::subjects;
        harness
    });
    &HARNESS
}

fn protocol() -> HookProtocol {
    let mut protocol = HookProtocol::new("gemini-cli", 2)
        .denying_with(&["block", "deny"])
        .halting_with("continue");
    protocol.matcher = MatcherSyntax::new("|", "_", RegexDialect::JavaScriptOrLiteral);
    protocol.read_stdout = output::read;
    protocol.rewrite_input = rewrite_input;
    protocol.conventions = &[
        Convention::ReadsOneStream,
        Convention::BlockExitNeedsReason,
        Convention::Deduplicates,
        Convention::LastRewriteWins,
        Convention::RunsInProjectRoot,
        Convention::StreamsAreSockets,
        Convention::WaitsForPipes,
    ];
    protocol
}

/// The offered input replaces the whole input, so it must hold all that the tool requires.
fn rewrite_input(tool: &str, offered: &Value) -> Option<Value> {
    let required: &[&str] = match tool {
        "run_shell_command" => &["command"],
        "write_file" => &["file_path", "content"],
        "replace" => &["file_path", "old_string", "new_string"],
        "read_file" => &["file_path"],
        "list_directory" => &["dir_path"],
        "glob" | "grep_search" => &["pattern"],
        _ => &[],
    };
    required.iter().all(|field| offered[field].is_string()).then(|| offered.clone())
}

fn read_handler(_: &str, options: &Map<String, Value>) -> Handler {
    let mut handler = common_options(options);
    (handler.background, handler.blocks_on_failure) = (false, false);
    handler.name = options.get("name").and_then(Value::as_str).map(str::to_owned);
    handler.env = own_variables(options);
    handler.timeout = Some(timeout(options.get("timeout").unwrap_or(&Value::Null)));
    handler
}

/// The value goes to a JavaScript timer, which takes a string too, and waits one millisecond for
/// whatever is out of its range.
fn timeout(value: &Value) -> Duration {
    let milliseconds = match value {
        Value::Null => return DEFAULT_TIMEOUT,
        Value::String(text) => text.trim().parse().ok(),
        other => other.as_f64(),
    };
    let in_range = milliseconds.filter(|count| (1.0..=f64::from(i32::MAX)).contains(count));
    Duration::from_secs_f64(in_range.unwrap_or(1.0) / 1000.0)
}

fn variables(event: &HookInput, session: &Session) -> Vec<(&'static str, String)> {
    let id = event.text("session_id").unwrap_or_default();
    let mut variables = vec![
        ("GEMINI_PROJECT_DIR", session.project.clone()),
        ("GEMINI_CWD", session.project.clone()),
        ("CLAUDE_PROJECT_DIR", session.project.clone()),
        ("GEMINI_SESSION_ID", id.to_owned()),
        ("GEMINI_PLANS_DIR", format!("{}/.gemini/tmp/project/{id}/plans", session.home)),
    ];
    if let Some(root) = &session.plugin_root {
        // These two are placeholders in an extension's commands, which `command` fills in.
        variables.push((command::EXTENSION_PATH, root.clone()));
        variables.push((command::WORKSPACE_PATH, session.project.clone()));
    }
    variables
}
