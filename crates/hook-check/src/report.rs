//! What `check` found. These types are its JSON.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use adapters::config::Repair;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::matrix::Matrix;
use crate::scene::{Scene, Witness};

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
    /// The findings that `hookproof.toml` or a baseline sets aside.
    pub ignored: Vec<IgnoredFinding>,
    /// Remarks on the check itself, such as on an ignore that no longer applies.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// How the hooks were run: the name of the backend, `trusted`, or `not-run`.
    pub confinement: String,
    /// Why no hook was run, if none could be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_run_because: Option<String>,
    /// The hooks by harness, if the project was judged for several that were named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matrix: Option<Matrix>,
}

impl Report {
    #[doc(hidden)]
    pub fn new(confinement: String, not_run_because: Option<String>) -> Self {
        let (hooks, findings, ignored, notes, matrix) = Default::default();
        Self { version: 1, hooks, findings, ignored, notes, confinement, not_run_because, matrix }
    }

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
    /// The harness that it was judged for.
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
    /// Why it is unverified, as a code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason_code: Option<ReasonCode>,
    /// The line of a script at which it gave up, if it is unverified.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gave_up_at: Option<Source>,
    /// A command to go on from, if it is unverified.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub try_next: Option<String>,
    /// The stand-ins, files and variables that its verdict rests on.
    pub assumed: Vec<String>,
    /// The paths outside the project that it changed or tried to.
    pub writes_outside: Vec<String>,
    /// The hosts that it tried to reach, with their ports.
    pub egress: Vec<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub witness: Option<Witness>,
    /// How many times it was run, traced or not.
    pub runs: usize,
    /// Whether its verdict is that of an earlier check, since when nothing that it uses has changed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cached: bool,
    /// Whether a run did more than its trace holds.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub trace_cut: bool,
}

/// Why a hook is unverified.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ReasonCode {
    /// It was not run: it is no command, it is ignored, or nothing could confine it.
    NotRun,
    /// Confinement refused or hid something that it needs.
    Confined,
    /// It needs a program for which nothing can stand in.
    NeedsProgram,
    /// It needs a package of Python or Node.js.
    NeedsModule,
    /// It needs something that building or installing the project makes.
    NeedsBuild,
    /// It needs a file whose content cannot be made up.
    NeedsFile,
    /// It needs a variable whose value cannot be made up.
    NeedsVariable,
    /// It needs an answer from the network.
    NeedsNetwork,
    /// Something that it starts fails on this machine.
    FailsHere,
    /// It had not finished in the time that the check gives it.
    TooSlow,
    /// What the harness does with its event was not measured.
    Unmeasured,
    /// A warning casts doubt on the little that it was seen to do.
    Suspected,
    /// No event brought it to the most that its code can do.
    NotTriggered,
    /// It ran to its end, and nothing came of that.
    NoEffect,
}

/// Whether a hook is alive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// It was seen to do the most that its code can do. It may have warnings.
    Works,
    /// It has an error: a run or the loader showed that it fails at its job.
    Broken,
    /// It was neither seen to work nor to fail.
    Unverified,
}

impl Status {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Works => "works",
            Self::Broken => "broken",
            Self::Unverified => "unverified",
        }
    }
}

/// A place in a config file or a script.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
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
    /// The harness on which it goes wrong.
    pub harness: &'static str,
    /// What goes wrong.
    pub effect: Effect,
    /// How sure that is.
    pub severity: Severity,
    /// The hook that it is about, or else the faulty line.
    pub source: Source,
    /// The line of a script that is at fault, if one is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Source>,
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
    /// Whether `--fix` has an edit for it.
    pub fixable: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub detail: Detail,
}

/// What the renderers, the replay and `--fix` need to know of a finding.
#[derive(Debug, Clone)]
pub struct Detail {
    /// The run behind it, if a real session could repeat that.
    pub scene: Option<Scene>,
    /// Its place in the config.
    pub excerpt: Excerpt,
    /// The edit that removes it.
    pub repair: Option<Repair>,
    /// Whether it only holds under a condition, such as a space in the project's path.
    pub is_conditional: bool,
    /// Its name in baselines and in SARIF, which stays when lines move. The caller sets it.
    pub fingerprint: String,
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
pub struct Excerpt {
    /// The whole file, with the values of its variables masked.
    pub text: Arc<str>,
    /// The faulty part.
    pub span: Range<usize>,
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

impl IgnoredFinding {
    #[doc(hidden)]
    pub fn new(finding: Finding, reason: String) -> Self {
        Self { finding, reason }
    }
}

/// `path` as a report shows it, for a user with this `home`.
pub(crate) fn shown_path(path: &Path, home: &Path) -> String {
    match path.strip_prefix(home) {
        Ok(inner) => format!("~/{}", inner.display()),
        Err(_) => path.display().to_string(),
    }
}

/// What a fault does to a hook.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// It is worth knowing, and does no harm.
    Note,
    /// The fault holds under a stated condition, or is inferred and not shown.
    Warning,
    /// The hook was shown to be dead.
    Error,
}
