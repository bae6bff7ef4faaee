use serde_json::Value;

use crate::decision::stated_decision;
use crate::{BlockMechanism, Decision, HookOutput, HookProtocol, Loss, LossCause, decide_hook};

/// A hook's stdout, and what a [`StdoutReader`](crate::StdoutReader) may need to know about it.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Printed<'a> {
    /// The name of the event.
    pub event: &'a str,
    /// The tool, on a tool event.
    pub tool: Option<&'a str>,
    /// Whether the hook is configured to run in the background.
    pub background: bool,
    /// What the hook printed.
    pub stdout: &'a str,
}

impl<'a> Printed<'a> {
    /// What a hook in the foreground printed on `event`.
    pub fn new(event: &'a str, stdout: &'a str) -> Self {
        Self { event, tool: None, background: false, stdout }
    }
}

/// What a harness makes of a hook's stdout.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Stdout {
    /// Nothing.
    Empty,
    /// Plain text.
    Text(String),
    /// An answer that it accepts.
    Answer(Box<Answer>),
    /// Something that it throws away whole.
    Discarded(Loss),
}

impl Stdout {
    /// Plain text, or nothing if `text` is empty.
    pub fn text(text: &str) -> Self {
        if text.is_empty() { Self::Empty } else { Self::Text(text.to_owned()) }
    }
}

impl From<Answer> for Stdout {
    fn from(answer: Answer) -> Self {
        Self::Answer(Box::new(answer))
    }
}

impl From<Loss> for Stdout {
    fn from(loss: Loss) -> Self {
        Self::Discarded(loss)
    }
}

/// A block or a halt.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// The text that goes with it.
    pub reason: Option<String>,
}

impl Refusal {
    /// A refusal with the first of `reasons` that is not empty.
    pub fn because<'a>(reasons: impl IntoIterator<Item = Option<&'a str>>) -> Self {
        let reason = reasons.into_iter().flatten().find(|reason| !reason.is_empty());
        Self { reason: reason.map(str::to_owned) }
    }
}

/// A decision on a tool call, short of refusing it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Permission {
    /// Run it without a prompt.
    Allow,
    /// Have the user decide, for this reason.
    Ask(Option<String>),
    /// End the turn and leave the call for later.
    Defer,
}

/// What a hook's JSON says, in words that all harnesses share.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// The part of the JSON that the harness reads.
    pub output: HookOutput,
    /// It refuses the action, or objects to its result.
    pub block: Option<Refusal>,
    /// It wants the turn to end.
    pub halt: Option<Refusal>,
    /// A reason that it gives without refusing, which some harnesses pass on with a refusal.
    pub remark: Option<String>,
    /// Its decision on a tool call.
    pub permission: Option<Permission>,
    /// Its context for the model.
    pub context: Option<String>,
    /// Other text that the harness gives the model wherever it gives context.
    pub extra_text: Option<String>,
    /// A text that it offers in the place of the prompt or the tool's result. The last one counts.
    pub replacement: Option<String>,
    /// The input that it offers for the tool.
    pub updated_input: Option<Value>,
    /// It has moved itself to the background.
    pub background: bool,
    /// The parts of the JSON that the harness passes over.
    pub ignored: Vec<Loss>,
}

impl Answer {
    /// Reads the usual fields of `output`. A harness's reader then amends what differs there.
    pub fn new(output: HookOutput, protocol: &HookProtocol) -> Self {
        let used = decide_hook(None, Some(&output), protocol).blocked_by;
        let permission_reason = output.specific_text("permissionDecisionReason");
        let denies_call = output
            .specific_text("permissionDecision")
            .is_some_and(|word| protocol.deny_decision_values.contains(&word));
        let block = used.contains(&BlockMechanism::DenyDecision).then(|| {
            Refusal::because([
                permission_reason.filter(|_| denies_call),
                output.specific("decision").and_then(|decision| decision["message"].as_str()),
                output.text("reason"),
            ])
        });
        let halt = used
            .contains(&BlockMechanism::HaltField)
            .then(|| Refusal::because([output.text("stopReason")]));
        let permission = match stated_decision(&output) {
            Some(Decision::Allow | Decision::Approve) => Some(Permission::Allow),
            Some(Decision::Ask) => Some(Permission::Ask(permission_reason.map(str::to_owned))),
            Some(Decision::Defer) => Some(Permission::Defer),
            Some(Decision::Deny | Decision::Block) | None => None,
        };
        let context = output.specific_text("additionalContext").filter(|text| !text.is_empty());
        Self {
            block,
            halt,
            permission,
            context: context.map(str::to_owned),
            updated_input: output.specific("updatedInput").cloned(),
            ignored: misplaced_fields(&output),
            output,
            ..Self::default()
        }
    }
}

/// Finds fields that were plainly meant for the harness, in a place where none looks.
fn misplaced_fields(output: &HookOutput) -> Vec<Loss> {
    const SPECIFIC: [&str; 3] = ["additionalContext", "permissionDecision", "updatedInput"];
    const TOP_LEVEL: [&str; 2] = ["decision", "continue"];
    let says_something = |value: &Value| !matches!(value.as_str(), Some("" | "allow" | "approve"));
    let nested = HookOutput::SPECIFIC;
    let mut cures = Vec::new();
    for (key, _) in output.fields().iter().filter(|(_, value)| says_something(value)) {
        let meant =
            |names: &[&'static str]| names.iter().copied().find(|name| resembles(key, name));
        if let Some(field) = meant(&SPECIFIC).filter(|field| output.specific(field).is_none()) {
            cures.push(format!(
                "move `{key}` into `{nested}` as `{field}`, beside `hookEventName`: \
                 it is not read at the top level"
            ));
        } else if let Some(field) = meant(&[nested]).or(meant(&TOP_LEVEL))
            && output.get(field).is_none()
            && key != field
        {
            cures.push(format!("rename `{key}` to `{field}`"));
        }
    }
    let specific = output.get(nested).and_then(Value::as_object);
    for (key, value) in specific.into_iter().flatten().filter(|(_, value)| says_something(value)) {
        let meant = SPECIFIC.into_iter().find(|name| resembles(key, name));
        if let Some(field) = meant.filter(|field| key != field && output.specific(field).is_none())
        {
            cures.push(format!("rename `{nested}.{key}` to `{field}`"));
        } else if TOP_LEVEL.contains(&key.as_str())
            && (value.is_string() || *value == Value::Bool(false))
            && output.get(key).is_none()
            && output.specific("permissionDecision").is_none()
        {
            cures.push(format!("move `{key}` out of `{nested}`: it is read at the top level only"));
        }
    }
    cures.into_iter().map(|why| Loss::new(LossCause::MisplacedField, why)).collect()
}

/// Whether `key` is `name` in another case, or with separators.
fn resembles(key: &str, name: &str) -> bool {
    let letters = key.chars().filter(char::is_ascii_alphanumeric);
    letters.map(|char| char.to_ascii_lowercase()).eq(name.chars().map(|c| c.to_ascii_lowercase()))
}
