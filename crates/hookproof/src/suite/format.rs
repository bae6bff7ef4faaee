//! The form of `hookproof.toml`. The comments on these types are its published schema.

use std::collections::BTreeMap;

use hook_check::world::StandIn;
use hook_protocol::Decision;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use toml::Spanned;

use crate::check::Ignore;

/// The tests of a project's hooks, and the findings that `check` sets aside.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Suite")]
pub(crate) struct File {
    /// The version of this format: 1.
    #[serde(rename = "version")]
    _version: Option<u32>,
    /// The harness of the cases that name none, or a list of them: `claude-code` by default. With a
    /// list, `check` too judges the project as each of them would load it.
    pub(super) harness: Option<Texts>,
    /// The tests.
    #[serde(default, rename = "case")]
    #[schemars(with = "Vec<Case>")]
    pub(super) cases: Vec<Spanned<Case>>,
    /// Findings for `check` to set aside.
    #[serde(default, rename = "ignore")]
    _ignore: Vec<Ignore>,
    /// What `guard` holds the project's guards to.
    #[serde(rename = "guard")]
    _guard: Option<crate::guard::Scope>,
}

/// One event, the hooks to fire it at, and what should come of it.
#[derive(Debug, Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Case {
    /// What the case shows. No two may share a name.
    pub(crate) name: String,
    /// The harness whose rules apply, or a list of them. The case is then sent to each in its own
    /// events, tools and fields.
    pub(super) harness: Option<Texts>,
    /// A hook's command line. Without one, the event goes to the project's configured hooks.
    pub(super) command: Option<String>,
    /// The matcher of `command`.
    pub(super) matcher: Option<String>,
    /// The condition of `command`.
    #[serde(rename = "if")]
    pub(super) condition: Option<String>,
    /// Narrows the configured hooks to those whose command has this text.
    pub(super) hook: Option<String>,
    /// The event. Its other fields are filled in as the harness would.
    pub(super) event: String,
    /// The tool. By default it is `Edit` if the input names a file, and otherwise the shell.
    pub(super) tool: Option<String>,
    /// The tool's input. If it names a file of the project, the case runs with the relative and
    /// with the absolute path.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub(super) input: Map<String, Value>,
    /// Runs a file event with the absolute path alone, which is what Claude Code sends.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) absolute_only: bool,
    /// Other fields of the event, such as `prompt` or `source`.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub(super) fields: Map<String, Value>,
    /// Files that the hooks see, by path. The real project does not change.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) files: BTreeMap<String, String>,
    /// Variables that the hooks get.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) env: BTreeMap<String, String>,
    /// Programs to replace, each by one that does this: `pass`, `silent`, `fail`,
    /// `fail:SUBCOMMAND` or `launch`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, String>")]
    pub(super) stand_ins: BTreeMap<String, StandIn>,
    /// Earlier events of the session, in order. What their hooks write is there for this one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) before: Vec<Earlier>,
    /// The most seconds that a hook may take, 30 by default. Its own deadline applies too.
    pub(super) timeout: Option<f64>,
    /// What should happen. At least one key is needed.
    #[serde(default)]
    pub(super) expect: Expect,
    #[serde(skip)]
    pub(super) line: usize,
    /// Whether it was written for several harnesses, of which this copy has one.
    #[serde(skip)]
    pub(super) is_shared: bool,
    /// `before`, as cases for its harness.
    #[serde(skip)]
    pub(super) earlier: Vec<Case>,
}

/// An event that goes to the case's `command`, or else to all configured hooks.
#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Earlier {
    /// The event.
    pub(super) event: String,
    /// The tool.
    pub(super) tool: Option<String>,
    /// The tool's input.
    #[serde(default)]
    pub(super) input: Map<String, Value>,
    /// Other fields of the event.
    #[serde(default)]
    pub(super) fields: Map<String, Value>,
}

/// What should come of a case. Unless `ran` is false, some hook must be started.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Expect {
    /// Whether the harness starts any of the hooks.
    pub(super) ran: Option<bool>,
    /// Whether the action is stopped. A hook that crashes does not pass for one that allows.
    pub(super) blocked: Option<bool>,
    /// Whether the turn ends.
    pub(super) halts_turn: Option<bool>,
    /// The decision in some hook's JSON.
    pub(super) decision: Option<Decision>,
    /// What becomes of some hook's text. For `silent`, all hooks must be.
    pub(super) delivery: Option<Delivery>,
    /// The exit code of some hook.
    pub(super) exit_code: Option<i32>,
    /// Text that the model gets.
    pub(super) model_gets: Option<Texts>,
    /// Text that the model does not get.
    pub(super) model_lacks: Option<Texts>,
    /// Fields of the tool's input after a hook has rewritten it.
    pub(super) rewritten: Option<Map<String, Value>>,
    /// Globs of the paths that change: each matches some path, and each path matches one.
    pub(super) writes: Option<Vec<String>>,
    /// For each path, text that is in the file once a hook has changed it.
    pub(super) file_has: Option<BTreeMap<String, String>>,
    /// Globs of the hosts that are contacted, with or without `:PORT`, matched as `writes` are.
    pub(super) egress: Option<Vec<String>>,
}

/// What becomes of a hook's text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Delivery {
    /// It reaches the model.
    Delivered,
    /// The hook stops the action or the turn.
    Blocked,
    /// It goes nowhere.
    Undelivered,
    /// There is none for the model.
    Silent,
    /// The event was not measured.
    Unknown,
}

/// One text, or several.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string, or a list of strings")]
pub(super) enum Texts {
    One(String),
    Many(Vec<String>),
}

impl Texts {
    pub(super) fn as_slice(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Many(texts) => texts,
        }
    }
}

impl From<&str> for Texts {
    fn from(text: &str) -> Self {
        Self::One(text.to_owned())
    }
}

impl Case {
    /// Its harness. A case that has been read has just one, whose name was checked.
    pub(crate) fn harness(&self) -> &'static adapters::Harness {
        let name = self.harness.as_ref().and_then(|names| names.as_slice().first());
        name.and_then(|name| adapters::find(name)).unwrap_or_else(adapters::default_harness)
    }
}
