use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The event that a harness writes to a hook's stdin.
///
/// It is a JSON object that keeps every field, known or not. With the default feature
/// `preserve-order` they stay in their order, and without it they are sorted.
///
/// ```
/// use hook_protocol::HookInput;
/// use serde_json::json;
///
/// let event = HookInput::new("BeforeTool").with_tool("shell", json!({"command": "ls"}));
/// assert_eq!(event.tool_name(), Some("shell"));
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(with = "KnownFields")]
#[must_use]
pub struct HookInput {
    fields: Map<String, Value>,
    /// The name of the event, where the harness does not send it.
    #[serde(skip)]
    unsent_event: Option<String>,
}

/// The event that a harness writes to a hook's stdin. Each event adds fields of its own.
#[derive(JsonSchema)]
#[schemars(rename = "HookInput")]
#[expect(dead_code, reason = "it only describes the published schema")]
struct KnownFields {
    /// The name of the event.
    hook_event_name: Option<String>,
    /// The session that the event belongs to.
    session_id: Option<String>,
    /// The session's log, as JSON lines.
    transcript_path: Option<String>,
    /// The agent's current directory.
    cwd: Option<String>,
    /// The tool, on tool events.
    tool_name: Option<String>,
    /// The tool's arguments, on tool events.
    tool_input: Option<Value>,
    /// The tool's result, after it has run.
    tool_response: Option<Value>,
    /// What the user typed, on prompt events.
    prompt: Option<String>,
    /// What caused the event, such as the way a session started.
    source: Option<String>,
    /// Whether the agent is already carrying on because a hook would not let it stop.
    stop_hook_active: Option<bool>,
}

impl HookInput {
    pub(crate) const EVENT_FIELD: &'static str = "hook_event_name";

    /// An event that has only its name.
    pub fn new(event: &str) -> Self {
        Self::default().with(Self::EVENT_FIELD, event)
    }

    /// Sets a top-level field.
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(field.to_owned(), value.into());
        self
    }

    /// Sets the tool and its arguments.
    pub fn with_tool(self, name: &str, input: Value) -> Self {
        let [name_field, input_field] = self.tool_fields();
        self.with(name_field, name).with(input_field, input)
    }

    /// A top-level field.
    pub fn get(&self, field: &str) -> Option<&Value> {
        self.fields.get(field)
    }

    /// A top-level field that is a string.
    pub fn text(&self, field: &str) -> Option<&str> {
        self.get(field)?.as_str()
    }

    /// The tool, on a tool event.
    pub fn tool_name(&self) -> Option<&str> {
        self.text(self.tool_fields()[0])
    }

    /// The tool's arguments, on a tool event.
    pub fn tool_input(&self) -> Option<&Value> {
        self.get(self.tool_fields()[1])
    }

    /// The fields for the tool and its arguments, which some harnesses spell in camel case.
    fn tool_fields(&self) -> [&'static str; 2] {
        let is_camel_case =
            self.fields.contains_key("toolName") && !self.fields.contains_key("tool_name");
        if !is_camel_case {
            ["tool_name", "tool_input"]
        } else if self.fields.contains_key("toolArgs") {
            ["toolName", "toolArgs"]
        } else {
            ["toolName", "toolInput"]
        }
    }

    pub(crate) fn unsent_event(&self) -> Option<&str> {
        self.unsent_event.as_deref()
    }

    pub(crate) fn with_unsent_event(self, event: Option<&str>) -> Self {
        Self { unsent_event: event.map(str::to_owned), ..self }
    }

    /// All fields.
    pub fn fields(&self) -> &Map<String, Value> {
        &self.fields
    }

    /// All fields, for editing.
    pub fn fields_mut(&mut self) -> &mut Map<String, Value> {
        &mut self.fields
    }
}

impl From<Map<String, Value>> for HookInput {
    fn from(fields: Map<String, Value>) -> Self {
        Self { fields, unsent_event: None }
    }
}

/// Compact JSON, as a harness sends it.
impl std::fmt::Display for HookInput {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| std::fmt::Error)?)
    }
}
