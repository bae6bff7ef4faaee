//! How a hook's answer is read. Nothing is validated: what does not fit is passed over.

use hook_protocol::{
    Answer, HookOutput, HookProtocol, Loss, LossCause, Permission, Printed, Refusal, Stdout,
    mend_surrogates,
};
use serde_json::Value;

use crate::object::take_field;

const SPECIFIC: &str = HookOutput::SPECIFIC;

const DENY: &str = r#"{"decision":"deny","reason":"…"}"#;

pub(super) fn read(printed: &Printed<'_>, protocol: &HookProtocol) -> Stdout {
    let text = printed.stdout.trim_matches(|char: char| char.is_whitespace() || char == '\u{feff}');
    let parsed = match parse(text) {
        Some(Value::String(inner)) => parse(&inner),
        other => other,
    };
    let Some(value) = parsed else {
        return Stdout::text(text);
    };
    let Ok(output) = serde_json::from_value(value) else {
        let why = "print a JSON object: any other JSON value is ignored";
        return Loss::new(LossCause::InvalidJson, why).into();
    };
    read_object(output, printed.event, protocol).into()
}

fn parse(text: &str) -> Option<Value> {
    serde_json::from_str(&mend_surrogates(text)).ok()
}

fn read_object(mut output: HookOutput, event: &str, protocol: &HookProtocol) -> Answer {
    let unread = take_unread(&mut output);
    if let Some(Value::Array(parts)) = output.get("reason") {
        // JavaScript makes a text of a list by putting commas between its items.
        let joined = parts.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(",");
        output.fields_mut().insert("reason".to_owned(), joined.into());
    }
    let mut answer = Answer::new(output, protocol);
    let output = &answer.output;
    // Beside a refusal that is read, one in another harness's words is a spare.
    let is_spare = |loss: &Loss| answer.block.is_some() && loss.cause == LossCause::MisplacedField;
    let mut ignored: Vec<_> = unread.into_iter().filter(|loss| !is_spare(loss)).collect();
    ignored.extend(mistyped(output));
    answer.ignored.extend(ignored);
    if answer.block.is_none() {
        answer.remark = Refusal::because([output.text("reason")]).reason;
    }
    answer.permission = match (event, output.get("decision")) {
        ("BeforeTool", Some(word)) if word == "ask" => Some(Permission::Ask(None)),
        // On these events any later decision overwrites an earlier one.
        ("BeforeModel" | "AfterModel", Some(_)) if answer.block.is_none() => {
            Some(Permission::Allow)
        }
        _ => None,
    };
    let rewrite = output.specific("tool_input").filter(|input| input.is_object());
    answer.updated_input = rewrite.filter(|_| event == "BeforeTool").cloned();
    answer
}

/// Removes the fields that only other harnesses read, and says so where that loses something.
fn take_unread(output: &mut HookOutput) -> Vec<Loss> {
    let mut losses = Vec::new();
    let flat = take_field(output.fields_mut(), "permissionDecision");
    let has_rewrite = output.specific("tool_input").is_some();
    let mut take = |key| take_field(output.fields_mut().get_mut(SPECIFIC)?.as_object_mut()?, key);
    let (permission, nested, rewrite) =
        (take("permissionDecision"), take("decision"), take("updatedInput"));
    match permission.or(flat).as_ref().and_then(Value::as_str) {
        None | Some("" | "allow" | "approve") => {}
        Some(word) => {
            let cure = if word == "ask" { r#"{"decision":"ask"}"# } else { DENY };
            let why = format!("print {cure}: Gemini CLI does not read `permissionDecision`");
            losses.push(Loss::new(LossCause::MisplacedField, why));
        }
    }
    if nested.is_some_and(|word| word != "allow" && word["behavior"] != "allow") {
        let why = format!("print {DENY}: `decision` is read at the top level only");
        losses.push(Loss::new(LossCause::MisplacedField, why));
    }
    if rewrite.is_some() && !has_rewrite {
        let why = format!("rename `{SPECIFIC}.updatedInput` to `tool_input`");
        losses.push(Loss::new(LossCause::MisplacedField, why));
    }
    losses
}

/// The fields that are in the right place, with a value that means nothing there.
fn mistyped(output: &HookOutput) -> Vec<Loss> {
    const DECISIONS: [&str; 6] = ["", "allow", "approve", "ask", "block", "deny"];
    let mut cures = Vec::new();
    if output.text("decision").is_some_and(|word| !DECISIONS.contains(&word)) {
        cures.push(r#"make `decision` "deny", "ask" or "allow": any other word is ignored"#);
    }
    if output.specific("additionalContext").is_some_and(|context| !context.is_string()) {
        cures.push("make `additionalContext` a string: any other value is ignored");
    }
    if output.text("continue") == Some("false") {
        cures.push("make `continue` `false` without quotes: a string is ignored");
    }
    cures.into_iter().map(|why| Loss::new(LossCause::UnsupportedAnswer, why)).collect()
}
