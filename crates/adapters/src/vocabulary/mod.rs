//! Which event, tool, field and variable of a harness plays which role.
//!
//! Code outside this crate speaks of roles, kinds and facts, and asks the harness for its names.
//!
//! ```
//! use adapters::Session;
//! use adapters::vocabulary::{Act, Fact, Role};
//!
//! let harness = adapters::default_harness();
//! let session = Session::new("/work/shop", "/home/me");
//! let act = Act::Command { line: "git push".to_owned(), output: String::new() };
//! let event = harness.build(harness.event_for(Role::BeforeTool).unwrap(), None, &act, &session);
//! assert_eq!(harness.field(Fact::Command, &event), Some("tool_input.command"));
//! assert_eq!(harness.act_of(&event, &session), Some(act));
//! ```

mod act;
mod dialect;
mod fields;
mod file_call;
mod names;
mod patch;
mod place;
mod translate;

pub use self::act::Act;
pub use self::fields::{Fact, Fields, Framed};
pub use self::names::{Role, ToolKind};
pub(crate) use self::place::shell_word;

/// What the number of a timeout counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TimeUnit {
    /// Seconds.
    Seconds,
    /// Thousandths of a second.
    Milliseconds,
}

impl TimeUnit {
    /// Its name in prose.
    pub fn name(self) -> &'static str {
        match self {
            Self::Seconds => "seconds",
            Self::Milliseconds => "milliseconds",
        }
    }

    /// How many of it make a second.
    pub fn per_second(self) -> u64 {
        match self {
            Self::Seconds => 1,
            Self::Milliseconds => 1000,
        }
    }
}

/// A field of an answer that neither decides on the action nor adds context, and still has a use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SideEffect {
    /// Its key.
    pub field: &'static str,
    /// The events that read it in `hookSpecificOutput`. With none, all read it at the top level.
    pub events: &'static [&'static str],
    /// What a hook does by it, as a sentence for a report.
    pub does: &'static str,
}

impl SideEffect {
    /// Whether `answer`, given on `event`, has it.
    pub fn is_in(&self, answer: &hook_protocol::HookOutput, event: &str) -> bool {
        let value = if self.events.is_empty() {
            answer.get(self.field)
        } else if self.events.contains(&event)
            && answer.specific_text("hookEventName") == Some(event)
        {
            answer.specific(self.field)
        } else {
            None
        };
        value.is_some_and(|value| *value != false)
    }
}

/// The names that one harness uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Vocabulary {
    /// The variable that holds the root of the project.
    pub project_variable: Option<&'static str>,
    /// How a command names the root of the project, whatever characters its path has.
    pub project_root: &'static str,
    /// The variable that holds the root of a hook's plugin.
    pub plugin_variable: Option<&'static str>,
    /// What the names of its variables start with.
    pub variable_prefixes: &'static [&'static str],
    /// The folders of a project that hold its config.
    pub config_folders: &'static [&'static str],
    /// The variable that moves the folder of the home that holds its transcripts, if we read them.
    pub transcripts_variable: Option<&'static str>,
    /// The field of a hook's answer that is shown to the user.
    pub user_message_field: Option<&'static str>,
    /// The fields of an answer that act in ways for which its table has no column.
    pub side_effects: &'static [SideEffect],
    /// The option of a handler that sets its deadline, and its unit.
    pub timeout: (&'static str, TimeUnit),
    /// The name of a tool of an MCP server, with `SERVER` and `TOOL` for theirs.
    pub mcp_tool: &'static str,
    /// Pairs of names for one event, in a harness that has two dialects.
    pub spellings: &'static [(&'static str, &'static str)],
    /// The events that have a role, the usual one of each role first. If there are none, the roles
    /// are inferred from the capability table.
    pub events: &'static [(&'static str, Role)],
    /// The tools that run commands or work on files, the usual one of each kind first. If there
    /// are none, the kinds are inferred from the recorded payloads.
    pub tools: &'static [(&'static str, ToolKind)],
    /// Where its payloads hold each fact.
    pub fields: Fields,
}

impl Vocabulary {
    /// The vocabulary of a harness that states none: the usual fields, and all else inferred.
    pub const USUAL: Self = Self {
        project_variable: None,
        project_root: r#""$(git rev-parse --show-toplevel)""#,
        plugin_variable: None,
        variable_prefixes: &[],
        config_folders: &[],
        transcripts_variable: None,
        user_message_field: None,
        side_effects: &[],
        timeout: ("timeout", TimeUnit::Seconds),
        mcp_tool: "mcp__SERVER__TOOL",
        spellings: &[],
        events: &[],
        tools: &[],
        fields: Fields::USUAL,
    };
}
