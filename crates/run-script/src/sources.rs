//! All that a confined run takes from the machine, for a caller that wants to know when to repeat it.

use std::path::{Path, PathBuf};

/// Every real path that a command named in a call, found or not, read or written.
pub type Sources = Vec<(PathBuf, Use)>;

/// How much of a path a command may have learned.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Use {
    /// Whether it exists, and its metadata.
    Examined,
    /// Also the content of a file, or the entries of a folder.
    Opened,
}

/// What a confined command is given before it makes any call.
#[derive(Debug)]
pub struct Surroundings {
    pub(crate) description: String,
    pub(crate) shown: Vec<PathBuf>,
}

impl Surroundings {
    /// A text that differs if the layout, the variables or the staged entries do.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// Whether the command sees the real `path`, which has no links in it, and not a private one.
    pub fn shows(&self, path: &Path) -> bool {
        self.shown.iter().any(|root| path.starts_with(root))
    }
}
