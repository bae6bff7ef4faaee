//! Reading payloads in either of Copilot CLI's dialects.

use serde_json::Value;

use crate::script::Call;
use crate::transcript::Firing;

/// The tools that have another name in the dialect of Claude Code.
const TOOLS: [(&str, &str); 7] = [
    ("Bash", "bash"),
    ("Write", "create"),
    ("Edit", "edit"),
    ("Read", "view"),
    ("Grep", "grep"),
    ("Glob", "glob"),
    ("Agent", "task"),
];

/// The events whose payloads do not name them, each with a field that no later one has.
const TELLTALES: [(&str, &str); 12] = [
    ("permissionRequest", "permissionSuggestions"),
    ("postToolUse", "toolResult"),
    ("errorOccurred", "errorContext"),
    ("postToolUseFailure", "error"),
    ("preToolUse", "toolArgs"),
    ("userPromptTransformed", "transformedPrompt"),
    ("userPromptSubmitted", "prompt"),
    ("sessionStart", "source"),
    ("sessionEnd", "reason"),
    ("subagentStop", "response"),
    ("agentStop", "stopReason"),
    ("subagentStart", "agentName"),
];

pub(super) fn is_native(event: &str) -> bool {
    event.starts_with(char::is_lowercase)
}

pub(super) fn native_event(event: &str) -> String {
    match event {
        "UserPromptSubmit" => "userPromptSubmitted".to_owned(),
        "Stop" => "agentStop".to_owned(),
        _ => {
            let mut letters = event.chars();
            letters
                .next()
                .map(|first| first.to_ascii_lowercase())
                .into_iter()
                .chain(letters)
                .collect()
        }
    }
}

pub(super) fn native_tool(tool: &str) -> String {
    if let Some((server, tool)) = Call::split_mcp(tool) {
        return format!("{server}-{tool}");
    }
    TOOLS.iter().find(|(other, _)| *other == tool).map_or(tool, |(_, native)| native).to_owned()
}

pub(super) fn event_of(payload: &Value) -> &str {
    let told = TELLTALES.iter().find(|(_, field)| payload.get(field).is_some());
    payload["hook_event_name"].as_str().or(told.map(|(event, _)| *event)).unwrap_or_default()
}

/// What all the hooks of one firing of an event share: its native name, and the milliseconds of the
/// minute, which one dialect gives in a number and the other in a date.
pub(super) fn occasion(firing: &Firing) -> (String, Option<u64>) {
    let milliseconds = match &firing.payload["timestamp"] {
        Value::String(date) => {
            let seconds = date.rsplit(':').next().unwrap_or_default();
            seconds.replace(['.', 'Z'], "").parse().ok()
        }
        number => number.as_u64().map(|since_epoch| since_epoch % 60_000),
    };
    (native_event(&firing.event), milliseconds)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn both_dialects_of_one_firing_are_one_occasion() {
        let firing = |payload: Value| Firing {
            event: event_of(&payload).to_owned(),
            payload,
            ..Firing::default()
        };
        let native = firing(json!({"timestamp": 1_767_225_607_025_u64, "stopReason": "end_turn"}));
        let stop = |time: &str| firing(json!({"hook_event_name": "Stop", "timestamp": time}));
        assert_eq!(occasion(&native), occasion(&stop("2026-01-01T00:00:07.025Z")));
        assert_ne!(occasion(&native), occasion(&stop("2026-01-01T00:00:07.026Z")));
    }
}
