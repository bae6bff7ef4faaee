//! The project's files and the machine's programs, as the engine asks for them.

use std::collections::HashMap;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hook_check::lab::{Disk, FileKind};
use hook_check::{MAX_SCRIPT_BYTES, Script};
use walkdir::WalkDir;

use super::mode::Mode;
use super::secrets::{Secrets, looks_secret};
use crate::project::{Project, read_text};

/// The most that is read of all private files together. The smallest come first.
const MAX_PRIVATE_BYTES: u64 = 16 << 20;

/// The most private files that are looked at.
const MAX_PRIVATE_FILES: usize = 20_000;

/// Folders of packages and build products, which hold nothing of the user's own.
const FOREIGN_FOLDERS: [&str; 14] = [
    ".git",
    ".mypy_cache",
    ".next",
    ".pytest_cache",
    ".ruff_cache",
    ".tox",
    ".venv",
    "__pycache__",
    "build",
    "dist",
    "node_modules",
    "target",
    "vendor",
    "venv",
];

type Parsed = Arc<OnceLock<Option<Arc<Script>>>>;

#[derive(Debug)]
pub(super) struct ProjectDisk<'a> {
    project: &'a Project,
    mode: &'a Mode,
    scripts: Mutex<HashMap<PathBuf, Parsed>>,
    programs: Mutex<HashMap<String, bool>>,
    secrets: OnceLock<Secrets>,
}

impl<'a> ProjectDisk<'a> {
    pub(super) fn new(project: &'a Project, mode: &'a Mode) -> Self {
        let (scripts, programs, secrets) = Default::default();
        Self { project, mode, scripts, programs, secrets }
    }

    fn learn_secrets(&self) -> Secrets {
        let mut secrets = Secrets::default();
        for (_, file) in self.project.configs() {
            for (_, value) in &file.env {
                secrets.learn(value, value.len() >= 8);
            }
        }
        let mut budget = MAX_PRIVATE_BYTES;
        for (is_plain, size, path) in self.private_files() {
            let Some(rest) = budget.checked_sub(size) else {
                continue;
            };
            budget = rest;
            if let Some(text) = read_text(&path).ok().filter(|text| !text.contains('\0')) {
                secrets.learn(&text, !is_plain);
            }
        }
        secrets
    }

    /// Each private file with its size, the secret ones first and then the smallest.
    fn private_files(&self) -> Vec<(bool, u64, PathBuf)> {
        let mut paths: Vec<_> =
            self.project.files().iter().filter(|it| looks_secret(it)).cloned().collect();
        let is_own = |entry: &walkdir::DirEntry| {
            entry.path() == self.project.root()
                || !FOREIGN_FOLDERS.iter().any(|it| entry.file_name() == *it)
        };
        for untracked in self.mode.untracked(self.project) {
            let walk = WalkDir::new(untracked).into_iter();
            let room = MAX_PRIVATE_FILES.saturating_sub(paths.len());
            paths.extend(
                walk.filter_entry(is_own).flatten().take(room).map(walkdir::DirEntry::into_path),
            );
        }
        let mut files = Vec::new();
        for path in paths {
            let is_config = self.project.configs().any(|(_, file)| file.path == path);
            if let Some(metadata) = path.metadata().ok().filter(std::fs::Metadata::is_file) {
                files.push((!looks_secret(&path) || is_config, metadata.len(), path));
            }
        }
        files.sort();
        files.dedup();
        files
    }
}

impl Disk for ProjectDisk<'_> {
    fn kind(&self, path: &Path) -> Option<FileKind> {
        let metadata = path.metadata().ok()?;
        Some(if metadata.is_dir() {
            FileKind::Directory
        } else if metadata.permissions().mode() & 0o111 == 0 {
            FileKind::Plain
        } else {
            FileKind::Executable
        })
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok()
    }

    fn text(&self, path: &Path) -> Option<String> {
        read_text(path).ok()
    }

    fn script(&self, path: &Path) -> Option<Arc<Script>> {
        let mut scripts = self.scripts.lock().unwrap_or_else(PoisonError::into_inner);
        let parsed = Arc::clone(scripts.entry(path.to_owned()).or_default());
        drop(scripts);
        parsed.get_or_init(|| Script::parse(path, &script_text(path)?).map(Arc::new)).clone()
    }

    fn files(&self) -> &[PathBuf] {
        self.project.files()
    }

    fn is_installed(&self, program: &str) -> bool {
        let mut programs = self.programs.lock().unwrap_or_else(PoisonError::into_inner);
        *programs.entry(program.to_owned()).or_insert_with(|| which::which(program).is_ok())
    }

    fn mask(&self, text: &str, public: &str) -> String {
        self.secrets.get_or_init(|| self.learn_secrets()).mask(text, public)
    }
}

/// The text of the file at `path`, as far as a script is read.
fn script_text(path: &Path) -> Option<String> {
    let file = path.is_file().then(|| std::fs::File::open(path))?.ok()?;
    let mut bytes = Vec::new();
    file.take(MAX_SCRIPT_BYTES as u64).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
