//! Where a payload holds each fact.

use hook_protocol::HookInput;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ToolKind, patch};
use crate::Harness;

/// Something that an event tells a hook.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fact {
    /// The name of the event.
    Event,
    /// The id of the session.
    Session,
    /// The agent's current directory.
    Cwd,
    /// The path of the transcript.
    Transcript,
    /// The tool's name, or whatever else the matcher is tried on.
    Subject,
    /// The tool's arguments.
    Input,
    /// The tool's result.
    Response,
    /// The command line of a shell call.
    Command,
    /// The path of the file.
    Path,
    /// The new text of the file.
    Content,
    /// What a command printed.
    Output,
    /// The prompt, the last message or the like.
    Text,
    /// Whether a hook has already kept the agent from stopping.
    AlreadyBlocked,
}

/// Dotted paths into a payload. The first that a payload has is the one that counts.
type Paths = &'static [&'static str];

/// The places at which the payloads of one harness hold each fact.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fields {
    /// The id of the session.
    pub session: Paths,
    /// The agent's current directory.
    pub cwd: Paths,
    /// The path of the transcript.
    pub transcript: Paths,
    /// The tool's name.
    pub tool: Paths,
    /// The tool's arguments.
    pub input: Paths,
    /// The tool's result.
    pub response: Paths,
    /// The command line of a shell call.
    pub command: Paths,
    /// What the model says that a command is for.
    pub caption: Paths,
    /// The path of a file.
    pub path: Paths,
    /// The whole new text of a file.
    pub content: Paths,
    /// The text that an edit replaces.
    pub replaced: Paths,
    /// The text that an edit puts in its place.
    pub replacement: Paths,
    /// A patch, which holds the path and the text.
    pub patch: Paths,
    /// What a command printed.
    pub output: &'static [Framed],
    /// Free text of the event itself.
    pub text: Paths,
    /// Free text among a tool's arguments.
    pub tool_text: Paths,
    /// The address that a tool fetches.
    pub url: Paths,
    /// Whether a hook has already kept the agent from stopping.
    pub already_blocked: Paths,
}

/// A field that holds a text between words of the harness's own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Framed {
    /// Its dotted path.
    pub path: &'static str,
    /// What comes before the text.
    pub before: &'static str,
    /// What comes after it.
    pub after: &'static str,
}

impl Framed {
    /// A field that holds the text alone.
    pub const fn bare(path: &'static str) -> Self {
        Self { path, before: "", after: "" }
    }
}

impl Fields {
    /// The fields that Claude Code introduced, and most harnesses took over.
    pub const USUAL: Self = Self {
        session: &["session_id"],
        cwd: &["cwd"],
        transcript: &["transcript_path"],
        tool: &["tool_name"],
        input: &["tool_input"],
        response: &["tool_response"],
        command: &["tool_input.command"],
        caption: &["tool_input.description"],
        path: &["tool_input.file_path", "tool_input.notebook_path", "tool_input.path"],
        content: &["tool_input.content", "tool_input.new_source"],
        replaced: &["tool_input.old_string"],
        replacement: &["tool_input.new_string"],
        patch: &["tool_input.command"],
        output: &[
            Framed::bare("tool_response.stdout"),
            Framed::bare("tool_response"),
            Framed { path: "error", before: "Exit code 1\n", after: "" },
        ],
        text: &[
            "prompt",
            "last_assistant_message",
            "message",
            "task_subject",
            "task_description",
            "command_args",
        ],
        tool_text: &[
            "tool_input.prompt",
            "tool_input.message",
            "tool_input.query",
            "tool_input.pattern",
            "tool_input.description",
        ],
        url: &["tool_input.url"],
        already_blocked: &["stop_hook_active"],
    };
}

#[doc(hidden)]
impl Harness {
    /// The dotted path at which `event` holds `fact` as a value of its own. The path and the text
    /// inside a patch have none.
    pub fn field(&self, fact: Fact, event: &HookInput) -> Option<&'static str> {
        let fields = &self.vocabulary().fields;
        let kind = event.tool_name().map(|tool| self.tool_kind(tool));
        match fact {
            Fact::Event => first_present(&[self.protocol.event_field], event),
            Fact::Session => first_present(fields.session, event),
            Fact::Cwd => first_present(fields.cwd, event),
            Fact::Transcript => first_present(fields.transcript, event),
            Fact::Subject if kind.is_some() => first_present(fields.tool, event),
            Fact::Subject => {
                first_present(&[self.row(self.protocol.event_of(event))?.matcher_field?], event)
            }
            Fact::Input => first_present(fields.input, event),
            Fact::Response => first_present(fields.response, event),
            Fact::Command if self.patch_field(event).is_some() => None,
            Fact::Command => first_present(fields.command, event),
            Fact::Path => first_present(fields.path, event),
            Fact::Content => {
                first_present(fields.content, event).or(first_present(fields.replacement, event))
            }
            Fact::Output if kind == Some(ToolKind::Shell) => Some(self.output_field(event)?.path),
            Fact::Text if kind.is_none() => first_present(fields.text, event),
            Fact::Text if kind == Some(ToolKind::Other) => first_present(fields.tool_text, event),
            Fact::Output | Fact::Text => None,
            Fact::AlreadyBlocked => first_present(fields.already_blocked, event),
        }
    }

    /// The value of `fact` in `event`.
    pub fn fact<'a>(&self, fact: Fact, event: &'a HookInput) -> Option<&'a Value> {
        value_at(event, self.field(fact, event)?)
    }

    /// `event` with another value for `fact`. An event that does not hold the fact stays as it is.
    pub fn with_fact(
        &self,
        fact: Fact,
        mut event: HookInput,
        value: impl Into<Value>,
    ) -> HookInput {
        if let Some(path) = self.field(fact, &event) {
            replace(&mut event, &[path], &value.into());
        }
        event
    }

    /// The dotted path at which `event` holds a patch, if it does.
    pub fn patch_field(&self, event: &HookInput) -> Option<&'static str> {
        let mut paths = self.vocabulary().fields.patch.iter().copied();
        paths.find(|path| text_at(event, path).is_some_and(patch::is_patch))
    }

    pub(super) fn output_field(&self, event: &HookInput) -> Option<Framed> {
        let mut outputs = self.vocabulary().fields.output.iter().copied();
        outputs.find(|output| text_at(event, output.path).is_some())
    }
}

pub(super) fn first_present(paths: &[&'static str], event: &HookInput) -> Option<&'static str> {
    paths.iter().copied().find(|path| value_at(event, path).is_some())
}

pub(super) fn first_text<'a>(paths: &[&str], event: &'a HookInput) -> Option<&'a str> {
    paths.iter().find_map(|path| text_at(event, path))
}

pub(super) fn text_at<'a>(event: &'a HookInput, path: &str) -> Option<&'a str> {
    value_at(event, path)?.as_str()
}

fn value_at<'a>(event: &'a HookInput, path: &str) -> Option<&'a Value> {
    let mut keys = path.split('.');
    let top = event.get(keys.next()?)?;
    keys.try_fold(top, |value, key| value.get(key))
}

/// Puts `value` at each of `paths` that `event` has, and adds no field.
pub(super) fn replace(event: &mut HookInput, paths: &[&str], value: &Value) {
    for path in paths {
        let mut keys = path.split('.');
        let top = keys.next().and_then(|key| event.fields_mut().get_mut(key));
        if let Some(place) = top.and_then(|top| keys.try_fold(top, |value, key| value.get_mut(key)))
        {
            place.clone_from(value);
        }
    }
}
