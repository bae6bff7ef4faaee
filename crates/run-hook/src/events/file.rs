//! The call of a file tool, in both spellings of its path.

use adapters::Harness;
use adapters::vocabulary::{Role, ToolKind};
use hook_protocol::HookInput;
use serde_json::{Map, Value};

use super::{Events, root};

/// What [`file_tool_events`] builds. By default it is Claude Code's `PostToolUse` of an `Edit`.
#[doc(alias = "FileToolEventOptions")]
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct FileToolOptions<'a> {
    events: Events<'a>,
    event: Option<String>,
    tool: Option<String>,
    input: Map<String, Value>,
    extra: Map<String, Value>,
}

impl<'a> FileToolOptions<'a> {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The harness. An `Edit`, a `Write` or a `Read` becomes its own tool with its own fields, or
    /// a patch if it edits files by patch.
    pub fn harness(mut self, harness: &'a Harness) -> Self {
        self.events.harness = harness;
        self
    }

    /// The root of the project, as for [`Events::root`]. By default it is `$CLAUDE_PROJECT_DIR`, or
    /// else the current directory.
    pub fn root(self, root: &str) -> Self {
        Self { events: self.events.root(root), ..self }
    }

    /// The name of the event.
    pub fn event(self, event: impl Into<String>) -> Self {
        Self { event: Some(event.into()), ..self }
    }

    /// The name of the tool.
    pub fn tool(self, tool: impl Into<String>) -> Self {
        Self { tool: Some(tool.into()), ..self }
    }

    /// Sets a field of the tool's input other than the path, such as `content` or `new_string`.
    pub fn input(mut self, field: impl Into<String>, value: impl Into<Value>) -> Self {
        self.input.insert(field.into(), value.into());
        self
    }

    /// Sets a top-level field of the event.
    pub fn extra(mut self, field: impl Into<String>, value: impl Into<Value>) -> Self {
        self.extra.insert(field.into(), value.into());
        self
    }

    fn build(&self, path: &str) -> HookInput {
        let Events { harness, session } = &self.events;
        let event = self.event.as_deref().unwrap_or_else(|| self.events.name_of(Role::AfterTool));
        let usual_tool = adapters::default_harness().tool_for(ToolKind::Edit);
        let tool = self.tool.as_deref().or(usual_tool).unwrap_or_default();
        let mut call = harness
            .file_call(event, tool, path, &self.input, session)
            .with("cwd", &*session.project);
        call.fields_mut().extend(self.extra.clone());
        call
    }
}

/// One call of a file tool on `path`, twice: with the relative path, then with the absolute one.
///
/// Authors think in relative paths and Claude Code sends absolute ones, so a test of one spelling
/// can pass while the hook is dead. That is why there is no builder for a single spelling.
///
/// ```
/// use run_hook::{FileToolOptions, HookOptions, file_tool_events, run_hook};
///
/// let hook = r#"grep -q 'docs/guide\.md' || exit 0; echo 'Update the index.' >&2; exit 2"#;
/// for event in file_tool_events("docs/guide.md", &FileToolOptions::new()) {
///     run_hook(hook, &event, &HookOptions::new())?.assert_delivered();
/// }
/// # Ok::<(), run_hook::Error>(())
/// ```
#[doc(alias = "fileToolEvents")]
pub fn file_tool_events(path: &str, options: &FileToolOptions<'_>) -> [HookInput; 2] {
    root::spellings(&options.events.session.project, path).map(|path| options.build(&path))
}
