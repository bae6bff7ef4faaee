//! A short transcript, in the form that hooks parse.

use hook_protocol::HookInput;
use serde_json::{Value, json};

pub(super) fn after(events: &[HookInput]) -> Option<String> {
    let last = events.last().filter(|last| last.text("source") != Some("startup"))?;
    let entry = |role: &str, content: Value| {
        let mut entry = json!({
            "type": role,
            "message": {"role": role, "content": content},
            "timestamp": "2026-01-01T00:00:00.000Z",
            "cwd": last.get("cwd"),
            "sessionId": last.get("session_id"),
        });
        if role == "assistant" {
            entry["message"]["usage"] = json!({"input_tokens": 900, "output_tokens": 40});
        }
        format!("{entry}\n")
    };
    let prompt = events.iter().find_map(|event| event.text("prompt"));
    let mut lines = entry("user", prompt.unwrap_or("Please tidy this up.").into());
    for event in events {
        if let Some((name, input)) = event.tool_name().zip(event.tool_input()) {
            let id = event.get("tool_use_id");
            let call = json!({"type": "tool_use", "id": id, "name": name, "input": input});
            lines += &entry("assistant", json!([call]));
        }
        if let Some(text) = event.text("last_assistant_message") {
            lines += &entry("assistant", json!([{"type": "text", "text": text}]));
        }
    }
    Some(lines)
}
