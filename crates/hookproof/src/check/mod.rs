//! Finding the dead hooks of a project.
//!
//! [`check`] loads the config as each harness would, runs every hook confined, lets the trace
//! of each run choose the next, and judges what it saw by rules.
//!
//! ```
//! use hookproof::check::{CheckOptions, Effect, check};
//!
//! let project = tempfile::tempdir()?;
//! let hook = serde_json::json!({"type": "command", "command": "true"});
//! let settings = serde_json::json!({"hooks": {"AfterToolUse": [{"hooks": [hook]}]}}).to_string();
//! std::fs::create_dir(project.path().join(".claude"))?;
//! std::fs::write(project.path().join(".claude/settings.json"), settings)?;
//!
//! let report = check(project.path(), &CheckOptions::new())?;
//! assert_eq!(report.findings[0].effect, Effect::NeverRuns);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assess;
pub(crate) mod baseline;
mod cache;
mod checker;
mod disk;
mod error;
mod focus;
mod http;
mod ignore;
mod lab;
mod live;
mod mode;
pub(crate) mod render;
pub(crate) mod repair;
mod secrets;
mod stopwatch;
pub(crate) mod views;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use adapters::Harness;
use hook_check::Locator;
pub(crate) use hook_check::rules;
#[doc(inline)]
pub use hook_check::{
    Effect, Finding, HookReport, IgnoredFinding, Live, Matrix, MatrixRow, ReasonCode, Report,
    Severity, Source, Status,
};
use indicatif::ProgressBar;

use self::checker::Checker;
use self::ignore::Ignores;
use self::lab::Shared;
use self::live::Replayer;
use self::mode::Mode;
use crate::project::{Drafts, Project};

pub use self::error::{CheckError, CheckErrorKind};
pub(crate) use self::ignore::Ignore;

/// How to check a project.
#[derive(Debug, Clone)]
#[must_use]
pub struct CheckOptions {
    user_home: Option<PathBuf>,
    harnesses: Vec<&'static Harness>,
    judged_for: Vec<&'static Harness>,
    only: Option<String>,
    trusted: bool,
    exposed: Vec<PathBuf>,
    live: bool,
    sends_http: bool,
    patience: Duration,
    cache: Option<PathBuf>,
    progress: ProgressBar,
    drafts: Drafts,
}

impl Default for CheckOptions {
    fn default() -> Self {
        Self {
            user_home: None,
            harnesses: adapters::all().collect(),
            judged_for: Vec::new(),
            only: None,
            trusted: false,
            exposed: Vec::new(),
            live: false,
            sends_http: false,
            patience: Duration::from_secs(10),
            cache: None,
            progress: ProgressBar::hidden(),
            drafts: Drafts::new(),
        }
    }
}

impl CheckOptions {
    /// The project's own hooks, confined.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also checks the hooks of the user with this home, and whether they trust the project's.
    pub fn user_home(self, home: impl Into<PathBuf>) -> Self {
        Self { user_home: Some(home.into()), ..self }
    }

    /// Checks only the hooks that have `part` in their command. It is an error if none has.
    pub fn only(self, part: impl Into<String>) -> Self {
        Self { only: Some(part.into()), ..self }
    }

    /// Runs the hooks unconfined, in a copy of the project.
    pub fn trusted(self, trusted: bool) -> Self {
        Self { trusted, ..self }
    }

    /// Lets confined hooks read a file or directory outside the project.
    pub fn expose(mut self, path: impl Into<PathBuf>) -> Self {
        self.exposed.push(path.into());
        self
    }

    /// Replays each finding in the real harness, which is found as
    /// [`run_harness::Harness::locate`] finds it.
    pub fn live(self, live: bool) -> Self {
        Self { live, ..self }
    }

    /// Sends made-up events to the server of each `http` handler whose URL is on loopback.
    pub fn send_http(self, sends_http: bool) -> Self {
        Self { sends_http, ..self }
    }

    /// Adds a harness, in place of any that has its name.
    pub fn harness(mut self, harness: &'static Harness) -> Self {
        self.harnesses.retain(|other| other.name() != harness.name());
        self.harnesses.push(harness);
        self
    }

    /// Judges the project as `harness` would load it, with the files that it reads of other
    /// harnesses. Once one is named, here or in a list in `hookproof.toml`, only those named count.
    /// By default each file is judged for its own harness.
    pub fn judge_for(mut self, harness: &'static Harness) -> Self {
        self.judged_for.retain(|other| other.name() != harness.name());
        self.judged_for.push(harness);
        self
    }

    /// How long to wait for a hook whose own deadline is over 30 s: 10 s by default.
    pub fn patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Keeps verdicts in `folder`, and runs no hook again while all that it used is unchanged.
    /// By default nothing is kept.
    ///
    /// Only a confined check on Linux that is not [`live`](Self::live) uses it. A folder that lies
    /// in the project, or that others can write to, is passed over with a note.
    pub fn cache(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache: Some(folder.into()), ..self }
    }

    pub(crate) fn progress(self, progress: ProgressBar) -> Self {
        Self { progress, ..self }
    }

    /// The harnesses that the project at `path` is to be judged for, if any are named.
    fn named(&self, path: &Path) -> Result<Vec<&'static Harness>, CheckError> {
        if self.judged_for.is_empty() {
            return crate::suite::listed_harnesses(path).map_err(CheckError::settings);
        }
        Ok(self.judged_for.clone())
    }

    fn open(&self, path: &Path) -> Result<Project, CheckError> {
        let named = self.named(path)?;
        let (home, drafts) = (self.user_home.clone(), self.drafts.clone());
        let opened = if named.is_empty() {
            Project::open_with(&self.harnesses, path, home, drafts)
        } else {
            Project::open_as(&named, path, home, drafts)
        };
        opened.map_err(CheckError::project)
    }
}

/// Checks every hook of the project at `path`, which it leaves untouched.
///
/// Where hooks can be neither confined nor trusted, it checks the config only and says so.
///
/// # Errors
///
/// `path` is no directory, its `hookproof.toml` is invalid, or a run could not be made.
/// A config file that a harness could not load is a finding, not an error.
pub fn check(path: &Path, options: &CheckOptions) -> Result<Report, CheckError> {
    let mut project = options.open(path)?;
    project.sandbox.expose(options.exposed.clone());
    let ignores = Ignores::load(project.root()).map_err(CheckError::settings)?;
    let replayer = if options.live { Some(Replayer::start(&mut project)) } else { None };
    let hooks = match &options.only {
        Some(part) => focus::hooks(&project, part).map_err(CheckError::no_such_hook)?,
        None => project.hooks().collect(),
    };
    if !options.trusted && !hooks.is_empty() {
        crate::launch::ensure_no_shortage().map_err(CheckError::machine)?;
    }
    let mode = Mode::choose(options.trusted, project.root());
    let checker = Checker {
        options,
        hooks: &hooks,
        shared: &Shared::new(&project, &mode, options.patience),
        locator: &Locator::new(project.root(), project.configs().map(|(_, file)| file)),
        ignores: &ignores,
        replayer: replayer.as_ref(),
    };
    let named = options.named(path)?;
    // Hooks often wait, so more of them run at once than there are cores.
    let threads = 2 * std::thread::available_parallelism().map_or(1, NonZero::get);
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .map_err(CheckError::machine)?;
    pool.install(|| checker.report(&named))
}
