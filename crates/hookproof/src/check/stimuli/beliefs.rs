//! What a hook may believe about its event that is not so.
//!
//! A belief repeats a fact of the real event under the name that the hook looks for. If the hook
//! reacts only then, it is looking in the wrong place.

use std::collections::BTreeSet;
use std::fmt;

use hook_protocol::HookInput;
use serde_json::{Value, json};

use super::fact::Fact;
use super::{Act, Action, Setup, transcript};
use crate::check::code::Code;
use crate::pattern;
use crate::project::Hook;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::check) enum Belief {
    /// The event, its tool input or its tool response has this field.
    Field(String, Fact),
    /// This environment variable is set.
    Variable(String, Fact),
    /// The hook is given an argument.
    Argument,
    /// This field has this value.
    Value(&'static str, String),
    /// `file_path` is relative to the project.
    RelativePath,
    /// The tool's response is its bare output.
    TextResponse,
    /// The event's JSON has a space after each colon.
    SpacedJson,
    /// The event's JSON has no backslash for `echo` to interpret.
    NoEscapes,
    /// The file on disk already has the change that the tool is about to make.
    FileChanged,
    /// An entry of the transcript has its role and content at the top, the content `as_text`.
    FlatTranscript { as_text: bool },
}

impl Belief {
    /// Makes `setup`, which spells out `action`, agree with the belief.
    pub(in crate::check) fn apply(&self, hook: Hook<'_>, action: &Action, setup: &mut Setup) {
        let Setup { event, variables, line, files, .. } = setup;
        let value = |fact: Fact, event: &HookInput| {
            fact.value(event, &action.act, action.subject.as_deref())
        };
        let as_text =
            |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        match self {
            Self::Field(name, fact) => {
                let Some(value) = value(*fact, event) else {
                    return;
                };
                let holder = match fact {
                    Fact::Path | Fact::Command | Fact::Text => "tool_input",
                    Fact::Output | Fact::ExitCode => "tool_response",
                    _ => "",
                };
                match event.fields_mut().get_mut(holder) {
                    Some(Value::Object(fields)) => {
                        fields.entry(name).or_insert(value.clone());
                    }
                    Some(bare) => *bare = json!({ name: value }),
                    None => {}
                }
                event.fields_mut().entry(name).or_insert(value);
            }
            Self::Variable(name, fact) => {
                variables.extend(value(*fact, event).map(|value| (name.clone(), as_text(value))));
            }
            Self::Argument => {
                let main = [Fact::Path, Fact::Command, Fact::Text]
                    .into_iter()
                    .find_map(|fact| value(fact, event));
                let word = crate::terminal::shell_word(&main.map(as_text).unwrap_or_default());
                *line = if line.contains("$1") {
                    format!("set -- {word}; {line}")
                } else {
                    format!("{line} {word}")
                };
            }
            Self::Value(field, value) => {
                drop(event.fields_mut().insert((*field).to_owned(), json!(value)));
            }
            Self::RelativePath => {
                if let (Act::File { path, .. }, Some(input)) =
                    (&action.act, event.fields_mut().get_mut("tool_input"))
                {
                    input
                        .get_mut("file_path")
                        .into_iter()
                        .for_each(|value| *value = json!(path.to_string_lossy()));
                }
            }
            Self::TextResponse => {
                let output =
                    value(Fact::Output, event).filter(|_| event.get("tool_response").is_some());
                event.fields_mut().extend(output.map(|text| ("tool_response".to_owned(), text)));
            }
            Self::SpacedJson => *line = format!("sed 's/\":/\": /g' | {{ {line}\n}}"),
            Self::NoEscapes => event.fields_mut().values_mut().for_each(remove_escapes),
            Self::FileChanged => {
                if let Act::File { path, clean, added } = &action.act {
                    files.push((path.clone(), format!("{clean}{added}")));
                }
            }
            Self::FlatTranscript { as_text } => {
                let real = action.transcript(hook, event, &setup.session);
                files.extend(
                    real.map(|(path, text)| (path, transcript::flattened(&text, *as_text))),
                );
            }
        }
    }
}

fn remove_escapes(value: &mut Value) {
    match value {
        Value::String(text) => *text = text.replace(['\n', '\t', '\\'], " "),
        Value::Object(fields) => fields.values_mut().for_each(remove_escapes),
        Value::Array(items) => items.iter_mut().for_each(remove_escapes),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

impl fmt::Display for Belief {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(name, _) => write!(f, "the field `{name}`"),
            Self::Variable(name, _) => write!(f, "the variable `{name}`"),
            Self::Argument => write!(f, "an argument"),
            Self::Value(field, value) => write!(f, "`{field}` equal to \"{value}\""),
            Self::RelativePath => write!(f, "a relative `file_path`"),
            Self::TextResponse => write!(f, "a `tool_response` that is text"),
            Self::SpacedJson => write!(f, "a space after each colon"),
            Self::NoEscapes => write!(f, "JSON without escapes"),
            Self::FileChanged => write!(f, "the new content on disk"),
            Self::FlatTranscript { .. } => write!(f, "flat entries in the transcript"),
        }
    }
}

/// Whether `name` sounds like a variable in which a harness passes the event. None does.
pub(in crate::check) fn is_phantom_variable(name: &str) -> bool {
    let fact = Fact::named(name, true).or(Fact::named(name, false));
    pattern!(r"^(CLAUDE|CODEX|TOOL|HOOK|USER|FILE|EDITED|CHANGED)_|^(FILE|PROMPT)$").is_match(name)
        && fact.is_some_and(|fact| fact != Fact::Project)
}

/// The beliefs that the hook's text suggests and that `event` does not bear out.
pub(in crate::check) fn beliefs(hook: Hook<'_>, code: &Code, event: &HookInput) -> Vec<Belief> {
    let (text, on_tool) = (&code.text, event.tool_name().is_some());
    let mut beliefs = BTreeSet::new();
    for name in code.looked_up() {
        let is_top_level = event.get(name).is_some();
        let is_nested = ["tool_input", "tool_response"].iter().any(|holder| {
            event.get(holder).is_some_and(|held| held.get(name).is_some()) && code.mentions(holder)
        });
        let is_call = name == "tool"
            && pattern!(r#"tool["']?[\])]?\??(\.|\[["'])(name|input)"#).is_match(text);
        let fact = if is_call { Some(Fact::Call) } else { Fact::named(name, on_tool) };
        if let Some(fact) =
            fact.filter(|_| !is_top_level && !is_nested && !name.starts_with(char::is_uppercase))
        {
            beliefs.insert(Belief::Field(name.to_owned(), fact));
        }
    }
    let set = hook.variables(event, &hook.session(hook.project));
    for found in
        pattern!(r#"(?:\$\{?|env\.|env(?:iron)?(?:\.get)?[\[(]\\?["']|ENV\[["'])([A-Z][A-Z_]+)"#)
            .captures_iter(text)
    {
        let name = &found[1];
        let is_assigned = text.match_indices(&format!("{name}=")).any(|(at, _)| {
            !text[at..].lines().next().unwrap_or_default().contains(&format!("${{{name}:"))
        });
        let fact = Fact::named(name, on_tool)
            .filter(|_| name != "PATH" && !is_assigned && set.iter().all(|(set, _)| set != name));
        beliefs.extend(fact.map(|fact| Belief::Variable(name.to_owned(), fact)));
    }
    let takes_argument =
        pattern!(r"(?m)^\S.*(\$\{?1\b|sys\.argv\[1\]|process\.argv\[2\])").is_match(text);
    if takes_argument
        && (hook.command().contains("$1") || pattern!(r#"\.\w+["']?$"#).is_match(hook.command()))
    {
        beliefs.insert(Belief::Argument);
    }
    beliefs.extend(other_values(hook, code, event));
    beliefs.extend(other_forms(code, event));
    let mut beliefs: Vec<_> = beliefs.into_iter().collect();
    // What copies or changes the rest of the event comes after that rest.
    beliefs.sort_by_key(|belief| match belief {
        Belief::Field(_, fact) | Belief::Variable(_, fact) => (false, Some(*fact)),
        other => (*other == Belief::NoEscapes, None),
    });
    beliefs
}

/// The forms of the event that the hook's way of reading it relies on.
fn other_forms(code: &Code, event: &HookInput) -> impl Iterator<Item = Belief> {
    let has_stdout = event.get("tool_response").is_some_and(|it| it.get("stdout").is_some());
    let is_taken_whole =
        code.mentions("tool_response") && code.looked_up().all(|it| it != "stdout");
    let cuts_text = pattern!(r#"\b(sed|grep|awk|cut)\b.*": "#).is_match(&code.text);
    let echoes = pattern!(r#"\becho "?\$\{?\w+\}?"? *\|"#).is_match(&code.text);
    [
        (Belief::TextResponse, has_stdout && is_taken_whole),
        (Belief::SpacedJson, cuts_text),
        (Belief::NoEscapes, echoes && event.tool_input().is_some()),
    ]
    .into_iter()
    .filter_map(|(belief, is_suggested)| is_suggested.then_some(belief))
}

/// The names that the hook compares the tool or the event with, if it never names the real one.
fn other_values(hook: Hook<'_>, code: &Code, event: &HookInput) -> Vec<Belief> {
    let mut values = Vec::new();
    if let Some(tool) =
        event.tool_name().filter(|tool| !code.mentions(tool) && code.mentions("tool_name"))
    {
        let is_shell = event.tool_input().is_some_and(|input| input.get("command").is_some())
            && !super::action::is_patch(event);
        let foreign: &[&str] = if is_shell {
            &["shell", "Shell", "exec_command", "local_shell"]
        } else {
            &["write_file", "edit_file", "str_replace_editor"]
        };
        let lower = tool.to_lowercase();
        let mut names = hook
            .harness
            .protocol
            .names_of(tool)
            .into_iter()
            .chain([lower.as_str()])
            .chain(foreign.iter().copied());
        let is_literal = |name: &&str| {
            ["\"", "'"].iter().any(|quote| code.text.contains(&format!("{quote}{name}{quote}")))
                || code.text.contains(&format!("= {name} "))
        };
        values
            .extend(names.find(is_literal).map(|name| Belief::Value("tool_name", name.to_owned())));
    }
    if !code.mentions(hook.event())
        && code.mentions("hook_event_name")
        && hook.siblings().next().is_none()
    {
        values.extend(
            hook.harness
                .events()
                .find(|other| code.mentions(other))
                .map(|other| Belief::Value("hook_event_name", other.to_owned())),
        );
    }
    values
}
