//! What came of a suite. These types are its JSON.

use schemars::JsonSchema;
use serde::Serialize;

/// The result of `hookproof test`.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "TestReport")]
pub(crate) struct Report {
    /// The version of this format.
    pub(super) version: u32,
    /// Whether the cases ran in the real harness.
    pub(super) live: bool,
    /// The cases in the order of the file. A file event is there once for each spelling.
    pub(crate) cases: Vec<CaseReport>,
}

/// One run of a case.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct CaseReport {
    /// The name of the case.
    pub(super) name: String,
    /// The harness that it was sent to, if the case has a list of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) harness: Option<&'static str>,
    /// How the path was spelled, if the case ran with both spellings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) spelling: Option<Spelling>,
    /// Its line in the file, counted from 1.
    pub(super) line: usize,
    /// How it ended.
    pub(super) status: Verdict,
    /// Each expectation that failed, or why something was not checked.
    pub(super) messages: Vec<String>,
    /// How long it took.
    pub(super) seconds: f64,
}

/// How the path of a file event is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Spelling {
    /// From the root of the project.
    Relative,
    /// In full.
    Absolute,
}

/// How a case ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Verdict {
    /// Every expectation held.
    Passed,
    /// An expectation did not hold.
    Failed,
    /// The real harness cannot show it.
    Skipped,
    /// It could not be run.
    Error,
}

impl Report {
    pub(crate) fn count(&self, status: Verdict) -> usize {
        self.cases.iter().filter(|case| case.status == status).count()
    }
}

impl CaseReport {
    /// Its name, made unique by its harness and its spelling.
    pub(super) fn title(&self) -> String {
        let suffix = match self.spelling {
            Some(Spelling::Relative) => " (relative path)",
            Some(Spelling::Absolute) => " (absolute path)",
            None => "",
        };
        let harness = self.harness.map(|name| format!(" [{name}]")).unwrap_or_default();
        format!("{}{harness}{suffix}", self.name)
    }
}
