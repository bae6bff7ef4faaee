//! What the hooks of a session keep from one run to the next.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use run_script::{Change, Entry, RunOptions, Write};
use tempfile::TempDir;

/// The most that is remembered for confined hooks. All of it is laid out anew for each run.
const MAX_BYTES: usize = 16 << 20;
const MAX_ENTRIES: usize = 1000;

#[derive(Debug)]
pub(super) enum State {
    /// Unconfined hooks write to the real disk.
    OnDisk { root: PathBuf, _temporary: Option<TempDir> },
    /// The latest write of confined hooks to each path outside the project.
    InMemory(Mutex<BTreeMap<PathBuf, Write>>),
}

impl State {
    pub(super) fn new(is_confined: bool, directory: Option<&Path>) -> io::Result<Self> {
        if is_confined {
            return Ok(Self::InMemory(Mutex::default()));
        }
        if let Some(directory) = directory {
            std::fs::create_dir_all(directory)?;
            return Ok(Self::OnDisk { root: directory.canonicalize()?, _temporary: None });
        }
        let temporary = TempDir::with_prefix("hook-host-")?;
        Ok(Self::OnDisk { root: temporary.path().to_owned(), _temporary: Some(temporary) })
    }

    /// Our place for what the harness's variable `name` leads to, if that is a place to write to.
    ///
    /// The harness has such places in its own folder, which is not ours to change.
    pub(super) fn place_for(&self, name: &str, plugin_root: Option<&Path>) -> Option<Place> {
        let root = match self {
            Self::OnDisk { root, .. } => root.clone(),
            Self::InMemory(_) => run_script::confined_temp().join("hook-host"),
        };
        if name.ends_with("_FILE") {
            return Some(Place { path: root.join(name), directory: root });
        }
        if !name.ends_with("_DATA") {
            return None;
        }
        // The whole path tells two plugins apart, since a root is often named for its version.
        let mut directory = root.join("plugins");
        directory.extend(plugin_root?.components().filter(|part| *part != Component::RootDir));
        Some(Place { path: directory.clone(), directory })
    }

    /// `script`, with the `directories` in place and with what earlier hooks have left.
    pub(super) fn lay_out(
        &self,
        mut script: RunOptions,
        directories: &[PathBuf],
    ) -> io::Result<RunOptions> {
        match self {
            Self::OnDisk { .. } => directories.iter().try_for_each(std::fs::create_dir_all)?,
            Self::InMemory(kept) => {
                script = script.stage_writes(lock(kept).values());
                for directory in directories {
                    script = script.stage(directory, Entry::Directory);
                }
            }
        }
        Ok(script)
    }

    /// Keeps those `writes` of a run that may last, unless that would take it over its limits.
    ///
    /// Those to the project may not, since they would hide the agent's later changes.
    pub(super) fn remember(&self, writes: &[Write]) {
        let Self::InMemory(kept) = self else { return };
        let lasting: Vec<_> = writes.iter().filter(|write| may_last(write)).collect();
        if lasting.is_empty() {
            return;
        }
        let mut kept = lock(kept);
        let mut next = kept.clone();
        for write in lasting.iter().take(MAX_ENTRIES) {
            if write.entry != Some(Entry::Directory) {
                next.retain(|path, _| !path.starts_with(&write.path));
            }
            // A hook that ran beside this one may have left a file where this has a directory.
            for parent in write.path.ancestors().skip(1) {
                if next.get(parent).is_some_and(|it| it.content().is_some()) {
                    next.remove(parent);
                }
            }
            next.insert(write.path.clone(), (*write).clone());
        }
        let bytes: usize = next.values().filter_map(Write::content).map(<[u8]>::len).sum();
        if bytes > MAX_BYTES || next.len().max(lasting.len()) > MAX_ENTRIES {
            tracing::warn!("the files of a confined hook are dropped: over 16 MiB or 1,000 files");
        } else {
            *kept = next;
        }
    }
}

/// A file or directory that a hook is told of, and the directory that must exist for it.
pub(super) struct Place {
    pub(super) path: PathBuf,
    pub(super) directory: PathBuf,
}

/// A link is not kept, so that no later entry is laid out through one.
fn may_last(write: &Write) -> bool {
    let is_plain = matches!(write.entry, Some(Entry::File { .. } | Entry::Directory));
    let is_private = write.path.starts_with(run_script::confined_home())
        || write.path.starts_with(run_script::confined_temp());
    is_private && (is_plain || write.change == Change::Deleted)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
