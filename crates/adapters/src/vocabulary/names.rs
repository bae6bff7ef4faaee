//! The roles of events and the kinds of tools.

use hook_protocol::{Carries, HookInput};
use serde::{Deserialize, Serialize};

use super::fields::first_present;
use crate::Harness;

/// The moment of a session at which an event fires.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// The session starts or resumes.
    SessionStart,
    /// The user has submitted a prompt.
    Prompt,
    /// A tool is about to run.
    BeforeTool,
    /// A tool has run.
    AfterTool,
    /// A tool has failed, in a harness that tells this apart.
    AfterFailedTool,
    /// An agent is about to stop.
    Stop,
}

/// What a tool works on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ToolKind {
    /// It runs a shell command.
    Shell,
    /// It writes a whole file.
    Write,
    /// It changes a part of a file, or applies a patch.
    Edit,
    /// It reads a file.
    Read,
    /// None of these.
    Other,
}

#[doc(hidden)]
impl Harness {
    /// The usual event of `role`, if the harness has one.
    pub fn event_for(&self, role: Role) -> Option<&'static str> {
        self.events_of(role).into_iter().next()
    }

    /// As [`event_for`](Self::event_for), but in the dialect of `other`. A harness with two
    /// dialects tells them apart by the case of an event's first letter.
    pub fn event_beside(&self, role: Role, other: &str) -> Option<&'static str> {
        let events = self.events_of(role);
        let capital = other.starts_with(char::is_uppercase);
        let alike = events.iter().find(|event| event.starts_with(char::is_uppercase) == capital);
        alike.or(events.first()).copied()
    }

    /// The role of `event`, if it has one.
    pub fn role_of(&self, event: &str) -> Option<Role> {
        let stated = self.vocabulary().events;
        if stated.is_empty() {
            return self.inferred_role(event);
        }
        stated.iter().find(|(name, _)| *name == event).map(|(_, role)| *role)
    }

    /// What `tool` works on.
    pub fn tool_kind(&self, tool: &str) -> ToolKind {
        let stated = self.vocabulary().tools;
        if stated.is_empty() {
            let call = self.recorded_calls().find(|call| call.tool_name() == Some(tool));
            return call.map_or(ToolKind::Other, |call| self.inferred_kind(call));
        }
        stated.iter().find(|(name, _)| *name == tool).map_or(ToolKind::Other, |(_, kind)| *kind)
    }

    /// The usual tool of `kind`, if the harness has one.
    pub fn tool_for(&self, kind: ToolKind) -> Option<&'static str> {
        let stated = self.vocabulary().tools;
        if stated.is_empty() && kind != ToolKind::Other {
            let call = self.recorded_calls().find(|call| self.inferred_kind(call) == kind)?;
            return self.recorded_name(call.tool_name()?);
        }
        stated.iter().find(|(_, other)| *other == kind).map(|(name, _)| *name)
    }

    /// The tool that does the job of `kind`, under the name that it has on `event`. A harness
    /// without a tool to write files does it with its tool to edit them.
    pub fn tool_on(&self, event: &str, kind: ToolKind) -> Option<&'static str> {
        let tool = self.tool_for(kind).map(|tool| self.name_on(event, tool));
        let known = self.subjects(event).known();
        let is_sent = tool.is_some_and(|tool| known.is_empty() || known.contains(&tool));
        if kind == ToolKind::Write && !is_sent {
            return self.tool_on(event, ToolKind::Edit).or(tool);
        }
        tool
    }

    /// The name that a payload of `event` gives the tool that also answers to `tool`.
    pub fn name_on<'a>(&self, event: &str, tool: &'a str) -> &'a str {
        let known = self.subjects(event).known();
        if known.contains(&tool) {
            return tool;
        }
        let mut aliases = self.protocol.tool_aliases.iter();
        let aliased = aliases.find(|(name, alias)| *alias == tool && known.contains(name));
        aliased.map_or(tool, |(name, _)| name)
    }

    /// The event that does here what `event` does in this or another harness.
    pub fn event_like<'a>(&self, event: &'a str) -> Option<&'a str> {
        if self.events().any(|name| name == event) {
            return Some(event);
        }
        // Only the usual event of a role has a counterpart: a subagent's stop is not the agent's.
        let role = crate::all().find_map(|other| {
            let role = other.role_of(event)?;
            (other.event_beside(role, event) == Some(event)).then_some(role)
        })?;
        self.event_for(role)
    }

    /// The tool that does on `event` what `tool` does in this or another harness. A tool that has
    /// no counterpart keeps its name.
    pub fn tool_like<'a>(&self, event: &str, tool: &'a str) -> &'a str {
        let tool = self.name_on(event, tool);
        if self.subjects(event).known().contains(&tool) {
            return tool;
        }
        usual_kind(tool).and_then(|kind| self.tool_on(event, kind)).unwrap_or(tool)
    }

    /// The name that hooks see for the `tool` of an MCP `server`.
    pub fn mcp_tool(&self, server: &str, tool: &str) -> String {
        let (before, after) = self.vocabulary().mcp_tool.split_once("SERVER").unwrap_or_default();
        format!("{before}{server}{}", after.replace("TOOL", tool))
    }

    fn events_of(&self, role: Role) -> Vec<&'static str> {
        let stated = self.vocabulary().events;
        if stated.is_empty() {
            return self.events().filter(|event| self.inferred_role(event) == Some(role)).collect();
        }
        stated.iter().filter(|(_, other)| *other == role).map(|(name, _)| *name).collect()
    }

    fn inferred_role(&self, event: &str) -> Option<Role> {
        let row = self.row(event)?;
        let name = event.to_ascii_lowercase();
        match row.carries {
            Carries::Tool if row.gate.is_some() => Some(Role::BeforeTool),
            Carries::Tool if name.contains("fail") || name.contains("error") => {
                Some(Role::AfterFailedTool)
            }
            Carries::Tool => Some(Role::AfterTool),
            Carries::Prompt => Some(Role::Prompt),
            Carries::Stop => Some(Role::Stop),
            Carries::Session if name.contains("session") && name.contains("start") => {
                Some(Role::SessionStart)
            }
            _ => None,
        }
    }

    fn inferred_kind(&self, call: &HookInput) -> ToolKind {
        let fields = &self.vocabulary().fields;
        if self.patch_field(call).is_some() || first_present(fields.replacement, call).is_some() {
            ToolKind::Edit
        } else if first_present(fields.content, call).is_some() {
            ToolKind::Write
        } else if first_present(fields.command, call).is_some() {
            ToolKind::Shell
        } else if first_present(fields.path, call).is_some() {
            ToolKind::Read
        } else {
            ToolKind::Other
        }
    }
}

/// The kind of which `tool` is the usual tool in some harness.
pub(super) fn usual_kind(tool: &str) -> Option<ToolKind> {
    crate::all().find_map(|harness| {
        let kind = harness.tool_kind(tool);
        (harness.tool_for(kind) == Some(tool)).then_some(kind)
    })
}
