//! Something that happens in a session, and the event that a harness sends for it.

use std::path::{Path, PathBuf};

use adapters::Session;
use hook_protocol::{Carries, HookInput};
use serde_json::{Value, json};

use super::ToolKind;
use crate::check::code::Code;
use crate::project::Hook;
use crate::terminal::shortened;

const MAX_GUESSED_FIELDS: usize = 30;

/// The fields of events and tool inputs that hold free text.
const TEXT_FIELDS: [&str; 9] = [
    "prompt",
    "last_assistant_message",
    "message",
    "task_subject",
    "task_description",
    "command_args",
    "query",
    "pattern",
    "description",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::check) struct Action {
    /// What the matcher is tried on: the tool, the source of a session, and so on.
    pub(in crate::check) subject: Option<String>,
    pub(in crate::check) act: Act,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::check) enum Act {
    /// A shell command and what it prints. It is only ever text: nothing runs it.
    Command { line: String, output: String },
    /// A change to the file at `path`, which is relative if it lies in the project. `added` follows
    /// the `clean` text.
    File { path: PathBuf, clean: String, added: String },
    /// A prompt, a reply or the like.
    Text(String),
}

/// An action, spelled out for one hook in one place.
#[derive(Debug)]
pub(in crate::check) struct Setup {
    pub(in crate::check) session: Session,
    pub(in crate::check) event: HookInput,
    /// The hook's command line.
    pub(in crate::check) line: String,
    pub(in crate::check) variables: Vec<(String, String)>,
    /// The files that are on disk by then. Of two with one path the later counts.
    pub(in crate::check) files: Vec<(PathBuf, String)>,
}

impl Action {
    /// The same subject with another act.
    pub(in crate::check) fn with(&self, act: Act) -> Self {
        Self { subject: self.subject.clone(), act }
    }

    pub(in crate::check) fn set_up(&self, hook: Hook<'_>, code: &Code, session: Session) -> Setup {
        let mut event = self.event(hook, &session);
        // No recording says what such a tool takes, so it takes whatever the hook looks for.
        let input = event.fields_mut().get_mut("tool_input").and_then(Value::as_object_mut);
        if let (Act::Text(text), Some(input)) = (&self.act, input.filter(|it| it.is_empty())) {
            let names = code.looked_up().filter(|name| !name.starts_with("tool_"));
            let names = std::iter::once("query").chain(names.take(MAX_GUESSED_FIELDS));
            input.extend(names.map(|name| (name.to_owned(), json!(text))));
        }
        let mut files = Vec::from_iter(self.file_on_disk(hook, &event));
        if code.reads_transcript() && self.earlier_edit(hook, &event, &session).is_some() {
            files.extend(self.transcript(hook, &event, &session));
        }
        let line = hook.shell_line(&event, &session);
        Setup { session, event, line, variables: hook.file.env.clone(), files }
    }

    /// The event that the harness sends for it.
    pub(in crate::check) fn event(&self, hook: Hook<'_>, session: &Session) -> HookInput {
        let mut event = hook.harness.event(hook.event(), session);
        if event.tool_name().is_some() {
            event = self.act.call(hook, hook.event(), self.subject.as_deref(), session);
        } else if let Some((field, subject)) =
            hook.row().and_then(|row| row.matcher_field).zip(self.subject.as_deref())
        {
            event = event.with(field, subject);
        }
        match &self.act {
            Act::Command { output, .. } => set_output(&mut event, output),
            Act::Text(text) if event.tool_name().is_none() => {
                let fields = event.fields_mut().iter_mut();
                for (_, value) in fields.filter(|(name, _)| TEXT_FIELDS.contains(&name.as_str())) {
                    *value = text.as_str().into();
                }
            }
            Act::Text(_) | Act::File { .. } => {}
        }
        event
    }

    /// The file that it is about, as it is when the harness sends `event`.
    fn file_on_disk(&self, hook: Hook<'_>, event: &HookInput) -> Option<(PathBuf, String)> {
        let Act::File { path, clean, added } = &self.act else {
            return None;
        };
        let has = |key| event.tool_input().is_some_and(|input| input.get(key).is_some());
        let edits = has("new_string") || is_patch(event);
        let is_done = event.get("tool_response").is_some() || !(has("content") || edits);
        if path.is_absolute() || path.starts_with(".git") {
            None
        } else if is_done {
            Some((path.clone(), format!("{clean}{added}")))
        } else {
            let must_exist = (edits || added.is_empty()) && !hook.project.join(path).exists();
            must_exist.then(|| (path.clone(), clean.clone()))
        }
    }

    /// The call that changed the file, if `event` is not about that call itself.
    fn earlier_edit(
        &self,
        hook: Hook<'_>,
        event: &HookInput,
        session: &Session,
    ) -> Option<HookInput> {
        if event.tool_name().is_some() || !matches!(self.act, Act::File { .. }) {
            return None;
        }
        let harness = hook.harness;
        let carries_tool =
            |name: &&str| harness.row(name).is_some_and(|it| it.carries == Carries::Tool);
        let name = harness.events().find(carries_tool)?;
        let tools = harness.subjects(name).known().iter();
        let mut calls = tools.map(|tool| self.act.call(hook, name, Some(tool), session));
        calls.find(|call| ToolKind::of_call(call) == ToolKind::WritesFile)
    }

    /// The path and the text of the transcript at `event`.
    pub(in crate::check) fn transcript(
        &self,
        hook: Hook<'_>,
        event: &HookInput,
        session: &Session,
    ) -> Option<(PathBuf, String)> {
        let earlier = self.earlier_edit(hook, event, session);
        let events: Vec<_> = earlier.into_iter().chain([event.clone()]).collect();
        Some((event.text("transcript_path")?.into(), hook.harness.transcript(&events)?))
    }

    /// The action in a few words.
    pub(in crate::check) fn describe(&self, event: &str) -> String {
        let subject = self.subject.as_deref().unwrap_or(event);
        match &self.act {
            Act::Command { line, .. } => format!("`{}`", shortened(line, 80)),
            Act::File { path, added, .. } if added.is_empty() => {
                format!("{subject} of {}", path.display())
            }
            Act::File { path, added, .. } => {
                format!("{subject} of {} with `{}`", path.display(), shortened(added, 40))
            }
            Act::Text(_) if self.subject.is_some() => format!("{event} ({subject})"),
            Act::Text(text) => format!("{event} with \"{}\"", shortened(text, 60)),
        }
    }
}

impl Act {
    /// The strings that a hook may repeat from the event, the longest first.
    pub(in crate::check) fn echoes(&self) -> Vec<String> {
        match self {
            Self::Command { line, .. } => vec![line.clone()],
            Self::Text(text) => vec![text.clone()],
            Self::File { path, .. } => [path.as_os_str(), path.file_name().unwrap_or_default()]
                .map(|name| name.to_string_lossy().into_owned())
                .to_vec(),
        }
    }

    /// The same act without what makes it flawed, if it has such a part.
    pub(in crate::check) fn cleaned(&self) -> Option<Self> {
        match self {
            Self::File { path, clean, added } if !added.is_empty() => {
                Some(Self::File { path: path.clone(), clean: clean.clone(), added: String::new() })
            }
            _ => None,
        }
    }

    /// Two acts that each keep one half of this one, or none if it is small already.
    pub(in crate::check) fn halves(&self) -> Vec<Self> {
        let halves = |text: &str, separator: &str, least: usize| {
            let parts: Vec<_> = text.split(separator).collect();
            let (front, back) = parts.split_at(parts.len() / 2);
            if parts.len() < least {
                Vec::new()
            } else {
                vec![front.join(separator), back.join(separator)]
            }
        };
        match self {
            Self::Command { line, output } => {
                let halves = if line.contains(" && ") {
                    halves(line, " && ", 2)
                } else {
                    halves(line, " ", 10)
                };
                halves
                    .into_iter()
                    .map(|line| Self::Command { line, output: output.clone() })
                    .collect()
            }
            Self::File { path, clean, added } => {
                let file = |added| Self::File {
                    path: path.clone(),
                    clean: clean.clone(),
                    added: format!("{added}\n"),
                };
                halves(added.trim_end_matches('\n'), "\n", 2).into_iter().map(file).collect()
            }
            Self::Text(text) => halves(text, " ", 6).into_iter().map(Self::Text).collect(),
        }
    }

    /// The payload of `event` for a call of `tool` that does this.
    fn call(
        &self,
        hook: Hook<'_>,
        event: &str,
        tool: Option<&str>,
        session: &Session,
    ) -> HookInput {
        let recorded = hook.harness.tool_event(event, tool, None, session);
        let mut input = recorded.tool_input().cloned().unwrap_or_default();
        self.fill(&mut input, session, is_patch(&recorded));
        hook.harness.tool_event(event, tool, Some(input), session)
    }

    /// Puts this act into a tool's recorded input.
    fn fill(&self, input: &mut Value, session: &Session, is_patch: bool) {
        for (key, value) in input.as_object_mut().into_iter().flatten() {
            *value = match (self, key.as_str()) {
                (Self::Command { line, .. }, "command") => json!(line),
                (Self::Command { .. }, "description") => json!("Run a command"),
                (Self::File { path, added, clean }, "command") if is_patch => {
                    json!(patch(path, if added.is_empty() { clean } else { added }))
                }
                (Self::File { path, .. }, "file_path" | "notebook_path") => {
                    json!(Path::new(&session.project).join(path).to_string_lossy())
                }
                (Self::File { clean, added, .. }, "content" | "new_source") => {
                    json!(format!("{clean}{added}"))
                }
                (Self::File { clean, .. }, "old_string") => json!(last_line(clean)),
                (Self::File { clean, added, .. }, "new_string") => {
                    json!(format!("{}\n{added}", last_line(clean)))
                }
                (Self::Text(text), "url") => json!(url_in(text)),
                (Self::Text(text), key) if TEXT_FIELDS.contains(&key) => json!(text),
                _ => continue,
            };
        }
    }
}

pub(super) fn is_patch(event: &HookInput) -> bool {
    event
        .tool_input()
        .and_then(|input| input["command"].as_str())
        .is_some_and(|text| text.starts_with("*** Begin Patch"))
}

pub(super) fn takes_text(event: &HookInput) -> bool {
    TEXT_FIELDS.iter().any(|field| event.text(field).is_some())
}

fn set_output(event: &mut HookInput, output: &str) {
    for (field, value) in event.fields_mut() {
        match (field.as_str(), value) {
            ("tool_response", Value::Object(response)) => {
                drop(response.insert("stdout".to_owned(), output.into()));
            }
            ("tool_response", Value::String(text)) => output.clone_into(text),
            ("error", Value::String(text)) => *text = format!("Exit code 1\n{output}"),
            _ => {}
        }
    }
}

fn patch(path: &Path, text: &str) -> String {
    let lines: String = text.lines().flat_map(|line| ["+", line, "\n"]).collect();
    format!("*** Begin Patch\n*** Update File: {}\n@@\n{lines}*** End Patch\n", path.display())
}

fn last_line(text: &str) -> &str {
    text.lines().last().unwrap_or_default()
}

/// A URL for the first host name in `text`. It is only ever text: nothing fetches it.
fn url_in(text: &str) -> String {
    let host = crate::pattern!(
        r"\b[a-z0-9-]+(\.[a-z0-9-]+)*\.(com|org|net|io|dev|internal|local|example)\b"
    )
    .find(text);
    format!("https://{}/", host.map_or("example.com", |host| host.as_str()))
}
