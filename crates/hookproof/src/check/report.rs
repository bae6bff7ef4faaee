//! What `check` found. These types are its JSON.

use std::ops::Range;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

/// The result of checking a project.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Report {
    /// The version of this format.
    pub version: u32,
    /// Every hook that was found, dead or alive.
    pub hooks: Vec<HookReport>,
    /// What is wrong, in the order of the config.
    pub findings: Vec<Finding>,
    /// The findings that `hookproof.toml` sets aside.
    pub ignored: Vec<IgnoredFinding>,
    /// How the hooks were run: the name of a rung of confinement, `trusted`, or `not-run`.
    pub confinement: String,
    /// Why no hook was run, if none could be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_run_because: Option<String>,
}

impl Report {
    /// How many hooks have `status`.
    pub fn count(&self, status: Status) -> usize {
        self.hooks.iter().filter(|hook| hook.status == status).count()
    }

    /// Whether any finding is an error that the real harness has not refuted.
    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(|finding| {
            finding.severity == Severity::Error && finding.live != Some(Live::Refuted)
        })
    }
}

/// One hook, and how it fared.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct HookReport {
    /// The harness whose config holds it.
    pub harness: &'static str,
    /// Its event, as written.
    pub event: String,
    /// Its command, or the type of a handler that is no command.
    pub command: String,
    /// Where it is configured.
    pub source: Source,
    /// Whether it is alive.
    pub status: Status,
    /// What it was seen to do if it works, and why that is not known if it is unverified.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The paths outside the project that it changed or tried to.
    pub writes_outside: Vec<String>,
    /// The hosts that it tried to reach, with their ports.
    pub egress: Vec<String>,
    #[serde(skip)]
    pub(crate) witness: Option<super::Witness>,
    /// How many times it was run.
    pub runs: usize,
}

/// Whether a hook is alive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// It was seen to deliver, block or act.
    Works,
    /// It has an error or a warning.
    Broken,
    /// It was neither seen to work nor to fail.
    Unverified,
}

/// A place in a config file.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Source {
    /// The file, relative to the project if it lies there.
    pub file: String,
    /// The line, counted from 1. For a hook it is that of its command.
    pub line: usize,
}

/// One thing that is wrong.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// The rule that found it, which `hookproof explain` describes.
    pub rule: &'static str,
    /// What goes wrong.
    pub effect: Effect,
    /// How sure that is.
    pub severity: Severity,
    /// The hook that it is about, or else the faulty line.
    pub source: Source,
    /// What happens.
    pub message: String,
    /// What to do.
    pub fix: String,
    /// What the hook did, if it was run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<String>,
    /// A command that shows it again, from the root of the project.
    pub reproduce: String,
    /// What the real harness says to it, if it was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub live: Option<Live>,
    /// Why the real harness could not be asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_replayed_because: Option<String>,
    #[serde(skip)]
    pub(crate) scene: Option<super::live::Scene>,
    #[serde(skip)]
    pub(crate) excerpt: Excerpt,
    #[serde(skip)]
    pub(crate) repair: Option<super::repair::Repair>,
}

/// What came of replaying a finding in the real harness.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Live {
    /// It happens there too.
    Confirmed,
    /// It does not happen there.
    Refuted,
    /// The harness could not be brought to the event.
    NotReplayed,
}

/// The faulty part of a config file.
#[derive(Debug, Clone)]
pub(crate) struct Excerpt {
    pub(crate) text: Arc<str>,
    pub(crate) span: Range<usize>,
}

/// A finding that the project has chosen to live with.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct IgnoredFinding {
    /// The finding.
    #[serde(flatten)]
    pub finding: Finding,
    /// The reason that `hookproof.toml` gives.
    pub reason: String,
}

/// What a fault does to a hook.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    /// The harness does not start it for the events that it is meant for.
    NeverRuns,
    /// It is started and cannot do its work.
    Crashes,
    /// It looks for something that the harness does not send.
    MisreadsEvent,
    /// Its text for the model, or its JSON, goes nowhere.
    Undelivered,
    /// It means to stop an action, and the action happens.
    DoesNotBlock,
    /// It stops what it does not mean to, or never lets the turn end.
    BlocksWrongly,
    /// It cannot finish within its deadline.
    TimesOut,
}

impl Effect {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::NeverRuns => "never-runs",
            Self::Crashes => "crashes",
            Self::MisreadsEvent => "misreads-event",
            Self::Undelivered => "undelivered",
            Self::DoesNotBlock => "does-not-block",
            Self::BlocksWrongly => "blocks-wrongly",
            Self::TimesOut => "times-out",
        }
    }
}

/// How sure a finding is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// It is worth knowing, and does no harm.
    Note,
    /// The hook is very likely dead, or dead under common conditions.
    Warning,
    /// The hook was shown to be dead.
    Error,
}
