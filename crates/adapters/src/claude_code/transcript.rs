//! A short transcript, in the form that hooks parse.

use hook_protocol::HookInput;
use serde_json::{Value, json};

pub(super) fn at(event: &HookInput) -> Option<String> {
    if event.text("source") == Some("startup") {
        return None;
    }
    let entry = |role: &str, content: Value| {
        let (session, cwd) = (event.get("session_id"), event.get("cwd"));
        let message = json!({"role": role, "content": content});
        let entry = json!({"type": role, "message": message, "timestamp": "2026-01-01T00:00:00.000Z", "cwd": cwd, "sessionId": session});
        format!("{entry}\n")
    };
    let mut lines = entry("user", event.text("prompt").unwrap_or("Please tidy this up.").into());
    if let Some((name, input)) = event.tool_name().zip(event.tool_input()) {
        let call = json!([{"type": "tool_use", "id": event.get("tool_use_id"), "name": name, "input": input}]);
        lines += &entry("assistant", call);
    }
    if let Some(text) = event.text("last_assistant_message") {
        lines += &entry("assistant", json!([{"type": "text", "text": text}]));
    }
    Some(lines)
}
