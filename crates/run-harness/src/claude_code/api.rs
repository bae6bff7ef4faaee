//! The part of Anthropic's Messages API that Claude Code needs.

use serde_json::{Value, json};

use crate::driver::{Completion, Content, ModelApi, Request, ResultKind, ToolResult, content_text};
use crate::transcript::Purpose;

/// Words of the message that asks for a compaction's summary.
const SUMMARY_REQUEST: &str = "create a detailed summary of the conversation";

pub(super) struct Messages;

impl ModelApi for Messages {
    fn purpose(&self, request: &Request<'_>) -> Option<Purpose> {
        if request.path != "/v1/messages" {
            return None;
        }
        let last_words = messages(request.body).rfind(|message| message["role"] == "user");
        let last_words = last_words.map(|message| content_text(&message["content"]));
        Some(if last_words.is_some_and(|text| text.contains(SUMMARY_REQUEST)) {
            Purpose::Compaction
        } else if request.header("x-claude-code-agent-id").is_some() {
            Purpose::Subagent
        } else if request.body["tools"][0]["input_schema"].is_object() {
            Purpose::Main
        } else {
            Purpose::Other
        })
    }

    fn events(&self, request: &Request<'_>, completion: &Completion<'_>) -> Vec<Value> {
        let (block, delta, stop_reason) = match completion.content {
            Content::Text(text) => (
                json!({"type": "text", "text": ""}),
                json!({"type": "text_delta", "text": text}),
                "end_turn",
            ),
            Content::Call(call) => (
                json!({"type": "tool_use", "id": completion.id, "name": call.tool, "input": {}}),
                json!({"type": "input_json_delta", "partial_json": call.input.to_string()}),
                "tool_use",
            ),
        };
        let usage = json!({"input_tokens": 10, "output_tokens": 1});
        let message = json!({
            "id": format!("msg_{}", completion.id),
            "type": "message",
            "role": "assistant",
            "model": request.body["model"],
            "content": [],
            "usage": usage,
        });
        vec![
            json!({"type": "message_start", "message": message}),
            json!({"type": "content_block_start", "index": 0, "content_block": block}),
            json!({"type": "content_block_delta", "index": 0, "delta": delta}),
            json!({"type": "content_block_stop", "index": 0}),
            json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}),
            json!({"type": "message_stop"}),
        ]
    }

    fn tool_result(&self, body: &Value, id: &str) -> Option<ToolResult> {
        let mut blocks =
            messages(body).filter_map(|message| message["content"].as_array()).flatten();
        let block = blocks.find(|block| block["tool_use_id"] == id)?;
        let text = content_text(&block["content"]);
        let kind = if block["is_error"] != true {
            ResultKind::Success
        } else if text.contains("No such tool available") {
            ResultKind::UnknownTool
        } else if text.starts_with("Permission to use")
            || text.contains("denied by your permission settings")
        {
            ResultKind::Refused
        } else {
            ResultKind::Other
        };
        Some(ToolResult { text, kind })
    }
}

fn messages(body: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    body["messages"].as_array().into_iter().flatten()
}
