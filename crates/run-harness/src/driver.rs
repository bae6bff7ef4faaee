//! What differs between harnesses.

use std::fmt::Debug;

use serde_json::Value;

use crate::console::{Console, Gone};
use crate::plan::{Plan, Witnessed};
use crate::script::Call;
use crate::session::Session;
use crate::stage::Stage;
use crate::survey::Inspector;
use crate::transcript::{Firing, Purpose};
use crate::trigger::Trigger;

/// How to find, configure and talk to one harness.
pub(crate) trait Driver: Debug + Sync {
    fn identity(&self) -> Identity;

    /// The API that the harness expects of its model.
    fn api(&self) -> &'static dyn ModelApi;

    /// Plans a session in which the event of `trigger` fires, or says why there is none.
    fn plan(&self, trigger: &Trigger<'_>) -> Result<Plan, String>;

    /// Writes the harness's config and environment.
    fn configure(&self, plan: &Plan, stage: &mut Stage);

    /// What asks the harness for the hooks that it has loaded, if it can tell.
    fn inspector(&self) -> Option<Box<dyn Inspector>> {
        None
    }

    /// Starts the harness and takes it through the script's turns.
    fn converse(&self, session: &Session<'_>, console: &mut Console) -> Result<(), Gone>;

    /// Whether the shell was given `script` for a tool call, and not for the harness's own needs.
    fn is_tool_script(&self, script: &str) -> bool;

    fn witnessed(&self) -> Witnessed {
        Witnessed { start: "SessionStart", before_tool: "PreToolUse", after_tool: "PostToolUse" }
    }

    /// The one name of a tool that scripts and payloads may call by several.
    fn model_name(&self, tool: &str) -> String {
        tool.to_owned()
    }

    /// The event that a hook got `payload` for.
    fn event_of(&self, payload: &Value) -> String {
        payload["hook_event_name"].as_str().unwrap_or_default().to_owned()
    }

    /// Whether two hooks were started for the same firing of an event.
    fn is_same_occasion(&self, one: &Firing, other: &Firing) -> bool {
        one.payload == other.payload
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Identity {
    pub(crate) name: &'static str,
    /// The name of the binary on the PATH.
    pub(crate) program: &'static str,
    /// The variable that names another binary.
    pub(crate) variable: &'static str,
}

/// The wire format of a model provider.
pub(crate) trait ModelApi: Sync {
    /// What a request is for, or `None` if it is no request for a completion.
    fn purpose(&self, request: &Request<'_>) -> Option<Purpose>;

    /// The server-sent events of a completion. One with a `type` is named after it, and a string is
    /// sent as it stands.
    fn events(&self, request: &Request<'_>, completion: &Completion<'_>) -> Vec<Value>;

    /// What the request `body` tells the model of the tool call `id`.
    fn tool_result(&self, body: &Value, id: &str) -> Option<ToolResult>;
}

pub(crate) struct Request<'a> {
    pub(crate) path: &'a str,
    pub(crate) headers: &'a [tiny_http::Header],
    pub(crate) body: &'a Value,
    pub(crate) plan: &'a Plan,
}

impl Request<'_> {
    pub(crate) fn header(&self, name: &'static str) -> Option<&str> {
        let header = self.headers.iter().find(|header| header.field.equiv(name))?;
        Some(header.value.as_str())
    }
}

/// One answer of the model.
pub(crate) struct Completion<'a> {
    /// Unique in the session. It is also the id of the tool call, if there is one.
    pub(crate) id: &'a str,
    pub(crate) content: Content<'a>,
    /// Whether to report a context so large that the harness compacts it.
    pub(crate) overflows: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Content<'a> {
    Text(&'a str),
    Call(&'a Call),
}

#[derive(Debug)]
pub(crate) struct ToolResult {
    pub(crate) text: String,
    pub(crate) kind: ResultKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ResultKind {
    /// The result shows that the tool ran.
    Success,
    /// The harness has no such tool.
    UnknownTool,
    /// The harness would not run the call, by a rule of its own or of the user's.
    Refused,
    /// The call failed or was stopped, or the result does not say.
    Other,
}

/// The text of a message's content, which is a string or a list of blocks.
pub(crate) fn content_text(content: &Value) -> String {
    match content {
        Value::Array(blocks) => blocks.iter().filter_map(|block| block["text"].as_str()).collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}
