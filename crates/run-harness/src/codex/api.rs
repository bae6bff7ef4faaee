//! The part of `OpenAI`'s Responses API that Codex needs.

use serde_json::{Value, json};

use super::config::COMPACT_LIMIT;
use crate::driver::{Completion, Content, ModelApi, Request, ResultKind, ToolResult, content_text};
use crate::script::{Call, SHELL_TOOL};
use crate::setup::Permission;
use crate::transcript::Purpose;

pub(super) const PATCH_TOOL: &str = "apply_patch";
pub(super) const SPAWN_TOOL: &str = "spawn_agent";
/// A call of it with no input waits for the subagent that was spawned last.
pub(super) const WAIT_TOOL: &str = "multi_agent_v1wait_agent";
const AGENT_TOOLS: &str = "multi_agent_v1";

pub(super) struct Responses;

impl ModelApi for Responses {
    fn purpose(&self, request: &Request<'_>) -> Option<Purpose> {
        if request.path != "/v1/responses" {
            return None;
        }
        let about = request.header("x-codex-turn-metadata").unwrap_or_default();
        let about: Value = serde_json::from_str(about).unwrap_or_default();
        Some(if about["request_kind"] == "compaction" {
            Purpose::Compaction
        } else if about["thread_source"] == "subagent" {
            Purpose::Subagent
        } else {
            Purpose::Main
        })
    }

    fn events(&self, request: &Request<'_>, completion: &Completion<'_>) -> Vec<Value> {
        let item = match completion.content {
            Content::Text(text) => json!({
                "type": "message",
                "role": "assistant",
                "content": [{"type": "output_text", "text": text}],
            }),
            Content::Call(call) => {
                let mut item = call_item(request, call);
                item["call_id"] = completion.id.into();
                item
            }
        };
        let tokens = if completion.overflows { COMPACT_LIMIT + 10_000 } else { 10 };
        let usage = json!({"input_tokens": tokens, "output_tokens": 0, "total_tokens": tokens});
        vec![
            json!({"type": "response.created", "response": {"id": completion.id}}),
            json!({"type": "response.output_item.done", "item": item}),
            json!({
                "type": "response.completed",
                "response": {"id": completion.id, "usage": usage},
            }),
        ]
    }

    fn tool_result(&self, body: &Value, id: &str) -> Option<ToolResult> {
        let (_, text) = outputs(body).find(|(call, _)| *call == id)?;
        let kind = if text.starts_with("unsupported ") {
            ResultKind::UnknownTool
        } else if text.starts_with("exec_command failed") && text.contains("Rejected(") {
            ResultKind::Refused
        } else if text.starts_with("Exit code: 0") {
            ResultKind::Success
        } else {
            ResultKind::Other
        };
        Some(ToolResult { text, kind })
    }
}

/// The id and the output of each tool call in a request.
fn outputs(body: &Value) -> impl DoubleEndedIterator<Item = (&Value, String)> {
    let items = body["input"].as_array().into_iter().flatten();
    items.filter_map(|item| Some((&item["call_id"], content_text(item.get("output")?))))
}

/// Turns a call, as hooks see it, into the one that the model has to make.
fn call_item(request: &Request<'_>, call: &Call) -> Value {
    let setup = &request.plan.setup;
    let (namespace, name, input) = match (call.tool.as_str(), call.mcp()) {
        (SHELL_TOOL, _) => {
            let mut input = json!({"cmd": call.input["command"]});
            if setup.permission == Permission::Unanswered {
                input["sandbox_permissions"] = "require_escalated".into();
                input["justification"] =
                    call.input["description"].as_str().unwrap_or("Needed").into();
            }
            (None, "exec_command", input)
        }
        (PATCH_TOOL, _) => (None, PATCH_TOOL, call.input["command"].clone()),
        (SPAWN_TOOL, _) => (Some(AGENT_TOOLS.to_owned()), SPAWN_TOOL, call.input.clone()),
        (WAIT_TOOL, _) => (Some(AGENT_TOOLS.to_owned()), "wait_agent", wait_input(request.body)),
        (_, Some((server, tool))) => (Some(format!("mcp__{server}")), tool, call.input.clone()),
        (other, None) => (None, other, call.input.clone()),
    };
    if setup.code_mode {
        let function =
            Value::from(namespace.map_or(name.to_owned(), |space| format!("{space}__{name}")));
        let source = format!("text(await tools[{function}]({input}));");
        json!({"type": "custom_tool_call", "name": "exec", "input": source})
    } else if input.is_string() {
        json!({"type": "custom_tool_call", "name": name, "input": input})
    } else {
        json!({
            "type": "function_call",
            "namespace": namespace,
            "name": name,
            "arguments": input.to_string(),
        })
    }
}

fn wait_input(body: &Value) -> Value {
    let spawned = outputs(body).rev().find_map(|(_, output)| {
        serde_json::from_str::<Value>(&output).ok()?.get("agent_id").cloned()
    });
    json!({"targets": Vec::from_iter(spawned)})
}
