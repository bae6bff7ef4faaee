//! How stdout is read. Each event has a few top-level fields of its own, and ignores all others.

use hook_protocol::{
    Answer, HookOutput, HookProtocol, Loss, LossCause, Printed, Refusal, Stdout, mend_surrogates,
};
use serde_json::{Map, Value, json};

const SPECIFIC: &str = HookOutput::SPECIFIC;
const CONTEXT: &str = "additionalContext";
const PERMISSION: &str = "permissionDecision";
const PERMISSION_REASON: &str = "permissionDecisionReason";

pub(super) fn read(printed: &Printed<'_>, protocol: &HookProtocol) -> Stdout {
    let lines = printed.stdout.trim_start_matches('\u{feff}').split_inclusive('\n');
    let rest: String = lines.filter(|line| !is_progress(line)).collect();
    let text = rest.trim();
    match serde_json::from_str(&mend_surrogates(text)) {
        Ok(output) => read_object(&output, printed.event, protocol).into(),
        Err(error) if text.starts_with('{') && text.ends_with('}') => {
            let why = format!("print exactly one valid JSON object: this does not parse ({error})");
            Loss::new(LossCause::MalformedJson, why).into()
        }
        Err(_) => Stdout::text(text),
    }
}

/// Whether `line` is one for the user's screen, which is no part of the answer.
fn is_progress(line: &str) -> bool {
    line.contains("\"progress\"")
        && serde_json::from_str::<Value>(line).is_ok_and(|entry| entry["type"] == "progress")
}

fn read_object(output: &HookOutput, event: &str, protocol: &HookProtocol) -> Answer {
    let mut answer = Answer::new(in_usual_form(output, event), protocol);
    match super::native(event) {
        "preToolUse" => answer.remark = reason(output.text(PERMISSION_REASON)),
        "permissionRequest" => {
            answer.remark = reason(output.text("message"));
            if output.get("interrupt") == Some(&Value::Bool(true)) {
                answer.halt = Some(Refusal::default());
            }
        }
        "postToolUse" => {
            let result = output.get("modifiedResult");
            answer.replacement = reason(result.and_then(|it| it["textResultForLlm"].as_str()));
        }
        "userPromptSubmitted" => {
            answer.replacement = reason(output.text("modifiedPrompt"));
            if output.get("handled") == Some(&Value::Bool(true)) {
                let response = Refusal::because([output.text("responseContent")]);
                answer.halt = response.reason.is_some().then_some(response);
            }
        }
        _ => {}
    }
    if super::harness().row(event).is_some_and(|row| row.context.is_empty()) {
        // Where no context is taken, moving it to the top level would be no fix.
        answer.context = answer.context.or(reason(output.specific_text(CONTEXT)));
    }
    answer.ignored = unread(output, event, &answer);
    answer
}

fn reason(text: Option<&str>) -> Option<String> {
    Refusal::because([text]).reason
}

/// The fields of `output` that `event` reads, under the names that most harnesses give them.
fn in_usual_form(output: &HookOutput, event: &str) -> HookOutput {
    // Only this one spelling of one event reads the nested fields, and prefers them.
    let nested = |key| if event == "PreToolUse" { output.specific(key) } else { None };
    let mut usual = HookOutput::default();
    let mut specific = Map::new();
    let mut copy = |key: &str, value: Option<&Value>| {
        specific.extend(value.map(|value| (key.to_owned(), value.clone())));
    };
    let context = nested(CONTEXT).or(output.get(CONTEXT));
    copy(
        CONTEXT,
        context.map(|it| it.as_str().map_or(it.to_string().into(), Value::from)).as_ref(),
    );
    match super::native(event) {
        "preToolUse" => {
            let word = nested(PERMISSION).or(output.get(PERMISSION));
            copy(PERMISSION, word.filter(|it| *it == "allow" || *it == "ask" || *it == "deny"));
            copy(PERMISSION_REASON, nested(PERMISSION_REASON).or(output.get(PERMISSION_REASON)));
            let input = nested("updatedInput").or(output.get("modifiedArgs"));
            let decoded = input.and_then(|it| serde_json::from_str::<Value>(it.as_str()?).ok());
            copy("updatedInput", decoded.as_ref().or(input));
        }
        "permissionRequest" => {
            if let Some(word @ ("allow" | "deny")) = output.text("behavior") {
                copy(
                    "decision",
                    Some(&json!({"behavior": word, "message": output.get("message")})),
                );
            }
        }
        "agentStop" | "subagentStop" if output.text("decision") == Some("allow") => {
            usual.fields_mut().insert("decision".to_owned(), "allow".into());
        }
        _ if output.text("decision") == Some("block") => {
            if let Some(reason) = reason(output.text("reason")) {
                usual.fields_mut().insert("decision".to_owned(), "block".into());
                usual.fields_mut().insert("reason".to_owned(), reason.into());
            }
        }
        _ => {}
    }
    usual.fields_mut().insert(SPECIFIC.to_owned(), specific.into());
    usual
}

/// What `output` asks for in vain. A field beside one that does the same job is a spare.
fn unread(output: &HookOutput, event: &str, answer: &Answer) -> Vec<Loss> {
    let mut losses = Vec::new();
    let is_decided = answer.block.is_some() || answer.permission.is_some();
    if !is_decided && let Some(field) = refusing_field(output) {
        let why = format!("{}: {event} ignores this `{field}`", way_to_block(event));
        losses.push(Loss::new(LossCause::MisplacedField, why));
    }
    if answer.block.is_none() && output.get("continue") == Some(&Value::Bool(false)) {
        let why = format!("{}: Copilot CLI ignores `continue: false`", way_to_block(event));
        losses.push(Loss::new(LossCause::HaltIgnored, why));
    }
    if answer.context.is_none() && reason(output.specific_text(CONTEXT)).is_some() {
        let why = format!("put `{CONTEXT}` at the top level too: {event} ignores `{SPECIFIC}`");
        losses.push(Loss::new(LossCause::MisplacedField, why));
    }
    let rewrite = output.specific("updatedInput").or(output.get("updatedInput"));
    if answer.updated_input.is_none() && rewrite.is_some() {
        let why =
            format!("put the input in a top-level `modifiedArgs`: {event} ignores this field");
        losses.push(Loss::new(LossCause::MisplacedField, why));
    }
    losses
}

/// The first field of `output` that refuses or asks in the words of any harness.
fn refusing_field(output: &HookOutput) -> Option<String> {
    let refuses = |value: &Value| {
        let word = value.as_str().or(value["behavior"].as_str()).unwrap_or_default();
        ["deny", "block", "ask"].iter().any(|known| word.eq_ignore_ascii_case(known))
    };
    for key in [PERMISSION, "decision", "behavior"] {
        if output.get(key).is_some_and(refuses) {
            return Some(key.to_owned());
        }
        if output.specific(key).is_some_and(refuses) {
            return Some(format!("{SPECIFIC}.{key}"));
        }
    }
    None
}

fn way_to_block(event: &str) -> String {
    let row = super::harness().row(event);
    match row.and_then(|row| row.block_example) {
        Some(example) => format!("print {example}"),
        None if row.is_some_and(|row| !row.block_decision.is_empty()) => {
            r#"to object, print {"decision":"block","reason":"…"}"#.to_owned()
        }
        None => "move the check to an event that can block".to_owned(),
    }
}
