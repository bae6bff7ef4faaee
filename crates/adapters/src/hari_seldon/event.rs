use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::host::variable_value;

/// The variables that a command may use, each with the field that it comes from.
pub(super) const VARIABLES: [(&str, &str); 12] = [
    ("CLAUDE_SESSION_ID", "sessionId"),
    ("TASK_ID", "taskId"),
    ("WORKTREE_PATH", "worktreePath"),
    ("TOOL_NAME", "toolName"),
    ("PROVIDER", "provider"),
    ("MODEL", "model"),
    ("ROLE", "role"),
    ("ERROR_CODE", "errorCode"),
    ("ERROR_MESSAGE", "errorMessage"),
    ("FROM_PROVIDER", "fromProvider"),
    ("TO_PROVIDER", "toProvider"),
    ("ATTEMPT_NUMBER", "attemptNumber"),
];

/// An event that can set off hooks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum HookEvent {
    /// A tool is about to run. Only here does a decision count.
    PreToolUse,
    /// A tool has run.
    PostToolUse,
    /// The host is setting up.
    Setup,
    /// A tool has failed.
    ToolError,
    /// A task begins.
    TaskStart,
    /// A task is done.
    TaskComplete,
    /// A task has failed.
    TaskFail,
    /// A model provider has returned an error.
    ProviderError,
    /// The host moves on to another provider.
    Failover,
}

impl HookEvent {
    /// Every event.
    #[doc(alias = "HOOK_EVENTS")]
    pub const ALL: &[Self] = &[
        Self::PreToolUse,
        Self::PostToolUse,
        Self::Setup,
        Self::ToolError,
        Self::TaskStart,
        Self::TaskComplete,
        Self::TaskFail,
        Self::ProviderError,
        Self::Failover,
    ];

    /// Its name in config and on stdin.
    pub fn name(self) -> &'static str {
        match self {
            Self::PreToolUse => "PreToolUse",
            Self::PostToolUse => "PostToolUse",
            Self::Setup => "Setup",
            Self::ToolError => "ToolError",
            Self::TaskStart => "TaskStart",
            Self::TaskComplete => "TaskComplete",
            Self::TaskFail => "TaskFail",
            Self::ProviderError => "ProviderError",
            Self::Failover => "Failover",
        }
    }
}

/// An event as the host reports it, and as a hook gets it on stdin.
///
/// A command can use twelve of its fields as variables, such as `${TOOL_NAME}`.
#[doc(alias = "HookVariables")]
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HookInput {
    /// The event.
    pub event: HookEvent,
    /// When it happened, in RFC 3339. Without it, hooks get the time of the dispatch.
    pub timestamp: Option<String>,
    /// The session.
    pub session_id: Option<String>,
    /// The task.
    pub task_id: Option<String>,
    /// The worktree, which is where hooks run by default.
    pub worktree_path: Option<String>,
    /// The tool.
    pub tool_name: Option<String>,
    /// The tool's arguments.
    pub tool_input: Option<Map<String, Value>>,
    /// The tool's result.
    pub tool_output: Option<Value>,
    /// The tool's error, with a `name` and a `message`.
    pub tool_error: Option<Value>,
    /// The model provider.
    pub provider: Option<String>,
    /// The model.
    pub model: Option<String>,
    /// The agent's role.
    pub role: Option<String>,
    /// The HTTP status of an error.
    pub error_code: Option<i64>,
    /// The text of an error.
    pub error_message: Option<String>,
    /// The provider that failed.
    pub from_provider: Option<String>,
    /// The provider that is tried next.
    pub to_provider: Option<String>,
    /// Which attempt of a failover this is.
    pub attempt_number: Option<i64>,
}

impl HookInput {
    /// An event with no details.
    pub fn new(event: HookEvent) -> Self {
        Self {
            event,
            timestamp: None,
            session_id: None,
            task_id: None,
            worktree_path: None,
            tool_name: None,
            tool_input: None,
            tool_output: None,
            tool_error: None,
            provider: None,
            model: None,
            role: None,
            error_code: None,
            error_message: None,
            from_provider: None,
            to_provider: None,
            attempt_number: None,
        }
    }

    /// What a hook gets on stdin: the fields that are set.
    pub(super) fn payload(&self) -> hook_protocol::HookInput {
        let Ok(Value::Object(mut fields)) = serde_json::to_value(self) else {
            unreachable!("a struct of JSON values is a JSON object");
        };
        fields.retain(|_, value| !value.is_null());
        fields.into()
    }
}

/// All twelve variables. One whose field is absent is empty, so that none is inherited.
pub(super) fn variables(payload: &hook_protocol::HookInput) -> [(&'static str, String); 12] {
    VARIABLES.map(|(name, field)| match payload.get(field) {
        None => (name, String::new()),
        Some(Value::String(text)) => (name, variable_value(text)),
        Some(number) => (name, number.to_string()),
    })
}
