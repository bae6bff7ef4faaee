//! What a hook may assume about its event that is not so.
//!
//! An assumption repeats a fact of the real event where the hook looks for it. If the hook reacts
//! only then, it looks in the wrong place.

use std::fmt;
use std::path::Path;

use adapters::Harness;
use adapters::vocabulary::{Act, Fact};
use hook_protocol::HookInput;
use serde_json::{Value, json};

use crate::hook::Hook;
use crate::inputs::last_key;
use crate::lab::{Setup, Staged};
use crate::text::{has_any_phrase, is_among, shell_word};

/// What a hook would expect to find under some name. Those that hold others come last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Sought {
    Fact(Fact),
    ExitCode,
    /// The entries of the transcript.
    History,
    /// Something about the session that no event tells.
    Untold,
}

/// The names under which hooks look for each fact, in lower case and without underscores.
const NAMES_ON_ANY_EVENT: &[(Sought, &str)] = &[
    (Sought::Fact(Fact::Event), "event eventname eventtype"),
    (Sought::Fact(Fact::Transcript), "transcriptpath transcriptfile"),
    (Sought::Fact(Fact::Session), "sessionid"),
    (Sought::Fact(Fact::AlreadyBlocked), "stophookactive"),
    (Sought::History, "transcript messages conversation history"),
    (
        Sought::Fact(Fact::Cwd),
        "projectdir projectroot projectpath workspace workspaceroot workingdirectory",
    ),
];
const NAMES_ON_TOOL_EVENTS: &[(Sought, &str)] = &[
    (
        Sought::Fact(Fact::Path),
        "filepath filepaths path file filename targetfile editedfile changedfile changedfiles \
         toolfilepath",
    ),
    (Sought::Fact(Fact::Command), "command cmd bashcommand toolcommand"),
    (
        Sought::Fact(Fact::Input),
        "toolinput input inputs params parameters arguments args toolargs toolparams \
         toolparameters toolarguments",
    ),
    (
        Sought::Fact(Fact::Content),
        "content contents newstring newtext newcontent newstr filetext text patch",
    ),
    (Sought::Fact(Fact::Response), "toolresponse toolresult result response"),
    (Sought::Fact(Fact::Output), "tooloutput output stdout"),
    (Sought::ExitCode, "exitcode returncode exitstatus"),
    (Sought::Fact(Fact::Subject), "tool toolname name"),
];
const NAMES_ON_OTHER_EVENTS: &[(Sought, &str)] = &[
    (
        Sought::Fact(Fact::Text),
        "prompt userprompt prompttext message usermessage userinput input query response \
         lastmessage assistantmessage lastresponse content text",
    ),
    (Sought::Fact(Fact::Subject), "trigger source matcher sessiontype subagenttype agentname"),
];

impl Sought {
    pub(crate) fn named(name: &str, on_tool: bool) -> Option<Self> {
        let prefixes = adapters::all().flat_map(|it| it.vocabulary().variable_prefixes.iter());
        let bare = prefixes.fold(name, |name, prefix| name.trim_start_matches(prefix));
        let folded = bare.replace('_', "").to_ascii_lowercase();
        let folded = folded.strip_prefix("hook").unwrap_or(&folded);
        let key = folded.strip_prefix("toolinput").filter(|it| !it.is_empty()).unwrap_or(folded);
        let own = if on_tool { NAMES_ON_TOOL_EVENTS } else { NAMES_ON_OTHER_EVENTS };
        let mut tables = own.iter().chain(NAMES_ON_ANY_EVENT);
        tables.find(|(_, names)| is_among(key, names)).map(|(sought, _)| *sought)
    }

    /// What a hook would expect in the variable `name`, if that sounds as if a harness set it.
    pub(crate) fn in_variable(name: &str, on_tool: bool) -> Option<Self> {
        let mut prefixes = adapters::all().flat_map(|it| it.vocabulary().variable_prefixes.iter());
        let has_prefix = prefixes.any(|prefix| name.starts_with(prefix));
        let words = name.to_lowercase().replace('_', " ");
        let is_about_session = has_any_phrase(
            &words,
            "session id|agent id|agent name|agent type|subagent|tokens used|context percent*",
        );
        let named = Self::named(name, on_tool).filter(|_| name != "PATH");
        named.or((has_prefix && is_about_session).then_some(Self::Untold))
    }

    /// What the hook would find there. A command has no path, for example.
    pub(crate) fn value(
        self,
        hook: Hook<'_>,
        event: &HookInput,
        act: &Act,
        history: &str,
    ) -> Option<Value> {
        let harness = hook.harness;
        let cwd = harness.fact(Fact::Cwd, event).and_then(Value::as_str).unwrap_or_default();
        let has_run = harness.field(Fact::Response, event).is_some();
        match (self, act) {
            (Self::Fact(Fact::Path), Act::File { path, .. }) => {
                Some(json!(Path::new(cwd).join(path)))
            }
            (Self::Fact(Fact::Content), Act::File { clean, added, .. }) => {
                Some(json!(format!("{clean}{added}")))
            }
            (Self::Fact(Fact::Output), Act::Command { output, .. }) => Some(json!(output)),
            (Self::Fact(Fact::Response), Act::Command { output, .. }) if !has_run => {
                Some(json!({ "stdout": output }))
            }
            (Self::Fact(Fact::Event), _) => Some(json!(hook.event())),
            (Self::Fact(fact), _) => harness.fact(fact, event).cloned(),
            (Self::ExitCode, Act::Command { .. }) if has_run => Some(json!(1)),
            (Self::ExitCode, _) => None,
            (Self::History, _) => {
                Some(entries(history).map(|it| flat(harness, it, true)).collect())
            }
            (Self::Untold, _) => Some(json!("sample-0001")),
        }
    }

    /// Where the real `event` has it.
    pub(crate) fn place_in(self, harness: &Harness, event: &HookInput) -> Option<String> {
        let field = |fact| harness.field(fact, event).map(|path| format!("`{path}`"));
        let patch = harness.patch_field(event).map(|path| format!("the patch in `{path}`"));
        match self {
            Self::Fact(fact @ (Fact::Path | Fact::Content)) => field(fact).or(patch),
            Self::Fact(fact) => field(fact),
            Self::ExitCode => Some(format!("{} (no exit code is sent)", field(Fact::Output)?)),
            Self::History => Some(format!("the file named by {}", field(Fact::Transcript)?)),
            Self::Untold => None,
        }
    }
}

/// A form of transcript that hooks expect and no harness writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum TranscriptForm {
    /// Each entry has its role and its content at the top, the content as text.
    FlatText,
    /// The same, with the content as it is.
    Flat,
    /// The file is one JSON array.
    Array,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Assumption {
    /// The event has a field at this dotted path.
    Field(Sought, String),
    /// This field is left out where it would be false.
    OmittedIfFalse(String),
    /// This field has this value.
    Value(String, String),
    /// What a command printed is in this field, which is sent but always empty.
    OutputIn(String),
    /// The tool's response is its bare output.
    TextResponse,
    /// The path of the file is relative to the project.
    RelativePath,
    /// This environment variable is set.
    Variable(Sought, String),
    /// The variables in the handler's `env` are set.
    HandlerVariables,
    /// The hook is given an argument.
    Argument,
    /// The event's JSON has a space after each colon.
    SpacedJson,
    /// `jq` prints strings without quotes.
    RawJq,
    /// The file on the disk already has the change that the tool is about to make.
    FileChanged,
    Transcript(TranscriptForm),
    /// The event's JSON has no backslash for `echo` to interpret.
    NoEscapes,
}

impl Assumption {
    /// Makes `setup`, which spells out `act`, agree with the assumption.
    pub(crate) fn apply(&self, hook: Hook<'_>, act: &Act, history: &str, setup: &mut Setup) {
        let Setup { event, variables, line, files, .. } = setup;
        let harness = hook.harness;
        let value = |fact, event: &HookInput| Sought::Fact(fact).value(hook, event, act, history);
        match self {
            Self::Field(sought, path) => {
                if let Some(value) = sought.value(hook, event, act, history) {
                    set_field(event, path, value);
                }
            }
            Self::OmittedIfFalse(field) => event.fields_mut().retain(|key, _| key != field),
            Self::Value(path, value) => set_field(event, path, json!(value)),
            Self::OutputIn(path) => set_field(event, path, json!(value(Fact::Output, event))),
            Self::TextResponse => {
                let output = value(Fact::Output, event);
                *event = harness.with_fact(Fact::Response, event.clone(), output);
            }
            Self::RelativePath => {
                if let Act::File { path, .. } = act {
                    *event = harness.with_fact(Fact::Path, event.clone(), json!(path));
                }
            }
            Self::Variable(sought, name) => {
                let value = sought.value(hook, event, act, history);
                variables.extend(value.map(|value| (name.clone(), as_text(&value))));
            }
            Self::HandlerVariables => {
                let written = hook.config.options.get("env").and_then(Value::as_object);
                let written = written.into_iter().flatten();
                variables.extend(written.map(|(name, value)| (name.clone(), as_text(value))));
            }
            Self::Argument => {
                let mut main = [Fact::Path, Fact::Command, Fact::Text].into_iter();
                let main = main.find_map(|fact| value(fact, event)).unwrap_or_default();
                let word = shell_word(&as_text(&main));
                *line = if line.contains("$1") {
                    format!("set -- {word}; {line}")
                } else {
                    format!("{line} {word}")
                };
            }
            Self::SpacedJson => *line = format!("sed 's/\":/\": /g' | {{ {line}\n}}"),
            Self::RawJq => {}
            Self::FileChanged => {
                if let Act::File { path, clean, added } = act {
                    files.push((path.clone(), Staged::File(format!("{clean}{added}"))));
                }
            }
            Self::Transcript(form) => {
                let path = harness.fact(Fact::Transcript, event).and_then(Value::as_str);
                let text = form.rewrite(harness, history);
                files.extend(path.map(|path| (path.into(), Staged::File(text))));
            }
            Self::NoEscapes => event.fields_mut().values_mut().for_each(remove_escapes),
        }
    }

    /// Whether it bears on what the agent does, so that other acts are worth a try under it.
    pub(crate) fn is_of_act(&self) -> bool {
        let (Self::Field(sought, _) | Self::Variable(sought, _)) = self else {
            return true;
        };
        !matches!(sought, Sought::Fact(Fact::Session | Fact::Cwd) | Sought::Untold)
    }

    /// A word of it that the hook's text has, on the line at fault.
    pub(crate) fn keyword(&self) -> Option<&str> {
        match self {
            Self::Field(_, path) | Self::OutputIn(path) | Self::OmittedIfFalse(path) => {
                Some(last_key(path))
            }
            Self::Variable(_, name) | Self::Value(_, name) => Some(name),
            Self::RawJq => Some("jq "),
            Self::Argument => Some("$1"),
            _ => None,
        }
    }
}

impl fmt::Display for Assumption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(_, path) => write!(f, "the field `{path}`"),
            Self::OmittedIfFalse(field) => write!(f, "an event without `{field}`"),
            Self::Value(path, value) => write!(f, "`{path}` equal to \"{value}\""),
            Self::OutputIn(path) => write!(f, "a command's errors in `{path}`"),
            Self::TextResponse => f.write_str("a response that is text"),
            Self::RelativePath => f.write_str("a relative path"),
            Self::Variable(_, name) => write!(f, "the variable `{name}`"),
            Self::HandlerVariables => f.write_str("the variables of its `env`"),
            Self::Argument => f.write_str("an argument"),
            Self::SpacedJson => f.write_str("a space after each colon"),
            Self::RawJq => f.write_str("strings without quotes"),
            Self::FileChanged => f.write_str("the new content on disk"),
            Self::Transcript(_) => f.write_str("another form of transcript"),
            Self::NoEscapes => f.write_str("JSON without escapes"),
        }
    }
}

impl TranscriptForm {
    fn rewrite(self, harness: &Harness, history: &str) -> String {
        if self == Self::Array {
            return entries(history).collect::<Value>().to_string();
        }
        let flattened = entries(history).map(|entry| flat(harness, entry, self == Self::FlatText));
        flattened.flat_map(|entry| [entry.to_string(), "\n".to_owned()]).collect()
    }
}

fn entries(history: &str) -> impl Iterator<Item = Value> {
    history.lines().filter_map(|line| serde_json::from_str(line).ok()).filter(Value::is_object)
}

/// `entry` with its role, its content and its tool call also at the top.
fn flat(harness: &Harness, mut entry: Value, as_text: bool) -> Value {
    let message = entry.get("message").or(entry.get("payload")).cloned().unwrap_or_default();
    let block = &message["content"][0];
    let no_text = json!("");
    let is_list = message["content"].is_array();
    let content = if as_text && is_list {
        block.get("text").unwrap_or(&no_text)
    } else {
        &message["content"]
    };
    entry["role"] = message["role"].clone();
    entry["type"] = message["role"].clone();
    entry["content"] = content.clone();
    entry["message"] = json!({"role": message["role"], "content": content});
    if let Some((tool, input)) = block.get("name").zip(block.get("input")) {
        let fields = &harness.vocabulary().fields;
        entry["type"] = block["type"].clone();
        for key in fields.tool.iter().chain(&["name"]) {
            entry[key] = tool.clone();
        }
        for key in fields.input.iter().chain(&["input"]) {
            entry[key] = input.clone();
        }
    }
    entry
}

/// Puts `value` at the dotted `path`, and makes an object of whatever lies on the way.
pub(crate) fn set_field(event: &mut HookInput, path: &str, value: Value) {
    let mut keys = path.split('.');
    let mut place = event.fields_mut().entry(keys.next().unwrap_or(path)).or_insert(Value::Null);
    for key in keys {
        if !place.is_object() {
            *place = json!({});
        }
        place = &mut place[key];
    }
    *place = value;
}

fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn remove_escapes(value: &mut Value) {
    match value {
        Value::String(text) => *text = text.replace(['\n', '\t', '\\'], " "),
        Value::Object(fields) => fields.values_mut().for_each(remove_escapes),
        Value::Array(items) => items.iter_mut().for_each(remove_escapes),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
