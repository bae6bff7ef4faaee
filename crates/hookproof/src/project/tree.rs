//! The files that the search for config looks at.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use adapters::config::Files;
use walkdir::{DirEntry, WalkDir};

/// The largest file that is read. Real config files stay under 200 KiB.
const MAX_FILE_BYTES: u64 = 4 << 20;

/// Deep enough for a plugin inside an unpacked Python wheel.
const MAX_DEPTH: usize = 9;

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

/// The directories of the user's own config that can hold hooks in front matter.
const USER_DIRECTORIES: [&str; 3] = [".claude/agents", ".claude/commands", ".claude/skills"];

#[derive(Debug)]
pub(super) struct Tree {
    root: PathBuf,
    user_home: Option<PathBuf>,
    /// Sorted by their bytes, so that the files below a directory are adjacent.
    files: Vec<PathBuf>,
}

impl Tree {
    pub(super) fn walk(root: PathBuf, user_home: Option<PathBuf>) -> Self {
        let user = user_home.iter().flat_map(|home| USER_DIRECTORIES.map(|name| home.join(name)));
        let starts = std::iter::once(root.clone())
            .chain(user.filter(|directory| !directory.starts_with(&root)));
        let is_wanted = |entry: &DirEntry| {
            entry.depth() == 0
                || !entry.file_type().is_dir()
                || !PASSED_OVER.iter().any(|name| entry.file_name() == *name)
        };
        let mut files: Vec<_> = starts
            .flat_map(|start| {
                WalkDir::new(start).max_depth(MAX_DEPTH).into_iter().filter_entry(is_wanted)
            })
            .filter_map(Result::ok)
            .filter(|entry| !entry.file_type().is_dir())
            .map(DirEntry::into_path)
            .collect();
        files.sort_unstable_by(|left, right| bytes(left).cmp(bytes(right)));
        Self { root, user_home, files }
    }
}

impl Files for Tree {
    fn project(&self) -> &Path {
        &self.root
    }

    fn user_home(&self) -> Option<&Path> {
        self.user_home.as_deref()
    }

    fn read(&self, path: &Path) -> Option<Result<String, String>> {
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
