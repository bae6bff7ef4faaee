//! A copy of the project for a hook that runs unconfined, so that the real one stays as it is.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{fs, io};

use run_script::Entry;
use tempfile::TempDir;
use walkdir::WalkDir;

/// Directories that are too large to copy for every run, and are linked instead.
const LINKED: [&str; 5] = ["node_modules", ".venv", "venv", "target", "objects"];

#[derive(Debug)]
pub(super) struct Scratch {
    directory: TempDir,
    pub(super) root: PathBuf,
}

impl Scratch {
    /// Copies `project` into a new folder called `name`.
    pub(super) fn copy(project: &Path, name: &str) -> io::Result<Self> {
        let directory = tempfile::tempdir()?;
        let root = directory.path().canonicalize()?.join(name);
        let mut walk = WalkDir::new(project).into_iter();
        while let Some(entry) = walk.next().transpose()? {
            let copy = root.join(entry.path().strip_prefix(project).unwrap_or(entry.path()));
            let kind = entry.file_type();
            if kind.is_dir()
                && entry.depth() > 0
                && LINKED.iter().any(|name| entry.file_name() == *name)
            {
                walk.skip_current_dir();
                symlink(entry.path(), copy)?;
            } else if kind.is_dir() {
                fs::create_dir(copy)?;
            } else if kind.is_symlink() {
                symlink(fs::read_link(entry.path())?, copy)?;
            } else if kind.is_file() {
                fs::copy(entry.path(), &copy)?;
                fs::set_permissions(
                    copy,
                    fs::Permissions::from_mode(entry.metadata()?.permissions().mode() | 0o200),
                )?;
            }
        }
        Ok(Self { directory, root })
    }

    /// A stand-in for the home in the paths that the harness sends.
    pub(super) fn home(&self) -> PathBuf {
        self.root.with_file_name("home")
    }

    /// Writes the files and directories that belong in the copy. None is written through a link.
    pub(super) fn lay(&self, files: Vec<(PathBuf, Entry)>) -> io::Result<()> {
        let top = self.directory.path().canonicalize()?;
        for (path, entry) in files {
            let path = self.root.join(path);
            let existing = path.ancestors().find_map(|ancestor| ancestor.canonicalize().ok());
            match entry {
                _ if path.is_symlink()
                    || !existing.is_some_and(|existing| existing.starts_with(&top)) => {}
                Entry::File { content, .. } => {
                    fs::create_dir_all(path.parent().unwrap_or(&self.root))?;
                    fs::write(path, content)?;
                }
                _ => fs::create_dir_all(path)?,
            }
        }
        Ok(())
    }
}
