//! Something that happens in a session, and the event that a harness sends for it.

use std::path::{Path, PathBuf};

use hook_protocol::HookInput;
use serde::{Deserialize, Serialize};

use super::fields::{first_text, replace, text_at};
use super::{Fact, ToolKind, patch};
use crate::{Harness, Session};

/// What the agent or the user does, in no harness's words.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Act {
    /// A shell command. It is only ever text: nothing runs it.
    Command {
        /// The command line.
        line: String,
        /// What it prints.
        output: String,
    },
    /// A change to a file.
    File {
        /// The file, which is relative if it lies in the project.
        path: PathBuf,
        /// The text that the file has without the change.
        clean: String,
        /// The text that the change appends.
        added: String,
    },
    /// A prompt, a reply or the like.
    Text(String),
}

#[doc(hidden)]
impl Harness {
    /// The payload of `event` for `act`, with every field that the real harness sends.
    ///
    /// `subject` is what the matcher is tried on. On a tool event it is the tool, and by default
    /// the one that the harness would use for `act`. An event holds only those parts of `act` that
    /// its recording has a field for.
    pub fn build(
        &self,
        event: &str,
        subject: Option<&str>,
        act: &Act,
        session: &Session,
    ) -> HookInput {
        let fields = &self.vocabulary().fields;
        let mut payload = self.event(event, session);
        if payload.tool_name().is_some() {
            return self.build_call(event, subject, act, session);
        }
        if let Some((field, subject)) =
            self.row(event).and_then(|row| row.matcher_field).zip(subject)
        {
            payload = payload.with(field, subject);
        }
        if let Act::Text(text) = act {
            replace(&mut payload, fields.text, &text.as_str().into());
        }
        payload
    }

    /// The payload of `event` for a shell call whose only argument is the command `line`.
    pub fn shell_call(&self, event: &str, line: &str, session: &Session) -> HookInput {
        let recorded = self.event(event, session);
        let usual = crate::default_harness().tool_for(ToolKind::Shell);
        let tool = self.tool_on(event, ToolKind::Shell).or(recorded.tool_name()).or(usual);
        self.tool_event(event, tool, Some(serde_json::json!({"command": line})), session)
    }

    /// The act that `event` tells of, if it tells of one. It is the inverse of
    /// [`build`](Self::build), as far as an event holds the act: text that it does not show to be
    /// old counts as added.
    pub fn act_of(&self, event: &HookInput, session: &Session) -> Option<Act> {
        let fields = &self.vocabulary().fields;
        if let Some(field) = self.patch_field(event) {
            let (path, added) = patch::first_file(text_at(event, field)?)?;
            return Some(Act::File { path: within(session, path), clean: String::new(), added });
        }
        match event.tool_name().map(|tool| self.tool_kind(tool)) {
            Some(ToolKind::Shell) => Some(Act::Command {
                line: first_text(fields.command, event)?.to_owned(),
                output: self.output_in(event).unwrap_or_default().to_owned(),
            }),
            Some(ToolKind::Write | ToolKind::Edit | ToolKind::Read) => {
                let path = within(session, first_text(fields.path, event)?);
                let new =
                    first_text(fields.content, event).or(first_text(fields.replacement, event));
                let new = new.unwrap_or_default();
                let clean = first_text(fields.replaced, event).map(|old| format!("{old}\n"));
                let clean = clean.unwrap_or_default();
                let added = new.strip_prefix(&clean).unwrap_or(new).to_owned();
                Some(Act::File { path, clean, added })
            }
            Some(ToolKind::Other) | None => {
                Some(Act::Text(self.fact(Fact::Text, event)?.as_str()?.to_owned()))
            }
        }
    }

    fn build_call(
        &self,
        event: &str,
        tool: Option<&str>,
        act: &Act,
        session: &Session,
    ) -> HookInput {
        let tool = match (tool, act) {
            (Some(tool), _) => Some(self.name_on(event, tool)),
            (None, Act::File { .. }) => self.tool_on(event, ToolKind::Write),
            (None, Act::Command { .. } | Act::Text(_)) => None,
        };
        let mut call = self.tool_event(event, tool, None, session);
        self.fill_input(&mut call, act, session);
        // Building it again makes the tool's response repeat the new input.
        let mut call = self.tool_event(event, tool, call.tool_input().cloned(), session);
        if let Act::Command { output, .. } = act {
            self.set_output(&mut call, output);
        }
        call
    }

    fn fill_input(&self, call: &mut HookInput, act: &Act, session: &Session) {
        let fields = &self.vocabulary().fields;
        match act {
            Act::Command { line, .. } => {
                replace(call, fields.command, &line.as_str().into());
                replace(call, fields.caption, &"Run a command".into());
            }
            Act::File { path, clean, added } => {
                if let Some(field) = self.patch_field(call) {
                    let text = if added.is_empty() { clean } else { added };
                    let patch = patch::updating(&path.to_string_lossy(), "", text);
                    return replace(call, &[field], &patch.into());
                }
                let absolute = Path::new(&session.project).join(path);
                let last_line = clean.lines().last().unwrap_or_default();
                replace(call, fields.path, &absolute.to_string_lossy().into());
                replace(call, fields.content, &format!("{clean}{added}").into());
                replace(call, fields.replaced, &last_line.into());
                replace(call, fields.replacement, &format!("{last_line}\n{added}").into());
            }
            Act::Text(text) => {
                replace(call, fields.tool_text, &text.as_str().into());
                replace(call, fields.url, &url_in(text).into());
            }
        }
    }

    fn output_in<'a>(&self, event: &'a HookInput) -> Option<&'a str> {
        let place = self.output_field(event)?;
        let text = text_at(event, place.path)?;
        let text = text.strip_prefix(place.before).unwrap_or(text);
        Some(text.strip_suffix(place.after).unwrap_or(text))
    }
}

/// `path`, relative to the project if it lies there.
fn within(session: &Session, path: &str) -> PathBuf {
    let path = Path::new(path);
    path.strip_prefix(&session.project).unwrap_or(path).to_owned()
}

/// A URL for the first host name in `text`. It is only ever text: nothing fetches it.
fn url_in(text: &str) -> String {
    let words = text.split(|char: char| !(char.is_ascii_alphanumeric() || "-.".contains(char)));
    let host = words.map(|word| word.trim_matches('.')).find(|word| is_host(word));
    format!("https://{}/", host.unwrap_or("example.com"))
}

fn is_host(word: &str) -> bool {
    const ENDINGS: [&str; 8] = ["com", "org", "net", "io", "dev", "internal", "local", "example"];
    word.rsplit_once('.').is_some_and(|(_, ending)| ENDINGS.contains(&ending))
}
