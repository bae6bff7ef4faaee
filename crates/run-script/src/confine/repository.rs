//! The git repository that a project belongs to.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::view::{confined_home, confined_temp};

/// The root of the git work tree that a command sees around `project` with
/// [`show_repository`](crate::RunOptions::show_repository), or `None` if it sees no repository.
///
/// That is the project itself, or the nearest directory above it that has a `.git`. A work tree that
/// holds the home or the temp directory does not count. Nor does a `.git` file that names a
/// repository which does not know it as a worktree or submodule, since a project could name any.
///
/// ```
/// let project = tempfile::tempdir()?;
/// assert_eq!(run_script::repository_root(project.path()), None);
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn repository_root(project: impl AsRef<Path>) -> Option<PathBuf> {
    Repository::around(&fs::canonicalize(project).ok()?).map(|repository| repository.work_tree)
}

#[derive(Debug)]
pub(super) struct Repository {
    work_tree: PathBuf,
    /// The directory that has its objects.
    common: PathBuf,
}

impl Repository {
    /// `project` has no links in it.
    pub(super) fn around(project: &Path) -> Option<Self> {
        let (work_tree, git) = project.ancestors().find_map(|above| {
            let git = above.join(".git");
            let found = git.symlink_metadata().ok()?;
            // Git passes over a directory that only has the name.
            (found.is_file() || git.join("HEAD").is_file()).then_some((above, found))
        })?;
        let common = if git.is_dir() { work_tree.join(".git") } else { linked(work_tree)? };
        for private in [confined_home(), confined_temp()] {
            let is_wider = work_tree != project && private.starts_with(work_tree);
            if is_wider || private.starts_with(&common) {
                return None;
            }
        }
        Some(Self { work_tree: work_tree.into(), common })
    }

    /// The directories that hold all of it, neither inside the other.
    pub(super) fn into_trees(self) -> Vec<PathBuf> {
        if self.common.starts_with(&self.work_tree) {
            vec![self.work_tree]
        } else if self.work_tree.starts_with(&self.common) {
            vec![self.common]
        } else {
            vec![self.work_tree, self.common]
        }
    }
}

/// The common directory of the repository that the `.git` file of `work_tree` names, if that
/// repository names the work tree in return.
fn linked(work_tree: &Path) -> Option<PathBuf> {
    let pointer = work_tree.join(".git");
    let own = named_git_directory(&pointer)?;
    if own.starts_with(work_tree) {
        return Some(own);
    }
    if let Some(back) = read(&own.join("gitdir")) {
        // A linked worktree has its own directory at `COMMON/worktrees/NAME`.
        let common = own.parent().filter(|parent| parent.ends_with("worktrees"))?.parent()?;
        let is_genuine = follow(&own, &back)? == pointer && common.join("HEAD").is_file();
        return is_genuine.then(|| common.into());
    }
    // A submodule's directory names its work tree in its settings.
    let settings = read(&own.join("config"))?;
    let back = settings.lines().find_map(|line| line.trim().strip_prefix("worktree = "))?;
    (follow(&own, back)? == work_tree).then_some(own)
}

/// The directory that the `.git` file at `pointer` names.
pub(super) fn named_git_directory(pointer: &Path) -> Option<PathBuf> {
    follow(pointer.parent()?, read(pointer)?.strip_prefix("gitdir:")?)
}

fn follow(from: &Path, line: &str) -> Option<PathBuf> {
    from.join(line.trim()).canonicalize().ok()
}

/// The start of a regular file.
fn read(path: &Path) -> Option<String> {
    if !path.symlink_metadata().ok()?.is_file() {
        return None;
    }
    let mut text = String::new();
    File::open(path).ok()?.take(64 << 10).read_to_string(&mut text).ok()?;
    Some(text)
}
