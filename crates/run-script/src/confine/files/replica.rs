//! The one copier of projects. It fills a copy, finds what a run changed in it, and undoes that.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use nix::fcntl::{AtFlags, OFlag, renameat};
use nix::sys::stat::fstatat;
use nix::unistd::{UnlinkatFlags, unlinkat};

use super::Ground;
use super::folder::{Folder, finish_file};
use super::recipe::{Method, Recipe, Size, Source, unless_out_of_reach};
use super::site::remove_tree;
use super::stamp::Stamp;
use super::watch::Watch;

/// In a lazy copy, a larger file gets its content when it is first opened.
const MAX_PROMPT_BYTES: u64 = 16 << 10;

/// Looking at this many entries after each run costs less than a watch takes to close.
const MAX_UNWATCHED_ENTRIES: usize = 400;

/// Where a directory of the copy lies while it is removed.
const SPENT: &str = ".spent";

/// What a command is about to do with a path, and so what must be there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    /// The file's name and size, or the directory's entries.
    Outline,
    /// The file's content too.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    Content,
    /// Everything below it, since it may move to where we could not tell what it lacks.
    Subtree,
}

/// Where a copy differs from the project.
#[derive(Debug, Default)]
pub(super) struct Survey {
    /// The paths that may differ, none below another, each with whether the copy had it.
    pub(super) stale: BTreeMap<PathBuf, bool>,
    /// The directories that differed in their mode alone, which has been put back.
    pub(super) modes: Vec<PathBuf>,
    /// The trees that are no longer in their place.
    pub(super) lost: Vec<PathBuf>,
    /// Whether a file has a second name, under which it may have changed without the watch seeing it.
    has_hard_link: bool,
}

impl Survey {
    /// Whether `path` is stale or lies in what is.
    fn covers(&self, path: &Path) -> bool {
        let is_stale = |above| self.stale.contains_key(above);
        path.ancestors().any(is_stale) || self.lost.iter().any(|tree| path.starts_with(tree))
    }
}

#[derive(Debug)]
pub(super) struct Replica {
    pub(super) recipe: Recipe,
    ground: Ground,
    /// The root of each tree, as it was made.
    roots: Vec<(PathBuf, Metadata)>,
    /// Every directory of the copy, with the entries that we put in it.
    listings: BTreeMap<PathBuf, HashMap<OsString, Stamp>>,
    /// The directories that have yet to get their entries.
    unfilled: BTreeSet<PathBuf>,
    /// The files that have their size, and have yet to get their content.
    hollow: BTreeSet<PathBuf>,
    watch: Option<Watch>,
    /// The directories whose changes the watch would not report.
    unwatched: BTreeSet<PathBuf>,
    size: Size,
}

/// Filling.
impl Replica {
    /// Makes the copy in `ground`, or with a lazy recipe its roots.
    pub(super) fn create(recipe: Recipe, ground: Ground) -> io::Result<Self> {
        let mut roots = Vec::new();
        for tree in &recipe.trees {
            let place = ground.locate(tree);
            fs::create_dir_all(&place)?;
            fs::set_permissions(&place, Permissions::from_mode(tree.metadata()?.mode() | 0o700))?;
            roots.push((tree.clone(), place.metadata()?));
        }
        let trees: BTreeSet<_> = recipe.trees.iter().cloned().collect();
        let mut replica = Self {
            recipe,
            ground,
            roots,
            listings: trees.iter().map(|tree| (tree.clone(), HashMap::new())).collect(),
            unfilled: trees.clone(),
            hollow: BTreeSet::new(),
            watch: None,
            unwatched: trees,
            size: Size::default(),
        };
        replica.fill_unless_lazy()?;
        Ok(replica)
    }

    /// Whether `path` is a tree or lies in one.
    pub(super) fn holds(&self, path: &Path) -> bool {
        self.recipe.trees.iter().any(|tree| path.starts_with(tree))
    }

    /// Whether nothing is left to copy.
    pub(super) fn is_complete(&self) -> bool {
        self.unfilled.is_empty() && self.hollow.is_empty()
    }

    /// Copies what `need` asks for at `path`, which has no links in it and whose parent is filled.
    pub(super) fn provide(&mut self, path: &Path, need: Need) -> io::Result<()> {
        if need == Need::Subtree {
            while let Some(directory) = first_below(&self.unfilled, path) {
                self.fill(&directory)?;
            }
            while let Some(file) = first_below(&self.hollow, path) {
                self.fill_file(&file)?;
            }
        } else if self.unfilled.contains(path) {
            self.fill(path)?;
        } else if need != Need::Outline && self.hollow.contains(path) {
            self.fill_file(path)?;
        }
        Ok(())
    }

    /// Gives up filling what lay at and below `path`, which has been removed.
    pub(super) fn abandon(&mut self, path: &Path) {
        for set in [&mut self.unfilled, &mut self.hollow] {
            while let Some(below) = first_below(set, path) {
                set.remove(&below);
            }
        }
    }

    fn fill_unless_lazy(&mut self) -> io::Result<()> {
        if self.recipe.method == Method::Lazy {
            return Ok(());
        }
        self.provide(Path::new("/"), Need::Subtree)
    }

    /// Gives `directory` the entries that its listing lacks.
    fn fill(&mut self, directory: &Path) -> io::Result<()> {
        self.unfilled.remove(directory);
        let Some(folder) = unless_displaced(Folder::open(&self.ground, directory))? else {
            return Ok(());
        };
        let mut listing = self.listings.remove(directory).unwrap_or_default();
        for (name, source) in self.recipe.entries_of(directory)? {
            if listing.contains_key(&name) {
                continue;
            }
            let made = self.make(&folder, &directory.join(&name), &name, &source);
            if let Some(stamp) = unless_displaced(made)? {
                listing.insert(name, stamp);
            }
        }
        self.listings.insert(directory.into(), listing);
        if let Ok(modified) = directory.metadata().and_then(|real| real.modified()) {
            let _ = folder.0.set_modified(modified);
        }
        Ok(())
    }

    fn make(
        &mut self,
        folder: &Folder,
        path: &Path,
        name: &OsStr,
        source: &Source,
    ) -> io::Result<Stamp> {
        self.grow(1, 0)?;
        match source {
            Source::Real(real) if real.is_dir() => {
                folder.make_directory(name, real.mode() | 0o700)?;
            }
            Source::Real(real)
                if self.recipe.method == Method::Lazy && real.len() > MAX_PROMPT_BYTES =>
            {
                folder.make_file(name, real.mode(), |copy| {
                    copy.set_len(real.len())?;
                    copy.set_modified(time_for_copy(real)?)
                })?;
                self.hollow.insert(path.into());
            }
            Source::Real(real) => {
                let mut content = File::open(path)?;
                self.grow(0, real.len())?;
                folder.make_file(name, real.mode(), |copy| {
                    io::copy(&mut content, copy)?;
                    copy.set_modified(time_for_copy(real)?)
                })?;
            }
            Source::Made(entry @ crate::Entry::File { .. }) => {
                folder.make(name, entry)?;
                folder.open_entry(name, OFlag::O_RDONLY)?.set_modified(SystemTime::UNIX_EPOCH)?;
            }
            Source::Made(entry) => folder.make(name, entry)?,
        }
        let stamp = stamp_of(folder, name)?;
        if stamp.is_dir() {
            self.listings.insert(path.into(), HashMap::new());
            self.unfilled.insert(path.into());
            self.unwatched.insert(path.into());
        }
        Ok(stamp)
    }

    /// Gives a hollow file its content, unless the command has put another file in its place.
    fn fill_file(&mut self, path: &Path) -> io::Result<()> {
        self.hollow.remove(path);
        let filled = self.try_fill_file(path);
        unless_displaced(filled).map(drop)
    }

    fn try_fill_file(&mut self, path: &Path) -> io::Result<()> {
        let (parent, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::NotFound)?;
        let folder = Folder::open(&self.ground, parent)?;
        let held = folder.open_entry(name, OFlag::O_RDONLY)?;
        let hollow = held.metadata()?;
        let stamp = self.listings.get(parent).and_then(|listing| listing.get(name));
        if !stamp.is_some_and(|stamp| stamp.is_same_file(&Stamp::from(&hollow))) {
            return Ok(());
        }
        self.grow(0, hollow.len())?;
        let content = unless_out_of_reach(File::open(path))?;
        held.set_permissions(Permissions::from_mode(0o600))?;
        let copy = folder.open_entry(name, OFlag::O_WRONLY)?;
        if copy.metadata()?.ino() != hollow.ino() {
            return Ok(());
        }
        // What we cannot read stays unreadable.
        let mode = if content.is_some() { hollow.mode() } else { 0 };
        let write = |copy: &mut File| {
            if let Some(mut content) = content {
                let length = io::copy(&mut content, copy)?;
                copy.set_len(length)?;
            }
            copy.set_modified(hollow.modified()?)
        };
        finish_file(copy, mode, write, || Ok(held))?;
        if let Some(listing) = self.listings.get_mut(parent) {
            listing.insert(name.into(), stamp_of(&folder, name)?);
        }
        Ok(())
    }

    fn grow(&mut self, entries: usize, bytes: u64) -> io::Result<()> {
        self.size.entries += entries;
        self.size.bytes += bytes;
        // Any other copy was measured beforehand.
        if self.recipe.method == Method::Lazy && self.size.is_too_large() {
            return Err(ErrorKind::FileTooLarge.into());
        }
        Ok(())
    }
}

/// Finding and undoing changes, once the command's processes are gone.
impl Replica {
    /// Finds where the copy differs, which includes the `staged` paths. With `trusts_watch` off,
    /// every directory is looked at.
    pub(super) fn survey(
        &mut self,
        staged: &BTreeSet<&Path>,
        trusts_watch: bool,
    ) -> io::Result<Survey> {
        let mut survey = Survey::default();
        let mut changed = self.watch.as_mut().and_then(Watch::changed);
        for (tree, made) in &self.roots {
            match self.reopen_root(tree, made)? {
                None => survey.lost.push(tree.clone()),
                Some(inode) if inode != made.ino() => changed = None,
                Some(_) => {}
            }
        }
        // A new directory has no watch, though one of the same name had.
        match changed {
            Some(changed) if trusts_watch => self.unwatched.extend(changed),
            _ if self.watch.is_some() => self.unwatched.extend(self.listings.keys().cloned()),
            _ => {}
        }

        let mut staged_in: HashMap<&Path, Vec<&OsStr>> = HashMap::new();
        for &path in staged {
            if let Some((parent, name)) = path.parent().zip(path.file_name())
                && self.listings.contains_key(parent)
            {
                self.unwatched.insert(parent.into());
                staged_in.entry(parent).or_default().push(name);
            }
        }
        // In this order a parent comes first, so no link that took a directory's place is followed.
        for directory in &self.unwatched {
            if !survey.covers(directory) {
                let staged = staged_in.get(&**directory).map_or(&[][..], Vec::as_slice);
                self.scan(directory, staged, &mut survey)?;
            }
        }
        if survey.has_hard_link && trusts_watch && self.watch.is_some() {
            let modes = survey.modes;
            survey = self.survey(staged, false)?;
            survey.modes.extend(modes);
        }
        Ok(survey)
    }

    /// Gives us back our way to the root of `tree`, and returns its inode if it is still there.
    fn reopen_root(&self, tree: &Path, made: &Metadata) -> io::Result<Option<u64>> {
        let mut inode = None;
        for above in tree.ancestors().collect::<Vec<_>>().into_iter().rev() {
            let place = self.ground.locate(above);
            let Some(now) = place.symlink_metadata().ok().filter(Metadata::is_dir) else {
                return Ok(None);
            };
            let mode = if above == tree { made.mode() } else { now.mode() | 0o700 };
            if now.mode() != mode {
                fs::set_permissions(&place, Permissions::from_mode(mode))?;
            }
            inode = Some(now.ino());
        }
        Ok(inode)
    }

    fn scan(&self, directory: &Path, staged: &[&OsStr], survey: &mut Survey) -> io::Result<()> {
        let Some(listing) = self.listings.get(directory) else { return Ok(()) };
        let mut absent: HashSet<&OsStr> = listing.keys().map(OsString::as_os_str).collect();
        for entry in fs::read_dir(self.ground.locate(directory))? {
            let entry = entry?;
            let name = entry.file_name();
            absent.remove(&*name);
            let file = entry.metadata()?;
            survey.has_hard_link |= file.is_file() && file.nlink() > 1;
            let (made, now) = (listing.get(&name), Stamp::from(&file));
            match made {
                Some(made) if staged.contains(&&*name) || made.is_dir() != now.is_dir() => {
                    survey.stale.insert(directory.join(name), true);
                }
                Some(made) if made.is_dir() && made.mode != now.mode => {
                    fs::set_permissions(entry.path(), Permissions::from_mode(made.mode))?;
                    survey.modes.push(directory.join(name));
                }
                Some(made) if made.is_dir() || made.is_untouched(&now) => {}
                _ => drop(survey.stale.insert(directory.join(name), made.is_some())),
            }
        }
        survey.stale.extend(absent.into_iter().map(|name| (directory.join(name), true)));
        Ok(())
    }

    /// Makes the copy the same as the project again.
    pub(super) fn restore(&mut self, survey: &Survey) -> io::Result<()> {
        if !survey.lost.is_empty() {
            return Err(ErrorKind::NotFound.into());
        }
        let mut to_refill = BTreeSet::new();
        for (path, was_there) in &survey.stale {
            self.discard(path)?;
            if *was_there {
                to_refill.extend(path.parent());
            }
        }
        for directory in to_refill {
            self.fill(directory)?;
        }
        self.fill_unless_lazy()?;

        if self.watch.is_none() && self.size.entries > MAX_UNWATCHED_ENTRIES {
            self.watch = Watch::new();
        }
        if let Some(watch) = &mut self.watch {
            self.unwatched.retain(|path| !watch.add(path, &self.ground.locate(path)));
            // What it has seen so far is our own work.
            watch.changed();
        }
        Ok(())
    }

    /// Removes `path` from the copy and from our record of it.
    fn discard(&mut self, path: &Path) -> io::Result<()> {
        let (parent, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::NotFound)?;
        let mut gone: Vec<(PathBuf, Stamp)> = Vec::new();
        let made = self.listings.get_mut(parent).and_then(|listing| listing.remove(name));
        gone.extend(made.map(|stamp| (path.to_owned(), stamp)));
        while let Some((path, stamp)) = gone.pop() {
            self.size.entries = self.size.entries.saturating_sub(1);
            if !self.hollow.remove(&path) {
                self.size.bytes = self.size.bytes.saturating_sub(stamp.bytes());
            }
            self.unfilled.remove(&path);
            self.unwatched.remove(&path);
            let listing = self.listings.remove(&path).unwrap_or_default();
            gone.extend(listing.into_iter().map(|(name, stamp)| (path.join(name), stamp)));
        }

        let folder = Folder::open(&self.ground, parent)?;
        match stamp_of(&folder, name) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            Ok(now) if now.is_dir() => {
                let spent = self.ground.0.join(SPENT);
                renameat(&folder.0, name, nix::fcntl::AT_FDCWD, &spent)?;
                remove_tree(&spent)
            }
            _ => Ok(unlinkat(&folder.0, name, UnlinkatFlags::NoRemoveDir)?),
        }
    }
}

fn stamp_of(folder: &Folder, name: &OsStr) -> io::Result<Stamp> {
    Ok(Stamp::from(&fstatat(&folder.0, name, AtFlags::AT_SYMLINK_NOFOLLOW)?))
}

/// The real file's time, but never the present tick of the clock, in which a write would not show.
fn time_for_copy(real: &Metadata) -> io::Result<SystemTime> {
    let modified = real.modified()?;
    let is_young = modified.elapsed().is_ok_and(|age| age < Duration::from_secs(2));
    Ok(if is_young { modified - Duration::from_nanos(1) } else { modified })
}

fn first_below(set: &BTreeSet<PathBuf>, path: &Path) -> Option<PathBuf> {
    set.range(path.to_owned()..).next().filter(|first| first.starts_with(path)).cloned()
}

/// A real file may have vanished, and a running command may have removed, replaced or locked what
/// we were about to fill. The survey finds the latter.
fn unless_displaced<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error)
            if matches!(error.kind(), ErrorKind::AlreadyExists | ErrorKind::NotADirectory)
                || error.raw_os_error() == Some(nix::libc::ELOOP) =>
        {
            Ok(None)
        }
        other => unless_out_of_reach(other),
    }
}
