//! The hook scripts that a harness's folder links to, as a dotfiles manager leaves them.
//!
//! A link opens scripts and nothing else: executable files, and what lies in a folder called
//! `hooks`. A link in a project could have come from anyone, so it must also lead into a folder of
//! the home that has `dotfiles` in its name. A plugin's links open nothing.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use adapters::config::{ConfigFile, Owner};
use walkdir::WalkDir;

const HOOKS: &str = "hooks";

/// How deep and how long a folder is searched.
const MAX_DEPTH: usize = 3;
const MAX_ENTRIES: usize = 2000;

/// Each path that is exposed costs every run a mount.
const MAX_SCRIPTS: usize = 48;

/// What the hooks of `configs` may read outside `project`.
pub(crate) fn linked_scripts<'a>(
    project: &Path,
    configs: impl Iterator<Item = &'a ConfigFile>,
) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for file in configs {
        let folder = match (&file.owner, file.path.strip_prefix(project)) {
            (Owner::Plugin(_), _) => None,
            (Owner::User, _) => file.path.parent().map(|folder| (folder.to_owned(), true)),
            (_, Ok(inside)) => inside.iter().next().map(|first| (project.join(first), false)),
            (_, Err(_)) => None,
        };
        folders.extend(folder);
    }
    folders.sort();
    folders.dedup();

    let (home, mut scripts) = (run_script::confined_home(), Vec::new());
    for (folder, is_users) in folders {
        for link in links_in(&folder) {
            let Ok(real) = link.canonicalize() else { continue };
            let is_allowed = is_users || is_in_dotfiles(&real, &home);
            if is_allowed && !real.starts_with(project) && !home.starts_with(&real) {
                scripts.extend(scripts_at(&link, &real));
            }
        }
    }
    scripts.truncate(MAX_SCRIPTS);
    scripts
}

/// `folder` if it is a link, and the links in it. Its `hooks` come first, as the search is bounded.
fn links_in(folder: &Path) -> Vec<PathBuf> {
    let mut links = Vec::new();
    for start in [&folder.join(HOOKS), folder] {
        let walk = WalkDir::new(start).max_depth(MAX_DEPTH).into_iter().take(MAX_ENTRIES);
        for entry in walk.flatten() {
            if entry.path().is_symlink() && !links.iter().any(|known| known == entry.path()) {
                links.push(entry.into_path());
            }
        }
    }
    links
}

fn is_in_dotfiles(real: &Path, home: &Path) -> bool {
    let folders = real.parent().and_then(|parent| parent.strip_prefix(home).ok());
    let mut names = folders.into_iter().flatten();
    names.any(|name| name.to_string_lossy().to_lowercase().contains("dotfiles"))
}

/// The scripts at or below `real`, spelled by way of the `link` that leads there.
fn scripts_at(link: &Path, real: &Path) -> Vec<PathBuf> {
    let mut scripts = Vec::new();
    let mut walk = WalkDir::new(real).max_depth(MAX_DEPTH).sort_by_file_name().into_iter();
    for _ in 0..MAX_ENTRIES {
        let Some(entry) = walk.next() else { break };
        let Ok((file, entry)) = entry.and_then(|entry| Ok((entry.metadata()?, entry))) else {
            continue;
        };
        let (path, is_hooks) = (entry.path(), entry.file_name() == HOOKS);
        let is_script = if file.is_dir() {
            is_hooks
        } else {
            let is_in_hooks = path.parent().is_some_and(|parent| parent.ends_with(HOOKS));
            file.is_file() && (is_in_hooks || file.permissions().mode() & 0o111 != 0)
        };
        if is_script {
            scripts.push(link.join(path.strip_prefix(real).unwrap_or(path)).components().collect());
        }
        if file.is_dir() && (is_hooks || entry.file_name() == ".git") {
            walk.skip_current_dir();
        }
    }
    scripts
}
