//! A tiny agent that lets its user's hooks veto its tool calls.

use hook_host::Dispatcher;
use hook_host::namzu::{HookResult, ShellHookEvent, ShellHookInput, ShellHooksConfig};
use serde_json::json;

const CONFIG: &str = r#"{
    "pre_tool_use": [{
        "matcher": "write|edit*",
        "command": "case $NAMZU_TOOL_PATH in *.env) echo 'Leave .env alone.' >&2; exit 2;; esac"
    }]
}"#;

/// What the model is told of each of its attempts to write a file.
fn session(paths: &[&str]) -> Result<Vec<String>, Box<dyn std::error::Error>> {
    let hooks = Dispatcher::new(ShellHooksConfig::from_json(CONFIG)?);
    let attempt = |path: &&str| {
        let mut event = ShellHookInput::new(ShellHookEvent::PreToolUse, ".", "session-1");
        event.turn_id = Some("turn-1".to_owned());
        event.tool_name = Some("write".to_owned());
        event.tool_input = Some(json!({ "path": path }));
        match hooks.dispatch(&event) {
            HookResult::Skip { reason, .. } => format!("Tool write skipped by plugin: {reason}"),
            _ => format!("Wrote {path}"),
        }
    };
    Ok(paths.iter().map(attempt).collect())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("{}", session(&["README.md", ".env"])?.join("\n"));
    Ok(())
}

#[test]
fn the_guard_vetoes_one_write() {
    let told = session(&["README.md", ".env"]).unwrap();
    assert_eq!(told, ["Wrote README.md", "Tool write skipped by plugin: Leave .env alone."]);
}
