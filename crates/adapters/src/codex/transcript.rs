//! A short rollout file, in the form that hooks parse.

use hook_protocol::HookInput;
use serde_json::{Value, json};

pub(super) fn after(events: &[HookInput]) -> Option<String> {
    let last = events.last()?;
    let entry = |kind: &str, payload: Value| {
        let time = "2026-01-01T00:00:00.000Z";
        format!("{}\n", json!({"timestamp": time, "type": kind, "payload": payload}))
    };
    let message = |role: &str, kind: &str, text: &str| {
        let content = json!([{"type": kind, "text": text}]);
        entry("response_item", json!({"type": "message", "role": role, "content": content}))
    };
    let prompt = events.iter().find_map(|event| event.text("prompt"));
    let mut lines =
        entry("session_meta", json!({"id": last.get("session_id"), "cwd": last.get("cwd")}));
    lines += &message("user", "input_text", prompt.unwrap_or("Please tidy this up."));
    for text in events.iter().filter_map(|event| event.text("last_assistant_message")) {
        lines += &message("assistant", "output_text", text);
    }
    Some(lines)
}
