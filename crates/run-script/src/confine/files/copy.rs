//! Copying the project, for when no overlay can be had.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::mirror::is_mirror;
use super::stage::{create_file, lay};
use super::{Baseline, Ground, Laid};
use crate::{Entry, Error};

const MAX_ENTRIES: usize = 200_000;
const MAX_BYTES: u64 = 2 << 30;

/// A larger file is linked.
const MAX_FILE_BYTES: u64 = 16 << 20;

/// Copies the project into `ground`.
///
/// Large files and the contents of dependency and build directories become links into `original`,
/// the place where the command can read the real project. `retarget` adapts the project's own
/// links.
pub(crate) fn copy_project(
    project: &Path,
    original: &Path,
    retarget: &dyn Fn(&Path) -> PathBuf,
    ground: &Ground,
    baseline: &mut Baseline,
) -> Result<(), Error> {
    let mut copier = Copier { project, original, retarget, ground, baseline, bytes: 0 };
    let mut pending = vec![project.to_owned()];
    while let Some(directory) = pending.pop() {
        let outcome = copier.copy_directory(&directory, &mut pending);
        outcome.map_err(|source| Error::Stage { path: directory, source })?;
        if copier.baseline.laid.len() > MAX_ENTRIES || copier.bytes > MAX_BYTES {
            return Err(Error::Invalid(format!(
                "the project {} has more than {MAX_ENTRIES} entries or {} GiB, too much for a run \
                 that must work in a copy; name a smaller directory",
                project.display(),
                MAX_BYTES >> 30
            )));
        }
    }
    Ok(())
}

struct Copier<'a> {
    project: &'a Path,
    original: &'a Path,
    retarget: &'a dyn Fn(&Path) -> PathBuf,
    ground: &'a Ground,
    baseline: &'a mut Baseline,
    bytes: u64,
}

impl Copier<'_> {
    fn copy_directory(&mut self, directory: &Path, pending: &mut Vec<PathBuf>) -> io::Result<()> {
        if directory.ends_with(".git/objects") {
            return self.borrow_objects(directory);
        }
        let only_link = directory != self.project && is_bulky(directory);
        let Some(entries) = unless_out_of_reach(fs::read_dir(directory))? else { return Ok(()) };
        for entry in entries {
            let path = entry?.path();
            let Some(metadata) = unless_out_of_reach(path.symlink_metadata())? else { continue };
            if metadata.is_symlink() {
                self.link(&path, (self.retarget)(&fs::read_link(&path)?))?;
            } else if only_link || metadata.len() > MAX_FILE_BYTES {
                self.link(&path, self.in_original(&path))?;
            } else if metadata.is_file() {
                self.copy_file(path, &metadata)?;
            } else if metadata.is_dir() && !is_mirror(&path) {
                let place = self.ground.locate(&path);
                fs::create_dir_all(&place)?;
                fs::set_permissions(&place, Permissions::from_mode(metadata.mode() | 0o700))?;
                self.baseline.laid.insert(path.clone(), Laid::Copy(Stamp::of(&place.metadata()?)));
                pending.push(path);
            }
        }
        Ok(())
    }

    fn copy_file(&mut self, path: PathBuf, metadata: &Metadata) -> io::Result<()> {
        let Some(mut source) = unless_out_of_reach(File::open(&path))? else { return Ok(()) };
        let place = self.ground.locate(&path);
        create_file(&place, metadata.mode(), |copy| {
            self.bytes += io::copy(&mut source, copy)?;
            copy.set_modified(metadata.modified()?)
        })?;
        self.baseline.laid.insert(path, Laid::Copy(Stamp::of(&place.metadata()?)));
        Ok(())
    }

    fn link(&mut self, path: &Path, target: PathBuf) -> io::Result<()> {
        symlink(&target, self.ground.locate(path))?;
        self.baseline.lay(path, Entry::Symlink(target));
        Ok(())
    }

    /// Has git read the real repository's objects and add its own beside them.
    fn borrow_objects(&mut self, objects: &Path) -> io::Result<()> {
        let line = [self.in_original(objects).as_os_str().as_bytes(), b"\n"].concat();
        lay(&objects.join("info/alternates"), Entry::file(line), self.ground, self.baseline)
    }

    fn in_original(&self, path: &Path) -> PathBuf {
        self.original.join(path.strip_prefix(self.project).unwrap_or(path))
    }
}

/// Whether a tool fills the directory, and can fill it again.
fn is_bulky(directory: &Path) -> bool {
    let marked = |marker| directory.join(marker).symlink_metadata().is_ok();
    directory.ends_with("node_modules") || marked("CACHEDIR.TAG") || marked("pyvenv.cfg")
}

/// What has vanished or cannot be read would be out of the command's reach too.
fn unless_out_of_reach<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}

/// Enough about a copy to tell, without reading it, that it has not been touched.
#[derive(Debug, Clone, Copy)]
pub(super) struct Stamp {
    pub(super) mode: u32,
    pub(super) is_dir: bool,
    /// `None` if the file is so young that a write might leave its times as they are.
    identity: Option<Identity>,
}

type Identity = (u64, u64, [i64; 4]);

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        let age = metadata.modified().map(|time| SystemTime::now().duration_since(time));
        let is_settled = matches!(age, Ok(Ok(age)) if age > Duration::from_secs(2));
        let identity = is_settled.then(|| identity(metadata));
        Self { mode: metadata.mode(), is_dir: metadata.is_dir(), identity }
    }

    pub(super) fn is_untouched(&self, metadata: &Metadata) -> bool {
        self.identity == Some(identity(metadata))
    }
}

fn identity(file: &Metadata) -> Identity {
    (file.ino(), file.len(), [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()])
}
