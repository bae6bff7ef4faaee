//! The part of the Gemini API that Gemini CLI needs.

use serde_json::{Value, json};

use super::GeminiCli;
use crate::driver::{Completion, Content, Driver, ModelApi, Request, ResultKind, ToolResult};
use crate::transcript::Purpose;

pub(super) struct GenerateContent;

impl ModelApi for GenerateContent {
    fn purpose(&self, request: &Request<'_>) -> Option<Purpose> {
        request.path.ends_with(":streamGenerateContent").then_some(Purpose::Main)
    }

    fn events(&self, _: &Request<'_>, completion: &Completion<'_>) -> Vec<Value> {
        let part = match completion.content {
            Content::Text(text) => json!({"text": text}),
            Content::Call(call) => {
                let name = GeminiCli.model_name(&call.tool);
                json!({"functionCall": {"id": completion.id, "name": name, "args": call.input}})
            }
        };
        vec![json!({
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": {
                "promptTokenCount": 10,
                "candidatesTokenCount": 1,
                "totalTokenCount": 11,
            },
        })]
    }

    fn tool_result(&self, body: &Value, id: &str) -> Option<ToolResult> {
        let contents = body["contents"].as_array()?.iter();
        let parts = contents.filter_map(|content| content["parts"].as_array()).flatten();
        let mut results = parts.map(|part| &part["functionResponse"]);
        let result = results.find(|it| it["id"].as_str().is_some_and(|own| own.ends_with(id)))?;
        let response = &result["response"];
        let Some(error) = response["error"].as_str() else {
            let text = response["output"].as_str().unwrap_or_default().to_owned();
            return Some(ToolResult { text, kind: ResultKind::Success });
        };
        let kind = if error.starts_with("Tool \"") && error.contains("not found") {
            ResultKind::UnknownTool
        } else if error.contains("denied by policy") {
            ResultKind::Refused
        } else {
            ResultKind::Other
        };
        Some(ToolResult { text: error.to_owned(), kind })
    }
}
