//! Parts of an event that are written in one harness's words, in another's.

use hook_protocol::HookInput;
use serde_json::Value;

use super::fields::{replace, text_at};
use super::{Fact, Framed};
use crate::Harness;

const USUAL_MCP_PREFIX: &str = "mcp__";

#[doc(hidden)]
impl Harness {
    /// As [`tool_like`](Self::tool_like), for a tool of an MCP server too.
    pub fn any_tool_like(&self, event: &str, tool: &str) -> String {
        let Some(name) = tool.strip_prefix(USUAL_MCP_PREFIX) else {
            return self.tool_like(event, tool).to_owned();
        };
        if !self.has_foreign_mcp_name(tool) {
            return tool.to_owned();
        }
        let (server, tool) = name.split_once("__").unwrap_or((name, ".*"));
        self.mcp_tool(server, tool)
    }

    /// Whether `text` names a tool of an MCP server as other harnesses do, and this one does not.
    pub fn has_foreign_mcp_name(&self, text: &str) -> bool {
        text.contains(USUAL_MCP_PREFIX) && !self.vocabulary().mcp_tool.starts_with(USUAL_MCP_PREFIX)
    }

    /// `matcher` with this harness's name for each tool that stands alone as an alternative.
    pub fn matcher_like(&self, event: &str, matcher: &str) -> String {
        let mut own = String::new();
        for part in matcher.split_inclusive(['|', '(', ')', '^', '$']) {
            let name = part.trim_end_matches(['|', '(', ')', '^', '$']);
            own.extend([&self.any_tool_like(event, name), &part[name.len()..]]);
        }
        own
    }

    /// `event` with `value` for the top-level field that some harness calls `key`.
    pub fn with_field_like(&self, mut event: HookInput, key: &str, value: Value) -> HookInput {
        let given = HookInput::default().with(key, value.clone());
        let all: Vec<_> = crate::all().map(|harness| &harness.vocabulary().fields).collect();
        let output = all.iter().find_map(|fields| output_in(fields.output, &given));
        if let Some(output) = output.filter(|_| self.field(Fact::Output, &event).is_some()) {
            self.set_output(&mut event, output);
            event
        } else if (key, value.as_str()) == ("source", Some("startup")) && event.get(key).is_some() {
            // An event is built from the recording of a fresh session, whatever that is called.
            event
        } else if event.get(key).is_none() && all.iter().any(|it| it.text.contains(&key)) {
            self.with_fact(Fact::Text, event, value)
        } else {
            event.with(key, value)
        }
    }

    /// Makes `output` what the command of `call` has printed.
    pub(super) fn set_output(&self, call: &mut HookInput, output: &str) {
        for place in self.vocabulary().fields.output {
            if text_at(call, place.path).is_some() {
                let framed = format!("{}{output}{}", place.before, place.after);
                replace(call, &[place.path], &framed.into());
            }
        }
    }
}

fn output_in<'a>(places: &[Framed], event: &'a HookInput) -> Option<&'a str> {
    places.iter().find_map(|place| text_at(event, place.path))
}
