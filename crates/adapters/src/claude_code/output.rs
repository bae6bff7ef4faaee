//! How stdout is classified, validated and read.

use hook_protocol::{
    Answer, HookOutput, HookProtocol, Loss, LossCause, Printed, Refusal, Stdout, mend_surrogates,
};
use serde_json::Value;

use crate::object::take_field;
use crate::shape::Shape::{Any, Bool, Object, OneOf, Text};
use crate::shape::{Field, ShapeError, Strictness};

const SPECIFIC: &str = HookOutput::SPECIFIC;

const TOP_LEVEL: &[Field] = &[
    Field::optional("continue", Bool),
    Field::optional("suppressOutput", Bool),
    Field::optional("decision", OneOf(&["approve", "block"])),
    Field::optional("reason", Text),
    Field::optional("stopReason", Text),
    Field::optional("systemMessage", Text),
    Field::optional("terminalSequence", Text),
    Field::optional(SPECIFIC, Object(&[Field::required("hookEventName", Text)])),
];

const CONTEXT: Field = Field::optional("additionalContext", Text);

const PRE_TOOL_USE: &[Field] = &[
    CONTEXT,
    Field::optional("permissionDecision", OneOf(&["allow", "deny", "ask", "defer"])),
    Field::optional("permissionDecisionReason", Text),
    Field::optional("updatedInput", Object(&[])),
];

const PERMISSION: &[Field] = &[
    Field::optional("permissionDecision", OneOf(&["allow", "deny", "ask"])),
    Field::optional("permissionDecisionReason", Text),
];

const ELICITATION: &[Field] = &[
    Field::optional("action", OneOf(&["accept", "decline", "cancel"])),
    Field::optional("content", Object(&[])),
];

const WORKTREE_CREATE: &[Field] = &[Field::required("worktreePath", Text)];

const POST_TOOL_USE: &[Field] = &[
    CONTEXT,
    Field::optional("updatedToolOutput", Any),
    Field::optional("updatedMCPToolOutput", Any),
    Field::optional("classifierContext", Text),
];

const TITLE: Field = Field::optional("sessionTitle", Text);
const WATCH_PATHS: Field = Field::optional("watchPaths", Any);
const SUPPRESS_PROMPT: Field = Field::optional("suppressOriginalPrompt", Bool);

const SESSION_START: &[Field] = &[
    CONTEXT,
    TITLE,
    WATCH_PATHS,
    Field::optional("initialUserMessage", Text),
    Field::optional("reloadSkills", Bool),
];

const PERMISSION_DENIED: &[Field] = &[Field::optional("retry", Bool)];
const MESSAGE_DISPLAY: &[Field] = &[Field::optional("displayContent", Text)];

const PERMISSION_REQUEST: &[Field] = &[Field::required(
    "decision",
    Object(&[
        Field::required("behavior", OneOf(&["allow", "deny"])),
        Field::optional("interrupt", Bool),
        Field::optional("message", Text),
        Field::optional("updatedInput", Object(&[])),
    ]),
)];

/// The fields of `hookSpecificOutput` that are read for `event`, or `None` if it may not name it.
fn specific_fields(event: &str) -> Option<&'static [Field]> {
    match event {
        "PreToolUse" => Some(PRE_TOOL_USE),
        "PostToolUse" => Some(POST_TOOL_USE),
        "PermissionRequest" => Some(PERMISSION_REQUEST),
        "PreSkillShellCommand" | "PreModelSwitch" => Some(PERMISSION),
        "Elicitation" | "ElicitationResult" => Some(ELICITATION),
        "WorktreeCreate" => Some(WORKTREE_CREATE),
        "PreCompact" | "PostCompact" | "TaskCreated" | "TaskCompleted" | "SessionEnd"
        | "StopFailure" | "InstructionsLoaded" | "ConfigChange" | "WorktreeRemove"
        | "Interrupt" | "DirectoryAdded" => None,
        "SessionStart" => Some(SESSION_START),
        "UserPromptSubmit" => Some(&[CONTEXT, TITLE, SUPPRESS_PROMPT]),
        "UserPromptExpansion" => Some(&[CONTEXT, SUPPRESS_PROMPT]),
        "PermissionDenied" => Some(PERMISSION_DENIED),
        "MessageDisplay" => Some(MESSAGE_DISPLAY),
        "CwdChanged" | "FileChanged" => Some(&[WATCH_PATHS]),
        _ => super::harness().events().any(|known| known == event).then_some(&[CONTEXT]),
    }
}

pub(super) fn read(printed: &Printed<'_>, protocol: &HookProtocol) -> Stdout {
    let text = printed.stdout.trim_matches(|char: char| char.is_whitespace() || char == '\u{feff}');
    let first_line = text.lines().next().unwrap_or_default();
    if printed.background
        || (first_line.contains("\"async\"")
            && parse(first_line).is_some_and(|line| is_announcement(&line)))
    {
        return read_background(text, protocol).into();
    }
    if !(text.starts_with('{') && text.ends_with('}')) {
        return Stdout::text(text);
    }
    match serde_json::from_str(&mend_surrogates(text)) {
        Ok(output) => {
            read_object(output, printed, protocol).map_or_else(Stdout::from, Stdout::from)
        }
        Err(_) if is_log(text) => Stdout::text(text),
        Err(error) => {
            let why = format!("print exactly one valid JSON object: this does not parse ({error})");
            Loss::new(LossCause::MalformedJson, why).into()
        }
    }
}

fn parse(text: &str) -> Option<HookOutput> {
    serde_json::from_str(&mend_surrogates(text)).ok()
}

fn is_announcement(output: &HookOutput) -> bool {
    output.get("async") == Some(&Value::Bool(true))
}

/// Whether each line is an object with no key of an answer.
fn is_log(text: &str) -> bool {
    let is_entry = |line| {
        parse(line).is_some_and(|entry| {
            TOP_LEVEL.iter().all(|field| !entry.fields().contains_key(field.name()))
        })
    };
    text.lines().filter(|line| !line.trim().is_empty()).all(is_entry)
}

/// In the background nothing is validated, and `systemMessage` goes to the model.
fn read_background(text: &str, protocol: &HookProtocol) -> Answer {
    let mut candidates = std::iter::once(text).chain(text.lines()).filter_map(parse);
    let found = candidates.find(|output| !is_announcement(output));
    let only_announces = parse(text).is_some_and(|output| output.fields().len() == 1);
    let is_lost = found.is_none() && !text.is_empty() && !only_announces;
    let mut answer = Answer::new(found.unwrap_or_default(), protocol);
    answer.background = true;
    answer.extra_text =
        answer.output.text("systemMessage").filter(|text| !text.is_empty()).map(str::to_owned);
    if is_lost {
        let why = "print the text as `hookSpecificOutput.additionalContext`, in a JSON line of its \
                   own, or drop `async`: no other stdout is read from the background";
        answer.ignored.push(Loss::new(LossCause::Background, why));
    }
    answer
}

fn read_object(
    mut output: HookOutput,
    printed: &Printed<'_>,
    protocol: &HookProtocol,
) -> Result<Answer, Loss> {
    let event = printed.event;
    let named = validate(&output, event)?;
    let mut ignored = Vec::new();
    if let Some(named) = named.filter(|named| named != event) {
        let why = format!(
            "set `hookEventName` to \"{event}\", not \"{named}\": the answer is for another event"
        );
        let loss = Loss::new(LossCause::WrongEventName, why);
        let ignores_name = matches!(event, "PreCompact" | "PostCompact" | "WorktreeCreate");
        if output.text("decision") != Some("block") && !ignores_name {
            return Err(loss);
        }
        take_field(output.fields_mut(), SPECIFIC);
        ignored.push(loss);
    }
    ignored.extend(drop_foreign_fields(&mut output, event));
    let mut answer = Answer::new(output, protocol);
    answer.ignored.extend(ignored);
    match event {
        "PermissionRequest" => read_prompt_answer(&mut answer),
        "Elicitation" | "ElicitationResult" => read_elicitation_answer(&mut answer),
        "PostToolUse" => read_tool_output(&mut answer, printed.tool),
        _ => {}
    }
    Ok(answer)
}

/// Checks the schema, and returns the event that the answer names.
fn validate(output: &HookOutput, event: &str) -> Result<Option<String>, Loss> {
    let invalid = |cure: String| {
        Loss::new(LossCause::InvalidJson, format!("{cure}: one bad field voids the whole answer"))
    };
    let explain = |error: ShapeError| match error {
        ShapeError::Missing(path) if path.ends_with("hookEventName") => invalid(name_cure(event)),
        other => invalid(other.to_string()),
    };
    let lenient = Strictness::IgnoreUnknownKeys;
    lenient.check(output.fields(), "", &[TOP_LEVEL]).map_err(explain)?;
    let Some(specific) = output.get(SPECIFIC).and_then(Value::as_object) else {
        return Ok(None);
    };
    let named = output.specific_text("hookEventName").unwrap_or_default();
    let fields = specific_fields(named).ok_or_else(|| invalid(name_cure(event)))?;
    lenient.check(specific, SPECIFIC, &[fields]).map_err(explain)?;
    Ok(Some(named.to_owned()))
}

fn name_cure(event: &str) -> String {
    if specific_fields(event).is_some() {
        format!("set `{SPECIFIC}.hookEventName` to \"{event}\"")
    } else {
        format!("remove `{SPECIFIC}`, which {event} does not take")
    }
}

/// Removes the fields that only other events read, and says so where that loses something.
fn drop_foreign_fields(output: &mut HookOutput, event: &str) -> Vec<Loss> {
    let mut dropped = Vec::new();
    if let Some(specific) = output.fields_mut().get_mut(SPECIFIC).and_then(Value::as_object_mut) {
        let own = specific_fields(event).unwrap_or_default();
        for key in ["permissionDecision", "updatedInput", "decision"] {
            if own.iter().all(|field| field.name() != key) {
                let value = take_field(specific, key).filter(|value| value != "allow");
                dropped.extend(value.map(|_| format!("{SPECIFIC}.{key}")));
            }
        }
    }
    if event == "PermissionRequest" {
        for key in ["decision", "continue"] {
            let value = take_field(output.fields_mut(), key).filter(|value| value != true);
            dropped.extend(value.map(|_| key.to_owned()));
        }
    }
    let cure = match event {
        "PermissionRequest" => {
            r#"answer with `hookSpecificOutput.decision`, as {"behavior":"deny","message":"…"}"#
        }
        "PreToolUse" => "answer with `hookSpecificOutput.permissionDecision`",
        _ => r#"to object, answer with a top-level {"decision":"block","reason":"…"}"#,
    };
    let loss = |key| {
        Loss::new(LossCause::MisplacedField, format!("{cure}: {event} does not read `{key}`"))
    };
    dropped.into_iter().map(loss).collect()
}

fn read_prompt_answer(answer: &mut Answer) {
    let decision = answer.output.specific("decision").cloned().unwrap_or_default();
    if answer.block.is_none() {
        answer.updated_input = decision.get("updatedInput").cloned();
    } else if decision["interrupt"] == true {
        (answer.block, answer.halt) = (None, Some(Refusal::default()));
    } else {
        answer.block = Some(Refusal::because([decision["message"].as_str()]));
    }
}

fn read_elicitation_answer(answer: &mut Answer) {
    if matches!(answer.output.specific_text("action"), Some("decline" | "cancel")) {
        answer.block.get_or_insert_default();
    }
}

/// A new result for the tool counts only if it has the shape of the real one.
fn read_tool_output(answer: &mut Answer, tool: Option<&str>) {
    let Some(replacement) = answer.output.specific("updatedToolOutput") else {
        return;
    };
    answer.extra_text = match (tool, replacement) {
        (Some("Bash"), result) => result["stdout"]
            .as_str()
            .zip(result["stderr"].as_str())
            .filter(|_| result["interrupted"].is_boolean())
            .map(|(stdout, stderr)| format!("{stdout}\n{stderr}").trim().to_owned()),
        (Some(tool), Value::String(text)) => tool.starts_with("mcp__").then(|| text.clone()),
        (_, result) => Some(result.to_string()),
    };
    if answer.extra_text.is_none() {
        let why = "give `updatedToolOutput` the shape of the event's `tool_response`: \
                   any other is ignored";
        answer.ignored.push(Loss::new(LossCause::UnsupportedAnswer, why));
    }
}
