//! The part of `OpenAI`'s Chat Completions API that Copilot CLI needs.

use serde_json::{Value, json};

use super::dialect::native_tool;
use crate::driver::{Completion, Content, ModelApi, Request, ResultKind, ToolResult, content_text};
use crate::transcript::Purpose;

pub(super) struct ChatCompletions;

impl ModelApi for ChatCompletions {
    fn purpose(&self, request: &Request<'_>) -> Option<Purpose> {
        if request.path != "/v1/chat/completions" {
            return None;
        }
        Some(match request.header("x-interaction-type") {
            None | Some("conversation-user") => Purpose::Main,
            Some("conversation-subagent") => Purpose::Subagent,
            Some(_) => Purpose::Other,
        })
    }

    fn events(&self, request: &Request<'_>, completion: &Completion<'_>) -> Vec<Value> {
        let (finish_reason, delta) = match completion.content {
            Content::Text(text) => ("stop", json!({"role": "assistant", "content": text})),
            Content::Call(call) => {
                let input = match &call.input {
                    Value::String(patch) => json!({"input": patch}),
                    other => other.clone(),
                };
                let function =
                    json!({"name": native_tool(&call.tool), "arguments": input.to_string()});
                let call = json!({"index": 0, "id": completion.id, "type": "function", "function": function});
                ("tool_calls", json!({"role": "assistant", "tool_calls": [call]}))
            }
        };
        let chunk = json!({
            "id": completion.id,
            "object": "chat.completion.chunk",
            "created": 0,
            "model": request.body["model"],
            "choices": [{"index": 0, "finish_reason": finish_reason, "delta": delta}],
            "usage": {"prompt_tokens": 10, "completion_tokens": 1, "total_tokens": 11},
        });
        vec![chunk, "[DONE]".into()]
    }

    fn tool_result(&self, body: &Value, id: &str) -> Option<ToolResult> {
        let mut messages = body["messages"].as_array()?.iter();
        let text =
            content_text(&messages.find(|message| message["tool_call_id"] == id)?["content"]);
        let kind = if text.starts_with("Tool '") && text.contains("' does not exist") {
            ResultKind::UnknownTool
        } else if text.starts_with("Command not executed") {
            ResultKind::Refused
        } else {
            ResultKind::Other
        };
        Some(ToolResult { text, kind })
    }
}
