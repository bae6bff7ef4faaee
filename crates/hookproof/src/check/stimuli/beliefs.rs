//! What a hook may believe about its event that is not so.
//!
//! A belief repeats a fact of the real event under the name that the hook looks for. If the hook
//! reacts only then, it is looking in the wrong place.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use hook_protocol::HookInput;
use serde_json::{Value, json};

use super::Act;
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
}

/// A fact about an event. Those that hold others come last, so that they are copied complete.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::check) enum Fact {
    Path,
    Command,
    Text,
    Output,
    ExitCode,
    Event,
    Subject,
    Transcript,
    Project,
    Response,
    Input,
    Call,
}

impl Fact {
    /// What a hook would expect to find under `name`.
    fn named(name: &str, on_tool: bool) -> Option<Self> {
        let folded = name.replace('_', "").to_ascii_lowercase();
        let bare = ["claudecode", "claude", "codex", "hook"]
            .iter()
            .fold(folded.as_str(), |name, prefix| name.trim_start_matches(prefix));
        Some(match bare.strip_prefix("toolinput").filter(|rest| !rest.is_empty()).unwrap_or(bare) {
            "filepath" | "filepaths" | "path" | "file" | "filename" | "targetfile"
            | "editedfile" | "changedfile" | "changedfiles" | "toolfilepath" => Self::Path,
            "command" | "cmd" | "bashcommand" | "toolcommand" => Self::Command,
            "toolinput" | "input" | "inputs" | "params" | "parameters" | "arguments" | "args"
            | "toolargs" | "toolparams" | "toolparameters" | "toolarguments"
                if on_tool =>
            {
                Self::Input
            }
            "content" | "contents" | "newstring" | "newtext" | "newcontent" | "newstr"
            | "filetext" | "text" | "patch" => Self::Text,
            "prompt" | "userprompt" | "prompttext" | "message" | "usermessage" | "userinput"
            | "input" | "query" | "response" | "lastmessage" | "assistantmessage"
            | "lastresponse"
                if !on_tool =>
            {
                Self::Text
            }
            "toolresponse" | "toolresult" | "result" | "response" if on_tool => Self::Response,
            "tooloutput" | "output" | "stdout" if on_tool => Self::Output,
            "exitcode" | "returncode" | "exitstatus" if on_tool => Self::ExitCode,
            "event" | "eventname" | "eventtype" => Self::Event,
            "tool" | "toolname" if on_tool => Self::Subject,
            "trigger" | "source" | "matcher" | "sessiontype" | "subagenttype" | "agentname"
                if !on_tool =>
            {
                Self::Subject
            }
            "transcript" | "transcriptpath" => Self::Transcript,
            "projectdir" | "projectroot" | "projectpath" | "workspace" | "workspaceroot"
            | "workingdirectory" => Self::Project,
            _ => return None,
        })
    }

    /// The fact in `event`, if it has it.
    fn value(self, event: &HookInput, act: &Act, subject: Option<&str>) -> Option<Value> {
        let cwd = event.text("cwd").unwrap_or_default();
        let is_sent = event.tool_input().is_some()
            || (matches!(act, Act::Text(_)) && super::action::takes_text(event));
        match (self, act) {
            (Self::Path | Self::Command | Self::Text, _) if !is_sent => None,
            (Self::Path, Act::File { path, .. }) => {
                Some(json!(Path::new(cwd).join(path).to_string_lossy()))
            }
            (Self::Command, Act::Command { line, .. }) => Some(json!(line)),
            (Self::Text, Act::File { clean, added, .. }) => Some(json!(format!("{clean}{added}"))),
            (Self::Text, Act::Text(text)) => Some(json!(text)),
            (Self::Output, Act::Command { output, .. }) => Some(json!(output)),
            (Self::ExitCode, Act::Command { .. }) => event.get("tool_response").map(|_| json!(1)),
            (Self::Response, Act::Command { output, .. }) => Some(
                event.get("tool_response").cloned().unwrap_or_else(|| json!({ "stdout": output })),
            ),
            (Self::Response, _) => event.get("tool_response").cloned(),
            (Self::Event, _) => event.get("hook_event_name").cloned(),
            (Self::Subject, _) => subject.map(Value::from),
            (Self::Transcript, _) => event.get("transcript_path").cloned(),
            (Self::Project, _) => Some(json!(cwd)),
            (Self::Input, _) => event.tool_input().cloned(),
            (Self::Call, _) => Some(json!({"name": subject?, "input": event.tool_input()?})),
            _ => None,
        }
    }

    /// Where the real event has it.
    pub(in crate::check) fn place_in(self, event: &HookInput) -> String {
        let input = ["file_path", "content", "new_string"]
            .into_iter()
            .filter(|key| event.tool_input().is_some_and(|input| input.get(key).is_some()));
        let top = |keys: &[&str]| {
            keys.iter().find(|key| event.get(key).is_some()).map(|key| format!("`{key}`"))
        };
        let found = match self {
            Self::Path => input.take(1).map(|key| format!("`tool_input.{key}`")).next(),
            Self::Text => input.skip(1).map(|key| format!("`tool_input.{key}`")).next().or(top(&[
                "prompt",
                "last_assistant_message",
                "message",
            ])),
            Self::Command => Some("`tool_input.command`".to_owned()),
            Self::Output | Self::Response => top(&["tool_response", "error"])
                .or(Some("`tool_response`, on PostToolUse".to_owned())),
            Self::ExitCode => {
                Some("the output in `tool_response` (no exit code is sent)".to_owned())
            }
            Self::Event => top(&["hook_event_name"]),
            Self::Subject => top(&["tool_name", "source", "trigger", "agent_type", "reason"]),
            Self::Transcript => top(&["transcript_path"]),
            Self::Project => top(&["cwd"]),
            Self::Input | Self::Call => top(&["tool_input"]),
        };
        found.unwrap_or_else(|| "the patch in `tool_input.command`".to_owned())
    }
}

impl Belief {
    /// Makes `event`, the variables and the command line agree with the belief.
    pub(in crate::check) fn apply(
        &self,
        action: &super::Action,
        event: &mut HookInput,
        variables: &mut Vec<(String, String)>,
        line: &mut String,
    ) {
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
                if let Some(Value::Object(fields)) = event.fields_mut().get_mut(holder) {
                    fields.entry(name).or_insert(value.clone());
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
        }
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
    let accessed =
        pattern!(r#"(?:\.get\(|\[)\s*\\?["'](\w+)|\.(\w+)\b(\()?|\{([\w\s,:={}]+)\}\s*="#)
            .captures_iter(text);
    let names = accessed
        .filter(|found| found.get(3).is_none())
        .filter_map(|found| found.get(1).or(found.get(2)).or(found.get(4)));
    for name in names
        .flat_map(|names| names.as_str().split(|char: char| !char.is_alphanumeric() && char != '_'))
    {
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
    let mut beliefs: Vec<_> = beliefs.into_iter().collect();
    beliefs.sort_by_key(|belief| {
        if let Belief::Field(_, fact) | Belief::Variable(_, fact) = belief {
            Some(*fact)
        } else {
            None
        }
    });
    beliefs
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
