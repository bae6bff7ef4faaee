//! Conditions written as a permission rule: `Tool`, or `Tool(pattern)`.
//!
//! The pattern of a shell tool is tried on each simple command of the line. The pattern of a file
//! tool is a gitignore rule. Which tools are which is up to the harness.

mod command;
mod line;
mod parse;
mod path;
mod wildcard;
mod word;
mod wrapper;

use self::command::SimpleCommand;
use self::line::Line;
use self::wildcard::CommandPattern;
pub use self::wrapper::Wrapper;
use crate::{ConditionGrammar, HookInput, HookProtocol, Roots, Selection};

/// The grammar, with the facts of one harness.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ToolRules {
    /// Pairs of a tool and the field of its input that holds a shell command line.
    pub shell_tools: &'static [(&'static str, &'static str)],
    /// Pairs of a tool and the field of its input that holds an absolute path.
    pub file_tools: &'static [(&'static str, &'static str)],
    /// The programs that are looked behind for the command that they run.
    pub wrappers: &'static [Wrapper],
}

/// Splits a rule into its tool and its pattern. A rule of any other form is all tool name.
///
/// ```
/// use hook_protocol::tool_rules::split_rule;
///
/// assert_eq!(split_rule("shell(git *)"), ("shell", Some("git *")));
/// assert_eq!(split_rule("shell(*)"), ("shell", None));
/// ```
pub fn split_rule(rule: &str) -> (&str, Option<&str>) {
    match rule.strip_suffix(')').and_then(|rest| rest.split_once('(')) {
        Some((tool, "" | "*")) => (tool, None),
        Some((tool, pattern)) => (tool, Some(pattern)),
        None => (rule, None),
    }
}

impl ConditionGrammar for ToolRules {
    fn select(
        &self,
        condition: &str,
        event: &HookInput,
        protocol: &HookProtocol,
        roots: &Roots,
    ) -> Selection {
        let (named, pattern) = split_rule(condition);
        let tool = event.tool_name().unwrap_or_default();
        if !protocol.names_of(tool).contains(&named) {
            return Selection::skip(format!("`{condition}` does not name the tool `{tool}`"));
        }
        let Some(pattern) = pattern else {
            return Selection::run(format!("`{condition}` matches every call of `{tool}`"));
        };
        let argument = |tools: &[(&str, &str)]| {
            let (_, field) = tools.iter().find(|(name, _)| *name == tool)?;
            Some(event.tool_input().and_then(|input| input[field].as_str()).unwrap_or_default())
        };
        if let Some(line) = argument(self.shell_tools) {
            self.select_command(condition, pattern, line, roots)
        } else if let Some(file) = argument(self.file_tools) {
            let project = roots.project.as_deref().or(event.text("cwd"));
            if path::matches(pattern, file, project, roots.home.as_deref()) {
                Selection::run(format!("`{condition}` matches the path `{file}`"))
            } else {
                Selection::skip(format!("`{condition}` does not match the path `{file}`"))
            }
        } else {
            Selection::skip(format!("`{condition}` has a pattern, and `{tool}` takes none"))
        }
    }
}

impl ToolRules {
    fn select_command(&self, rule: &str, pattern: &str, text: &str, roots: &Roots) -> Selection {
        let unsure = |doubt: &str| {
            Selection::run(format!(
                "the command holds {doubt}, so the hook runs whatever `{rule}` says"
            ))
        };
        let line = match Line::parse(text, roots.home.as_deref()) {
            Ok(line) => line,
            Err(doubt) => return unsure(doubt),
        };
        let pattern = CommandPattern::new(pattern);
        let matching = |command: &SimpleCommand| {
            let unquoted = || command.unquoted(self.wrappers).find(|it| pattern.matches(it));
            command.as_written().find(|it| pattern.matches_written(it)).or_else(unquoted)
        };
        if let Some(spelling) = line.commands.iter().find_map(matching) {
            Selection::run(format!("`{rule}` matches `{spelling}`"))
        } else if line.is_dynamic && !(pattern.tests_program_only() && line.is_plain(self.wrappers))
        {
            unsure("a word that is known only when it runs")
        } else {
            Selection::skip(format!("`{rule}` matches no command in the line"))
        }
    }
}
