//! Claude Code.

#[cfg(feature = "shell-parser")]
mod conditions;
mod config;
#[cfg(not(feature = "shell-parser"))]
mod no_conditions;
mod output;
mod table;
mod tools;
mod transcript;
mod vocabulary;

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use hook_protocol::{
    Convention, Handler, HookInput, HookProtocol, MatcherSyntax, RegexDialect, TextLimit,
};
use serde_json::{Map, Value};

#[cfg(feature = "shell-parser")]
use self::conditions::grammar;
#[cfg(not(feature = "shell-parser"))]
use self::no_conditions::grammar;
use crate::harness::common_options;
use crate::{Harness, Session};

/// The description of Claude Code.
pub fn harness() -> &'static Harness {
    static HARNESS: LazyLock<Harness> = LazyLock::new(|| {
        let mut harness = Harness::new("Claude Code", protocol())
            .with_table(table::table())
            .with_variables(variables)
            .with_vocabulary(vocabulary::VOCABULARY)
            .with_payloads(include_str!("payloads.jsonl"));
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
    let mut protocol = HookProtocol::new("claude-code", 2)
        .denying_with(&["block", "deny"])
        .halting_with("continue");
    protocol.matcher = MatcherSyntax::new("|,", "_- ", RegexDialect::JavaScript);
    protocol.condition = Some(Arc::new(grammar()));
    protocol.tool_aliases = &[("Agent", "Task")];
    protocol.context_limit = Some(TextLimit::utf16(10_000).keeping(2_000, 0));
    protocol.read_stdout = output::read;
    protocol.rewrite_input = tools::rewrite_input;
    protocol.conventions = &[
        Convention::Deduplicates,
        Convention::CountsInFinishingOrder,
        Convention::BackgroundHasNoDeadline,
        Convention::StreamsAreSockets,
    ];
    protocol
}

fn read_handler(event: &str, options: &Map<String, Value>) -> Handler {
    let mut handler = common_options(options);
    handler.rewakes = options.get("asyncRewake") == Some(&Value::Bool(true));
    handler.background |= handler.rewakes;
    handler.timeout.get_or_insert(match event {
        "SessionEnd" => Duration::from_millis(1500),
        "MessageDisplay" => Duration::from_secs(10),
        "UserPromptSubmit" => Duration::from_secs(30),
        _ => Duration::from_secs(600),
    });
    handler
}

fn variables(event: &HookInput, session: &Session) -> Vec<(&'static str, String)> {
    let home = &session.home;
    let mut variables = vec![
        ("CLAUDECODE", "1".to_owned()),
        ("CLAUDE_PROJECT_DIR", session.project.clone()),
        ("CLAUDE_CODE_SESSION_ID", event.text("session_id").unwrap_or_default().to_owned()),
        ("CLAUDE_CODE_ENTRYPOINT", "cli".to_owned()),
        ("CLAUDE_CODE_CHILD_SESSION", "1".to_owned()),
        ("AI_AGENT", format!("claude-code_{}_harness", table::VERSION.replace('.', "-"))),
        // No process can have this id, so a hook that signals the harness hits nothing.
        ("CLAUDE_PID", "4194304".to_owned()),
    ];
    match event.text("hook_event_name").unwrap_or_default() {
        "SessionStart" | "Setup" | "CwdChanged" | "FileChanged" => {
            variables.push(("CLAUDE_ENV_FILE", format!("{home}/.claude/session-env/hook-0.sh")));
        }
        name if event.tool_name().is_some()
            || matches!(name, "PostToolBatch" | "Stop" | "SubagentStop") =>
        {
            variables.push(("CLAUDE_EFFORT", "medium".to_owned()));
        }
        _ => {}
    }
    if let Some(root) = &session.plugin_root {
        variables.push(("CLAUDE_PLUGIN_ROOT", root.clone()));
        variables.push(("CLAUDE_PLUGIN_DATA", format!("{home}/.claude/plugins/data/plugin")));
    }
    variables
}
