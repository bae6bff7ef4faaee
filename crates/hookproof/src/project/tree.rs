//! The files that the search for config looks at.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use adapters::config::Files;
use walkdir::{DirEntry, WalkDir};

/// The largest file that is read. Real config files stay under 200 KiB.
const MAX_FILE_BYTES: u64 = 4 << 20;

/// Deeper than the source trees that people write, so that reaching it is worth a note.
pub(super) const MAX_DEPTH: usize = 32;

/// Directories that hold dependencies, build output, copies of the project, or test data.
const PASSED_OVER: &[&str] = &[
    ".git",
    ".venv",
    "__fixtures__",
    "__pycache__",
    "__tests__",
    "fixtures",
    "node_modules",
    "target",
    "testdata",
    "vendor",
    "venv",
    "worktrees",
];

/// The directories of a project that can hold hooks in front matter.
const PAGE_DIRECTORIES: [&str; 3] = [".claude/agents", ".claude/commands", ".claude/skills"];

/// Texts that are read in place of the config files with these real paths.
pub(crate) type Drafts = BTreeMap<PathBuf, String>;

#[derive(Debug)]
pub(super) struct Tree {
    root: PathBuf,
    user_home: Option<PathBuf>,
    /// Sorted by their bytes, so that the files below a directory are adjacent.
    files: Vec<PathBuf>,
    too_deep: Vec<PathBuf>,
    drafts: Drafts,
}

impl Tree {
    pub(super) fn walk(root: PathBuf, user_home: Option<PathBuf>, drafts: Drafts) -> Self {
        // A project's link must not lead the search elsewhere.
        let is_inside = |page: &PathBuf| page.canonicalize().is_ok_and(|it| it.starts_with(&root));
        let own = pages(&root).filter(is_inside);
        let starts = own.chain([root.clone()]);
        let (mut files, mut too_deep) = (Vec::new(), Vec::new());
        for entry in starts.flat_map(entries_below) {
            if !entry.file_type().is_dir() {
                files.push(entry.into_path());
            } else if entry.depth() == MAX_DEPTH {
                too_deep.push(entry.into_path());
            }
        }
        too_deep.sort_unstable();
        files.sort_unstable_by(|left, right| bytes(left).cmp(bytes(right)));
        files.dedup();
        Self { root, user_home, files, too_deep, drafts }
    }

    /// The folders that the walk did not enter for their depth.
    pub(super) fn too_deep(&self) -> &[PathBuf] {
        &self.too_deep
    }
}

/// The agents, commands and skills of `base`. The harness loads them whatever they are called, and
/// installers often make them links.
fn pages(base: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    PAGE_DIRECTORIES
        .map(|name| base.join(name))
        .into_iter()
        .flat_map(|directory| children(&directory))
}

fn children(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = directory.read_dir().into_iter().flatten();
    entries.filter_map(|entry| Some(entry.ok()?.path())).filter(|page| !leads_up(page))
}

/// Whether `page` is a link to a directory that it lies in.
fn leads_up(page: &Path) -> bool {
    page.canonicalize().is_ok_and(|target| page != target && page.starts_with(target))
}

/// Follows no link to a directory, except `start` itself.
fn entries_below(start: PathBuf) -> impl Iterator<Item = DirEntry> {
    let is_wanted = |entry: &DirEntry| {
        entry.depth() == 0
            || !entry.file_type().is_dir()
            || !PASSED_OVER.iter().any(|name| entry.file_name() == *name)
    };
    let entries = WalkDir::new(start).max_depth(MAX_DEPTH).into_iter().filter_entry(is_wanted);
    entries.filter_map(Result::ok)
}

impl Files for Tree {
    fn project(&self) -> &Path {
        &self.root
    }

    fn user_home(&self) -> Option<&Path> {
        self.user_home.as_deref()
    }

    fn read(&self, path: &Path) -> Option<Result<String, String>> {
        if !self.drafts.is_empty()
            && let Some(draft) = path.canonicalize().ok().and_then(|real| self.drafts.get(&real))
        {
            return Some(Ok(draft.clone()));
        }
        match read_text(path) {
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                None
            }
            read => Some(read.map_err(|error| error.to_string())),
        }
    }

    fn walk(&self, directory: &Path) -> Vec<PathBuf> {
        if directory.starts_with(&self.root) {
            return self.below(directory).to_vec();
        }
        // What the user has installed may be a link to anywhere.
        let entries = children(directory).flat_map(entries_below).map(DirEntry::into_path);
        let mut files: Vec<_> = entries.filter(|path| path.is_file()).collect();
        files.sort_unstable();
        files
    }

    fn folder_variable(&self, name: &str) -> Option<PathBuf> {
        // Our environment says nothing about another user.
        if self.user_home.is_none() || self.user_home != std::env::home_dir() {
            return None;
        }
        std::path::absolute(std::env::var_os(name)?).ok()
    }

    fn below(&self, directory: &Path) -> &[PathBuf] {
        let prefix = directory.join("");
        let start = self.files.partition_point(|path| bytes(path) < bytes(&prefix));
        let rest = &self.files[start..];
        &rest[..rest.partition_point(|path| bytes(path).starts_with(bytes(&prefix)))]
    }
}

fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

/// Reads an ordinary file of at most 4 MiB. Anything else, a FIFO above all, is refused unopened.
fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(io::Error::other("it is larger than the 4 MiB that hookproof reads"));
    }
    let mut content = Vec::new();
    std::fs::File::open(path)?.take(MAX_FILE_BYTES).read_to_end(&mut content)?;
    Ok(content)
}

/// Reads someone else's file, whatever its encoding.
pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&read_bytes(path)?).into_owned())
}

/// Reads a file of one of our own formats, in which a replaced character would change the meaning.
pub(crate) fn read_utf8(path: &Path) -> io::Result<String> {
    String::from_utf8(read_bytes(path)?)
        .map_err(|error| io::Error::other(format!("{error}; save it as UTF-8")))
}
