//! Laying the caller's entries into the view.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use super::{Baseline, Ground};
use crate::confine::view::View;
use crate::{Entry, Error};

/// Lays `entry` at `path`, or with `None` removes what is there.
pub(crate) fn stage(
    path: &Path,
    entry: Option<Entry>,
    view: &View,
    ground: &Ground,
    baseline: &mut Baseline,
) -> Result<(), Error> {
    let path = view.project.join(path);
    let staged = ground.resolve(&path, entry == Some(Entry::Directory)).and_then(|path| {
        let is_root = view.private_roots().iter().any(|root| root.starts_with(&path));
        if is_root && entry != Some(Entry::Directory) {
            return Err(io::Error::other("the project, home or temp directory lies there"));
        }
        match entry {
            None => remove(&path, ground, baseline),
            Some(entry) => lay(&path, entry, ground, baseline),
        }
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
            create_file(&place, *mode, |file| file.write_all(content))?;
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

/// Creates a file that can be executed as soon as this returns.
///
/// A process that another thread starts meanwhile briefly inherits the descriptor, and executing
/// the file fails for as long as it does. The lock passes only once every copy is closed.
pub(super) fn create_file(
    place: &Path,
    mode: u32,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let mut file = File::create_new(place)?;
    write(&mut file)?;
    let waiter = (mode & 0o111 != 0).then(|| file.lock().and_then(|()| File::open(place)));
    file.set_permissions(Permissions::from_mode(mode & 0o777))?;
    drop(file);
    waiter.map_or(Ok(()), |waiter| waiter?.lock_shared())
}
