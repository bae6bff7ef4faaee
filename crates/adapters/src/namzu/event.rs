use hook_protocol::HookInput;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::host::{ConfigError, variable_value};

/// An event that a shell hook may attach to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&str")]
#[non_exhaustive]
pub enum ShellHookEvent {
    /// The user has sent a prompt.
    UserPromptSubmit,
    /// A session begins, outside any turn.
    SessionStart,
    /// A session ends, outside any turn.
    SessionEnd,
    /// A tool is about to run. Only this can be blocked.
    PreToolUse,
    /// A tool has run.
    PostToolUse,
    /// The context is about to be compacted.
    PreCompact,
    /// The context has been compacted.
    PostCompact,
    /// A subagent has finished.
    SubagentStop,
    /// A turn begins.
    TurnStart,
    /// A turn ends.
    TurnEnd,
}

impl ShellHookEvent {
    /// Every event.
    #[doc(alias = "SHELL_HOOK_EVENTS")]
    pub const ALL: &[Self] = &[
        Self::UserPromptSubmit,
        Self::SessionStart,
        Self::SessionEnd,
        Self::PreToolUse,
        Self::PostToolUse,
        Self::PreCompact,
        Self::PostCompact,
        Self::SubagentStop,
        Self::TurnStart,
        Self::TurnEnd,
    ];

    /// Its name in config and on stdin.
    pub fn name(self) -> &'static str {
        match self {
            Self::UserPromptSubmit => "user_prompt_submit",
            Self::SessionStart => "session_start",
            Self::SessionEnd => "session_end",
            Self::PreToolUse => "pre_tool_use",
            Self::PostToolUse => "post_tool_use",
            Self::PreCompact => "pre_compact",
            Self::PostCompact => "post_compact",
            Self::SubagentStop => "subagent_stop",
            Self::TurnStart => "turn_start",
            Self::TurnEnd => "turn_end",
        }
    }

    /// Whether its hooks run last to first, as those of every `post_*` event do.
    pub fn runs_in_reverse(self) -> bool {
        matches!(self, Self::PostToolUse | Self::PostCompact)
    }
}

impl TryFrom<String> for ShellHookEvent {
    type Error = ConfigError;

    fn try_from(name: String) -> Result<Self, ConfigError> {
        let known = || Self::ALL.iter().map(|event| event.name()).collect::<Vec<_>>().join(", ");
        let renamed = |successor| format!("the event `{name}` was renamed to `{successor}`");
        Self::ALL.iter().copied().find(|event| event.name() == name).ok_or_else(|| {
            ConfigError(match name.as_str() {
                "run_start" => renamed("turn_start"),
                "run_end" => renamed("turn_end"),
                "run_interrupt" => renamed("turn_interrupt") + ", which takes no shell hooks",
                _ => format!("{name:?} is no event for shell hooks (those are {})", known()),
            })
        })
    }
}

// A derived schema would be that of the string which it is parsed from.
impl JsonSchema for ShellHookEvent {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "ShellHookEvent".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "enum": Self::ALL})
    }
}

impl From<ShellHookEvent> for &'static str {
    fn from(event: ShellHookEvent) -> Self {
        event.name()
    }
}

/// An event as the host reports it. Its JSON is in camel case, and a hook's stdin in snake case.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ShellHookInput {
    /// The event.
    pub event: ShellHookEvent,
    /// Where hooks run.
    pub cwd: String,
    /// The session.
    pub session_id: String,
    /// The turn. It is withheld on the events that lie outside any.
    pub turn_id: Option<String>,
    /// The delegating session, on `subagent_stop`.
    pub parent_session_id: Option<String>,
    /// The turn that started the subagent, on `subagent_stop`.
    pub parent_turn_id: Option<String>,
    /// What the user typed.
    pub prompt: Option<String>,
    /// The reason for a compaction, and its token counts.
    pub compaction: Option<Value>,
    /// The tool.
    pub tool_name: Option<String>,
    /// The tool's arguments.
    pub tool_input: Option<Value>,
    /// The tool's `success`, `output` and `error`, after it has run.
    pub tool_result: Option<Value>,
}

impl ShellHookInput {
    /// An event with the fields that all have.
    pub fn new(
        event: ShellHookEvent,
        cwd: impl Into<String>,
        session_id: impl Into<String>,
    ) -> Self {
        Self {
            event,
            cwd: cwd.into(),
            session_id: session_id.into(),
            turn_id: None,
            parent_session_id: None,
            parent_turn_id: None,
            prompt: None,
            compaction: None,
            tool_name: None,
            tool_input: None,
            tool_result: None,
        }
    }

    /// What a hook gets on stdin.
    pub(super) fn payload(&self) -> HookInput {
        let is_in_turn =
            !matches!(self.event, ShellHookEvent::SessionStart | ShellHookEvent::SessionEnd);
        let text = |text: &Option<String>| text.as_deref().map(Value::from);
        let optional = [
            ("turn_id", text(&self.turn_id).filter(|_| is_in_turn)),
            ("parent_session_id", text(&self.parent_session_id)),
            ("parent_turn_id", text(&self.parent_turn_id)),
            ("prompt", text(&self.prompt)),
            ("compaction", self.compaction.clone()),
            ("tool_name", text(&self.tool_name)),
            ("tool_input", self.tool_input.clone()),
            ("tool_result", self.tool_result.clone()),
        ];
        let common = HookInput::default()
            .with("event", self.event.name())
            .with("cwd", self.cwd.as_str())
            .with("session_id", self.session_id.as_str());
        optional
            .into_iter()
            .filter_map(|(field, value)| Some((field, value?)))
            .fold(common, |payload, (field, value)| payload.with(field, value))
    }
}

/// Each variable of the contract, with `None` if this event must not have it.
pub(super) fn variables(payload: &HookInput) -> [(&'static str, Option<String>); 5] {
    let named = |key| payload.tool_input()?.get(key)?.as_str().filter(|path| !path.is_empty());
    [
        ("NAMZU_HOOK_EVENT", payload.text("event")),
        ("NAMZU_SESSION_ID", payload.text("session_id")),
        ("NAMZU_TURN_ID", payload.text("turn_id")),
        ("NAMZU_TOOL_NAME", payload.tool_name()),
        ("NAMZU_TOOL_PATH", ["path", "file_path", "filePath"].into_iter().find_map(named)),
    ]
    .map(|(name, value)| (name, value.map(variable_value)))
}
