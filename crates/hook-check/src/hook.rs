//! One configured hook.

use std::path::Path;

use adapters::Harness;
use adapters::config::{ConfigFile, ConfiguredHook, Owner};
use adapters::vocabulary::{Fact, Role, ToolKind};
use hook_delivery::DeliveryFacts;
use hook_protocol::{Capability, Carries, EventCapability, HookInput, MatcherSyntax, Quirk};

/// One hook of a project, as its harness loads it.
#[derive(Debug, Clone, Copy)]
pub struct Hook<'a> {
    /// The harness that it is judged for.
    pub harness: &'static Harness,
    /// The file that holds it.
    pub file: &'a ConfigFile,
    /// Its entry in that file.
    pub config: &'a ConfiguredHook,
    /// The root of the project.
    pub project: &'a Path,
}

impl<'a> Hook<'a> {
    /// Its event, as written.
    pub fn event(&self) -> &'a str {
        &self.config.event
    }

    /// The command as the config has it.
    pub fn command(&self) -> &'a str {
        &self.config.handler.command
    }

    /// What its event was measured to do.
    pub fn row(&self) -> Option<&'static EventCapability> {
        self.harness.row(self.event())
    }

    /// What is needed to judge its output.
    pub fn facts(&self) -> DeliveryFacts<'static> {
        DeliveryFacts::new(&self.harness.protocol, self.harness.table.as_ref())
    }

    /// Whether the harness loads it, and it is a command.
    pub fn is_runnable(&self) -> bool {
        self.config.dropped.is_none() && self.config.kind == "command"
    }

    /// Whether it belongs to a skill or an agent, and so only applies while that is in use.
    pub fn is_in_front_matter(&self) -> bool {
        self.file.path.extension().is_some_and(|extension| extension == "md")
    }

    /// The root of its plugin, if it belongs to one.
    pub fn plugin_root(&self) -> Option<&'a Path> {
        if let Owner::Plugin(root) = &self.file.owner { Some(root) } else { None }
    }

    /// When in a session it runs, as a number that is lower for an earlier moment. A hook may wait
    /// for what those of the moments before it write.
    pub fn moment(&self) -> usize {
        match self.role() {
            Some(Role::SessionStart) => 0,
            Some(Role::Prompt | Role::AfterTool | Role::AfterFailedTool) => 1,
            Some(Role::BeforeTool) => 2,
            Some(Role::Stop) | None => 3,
        }
    }

    pub(crate) fn role(&self) -> Option<Role> {
        self.harness.role_of(self.event())
    }

    pub(crate) fn carries(&self, kind: Carries) -> bool {
        self.row().is_some_and(|row| row.carries == kind)
    }

    pub(crate) fn is_about_tools(&self) -> bool {
        self.carries(Carries::Tool)
    }

    pub(crate) fn honours(&self, capability: Capability) -> bool {
        self.row().is_some_and(|row| row.honours(capability))
    }

    pub(crate) fn has(&self, quirk: Quirk) -> bool {
        self.row().is_some_and(|row| row.has(quirk))
    }

    /// Whether a hook of its event can stop the action in any way.
    pub(crate) fn guards(&self) -> bool {
        self.honours(Capability::Veto)
    }

    /// Whether nothing that a hook prints on its event can reach the model.
    pub(crate) fn is_only_for_user(&self) -> bool {
        let ways = [Capability::Veto, Capability::Inject, Capability::Feedback];
        !ways.into_iter().any(|way| self.honours(way))
    }

    pub(crate) fn is_users(&self) -> bool {
        self.file.owner == Owner::User
    }

    pub(crate) fn has_condition(&self) -> bool {
        self.config.handler.condition.as_deref().is_some_and(|condition| !condition.is_empty())
    }

    pub(crate) fn matcher_syntax(&self) -> MatcherSyntax {
        self.harness.matcher_syntax(self.event())
    }

    /// Whether `event` is about a change to a file that has not been made yet.
    pub(crate) fn is_before_write(&self, event: &HookInput) -> bool {
        let kind = event.tool_name().map(|tool| self.harness.tool_kind(tool));
        matches!(kind, Some(ToolKind::Write | ToolKind::Edit))
            && self.harness.field(Fact::Response, event).is_none()
    }

    /// The variable in which its harness names the project, if there is one.
    pub(crate) fn project_variable(&self) -> Option<&'static str> {
        self.harness.vocabulary().project_variable
    }

    /// How a command of this hook names the root of its plugin, or else of the project.
    pub(crate) fn own_root(&self) -> String {
        match self.harness.vocabulary().plugin_variable.filter(|_| self.plugin_root().is_some()) {
            Some(name) => format!("\"${{{name}}}\""),
            None => self.harness.project_path(""),
        }
    }

    /// The name in its harness of the event that has `role`.
    pub(crate) fn event_with(&self, role: Role) -> &'static str {
        self.harness.event_beside(role, self.event()).unwrap_or("another event")
    }

    /// The other hooks in its file that have the same command.
    pub(crate) fn siblings(&self) -> impl Iterator<Item = &'a ConfiguredHook> {
        let own = self.config;
        self.file.hooks.iter().filter(move |other| {
            other.span != own.span && other.handler.command == own.handler.command
        })
    }
}
