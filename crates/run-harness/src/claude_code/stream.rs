//! The client's side of Claude Code's `stream-json` protocol.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::time::Duration;

use serde_json::{Value, json};

use super::{MCP_CONFIG, SETTINGS};
use crate::console::{Console, Gone, command_line, quote};
use crate::script::{Reply, Start, Turn};
use crate::session::{BACKGROUND_LIMIT, Session};
use crate::setup::Permission;
use crate::stage;
use crate::transcript::Firing;

pub(super) const STREAMING: &str =
    "--verbose --include-hook-events --input-format stream-json --output-format stream-json";

/// How long a prompt stays open for its hooks to be started.
const HOOKS_FIRST: Duration = Duration::from_millis(300);

pub(super) fn converse(session: &Session<'_>, console: &mut Console) -> Result<(), Gone> {
    let turns = &session.plan.script.turns;
    let command = command(session);
    // A streaming process takes over the console, so only the session's last one can stream.
    let streamed = turns.iter().rposition(|turn| turn.start != Start::Next).unwrap_or(0);
    for (index, turn) in turns.iter().enumerate() {
        session.begin_turn(index);
        let flags = match turn.start {
            Start::Next if index == 0 => "",
            Start::Next | Start::Resume => "--continue",
            Start::Fork => "--continue --fork-session",
        };
        if index < streamed {
            console.succeed(&format!("printf %s {} | {command} {flags}", quote(&turn.prompt)))?;
            continue;
        }
        if index == streamed {
            console.hand_over(&format!("{command} {flags} {STREAMING} {}", prompts(session)))?;
        }
        Client { session, console }.take_turn(turn)?;
        session.await_detached_event();
        let linger =
            if index + 1 < turns.len() { session.plan.setup.linger } else { Duration::ZERO };
        session.journal.settle(linger, BACKGROUND_LIMIT);
    }
    Ok(())
}

pub(super) fn command(session: &Session<'_>) -> String {
    let plan = session.plan;
    let mut words: Vec<OsString> = vec![session.program.into(), "--print".into()];
    let mut option = |name: &str, value: OsString| words.extend([name.into(), value]);
    option("--settings", stage::private(SETTINGS).into());
    option("--mcp-config", stage::private(MCP_CONFIG).into());
    option("--permission-mode", "manual".into());
    if matches!(plan.setup.permission, Permission::HooksDecide | Permission::Allowed) {
        // Some tools are only there if they are named here.
        let tools: BTreeSet<_> = plan.script.calls().map(|call| call.tool.as_str()).collect();
        option("--allowedTools", Vec::from_iter(tools).join(",").into());
    }
    for plugin in &plan.setup.plugins {
        option("--plugin-dir", plugin.into());
    }
    words.push("--strict-mcp-config".into());
    words.extend(plan.arguments.iter().map(Into::into));
    command_line(words)
}

/// The flag that sends permission prompts to us. Without it they are refused.
fn prompts(session: &Session<'_>) -> &'static str {
    match session.plan.setup.permission {
        Permission::HooksDecide | Permission::Approved => "--permission-prompt-tool stdio",
        Permission::Allowed | Permission::Unanswered => "",
    }
}

struct Client<'a> {
    session: &'a Session<'a>,
    console: &'a mut Console,
}

impl Client<'_> {
    fn take_turn(&mut self, turn: &Turn) -> Result<(), Gone> {
        for request in &turn.controls {
            self.control(request)?;
            self.read_until("control_response")?;
        }
        self.send(&json!({"type": "user", "message": {"role": "user", "content": turn.prompt}}))?;
        if turn.replies.last() == Some(&Reply::Silence) {
            self.session.await_last_reply();
            self.control(&json!({"subtype": "interrupt"}))?;
        }
        self.read_until("result")
    }

    fn control(&mut self, request: &Value) -> Result<(), Gone> {
        let id = &request["subtype"];
        self.send(&json!({"type": "control_request", "request_id": id, "request": request}))
    }

    fn send(&mut self, message: &Value) -> Result<(), Gone> {
        self.console.send(&message.to_string())
    }

    fn read_until(&mut self, kind: &str) -> Result<(), Gone> {
        loop {
            let message: Value = serde_json::from_str(&self.console.receive()?).unwrap_or_default();
            if message["type"] == kind {
                return Ok(());
            } else if message["type"] == "control_request" {
                self.answer(&message)?;
            } else if message["subtype"] == "hook_response" {
                self.session.journal.write(|entries| {
                    entries.reported_hooks.push(entries.now(firing(&message), false));
                });
            }
        }
    }

    fn answer(&mut self, message: &Value) -> Result<(), Gone> {
        let request = &message["request"];
        if self.session.plan.holds_prompts {
            self.session.await_detached_event();
        }
        // Hooks run while the prompt is open, and the user has their say after them.
        self.session.journal.settle(HOOKS_FIRST, BACKGROUND_LIMIT);
        let hooks_decide = self.session.plan.setup.permission == Permission::HooksDecide;
        let answer = if request["subtype"] == "elicitation" {
            json!({"action": "accept", "content": {}})
        } else if hooks_decide && request["decision_reason_type"] == "hook" {
            json!({"behavior": "deny", "message": "The user did not approve."})
        } else {
            json!({"behavior": "allow"})
        };
        let id = &message["request_id"];
        let response = json!({"subtype": "success", "request_id": id, "response": answer});
        self.send(&json!({"type": "control_response", "response": response}))
    }
}

fn firing(report: &Value) -> Firing {
    let text = |name: &str| report[name].as_str().unwrap_or_default().to_owned();
    Firing {
        event: text("hook_event"),
        exit_code: report["exit_code"].as_i64().and_then(|code| code.try_into().ok()),
        stdout: text("stdout"),
        stderr: text("stderr"),
        ..Firing::default()
    }
}
