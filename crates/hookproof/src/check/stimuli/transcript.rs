//! The transcript as hooks often take it to be.

use serde_json::{Value, json};

/// `transcript` with the role, content and tool call of each entry also at its top level.
pub(super) fn flattened(transcript: &str, as_text: bool) -> String {
    let entries = transcript.lines().filter_map(|line| serde_json::from_str(line).ok());
    entries.flat_map(|entry| [flat(entry, as_text).to_string(), "\n".to_owned()]).collect()
}

fn flat(mut entry: Value, as_text: bool) -> Value {
    let message = entry.get("message").or(entry.get("payload")).cloned().unwrap_or_default();
    let block = &message["content"][0];
    let content = block.get("text").filter(|_| as_text).unwrap_or(&message["content"]);
    entry["role"] = message["role"].clone();
    entry["type"] = message["role"].clone();
    entry["content"] = content.clone();
    entry["message"] = json!({"role": message["role"], "content": content});
    if let Some((tool, input)) = block.get("name").zip(block.get("input")) {
        entry["type"] = block["type"].clone();
        for (key, value) in
            [("tool_name", tool), ("name", tool), ("tool_input", input), ("input", input)]
        {
            entry[key] = value.clone();
        }
    }
    entry
}
