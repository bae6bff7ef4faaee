//! A short `events.jsonl`, in the form that hooks parse.

use hook_protocol::HookInput;
use serde_json::{Value, json};

pub(super) fn after(events: &[HookInput]) -> Option<String> {
    let last = events.last()?;
    let id = last.get("sessionId").or(last.get("session_id"));
    let prompt = events.iter().find_map(|event| event.text("prompt"));
    let mut lines =
        entry("session.start", &json!({"sessionId": id, "context": {"cwd": last.get("cwd")}}));
    lines += &entry("user.message", &json!({"content": prompt.unwrap_or("Please tidy this up.")}));
    for event in events {
        if let Some((name, input)) = event.tool_name().zip(event.tool_input()) {
            // The transcript has the native names in either dialect.
            let name = super::harness().name_on("preToolUse", name);
            let request = json!({"name": name, "arguments": input, "type": "function"});
            lines +=
                &entry("assistant.message", &json!({"content": "", "toolRequests": [request]}));
            lines += &entry("tool.execution_start", &json!({"toolName": name, "arguments": input}));
        }
    }
    let reply = last.text("response").or(last.text("last_assistant_message")).unwrap_or("Done.");
    Some(lines + &entry("assistant.message", &json!({"content": reply, "toolRequests": []})))
}

fn entry(kind: &str, data: &Value) -> String {
    format!("{}\n", json!({"type": kind, "data": data, "timestamp": "2026-01-01T00:00:00.000Z"}))
}
