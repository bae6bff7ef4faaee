//! What a copy of the project is to hold: which files are copied, linked or left out.

use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::Ground;
use super::site::is_site;
use super::translate::{Translator, translate_entry};
use crate::Entry;
use crate::confine::repository::named_git_directory;

pub(super) const MAX_ENTRIES: usize = 200_000;
pub(super) const MAX_BYTES: u64 = 2 << 30;

/// With [`Method::Linking`], a larger file is linked.
const MAX_FILE_BYTES: u64 = 16 << 20;

/// How a copy is made.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Method {
    /// Each directory and each large file is copied when the command first names it. This takes a
    /// backend that holds the command's system calls.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    Lazy,
    /// Everything is copied beforehand, but large files and the contents of dependency and build
    /// directories are linked. This takes a backend that keeps the real files from being written.
    Linking,
    /// Everything is copied beforehand, so that no write can lead to a real file.
    Whole,
    /// As [`Whole`](Self::Whole), but of a build directory only the programs are copied.
    Trimmed,
}

/// What stands in the copy for one entry of a real directory.
#[derive(Debug)]
pub(super) enum Source {
    /// The real file or directory.
    Real(Metadata),
    /// Something of our own making.
    Made(Entry),
}

#[derive(Debug)]
pub(super) struct Recipe {
    pub(super) method: Method,
    /// The directories to copy. None lies in another.
    pub(super) trees: Vec<PathBuf>,
    /// Those of the trees whose real files the command can read, and where it finds `/` for that.
    pub(super) originals: (Vec<PathBuf>, Ground),
    pub(super) concealed: Vec<PathBuf>,
    pub(super) translator: Translator,
}

/// How much a copy holds.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Size {
    pub(super) entries: usize,
    pub(super) bytes: u64,
}

impl Size {
    pub(super) fn is_too_large(self) -> bool {
        self.entries > MAX_ENTRIES || self.bytes > MAX_BYTES
    }
}

impl Recipe {
    /// Whether the whole copy stays within the limits. It reads no file, and stops at the limit.
    pub(super) fn fits(&self) -> io::Result<bool> {
        let (mut size, mut pending) = (Size::default(), self.trees.clone());
        while let Some(directory) = pending.pop() {
            for (name, source) in self.entries_of(&directory)? {
                size.entries += 1;
                match source {
                    Source::Real(real) if real.is_dir() => pending.push(directory.join(name)),
                    Source::Real(real) => size.bytes += real.len(),
                    Source::Made(_) => {}
                }
            }
            if size.is_too_large() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// What the copy of `directory` holds.
    pub(super) fn entries_of(&self, directory: &Path) -> io::Result<Vec<(OsString, Source)>> {
        // Git reads the real repository's objects, and adds its own beside them.
        if self.borrows(directory) {
            return Ok(["info", "pack"].map(|name| made(name, Entry::Directory)).into());
        }
        if let Some(objects) = directory.parent()
            && self.borrows(objects)
        {
            let line = [self.original(objects).as_os_str().as_bytes(), b"\n"].concat();
            let is_info = directory.ends_with("info");
            return Ok(if is_info { vec![made("alternates", Entry::file(line))] } else { vec![] });
        }

        let is_root = self.trees.iter().any(|tree| tree == directory);
        let only_links = self.method == Method::Linking && !is_root && is_bulky(directory);
        let depth_in_build = self.depth_in_trimmed_build(directory);
        let mut entries = Vec::new();
        for entry in unless_out_of_reach(fs::read_dir(directory))?.into_iter().flatten() {
            let entry = entry?;
            let Some(real) = unless_out_of_reach(entry.metadata())? else { continue };
            let path = entry.path();
            let is_special = !(real.is_file() || real.is_dir() || real.is_symlink());
            let is_trimmed = depth_in_build.is_some_and(|depth| !is_near_program(&real, depth));
            if is_special || is_trimmed || is_site(&path) || self.concealed.contains(&path) {
                continue;
            }
            if self.leads_to_real_repository(&path, &real) {
                continue;
            }
            let source = if real.is_symlink() {
                let Some(target) = unless_out_of_reach(fs::read_link(&path))? else { continue };
                Source::Made(Entry::symlink(self.translator.inward_os(target)))
            } else if only_links || (self.method == Method::Linking && real.len() > MAX_FILE_BYTES)
            {
                Source::Made(Entry::Symlink(self.original(&path)))
            } else if let Some(pointer) = self.retargeted_git_file(&path, &real) {
                Source::Made(pointer)
            } else {
                Source::Real(real)
            };
            entries.push((entry.file_name(), source));
        }
        Ok(entries)
    }

    /// Whether `directory` holds a repository's objects, and the command reads the real ones.
    pub(super) fn borrows(&self, directory: &Path) -> bool {
        directory.ends_with("objects")
            && self.originals.0.iter().any(|tree| directory.starts_with(tree))
            && directory.parent().is_some_and(is_git_directory)
    }

    fn original(&self, path: &Path) -> PathBuf {
        self.originals.1.locate(path)
    }

    /// Whether `path` is a `.git` through which an unconfined command would change a repository
    /// that is not copied.
    fn leads_to_real_repository(&self, path: &Path, real: &Metadata) -> bool {
        let is_confined = matches!(self.method, Method::Lazy | Method::Linking);
        if is_confined || real.is_dir() || !path.ends_with(".git") {
            return false;
        }
        let target = named_git_directory(path).or_else(|| path.canonicalize().ok());
        !target.is_some_and(|target| self.trees.iter().any(|tree| target.starts_with(tree)))
    }

    /// Git follows the paths in these files, which must not lead it back to the real repository.
    fn retargeted_git_file(&self, path: &Path, real: &Metadata) -> Option<Entry> {
        let name = path.file_name()?.to_str()?;
        let holds_paths = name == ".git"
            || (matches!(name, "commondir" | "config" | "config.worktree" | "gitdir")
                && path.with_file_name("HEAD").is_file());
        if !holds_paths || !real.is_file() || real.len() > MAX_FILE_BYTES {
            return None;
        }
        let entry = Entry::file_with_mode(fs::read(path).ok()?, real.mode());
        let translated = translate_entry(&entry, |text| self.translator.inward(text));
        if translated == entry { None } else { Some(translated) }
    }

    /// How far `directory` lies below a build directory that is to be trimmed.
    fn depth_in_trimmed_build(&self, directory: &Path) -> Option<usize> {
        if self.method != Method::Trimmed {
            return None;
        }
        let is_build = |above: &Path| has(above, "CACHEDIR.TAG") && !has(above, "pyvenv.cfg");
        directory.ancestors().take(2).position(is_build)
    }
}

fn made(name: &str, entry: Entry) -> (OsString, Source) {
    (name.into(), Source::Made(entry))
}

/// Whether an entry of a build directory is a program such as `target/release/tool`, or leads to
/// one.
fn is_near_program(real: &Metadata, depth: usize) -> bool {
    if real.is_dir() { depth == 0 } else { real.mode() & 0o111 != 0 }
}

/// Whether a tool fills the directory, and can fill it again.
fn is_bulky(directory: &Path) -> bool {
    directory.ends_with("node_modules")
        || has(directory, "CACHEDIR.TAG")
        || has(directory, "pyvenv.cfg")
}

fn is_git_directory(directory: &Path) -> bool {
    directory.iter().any(|name| name.as_bytes().ends_with(b".git"))
        && has(directory, "HEAD")
        && has(directory, "refs")
}

fn has(directory: &Path, name: &str) -> bool {
    directory.join(name).symlink_metadata().is_ok()
}

/// What has vanished or cannot be read would be out of the command's reach too.
pub(super) fn unless_out_of_reach<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}
