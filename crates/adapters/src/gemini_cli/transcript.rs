//! A short chat file, in the form that hooks parse.

use hook_protocol::HookInput;
use serde_json::{Value, json};

const TIME: &str = "2026-01-01T00:00:00.000Z";

pub(super) fn after(events: &[HookInput]) -> Option<String> {
    let last = events.last()?;
    let mut entries = vec![json!({
        "sessionId": last.get("session_id"),
        "startTime": TIME,
        "lastUpdated": TIME,
        "kind": "main",
    })];
    if last.text("source") != Some("startup") {
        let prompt = events.iter().find_map(|event| event.text("prompt"));
        let content = json!([{"text": prompt.unwrap_or("Please tidy this up.")}]);
        entries.push(message(entries.len(), "user", &content));
    }
    for event in events {
        if let Some((name, input)) = event.tool_name().zip(event.tool_input()) {
            let mut entry = message(entries.len(), "gemini", &"".into());
            entry["toolCalls"] = json!([{"name": name, "args": input, "status": "success"}]);
            entries.push(entry);
        }
        if let Some(reply) = event.get("prompt_response") {
            entries.push(message(entries.len(), "gemini", reply));
        }
    }
    Some(entries.iter().flat_map(|entry| [entry.to_string(), "\n".to_owned()]).collect())
}

fn message(number: usize, kind: &str, content: &Value) -> Value {
    json!({"id": number.to_string(), "timestamp": TIME, "type": kind, "content": content})
}
