//! What a confined command did to files and tried on the network.

use std::fmt;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

/// What lies at a path: something to stage, or something that a command wrote.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entry {
    /// A regular file.
    #[non_exhaustive]
    File {
        /// Its bytes.
        content: Vec<u8>,
        /// Its permission bits, such as `0o644`.
        mode: u32,
    },
    /// A directory. Staging one keeps what an existing directory holds.
    Directory,
    /// A symbolic link to this target.
    Symlink(PathBuf),
}

impl Entry {
    /// A file with mode `0o644`.
    pub fn file(content: impl Into<Vec<u8>>) -> Self {
        Self::file_with_mode(content, 0o644)
    }

    /// A file with mode `0o755`.
    pub fn executable(content: impl Into<Vec<u8>>) -> Self {
        Self::file_with_mode(content, 0o755)
    }

    /// A file with these permission bits.
    pub fn file_with_mode(content: impl Into<Vec<u8>>, mode: u32) -> Self {
        Self::File { content: content.into(), mode }
    }

    /// A symbolic link.
    pub fn symlink(target: impl Into<PathBuf>) -> Self {
        Self::Symlink(target.into())
    }
}

/// A path that a command left changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Write {
    /// Relative to the project if inside it, else absolute.
    #[serde(serialize_with = "lossy_path")]
    pub path: PathBuf,
    /// What happened to it.
    pub change: Change,
    /// What lies there now. `None` for a deletion, a socket or FIFO, and a file that does not fit
    /// in the 64 MiB of content that a result keeps.
    #[serde(skip)]
    pub entry: Option<Entry>,
}

impl Write {
    /// A write without its content, for a fake result.
    pub fn new(path: impl Into<PathBuf>, change: Change) -> Self {
        Self { path: path.into(), change, entry: None }
    }

    /// The bytes of the file, if it is one and they were kept.
    pub fn content(&self) -> Option<&[u8]> {
        match &self.entry {
            Some(Entry::File { content, .. }) => Some(content),
            Some(Entry::Directory | Entry::Symlink(_)) | None => None,
        }
    }
}

/// What happened to a path. A rename is a deletion and a creation.
// Closed: a path is there before, after, or both.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// It did not exist before.
    Created,
    /// Its content, permissions or type differ.
    Modified,
    /// It no longer exists.
    Deleted,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Created => "created",
            Self::Modified => "modified",
            Self::Deleted => "deleted",
        })
    }
}

/// A destination that a command tried to reach, by TCP or UDP.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct EgressAttempt {
    /// The name that it looked up, else the address.
    pub host: String,
    /// The port, or 0 for a name that it only looked up.
    pub port: u16,
    /// Whether the allow-list let it through.
    pub allowed: bool,
}

impl EgressAttempt {
    /// An attempt that was refused, for a fake result.
    pub fn new(host: impl Into<String>, port: u16) -> Self {
        Self { host: host.into(), port, allowed: false }
    }
}

impl fmt::Display for EgressAttempt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.port {
            0 => f.write_str(&self.host),
            port if self.host.contains(':') => write!(f, "[{}]:{port}", self.host),
            port => write!(f, "{}:{port}", self.host),
        }
    }
}

fn lossy_path<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}
