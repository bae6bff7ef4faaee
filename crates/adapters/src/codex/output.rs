//! How stdout is classified, validated and read.

use hook_protocol::{Answer, HookOutput, HookProtocol, Loss, LossCause, Printed, Refusal, Stdout};
use serde_json::Value;

use crate::shape::Shape::{Any, Bool, Object, OneOf, Text};
use crate::shape::{Field, ShapeError, Strictness};

const SPECIFIC: &str = HookOutput::SPECIFIC;

const EVERYWHERE: &[Field] = &[
    Field::optional("continue", Bool),
    Field::optional("stopReason", Text),
    Field::optional("suppressOutput", Bool),
    Field::optional("systemMessage", Text),
];

const BLOCK: Field = Field::optional("decision", OneOf(&["block"]));
const REASON: Field = Field::optional("reason", Text);
const CONTEXT: Field = Field::optional("additionalContext", Text);

/// Any of these names will do, on any event.
const NAME: Field = Field::required(
    "hookEventName",
    OneOf(&[
        "PreToolUse",
        "PermissionRequest",
        "PostToolUse",
        "UserPromptSubmit",
        "SessionStart",
        "Stop",
        "SubagentStart",
        "SubagentStop",
        "PreCompact",
        "PostCompact",
        "Interrupt",
    ]),
);

const ONLY_CONTEXT: Field = Field::optional(SPECIFIC, Object(&[NAME, CONTEXT]));

const PRE_TOOL_USE: &[Field] = &[
    Field::optional("decision", OneOf(&["block", "approve"])),
    REASON,
    Field::optional(
        SPECIFIC,
        Object(&[
            NAME,
            CONTEXT,
            Field::optional("permissionDecision", OneOf(&["deny", "allow", "ask"])),
            Field::optional("permissionDecisionReason", Text),
            Field::optional("updatedInput", Any),
        ]),
    ),
];

const POST_TOOL_USE: &[Field] = &[
    BLOCK,
    REASON,
    Field::optional(
        SPECIFIC,
        Object(&[NAME, CONTEXT, Field::optional("updatedMCPToolOutput", Any)]),
    ),
];

const PROMPT_DECISION: &[Field] = &[
    Field::required("behavior", OneOf(&["allow", "deny"])),
    Field::optional("interrupt", Bool),
    Field::optional("message", Text),
    Field::optional("updatedInput", Any),
    Field::optional("updatedPermissions", Any),
];

const PERMISSION_REQUEST: &[Field] = &[Field::optional(
    SPECIFIC,
    Object(&[NAME, Field::optional("decision", Object(PROMPT_DECISION))]),
)];

fn own_fields(event: &str) -> &'static [Field] {
    match event {
        "PreToolUse" => PRE_TOOL_USE,
        "PostToolUse" => POST_TOOL_USE,
        "PermissionRequest" => PERMISSION_REQUEST,
        "UserPromptSubmit" => &[BLOCK, REASON, ONLY_CONTEXT],
        "SessionStart" | "SubagentStart" => &[ONLY_CONTEXT],
        "Stop" | "SubagentStop" => &[BLOCK, REASON],
        _ => &[],
    }
}

pub(super) fn read(printed: &Printed<'_>, protocol: &HookProtocol) -> Stdout {
    let (event, text) = (printed.event, printed.stdout.trim());
    if text.starts_with(['{', '[']) {
        read_json(text, printed, protocol).map_or_else(Stdout::from, Stdout::from)
    } else if matches!(event, "Stop" | "SubagentStop") && !text.is_empty() {
        let why = format!(
            "print {} alone, or nothing: on {event}, plain stdout fails the hook",
            r#"{"decision":"block","reason":"…"}"#
        );
        Loss::new(LossCause::PlainStdoutIgnored, why).into()
    } else {
        Stdout::text(text)
    }
}

fn read_json(text: &str, printed: &Printed<'_>, protocol: &HookProtocol) -> Result<Answer, Loss> {
    let event = printed.event;
    let mut output: HookOutput = serde_json::from_str(text).map_err(|error| {
        let why = format!(
            "print exactly one valid JSON object, or text that does not start with `{{` or `[`: \
             this does not parse as one ({error})"
        );
        Loss::new(LossCause::MalformedJson, why)
    })?;
    let checked =
        Strictness::RejectUnknownKeys.check(output.fields(), "", &[EVERYWHERE, own_fields(event)]);
    checked.map_err(|error| invalid(&error, event))?;
    if event == "PreToolUse" && decides_on_call(&output) {
        output.fields_mut().retain(|key, _| key != "decision" && key != "reason");
    }
    let halts = output.get("continue") == Some(&Value::Bool(false));
    let unsupported =
        unsupported(&output, event, halts).filter(|_| !printed.background).map(|cure| {
            Loss::new(
                LossCause::UnsupportedAnswer,
                format!("{cure}: Codex fails the hook on this answer"),
            )
        });
    let mut answer = Answer::new(output, protocol);
    if let Some(loss) = unsupported {
        if !halts || matches!(event, "PreToolUse" | "PermissionRequest") {
            return Err(loss);
        }
        answer.context = None;
        answer.ignored.push(loss);
    }
    if halts {
        answer.block = None;
        answer.halt = Some(Refusal::because(
            ["reason", "stopReason"].map(|key| said(answer.output.text(key))),
        ));
    }
    if event == "PreToolUse" {
        // A rewrite must say `allow`, but grants nothing.
        answer.permission = None;
    }
    Ok(answer)
}

fn invalid(error: &ShapeError, event: &str) -> Loss {
    let cure = match error {
        ShapeError::Missing(path) | ShapeError::Wrong { path, .. }
            if path.ends_with("hookEventName") =>
        {
            format!("set `{path}` to \"{event}\"")
        }
        ShapeError::Unknown(key) if key == "additionalContext" => {
            format!("move `{key}` into `{SPECIFIC}`, beside `hookEventName`")
        }
        other => other.to_string(),
    };
    Loss::new(LossCause::InvalidJson, format!("{cure}: one bad field voids the whole answer"))
}

fn said(text: Option<&str>) -> Option<&str> {
    text.filter(|text| !text.trim().is_empty())
}

fn decides_on_call(output: &HookOutput) -> bool {
    ["permissionDecision", "permissionDecisionReason", "updatedInput"]
        .iter()
        .any(|key| output.specific(key).is_some())
}

/// The fix for an answer that has the right shape and is refused all the same.
fn unsupported(output: &HookOutput, event: &str, halts: bool) -> Option<&'static str> {
    let guards_call = matches!(event, "PreToolUse" | "PermissionRequest");
    let is_tool_event = guards_call || event == "PostToolUse";
    let decision = output.text("decision");
    let prompt_answer = output.specific("decision").unwrap_or(&Value::Null);
    let rules = [
        (guards_call && halts, "deny the call instead of printing `continue: false`"),
        (guards_call && output.get("stopReason").is_some(), "remove `stopReason`"),
        (
            is_tool_event && output.get("suppressOutput") == Some(&Value::Bool(true)),
            "remove `suppressOutput`",
        ),
        (decision == Some("approve"), "print nothing to let the call through, not `approve`"),
        (
            decision == Some("block") && said(output.text("reason")).is_none(),
            "give the block a `reason`",
        ),
        (
            is_tool_event && decision.is_none() && !halts && output.get("reason").is_some(),
            "add `\"decision\": \"block\"` to the `reason`, or remove it",
        ),
        (output.specific("updatedMCPToolOutput").is_some(), "remove `updatedMCPToolOutput`"),
        (prompt_answer["interrupt"] == true, "remove `interrupt`"),
        (!prompt_answer["updatedInput"].is_null(), "rewrite the input on PreToolUse instead"),
        (!prompt_answer["updatedPermissions"].is_null(), "remove `updatedPermissions`"),
    ];
    let broken = rules.into_iter().find_map(|(applies, cure)| applies.then_some(cure));
    broken.or_else(|| decides_on_call(output).then(|| unsupported_decision(output))?)
}

fn unsupported_decision(output: &HookOutput) -> Option<&'static str> {
    let rewrites = output.specific("updatedInput").is_some();
    let has_reason = said(output.specific_text("permissionDecisionReason")).is_some();
    match output.specific_text("permissionDecision") {
        Some("deny") if rewrites => Some("remove `updatedInput` from the deny"),
        Some("deny") if !has_reason => Some("give the deny a `permissionDecisionReason`"),
        Some("allow") if !rewrites => {
            Some("print nothing to let the call through, not a bare `allow`")
        }
        Some("deny" | "allow") => None,
        Some(_) => Some("answer `deny` with a reason, since `ask` is not supported"),
        None => Some("add a `permissionDecision`: `deny` to a reason, `allow` to `updatedInput`"),
    }
}
