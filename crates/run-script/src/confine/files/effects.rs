//! Comparing what a command left with what it was given.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Bound;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::replica::Survey;
use super::{Baseline, Ground};
use crate::confine::view::View;
use crate::{Change, Entry, Limit, ScriptResult, Write};

/// The bytes of written files that one result keeps.
const MAX_CONTENT: u64 = 64 << 20;

/// The changed paths that one result lists.
const MAX_WRITES: usize = 200_000;

/// The changes found so far, by their path in the view.
#[derive(Debug)]
pub(crate) struct Effects<'a> {
    baseline: &'a Baseline,
    found: BTreeMap<PathBuf, Found>,
    seen: BTreeSet<&'a Path>,
    /// The trees of a copy, which have been compared already.
    copied: Vec<PathBuf>,
    content_left: u64,
    max_writes: usize,
    incomplete: bool,
}

#[derive(Debug)]
struct Found {
    change: Change,
    entry: Option<Entry>,
    is_dir: bool,
}

/// A directory that is yet to be compared.
#[derive(Debug)]
struct Visit {
    path: PathBuf,
    place: PathBuf,
    /// Whether it lies over a directory of the real project.
    over_real: bool,
    /// Whether the command replaced it or a parent, so that nothing real shows through.
    replaced: bool,
}

impl<'a> Effects<'a> {
    pub(crate) fn new(baseline: &'a Baseline) -> Self {
        let (found, seen) = Default::default();
        Self {
            baseline,
            found,
            seen,
            copied: Vec::new(),
            content_left: MAX_CONTENT,
            max_writes: MAX_WRITES,
            incomplete: false,
        }
    }

    /// Compares the tree at `place`, which is all there is of the view's `path`, or, with
    /// `overlay`, the upper layer over the real one.
    pub(crate) fn compare(&mut self, path: &Path, place: &Path, overlay: bool) {
        // The command may have locked us out. The place itself is ours, so it is no link.
        let _ = fs::set_permissions(place, Permissions::from_mode(0o700));
        let root =
            Visit { path: path.into(), place: place.into(), over_real: overlay, replaced: false };
        self.descend(vec![root]);
    }

    /// Compares the parts of a copy that `survey` has singled out with the real files.
    pub(super) fn compare_copy(&mut self, ground: &Ground, trees: &[PathBuf], survey: &Survey) {
        for tree in trees {
            if survey.lost.contains(tree) {
                self.delete_real(tree.clone());
            } else {
                self.copied.push(tree.clone());
            }
        }
        for directory in &survey.modes {
            self.note(directory.clone(), Change::Modified, Some(Entry::Directory), true);
        }
        let mut pending = Vec::new();
        for (path, &was_there) in &survey.stale {
            let place = ground.locate(path);
            let Ok(now) = place.symlink_metadata() else {
                self.delete_real(path.clone());
                continue;
            };
            // Nothing shows through a copy, as through a directory of an overlay that was replaced.
            let (path_above, place_above) = (PathBuf::new(), PathBuf::new());
            let parent = Visit {
                path: path_above,
                place: place_above,
                over_real: was_there,
                replaced: true,
            };
            match self.compare_entry(path.clone(), place, &now, &parent) {
                Ok(below) => pending.extend(below),
                Err(_) => self.incomplete = true,
            }
        }
        self.descend(pending);
    }

    fn descend(&mut self, mut pending: Vec<Visit>) {
        while let Some(visit) = pending.pop() {
            self.incomplete |= self.compare_directory(&visit, &mut pending).is_err();
        }
    }

    /// Puts the changes in `result`.
    pub(crate) fn finish(mut self, view: &View, result: &mut ScriptResult) {
        let baseline = self.baseline;
        for (path, laid) in &baseline.laid {
            if !self.incomplete && !self.seen.contains(path.as_path()) {
                self.note(path.clone(), Change::Deleted, None, *laid == Entry::Directory);
            }
        }
        let implied = |path: &PathBuf, found: &Found| {
            let next = self.found.range::<PathBuf, _>((Bound::Excluded(path), Bound::Unbounded));
            let has_listed_content = next.take(1).any(|(next, _)| next.starts_with(path));
            found.is_dir && found.change != Change::Modified && has_listed_content
        };
        let listed: Vec<bool> =
            self.found.iter().map(|(path, found)| !implied(path, found)).collect();
        let found = self.found.into_iter().zip(listed).filter(|(_, listed)| *listed);
        let mut writes: Vec<_> = found
            .map(|((path, Found { change, entry, .. }), _)| Write {
                path: view.spell(&path),
                change,
                entry,
            })
            .collect();
        writes.sort_by(|a, b| a.path.cmp(&b.path));
        result.writes = Some(writes);
        if self.incomplete {
            result.reach(Limit::Record);
        }
    }

    fn compare_directory(&mut self, visit: &Visit, pending: &mut Vec<Visit>) -> io::Result<()> {
        for entry in fs::read_dir(&visit.place)? {
            let entry = entry?;
            let compared = entry.metadata().and_then(|now| {
                self.compare_entry(visit.path.join(entry.file_name()), entry.path(), &now, visit)
            });
            match compared {
                Ok(below) => pending.extend(below),
                Err(_) => self.incomplete = true,
            }
        }
        if visit.over_real && visit.replaced {
            for real in fs::read_dir(&visit.path)? {
                let real = real?;
                if visit.place.join(real.file_name()).symlink_metadata().is_err() {
                    self.delete_real(real.path());
                }
            }
        }
        Ok(())
    }

    fn compare_entry(
        &mut self,
        path: PathBuf,
        place: PathBuf,
        now: &Metadata,
        parent: &Visit,
    ) -> io::Result<Option<Visit>> {
        if self.copied.contains(&path) {
            self.seen.extend(self.baseline.laid.get_key_value(&path).map(|(key, _)| &**key));
            return Ok(None);
        }
        // An overlay marks a deletion with the character device 0:0.
        if now.file_type().is_char_device() && now.rdev() == 0 {
            if parent.over_real {
                self.delete_real(path);
            }
            return Ok(None);
        }
        let needed = if now.is_dir() { 0o700 } else { 0o400 };
        if !now.is_symlink() && now.mode() & needed != needed {
            fs::set_permissions(&place, Permissions::from_mode(now.mode() | needed))?;
        }

        let shows_real = parent.over_real && !self.baseline.masked.contains(&path);
        let real = shows_real.then(|| path.symlink_metadata().ok()).flatten();
        let over_real = real.as_ref().is_some_and(Metadata::is_dir);
        let same = match (self.baseline.laid.get_key_value(&path), &real) {
            (Some((key, laid)), _) => {
                self.seen.insert(key);
                Some(is_same_as_laid(laid, &place, now)?)
            }
            (None, Some(real)) => Some(is_same_as_real(&path, real, &place, now)?),
            (None, None) => None,
        };
        if same != Some(true) {
            let change = if same.is_some() { Change::Modified } else { Change::Created };
            let entry = self.read(&place, now)?;
            self.note(path.clone(), change, entry, now.is_dir());
        }

        if now.is_dir() {
            let replaced = over_real && (parent.replaced || is_opaque(&place));
            return Ok(Some(Visit { path, place, over_real, replaced }));
        }
        if over_real {
            fs::read_dir(&path)?.flatten().for_each(|real| self.delete_real(real.path()));
        }
        Ok(None)
    }

    /// Lists a path of the real project, and all below it, as deleted.
    fn delete_real(&mut self, path: PathBuf) {
        let mut pending = vec![path];
        while let Some(path) = pending.pop() {
            let Ok(real) = path.symlink_metadata() else { continue };
            if self.baseline.masked.contains(&path) {
                continue;
            }
            if real.is_dir() {
                pending
                    .extend(fs::read_dir(&path).into_iter().flatten().flatten().map(|e| e.path()));
            }
            self.note(path, Change::Deleted, None, real.is_dir());
            if self.incomplete && self.is_full() {
                return;
            }
        }
    }

    fn is_full(&self) -> bool {
        self.found.len() >= self.max_writes
    }

    fn note(&mut self, path: PathBuf, change: Change, entry: Option<Entry>, is_dir: bool) {
        if self.is_full() {
            self.incomplete = true;
        } else {
            self.found.insert(path, Found { change, entry, is_dir });
        }
    }

    fn read(&mut self, place: &Path, now: &Metadata) -> io::Result<Option<Entry>> {
        Ok(if now.is_dir() {
            Some(Entry::Directory)
        } else if now.is_symlink() {
            Some(Entry::Symlink(fs::read_link(place)?))
        } else if now.is_file() && now.len() <= self.content_left {
            self.content_left -= now.len();
            Some(Entry::File { content: fs::read(place)?, mode: permissions(now.mode()) })
        } else {
            None
        })
    }
}

fn is_same_as_laid(laid: &Entry, place: &Path, now: &Metadata) -> io::Result<bool> {
    Ok(match laid {
        Entry::Directory => now.is_dir(),
        Entry::Symlink(target) => fs::read_link(place).is_ok_and(|now| now == *target),
        Entry::File { content, mode } => {
            now.is_file()
                && permissions(now.mode()) == permissions(*mode)
                && now.len() == content.len() as u64
                && has_content(place, content.as_slice())?
        }
    })
}

/// Opening a file for writing copies it into the upper layer, whether or not anything is written.
fn is_same_as_real(path: &Path, real: &Metadata, place: &Path, now: &Metadata) -> io::Result<bool> {
    Ok(if real.mode() != now.mode() {
        false
    } else if now.is_symlink() {
        fs::read_link(path)? == fs::read_link(place)?
    } else {
        !now.is_file() || (real.len() == now.len() && has_content(place, File::open(path)?)?)
    })
}

fn has_content(place: &Path, expected: impl Read) -> io::Result<bool> {
    let (mut actual, mut expected) = (BufReader::new(File::open(place)?), BufReader::new(expected));
    loop {
        let (left, right) = (actual.fill_buf()?, expected.fill_buf()?);
        let shared = left.len().min(right.len());
        if shared == 0 || left[..shared] != right[..shared] {
            return Ok(left.is_empty() && right.is_empty());
        }
        actual.consume(shared);
        expected.consume(shared);
    }
}

fn permissions(mode: u32) -> u32 {
    mode & 0o777
}

/// Whether an overlay has marked the directory as one that was removed and made anew.
#[cfg(target_os = "linux")]
fn is_opaque(place: &Path) -> bool {
    let mut value = [0_u8];
    rustix::fs::lgetxattr(place, "user.overlay.opaque", &mut value).is_ok() && value == *b"y"
}

#[cfg(not(target_os = "linux"))]
fn is_opaque(_: &Path) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deletion_of_more_than_is_listed_marks_the_record_incomplete() {
        let tree = tempfile::tempdir().unwrap();
        for name in ["a", "b", "c"] {
            fs::write(tree.path().join(name), "").unwrap();
        }
        let baseline = Baseline::default();
        for (max_writes, incomplete) in [(2, true), (3, true), (4, false)] {
            let mut effects = Effects { max_writes, ..Effects::new(&baseline) };
            effects.delete_real(tree.path().into());
            assert_eq!((effects.found.len(), effects.incomplete), (max_writes, incomplete));
        }
    }
}
