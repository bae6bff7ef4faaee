//! What the caller does for the engine: it reads the disk and makes the runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use adapters::Session;
use hook_protocol::HookInput;
use serde::{Deserialize, Serialize};

use crate::source::Script;
use crate::world::StandIn;

/// What lies at a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    /// A file without a run bit.
    Plain,
    /// A file with a run bit.
    Executable,
    /// A directory.
    Directory,
}

/// The machine on which a project lies. All paths are absolute.
pub trait Disk: Sync {
    /// What lies at `path`, with links followed.
    fn kind(&self, path: &Path) -> Option<FileKind>;

    /// `path` without its links.
    fn real_path(&self, path: &Path) -> Option<PathBuf>;

    /// The text of the file at `path`.
    fn text(&self, path: &Path) -> Option<String>;

    /// The script at `path`, as [`Script::parse`] reads it. Many hooks may share one.
    fn script(&self, path: &Path) -> Option<Arc<Script>>;

    /// The files of the project, sorted, without those of dependencies and tests.
    fn files(&self) -> &[PathBuf];

    /// Whether a hook finds a program of this name on its `PATH`.
    fn is_installed(&self, program: &str) -> bool;

    /// `text` without what it quotes from the user's private files. What also stands in
    /// `public`, the hook's own code, is kept.
    fn mask(&self, text: &str, public: &str) -> String;
}

/// The place where the runs of one hook are made.
pub trait Lab {
    /// The hook's session, in a project whose folder may have another name.
    fn session(&self, project_name: Option<&str>) -> Session;

    /// The line that the hook's shell gets for `event`.
    fn shell_line(&self, event: &HookInput, session: &Session) -> String;

    /// Whether the harness, the config or the sandbox sets the variable `name` for `event`.
    fn sets_variable(&self, name: &str, event: &HookInput) -> bool;

    /// The temporary folder that a run sees.
    fn temp(&self) -> PathBuf;

    /// Whether all that a run does to the project's repository is thrown away.
    fn is_confined(&self) -> bool;

    /// How long to wait for a hook that has no short deadline of its own.
    fn patience(&self) -> Duration;

    /// Makes one run.
    ///
    /// # Errors
    ///
    /// The run could not be made, through no fault of the hook.
    fn run(&self, setup: &Setup) -> Result<Run, LabError>;
}

/// Why a run could not be made.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct LabError(pub Box<dyn std::error::Error + Send + Sync>);

/// Something that is laid on the disk for one run.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Staged {
    /// A file with this text.
    File(String),
    /// A program with this text.
    Program(String),
    /// A directory.
    Directory,
    /// A file with the text of the one at this path.
    Copy(PathBuf),
    /// A link to this path.
    Link(PathBuf),
}

/// One run, spelled out.
#[derive(Debug, Clone)]
pub struct Setup {
    /// Where it takes place.
    pub session: Session,
    /// The name of the project's folder, if that is not its own.
    pub project_name: Option<&'static str>,
    /// The directory in which the hook starts.
    pub cwd: PathBuf,
    /// What the hook gets on stdin.
    pub event: HookInput,
    /// The hook's command line.
    pub line: String,
    /// The variables that it gets beside those of its harness and its config.
    pub variables: Vec<(String, String)>,
    /// What is on the disk by then. A relative path lies in the project, and of two entries with
    /// one path the later counts.
    pub files: Vec<(PathBuf, Staged)>,
    /// The programs that are replaced, by their names or paths.
    pub stand_ins: BTreeMap<String, StandIn>,
    /// The file that a failing stand-in complains of.
    pub flawed_file: Option<PathBuf>,
    /// The variables that steer the probes, if the run is traced.
    pub probes: Option<Vec<(String, String)>>,
    /// Whether the system calls of the run are of interest.
    pub records_calls: bool,
    /// Whether the hook needs the project to be a git repository.
    pub needs_repository: bool,
    /// The time after which the run is cut off.
    pub timeout: Duration,
    /// Whether its time counts, so that nothing else may run beside it.
    pub is_timed: bool,
}

/// What one run did.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    /// Its exit code. There is none if it was killed.
    pub code: Option<i32>,
    /// Whether it was still running at its timeout.
    pub was_cut_off: bool,
    /// What it printed on stdout.
    pub stdout: String,
    /// What it printed on stderr.
    pub stderr: String,
    /// How long it took. For a timed run this is what an idle machine would take.
    pub elapsed: Duration,
    /// What it left changed.
    pub writes: Vec<Written>,
    /// The paths that confinement kept it from changing.
    pub refused_writes: Vec<PathBuf>,
    /// The hosts that it tried to reach.
    pub egress: Vec<String>,
    /// Whether it met a limit on output, disk or processes.
    pub floods: bool,
    /// Whether a child held its pipes after it had ended.
    pub held_pipes: bool,
    /// What the probes logged.
    pub log: String,
    /// What its system calls showed, if they were recorded.
    pub calls: Option<Calls>,
}

/// A path that a run left changed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Written {
    /// Relative to the project if it lies there, else absolute.
    pub path: PathBuf,
    /// Its text, if it is a small text file.
    pub text: Option<String>,
    /// Whether it is a directory.
    pub is_directory: bool,
    /// Whether it was not there before.
    pub is_new: bool,
}

/// What the system calls of a run showed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Calls {
    /// The command line of each program that was started.
    pub programs: Vec<Vec<String>>,
    /// The paths that were read.
    pub read: Vec<PathBuf>,
    /// The paths that were sought in vain.
    pub missing: Vec<PathBuf>,
    /// The paths that exist, and that confinement hid.
    pub hidden: Vec<PathBuf>,
    /// Whether there was more than these lists hold.
    pub is_cut: bool,
}
