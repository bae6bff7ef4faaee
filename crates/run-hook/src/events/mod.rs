//! Events as a harness sends them, built from its recorded payloads.

mod file;
mod root;

use adapters::vocabulary::{Fact, Role};
use adapters::{Harness, Session};
use hook_protocol::HookInput;
use serde_json::Value;

pub use self::file::{FileToolOptions, file_tool_events};

/// Builds the events of one harness in one project, with every field that the real one sends.
///
/// For a call of a file tool, use [`file_tool_events`]. [`HookInput::with`] sets any other field.
///
/// ```
/// use run_hook::Events;
///
/// let events = Events::new().root("/work/shop");
/// assert_eq!(events.shell("PreToolUse", "ls").text("cwd"), Some("/work/shop"));
/// assert_eq!(events.about("PreCompact", "auto").text("trigger"), Some("auto"));
/// assert!(events.stop(true).text("transcript_path").is_some());
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Events<'a> {
    harness: &'a Harness,
    session: Session,
}

impl Default for Events<'_> {
    fn default() -> Self {
        Self::of(adapters::default_harness())
    }
}

impl<'a> Events<'a> {
    /// The events of Claude Code, in `$CLAUDE_PROJECT_DIR` or else the current directory.
    pub fn new() -> Self {
        Self::default()
    }

    /// The events of `harness`, in the same place.
    pub fn of(harness: &'a Harness) -> Self {
        let variable = adapters::default_harness().vocabulary().project_variable;
        let project = variable.and_then(|name| std::env::var(name).ok()).unwrap_or_default();
        let project = root::usable(&project);
        let home = run_script::confined_home();
        Self { harness, session: Session::new(project, home.to_string_lossy()) }
    }

    /// The root of the project, which is also each event's `cwd`.
    ///
    /// Trailing separators are trimmed, but never down to something that is no root: `/` and `C:\`
    /// stay, and `C:` becomes `C:/`. A relative path starts at the current directory.
    pub fn root(mut self, root: &str) -> Self {
        self.session.project = root::usable(root);
        self
    }

    /// Any event, with the values of a recording. On a tool event it is a call of the shell.
    pub fn event(&self, event: &str) -> HookInput {
        self.harness.event(event, &self.session)
    }

    /// An event whose matcher is tried on `subject`: the tool, the source of a session, the trigger
    /// of a compaction, the type of a notification or subagent, and so on.
    pub fn about(&self, event: &str, subject: &str) -> HookInput {
        match self.harness.row(event).and_then(|row| row.matcher_field) {
            Some(field) if self.harness.vocabulary().fields.tool.contains(&field) => {
                self.harness.tool_event(event, Some(subject), None, &self.session)
            }
            Some(field) => {
                let mut recorded = self.harness.payloads(event, &self.session).into_iter();
                let exact = recorded.find(|payload| payload.text(field) == Some(subject));
                exact.unwrap_or_else(|| self.event(event).with(field, subject))
            }
            None => self.event(event),
        }
    }

    /// A tool event for a call of `tool` with `input`.
    pub fn tool(&self, event: &str, tool: &str, input: Value) -> HookInput {
        self.harness.tool_event(event, Some(tool), Some(input), &self.session)
    }

    /// A tool event for a shell command, which is only text and is never run.
    pub fn shell(&self, event: &str, command: &str) -> HookInput {
        self.harness.shell_call(event, command, &self.session)
    }

    /// The user submits `text`.
    pub fn prompt(&self, text: &str) -> HookInput {
        self.with_fact(Role::Prompt, Fact::Text, text.into())
    }

    /// The agent is about to stop. With `stop_hook_active`, a hook has sent it back once already.
    pub fn stop(&self, stop_hook_active: bool) -> HookInput {
        self.with_fact(Role::Stop, Fact::AlreadyBlocked, stop_hook_active.into())
    }

    /// The event of `role`, with `fact` where the harness has it, or else where the default one does.
    fn with_fact(&self, role: Role, fact: Fact, value: Value) -> HookInput {
        let event = self.event(self.name_of(role));
        if self.harness.field(fact, &event).is_some() {
            return self.harness.with_fact(fact, event, value);
        }
        let usual = Events { harness: adapters::default_harness(), session: self.session.clone() };
        match usual.harness.field(fact, &usual.event(usual.name_of(role))) {
            Some(field) => event.with(field, value),
            None => event,
        }
    }

    /// The harness's event for `role`, or the default harness's if it has none.
    fn name_of(&self, role: Role) -> &'static str {
        self.harness
            .event_for(role)
            .or(adapters::default_harness().event_for(role))
            .unwrap_or_default()
    }
}
