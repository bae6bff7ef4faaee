//! Finding the dead hooks of a project.
//!
//! [`check`] loads the config as each harness would, runs every hook confined on events that should
//! provoke it, compares runs that differ in one thing, and judges what it saw by a set of rules.
//!
//! ```
//! use hookproof::check::{CheckOptions, Effect, check};
//!
//! let project = tempfile::tempdir()?;
//! let settings = r#"{"hooks": {"AfterToolUse": [{"hooks": [{"type": "command", "command": "true"}]}]}}"#;
//! std::fs::create_dir(project.path().join(".claude"))?;
//! std::fs::write(project.path().join(".claude/settings.json"), settings)?;
//!
//! let report = check(project.path(), &CheckOptions::new())?;
//! assert_eq!(report.findings[0].effect, Effect::NeverRuns);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assess;
mod code;
mod ignore;
mod locate;
mod probe;
pub(crate) mod render;
pub(crate) mod repair;
mod report;
pub(crate) mod rules;
mod stimuli;
mod tone;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::ProgressBar;
use rayon::prelude::*;

use self::ignore::Ignores;
use self::locate::Locator;
use self::probe::{Mode, Workshop};
pub use self::report::{
    Effect, Finding, HookReport, IgnoredFinding, Report, Severity, Source, Status,
};
use crate::project::Project;

/// How to check a project.
#[derive(Debug, Clone)]
#[must_use]
pub struct CheckOptions {
    user_home: Option<PathBuf>,
    trusted: bool,
    patience: Duration,
    progress: ProgressBar,
}

impl Default for CheckOptions {
    fn default() -> Self {
        Self {
            user_home: None,
            trusted: false,
            patience: Duration::from_secs(10),
            progress: ProgressBar::hidden(),
        }
    }
}

impl CheckOptions {
    /// The project's own hooks, confined.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also checks the hooks of the user with this home, and whether that user trusts the project's.
    pub fn user_home(self, home: impl Into<PathBuf>) -> Self {
        Self { user_home: Some(home.into()), ..self }
    }

    /// Runs the hooks unconfined, in a copy of the project.
    pub fn trusted(self, trusted: bool) -> Self {
        Self { trusted, ..self }
    }

    /// How long to wait for a hook whose own deadline is over 30 s: 10 s by default.
    pub fn patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    pub(crate) fn progress(self, progress: ProgressBar) -> Self {
        Self { progress, ..self }
    }
}

/// Why a project could not be checked.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct CheckError(Box<dyn std::error::Error + Send + Sync>);

impl CheckError {
    fn new(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self(cause.into())
    }
}

/// Checks every hook of the project at `path`, which it leaves untouched.
///
/// Where hooks can be neither confined nor trusted, it checks the config only and says so.
///
/// # Errors
///
/// `path` is no directory, or its `hookproof.toml` is invalid. A config file that a harness could
/// not load is a finding, not an error.
pub fn check(path: &Path, options: &CheckOptions) -> Result<Report, CheckError> {
    let project = Project::open(path, options.user_home.clone()).map_err(CheckError::new)?;
    let ignores = Ignores::load(project.root()).map_err(CheckError::new)?;
    let hooks: Vec<_> = project.hooks().collect();
    let mode = Mode::choose(options.trusted, project.root());
    let workshop = Workshop::new(&project, mode, options.patience);
    let locator = Locator::new(&project);

    options.progress.set_length(hooks.len() as u64);
    // Hooks often wait, so more of them run at once than there are cores.
    let threads = 2 * std::thread::available_parallelism().map_or(1, NonZero::get);
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(CheckError::new)?;
    let assessed: Vec<_> = pool.install(|| {
        let assess = |hook: &_| assess::hook(*hook, &workshop, &locator, &ignores);
        hooks.par_iter().with_max_len(1).map(assess).inspect(|_| options.progress.inc(1)).collect()
    });
    options.progress.finish_and_clear();

    let mut report = Report {
        version: 1,
        hooks: Vec::new(),
        findings: Vec::new(),
        ignored: Vec::new(),
        confinement: workshop.mode.name(),
        not_run_because: workshop.mode.excuse().map(str::to_owned),
    };
    let about_files = project.configs().flat_map(|(_, file)| rules::about_file(file, &locator));
    (report.findings, report.ignored) = ignores.sort_out(about_files.collect(), None);
    for assessment in assessed {
        report.hooks.push(assessment.hook);
        report.findings.extend(assessment.findings);
        report.ignored.extend(assessment.ignored);
    }
    report.findings.sort_by(|left, right| left.source.cmp(&right.source));
    Ok(report)
}
