//! The facts of an event, and the many names under which hooks look for them.

use std::path::Path;

use hook_protocol::HookInput;
use serde_json::{Value, json};

use super::Act;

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
    pub(super) fn named(name: &str, on_tool: bool) -> Option<Self> {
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
    pub(super) fn value(
        self,
        event: &HookInput,
        act: &Act,
        subject: Option<&str>,
    ) -> Option<Value> {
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
