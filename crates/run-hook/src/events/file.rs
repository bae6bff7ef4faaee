//! The call of a file tool, in both spellings of its path.

use adapters::Harness;
use hook_protocol::HookInput;
use serde_json::{Map, Value, json};

use super::{Events, root};

/// The fields of a tool's input that name its file, the usual one first.
const PATH_FIELDS: [&str; 3] = ["file_path", "notebook_path", "path"];

const PATCH_START: &str = "*** Begin Patch";

/// What [`file_tool_events`] builds. By default it is Claude Code's `PostToolUse` of an `Edit`.
#[derive(Debug, Clone)]
#[must_use]
pub struct FileToolOptions<'a> {
    events: Events<'a>,
    event: String,
    tool: String,
    input: Map<String, Value>,
    extra: Map<String, Value>,
}

impl Default for FileToolOptions<'_> {
    fn default() -> Self {
        Self {
            events: Events::new(),
            event: "PostToolUse".to_owned(),
            tool: "Edit".to_owned(),
            input: Map::new(),
            extra: Map::new(),
        }
    }
}

impl<'a> FileToolOptions<'a> {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The harness. Where it edits files by patch, an `Edit` or a `Write` becomes that patch.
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
        Self { event: event.into(), ..self }
    }

    /// The name of the tool.
    pub fn tool(self, tool: impl Into<String>) -> Self {
        Self { tool: tool.into(), ..self }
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
        let aliased = harness.protocol.tool_aliases.iter().find(|(_, alias)| *alias == self.tool);
        let tool = aliased.map_or(self.tool.as_str(), |(tool, _)| tool);
        let recorded = harness.tool_event(&self.event, Some(tool), None, session);
        let mut input =
            recorded.tool_input().and_then(Value::as_object).cloned().unwrap_or_default();
        let command = input.get("command").and_then(Value::as_str);
        if command.is_some_and(|text| text.starts_with(PATCH_START)) {
            input.insert("command".to_owned(), self.patch(path).into());
        } else {
            input.extend(self.input.clone());
            let field = PATH_FIELDS.into_iter().find(|field| input.contains_key(*field));
            input.insert(field.unwrap_or(PATH_FIELDS[0]).to_owned(), path.into());
        }

        let mut event =
            self.events.tool(&self.event, tool, input.into()).with("cwd", &*session.project);
        let response = event.fields_mut().get_mut("tool_response");
        if let Some(echo) = response.and_then(|response| response.pointer_mut("/file/filePath")) {
            *echo = json!(path);
        }
        event.fields_mut().extend(self.extra.clone());
        event
    }

    fn patch(&self, path: &str) -> String {
        let lines = |sign, field, default| -> String {
            let text = self.input.get(field).and_then(Value::as_str).unwrap_or(default);
            text.lines().flat_map(|line| [sign, line, "\n"]).collect()
        };
        let change = if self.tool == "Write" || self.input.contains_key("content") {
            format!("Add File: {path}\n{}", lines("+", "content", "new"))
        } else {
            let (old, new) = (lines("-", "old_string", "old"), lines("+", "new_string", "new"));
            format!("Update File: {path}\n@@\n{old}{new}")
        };
        format!("{PATCH_START}\n*** {change}*** End Patch\n")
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
pub fn file_tool_events(path: &str, options: &FileToolOptions<'_>) -> [HookInput; 2] {
    root::spellings(&options.events.session.project, path).map(|path| options.build(&path))
}
