//! A short rollout file, in the form that hooks parse.

use hook_protocol::HookInput;
use serde_json::{Value, json};

#[expect(clippy::unnecessary_wraps, reason = "the signature is that of `Harness::transcript`")]
pub(super) fn at(event: &HookInput) -> Option<String> {
    let entry = |kind: &str, payload: Value| {
        format!(
            "{}\n",
            json!({"timestamp": "2026-01-01T00:00:00.000Z", "type": kind, "payload": payload})
        )
    };
    let message = |role: &str, kind: &str, text: &str| {
        entry(
            "response_item",
            json!({"type": "message", "role": role, "content": [{"type": kind, "text": text}]}),
        )
    };
    let mut lines =
        entry("session_meta", json!({"id": event.get("session_id"), "cwd": event.get("cwd")}));
    lines += &message("user", "input_text", event.text("prompt").unwrap_or("Please tidy this up."));
    if let Some(text) = event.text("last_assistant_message") {
        lines += &message("assistant", "output_text", text);
    }
    Some(lines)
}
