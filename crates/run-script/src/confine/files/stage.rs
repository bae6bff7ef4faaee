//! Laying the caller's entries into the view.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use super::folder::finish_file;
use super::{Baseline, Ground};
use crate::confine::view::View;
use crate::options::Staged;
use crate::{Entry, Error};

/// Lays an entry or removes one, and returns where its path led.
pub(crate) fn stage(
    Staged { path, entry, follows_link }: Staged,
    view: &View,
    ground: &Ground,
    baseline: &mut Baseline,
) -> Result<PathBuf, Error> {
    let path = view.project.join(path);
    let resolved = if !follows_link && baseline.has_laid_parent_of(&path) {
        Ok(path.components().collect())
    } else {
        ground.resolve(&path, follows_link)
    };
    let staged = resolved.and_then(|path| {
        let is_root = view.private_roots().iter().any(|root| root.starts_with(&path));
        if is_root && entry != Some(Entry::Directory) {
            return Err(io::Error::other("the project, home or temp directory lies there"));
        }
        match entry {
            None => remove(&path, ground, baseline)?,
            Some(entry) => lay(&path, entry, ground, baseline)?,
        }
        Ok(path)
    });
    staged.map_err(|source| Error::Stage { path, source })
}

/// Lays `entry` at a path whose parents are no links.
pub(super) fn lay(
    path: &Path,
    entry: Entry,
    ground: &Ground,
    baseline: &mut Baseline,
) -> io::Result<()> {
    if entry == Entry::Directory && baseline.laid.get(path) == Some(&entry) {
        return Ok(());
    }
    let place = ground.locate(path);
    let existing = place.symlink_metadata().ok();
    if entry == Entry::Directory && existing.as_ref().is_some_and(fs::Metadata::is_dir) {
        return Ok(());
    }
    match (existing, path.parent()) {
        (Some(_), _) => remove(path, ground, baseline)?,
        (None, Some(parent)) => lay(parent, Entry::Directory, ground, baseline)?,
        (None, None) => return Err(ErrorKind::NotFound.into()),
    }
    match &entry {
        Entry::Directory => fs::create_dir(&place)?,
        Entry::Symlink(target) => symlink(target, &place)?,
        Entry::File { content, mode } => {
            let file = File::create_new(&place)?;
            finish_file(file, *mode, |file| file.write_all(content), || File::open(&place))?;
        }
    }
    baseline.lay(path, entry);
    Ok(())
}

fn remove(path: &Path, ground: &Ground, baseline: &mut Baseline) -> io::Result<()> {
    let place = ground.locate(path);
    match place.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(place)?,
        Ok(_) => fs::remove_file(place)?,
        Err(_) => return Ok(()),
    }
    baseline.remove(path);
    Ok(())
}
