//! A lab and a disk that note all that the assessment of one hook takes from them.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use adapters::Session;
use hook_check::Script;
use hook_check::lab::{Disk, FileKind, Lab, LabError, Run, Setup, Staged};
use hook_protocol::HookInput;
use run_script::{Sources, Use};
use walkdir::WalkDir;

use super::Neighbour;
use crate::check::lab::HookLab;

/// The most files of a project that is in no repository, for a hook that uses git.
const MAX_COMMITTED_FILES: usize = 20_000;

/// What one assessment rests on.
#[derive(Debug, Default)]
pub(super) struct Record {
    pub(super) sources: HashMap<OsString, Use>,
    /// The hook's own scripts.
    pub(super) scripts: Vec<PathBuf>,
    /// Whether the engine went through the list of the project's files.
    pub(super) lists_project: bool,
    /// The neighbours whose files a run was given, by their places in the list.
    pub(super) givers: Vec<usize>,
    /// The neighbour whose files a run was to be given, and of which only the names are known.
    pub(super) lacking: Option<usize>,
    pub(super) runs: Vec<Outcome>,
    /// Whether a run may have used something that is not among the sources, or met a limit.
    pub(super) is_incomplete: bool,
    uses_made_up_repository: bool,
}

/// How one run went.
#[derive(Debug)]
pub(super) struct Outcome {
    pub(super) code: Option<i32>,
    pub(super) output: String,
    pub(super) elapsed: Duration,
}

impl Record {
    fn add(&mut self, path: impl Into<PathBuf>, how: Use) {
        let known = self.sources.entry(path.into().into()).or_insert(how);
        *known = how.max(*known);
    }

    /// Adds each place at which `program` may be found.
    fn add_program(&mut self, program: impl AsRef<Path>) {
        for folder in std::env::split_paths(&run_script::confined_path()) {
            match std::path::absolute(folder.join(&program)) {
                Ok(path) => self.add(path, Use::Examined),
                Err(_) => self.is_incomplete = true,
            }
        }
    }

    /// The repository that stands in for a missing one is made of every file at `root`.
    fn add_made_up_repository(&mut self, root: &Path) {
        if std::mem::replace(&mut self.uses_made_up_repository, true) {
            return;
        }
        self.add_program("git");
        let mut walk = WalkDir::new(root).into_iter();
        for entry in walk.by_ref().take(MAX_COMMITTED_FILES).flatten() {
            self.add(entry.into_path(), Use::Opened);
        }
        self.is_incomplete |= walk.next().is_some();
    }
}

pub(super) struct Watch<'a> {
    lab: &'a HookLab<'a>,
    disk: &'a dyn Disk,
    neighbours: &'a [Neighbour],
    record: Mutex<Record>,
}

impl<'a> Watch<'a> {
    pub(super) fn new(
        lab: &'a HookLab<'a>,
        disk: &'a dyn Disk,
        neighbours: &'a [Neighbour],
    ) -> Self {
        let mut record = Record::default();
        // We start the first shell ourselves, so no call names it.
        for shell in [lab.hook.harness.shell, "bash"] {
            record.add_program(shell);
        }
        Self { lab, disk, neighbours, record: Mutex::new(record) }
    }

    pub(super) fn finish(self) -> Record {
        self.record.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes what is laid on the disk for `setup`.
    fn note_staged(&self, setup: &Setup) -> Result<(), LabError> {
        let mut record = self.record();
        for (path, staged) in &setup.files {
            record.add(self.lab.hook.project.join(path), Use::Examined);
            if let Staged::Copy(original) = staged {
                record.add(original, Use::Opened);
            }
            for (place, neighbour) in self.neighbours.iter().enumerate() {
                if !neighbour.footprint.files().any(|(left, _)| left == path) {
                    continue;
                }
                if !neighbour.has_texts {
                    record.lacking = Some(place);
                    return Err(LabError("the cache holds no file that a hook has left".into()));
                }
                if !record.givers.contains(&place) {
                    record.givers.push(place);
                }
            }
        }
        Ok(())
    }

    fn note_sources(&self, setup: &Setup, sources: Option<Sources>) {
        let mut record = self.record();
        record.is_incomplete |= sources.is_none();
        record.add(&setup.cwd, Use::Examined);
        let sources = sources.unwrap_or_default();
        if setup.needs_repository && !self.lab.shared.repository().is_empty() {
            let git = self.lab.hook.project.join(".git");
            if sources.iter().any(|(path, _)| path.starts_with(&git)) {
                record.add_made_up_repository(self.lab.shared.project.root());
            }
        }
        for (path, how) in sources {
            record.add(path, how);
        }
    }
}

impl Lab for Watch<'_> {
    fn session(&self, project_name: Option<&str>) -> Session {
        self.lab.session(project_name)
    }

    fn shell_line(&self, event: &HookInput, session: &Session) -> String {
        self.lab.shell_line(event, session)
    }

    fn sets_variable(&self, name: &str, event: &HookInput) -> bool {
        self.lab.sets_variable(name, event)
    }

    fn temp(&self) -> PathBuf {
        self.lab.temp()
    }

    fn is_confined(&self) -> bool {
        self.lab.is_confined()
    }

    fn patience(&self) -> Duration {
        self.lab.patience()
    }

    fn run(&self, setup: &Setup) -> Result<Run, LabError> {
        self.note_staged(setup)?;
        // Once the verdict cannot be kept, a record would only slow the runs down.
        if self.record().is_incomplete {
            return self.lab.run(setup);
        }
        let (run, sources) = self.lab.run_with_sources(setup)?;
        self.note_sources(setup, sources);
        let mut record = self.record();
        record.is_incomplete |= run.code.is_none() || run.floods || run.held_pipes;
        record.runs.push(Outcome {
            code: run.code,
            output: [&*run.stdout, &run.stderr].concat(),
            elapsed: run.elapsed,
        });
        Ok(run)
    }
}

impl Disk for Watch<'_> {
    fn kind(&self, path: &Path) -> Option<FileKind> {
        self.record().add(path, Use::Examined);
        self.disk.kind(path)
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        self.record().add(path, Use::Examined);
        self.disk.real_path(path)
    }

    fn text(&self, path: &Path) -> Option<String> {
        self.record().add(path, Use::Examined);
        self.disk.text(path)
    }

    fn script(&self, path: &Path) -> Option<Arc<Script>> {
        let (script, mut record) = (self.disk.script(path), self.record());
        record.add(path, Use::Examined);
        if script.is_some() && !record.scripts.iter().any(|known| known == path) {
            record.scripts.push(path.to_owned());
        }
        script
    }

    fn files(&self) -> &[PathBuf] {
        self.record().lists_project = true;
        self.disk.files()
    }

    fn is_installed(&self, program: &str) -> bool {
        self.record().add_program(program);
        self.disk.is_installed(program)
    }

    fn mask(&self, text: &str, public: &str) -> String {
        self.disk.mask(text, public)
    }
}
