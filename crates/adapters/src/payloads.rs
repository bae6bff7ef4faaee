//! Real payloads, as templates for new ones.

use std::sync::OnceLock;

use hook_protocol::{HookInput, HookProtocol};
use serde_json::{Value, json};

use crate::Session;

const RECORDED_PROJECT: &str = "/project";
const RECORDED_HOME: &str = "/home/user";

/// Each line is parsed when it is first needed, since a short command needs only a few.
#[derive(Debug, Clone, Default)]
pub(crate) struct Payloads(Vec<(&'static str, OnceLock<Option<HookInput>>)>);

impl Payloads {
    pub(crate) fn new(lines: &'static str) -> Self {
        Self(lines.lines().map(|line| (line, OnceLock::new())).collect())
    }

    /// The payloads in whose text `word` occurs.
    pub(crate) fn mentioning(&self, word: &str) -> impl Iterator<Item = &HookInput> {
        let lines = self.0.iter().filter(move |(line, _)| line.contains(word));
        lines.filter_map(|(line, parsed)| {
            parsed.get_or_init(|| serde_json::from_str(line).ok()).as_ref()
        })
    }

    /// `word` as a part of the recordings, which live as long as the program.
    pub(crate) fn spelling_of(&self, word: &str) -> Option<&'static str> {
        self.0.iter().find_map(|(line, _)| line.matches(word).next())
    }

    pub(crate) fn of(
        &self,
        event: &str,
        protocol: &HookProtocol,
    ) -> impl Iterator<Item = &HookInput> {
        self.mentioning(event).filter(move |payload| protocol.event_of(payload) == event)
    }

    /// The recorded payload that is most like the one asked for, mended where it differs.
    pub(crate) fn closest(
        &self,
        event: &str,
        tool: Option<&str>,
        protocol: &HookProtocol,
        session: &Session,
    ) -> HookInput {
        let rank = |payload: &&HookInput| {
            let calls_shell =
                payload.tool_input().is_some_and(|input| input["command"].is_string());
            let is_ordinary = payload.get("agent_id").is_none();
            let is_start = payload.text("source") == Some("startup");
            std::cmp::Reverse((
                tool.is_some() && payload.tool_name() == tool,
                calls_shell,
                is_ordinary,
                is_start,
            ))
        };
        let mut payload = self.of(event, protocol).min_by_key(rank).cloned().unwrap_or_else(|| {
            let mut common = self.mentioning("").next().cloned().unwrap_or_default();
            common
                .fields_mut()
                .retain(|key, _| matches!(key.as_str(), "session_id" | "transcript_path"));
            common.with("cwd", RECORDED_PROJECT).with(protocol.event_field, event)
        });
        // Some events were recorded after the agent had changed directory.
        if payload.get("cwd").is_some() {
            payload = payload.with("cwd", RECORDED_PROJECT);
        }
        if let Some(tool) = tool.filter(|tool| payload.tool_name() != Some(tool)) {
            let call = self.mentioning(tool).find(|other| other.tool_name() == Some(tool));
            let input = call.and_then(HookInput::tool_input).cloned().unwrap_or_else(|| json!({}));
            payload = payload.with_tool(tool, input);
            if let Some(response) = payload.fields_mut().get_mut("tool_response") {
                *response = json!({});
            }
        }
        protocol.name_event(Self::moved(&payload, session), event)
    }

    /// `payload` with another tool input, which its response echoes where the recorded one did.
    pub(crate) fn with_input(mut payload: HookInput, input: Value) -> HookInput {
        const ECHOES: [(&str, &str); 4] = [
            ("file_path", "filePath"),
            ("content", "content"),
            ("old_string", "oldString"),
            ("new_string", "newString"),
        ];
        if let Some(response) = payload.fields_mut().get_mut("tool_response") {
            for (field, echo) in ECHOES {
                if let Some((echoed, value)) = response.get_mut(echo).zip(input.get(field)) {
                    echoed.clone_from(value);
                }
            }
            if let Some((echoed, path)) =
                response.pointer_mut("/file/filePath").zip(input.get("file_path"))
            {
                echoed.clone_from(path);
            }
        }
        let tool = payload.tool_name().map(str::to_owned);
        match tool {
            Some(tool) => payload.with_tool(&tool, input),
            None => payload.with("tool_input", input),
        }
    }

    /// `payload`, with its paths in the project and the home of `session`.
    pub(crate) fn moved(payload: &HookInput, session: &Session) -> HookInput {
        let mut payload = payload.clone();
        payload.fields_mut().values_mut().for_each(|value| move_paths(value, session));
        payload
    }
}

fn move_paths(value: &mut Value, session: &Session) {
    match value {
        Value::String(text) => {
            let roots = [(RECORDED_PROJECT, &session.project), (RECORDED_HOME, &session.home)];
            let moved = roots.into_iter().find_map(|(old, new)| match text.strip_prefix(old)? {
                "" => Some(new.clone()),
                rest => Some(format!("{}/{}", new.trim_end_matches('/'), rest.strip_prefix('/')?)),
            });
            if let Some(moved) = moved {
                *text = moved;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| move_paths(item, session)),
        Value::Object(fields) => fields.values_mut().for_each(|field| move_paths(field, session)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
