//! A session as events of the AG-UI protocol: a thread is a session, and a run is a turn.

use serde_json::{Value, json};

use crate::event::{Event, Moment};
use crate::names::SERVER_NAME;

/// The AG-UI events that `event` stands for.
pub(super) fn events(event: &Event) -> Vec<Value> {
    let thread = event.text("session_id").unwrap_or_default();
    let run = event.text("turn_id").or_else(|| event.text("prompt_id"));
    let run = run.unwrap_or_else(|| thread.clone());
    let boundary = |kind| json!({"type": kind, "threadId": thread, "runId": run});
    match event.moment() {
        Some(Moment::TurnStarted) => vec![boundary("RUN_STARTED")],
        Some(Moment::ToolStarting) => tool_call(event).unwrap_or_default(),
        Some(Moment::ToolFinished) => tool_result(event).into_iter().collect(),
        Some(Moment::TurnEnded) => {
            let mut events = last_message(event, &run).unwrap_or_default();
            events.push(boundary("RUN_FINISHED"));
            events
        }
        Some(Moment::TurnFailed) => {
            let code = event.text("error").unwrap_or_else(|| "unknown".to_owned());
            let message = event.text("last_assistant_message").unwrap_or_else(|| code.clone());
            vec![json!({"type": "RUN_ERROR", "message": message, "code": code})]
        }
        Some(Moment::SessionStarted | Moment::Waiting | Moment::SessionEnded) | None => Vec::new(),
    }
}

/// The id and the tool of a call, unless it is the relay's own, which carries peers' text.
fn published_call(event: &Event) -> Option<(String, String)> {
    let tool = event.text("tool_name")?;
    // Some harnesses write a server's `-` as `_` in its tools' names.
    let plain = tool.replace('_', "-");
    let ours = plain.trim_start_matches("mcp").trim_start_matches('-').starts_with(SERVER_NAME);
    event.text("tool_use_id").filter(|_| !ours).map(|id| (id, tool))
}

fn tool_call(event: &Event) -> Option<Vec<Value>> {
    let (id, tool) = published_call(event)?;
    let arguments = event.json("tool_input").unwrap_or("{}");
    Some(vec![
        json!({"type": "TOOL_CALL_START", "toolCallId": id, "toolCallName": tool}),
        json!({"type": "TOOL_CALL_ARGS", "toolCallId": id, "delta": arguments}),
        json!({"type": "TOOL_CALL_END", "toolCallId": id}),
    ])
}

fn tool_result(event: &Event) -> Option<Value> {
    let (id, _) = published_call(event)?;
    let content = ["tool_response", "error"]
        .into_iter()
        .find_map(|key| event.text(key).or_else(|| event.json(key).map(str::to_owned)))?;
    Some(json!({
        "type": "TOOL_CALL_RESULT",
        "messageId": format!("{id}#result"),
        "toolCallId": id,
        "role": "tool",
        "content": content,
    }))
}

fn last_message(event: &Event, run: &str) -> Option<Vec<Value>> {
    let text = event.text("last_assistant_message").filter(|text| !text.is_empty())?;
    let id = format!("{run}#answer");
    Some(vec![
        json!({"type": "TEXT_MESSAGE_START", "messageId": id, "role": "assistant"}),
        json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": id, "delta": text}),
        json!({"type": "TEXT_MESSAGE_END", "messageId": id}),
    ])
}
