use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The JSON object that a hook may print on stdout.
///
/// It keeps every field as printed, so it can hold an answer that a harness would reject.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(with = "KnownFields")]
pub struct HookOutput(Map<String, Value>);

/// The JSON object that a hook may print on stdout. Each harness accepts only a part of this.
#[derive(JsonSchema)]
#[schemars(rename = "HookOutput", rename_all = "camelCase")]
#[expect(dead_code, reason = "it only describes the published schema")]
struct KnownFields {
    /// `block` or `approve`.
    decision: Option<String>,
    /// Why the hook decided so.
    reason: Option<String>,
    /// `false` asks the harness to end the turn.
    r#continue: Option<bool>,
    /// Why the turn should end.
    stop_reason: Option<String>,
    /// Keeps the hook's output out of the transcript.
    suppress_output: Option<bool>,
    /// A message for the user.
    system_message: Option<String>,
    /// The fields that depend on the event.
    hook_specific_output: Option<KnownSpecificFields>,
}

#[derive(JsonSchema)]
#[schemars(rename = "HookSpecificOutput", rename_all = "camelCase")]
#[expect(dead_code, reason = "it only describes the published schema")]
struct KnownSpecificFields {
    /// The event that this answers.
    hook_event_name: String,
    /// Text for the model.
    additional_context: Option<String>,
    /// `allow`, `deny`, `ask` or `defer`.
    permission_decision: Option<String>,
    /// Why the hook decided so.
    permission_decision_reason: Option<String>,
    /// Arguments that replace the tool's.
    updated_input: Option<Map<String, Value>>,
}

impl HookOutput {
    /// The name of the object that holds the fields that depend on the event.
    pub const SPECIFIC: &'static str = "hookSpecificOutput";

    /// A top-level field, unless it is absent or `null`.
    pub fn get(&self, field: &str) -> Option<&Value> {
        self.0.get(field).filter(|value| !value.is_null())
    }

    /// A top-level field that is a string.
    pub fn text(&self, field: &str) -> Option<&str> {
        self.get(field)?.as_str()
    }

    /// A field of `hookSpecificOutput`, unless it is absent or `null`.
    pub fn specific(&self, field: &str) -> Option<&Value> {
        self.get(Self::SPECIFIC)?.get(field).filter(|value| !value.is_null())
    }

    /// A field of `hookSpecificOutput` that is a string.
    pub fn specific_text(&self, field: &str) -> Option<&str> {
        self.specific(field)?.as_str()
    }

    /// All fields.
    pub fn fields(&self) -> &Map<String, Value> {
        &self.0
    }

    /// All fields, for editing.
    pub fn fields_mut(&mut self) -> &mut Map<String, Value> {
        &mut self.0
    }
}

/// Parses stdout as a hook's JSON answer: one object, with only white space around it.
///
/// This says what the hook printed. Whether a harness accepts it is up to its
/// [`StdoutReader`](crate::StdoutReader).
///
/// ```
/// use hook_protocol::parse_hook_output;
///
/// assert_eq!(parse_hook_output(r#" {"reason": "no"} "#).unwrap().text("reason"), Some("no"));
/// assert_eq!(parse_hook_output("checking... {}"), None);
/// ```
pub fn parse_hook_output(stdout: &str) -> Option<HookOutput> {
    serde_json::from_str(&crate::mend_surrogates(stdout.trim())).ok()
}
