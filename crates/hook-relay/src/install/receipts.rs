//! What `install` has done for this user: the name and store of each project, and how to undo it.
//!
//! Commands take their store from here and never from a project's config, by which a cloned
//! repository could send the user's NATS credentials anywhere.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use serde::{Deserialize, Serialize};

use super::config_file;
use crate::message::Name;
use crate::{fingerprint, store};

const FILE: &str = "installs.json";

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Receipts {
    /// By project. The user's scope stands under the root of the file system.
    pub(super) peers: BTreeMap<PathBuf, Installed>,
    pub(super) files: BTreeMap<PathBuf, Undo>,
}

/// The peer that a project was installed as.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Installed {
    /// Without one, each project is named after its directory.
    pub(crate) name: Option<Name>,
    pub(crate) store: Option<String>,
    /// The harnesses and scopes that have it.
    pub(super) uses: BTreeSet<String>,
}

impl Receipts {
    pub(crate) fn load() -> anyhow::Result<Self> {
        let Ok(directory) = store::data_directory() else { return Ok(Self::default()) };
        let path = directory.join(FILE);
        let Some(text) = config_file::read(&path)? else { return Ok(Self::default()) };
        let decoded = store::decode(text.as_bytes()).map_err(|cause| anyhow!(cause));
        let decoded = decoded.with_context(|| format!("cannot read {}", path.display()))?;
        decoded
            .with_context(|| format!("{} is damaged; delete it and install again", path.display()))
    }

    pub(super) fn save(&self) -> anyhow::Result<()> {
        let directory = store::data_directory()?;
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&directory);
        made.with_context(|| format!("cannot create {}", directory.display()))?;
        let text = store::encode(self).map_err(|cause| anyhow!(cause))?;
        config_file::write(&directory.join(FILE), &text, config_file::PRIVATE)
    }

    /// The install that is nearest above the canonical `directory`.
    pub(crate) fn covering(&self, directory: &Path) -> Option<&Installed> {
        directory.ancestors().find_map(|project| self.peers.get(project))
    }
}

/// How a file was before `install`, given what is left when the relay's entries are taken out.
///
/// It holds only what differs, so that the receipts are no copy of the user's config.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Undo {
    /// The fingerprint of what is left.
    left: u64,
    /// The lengths of the start and the end that are the same, and what stood between them.
    difference: Option<(usize, String, usize)>,
    /// How many of the folders above the file did not exist.
    pub(super) new_folders: usize,
}

impl Undo {
    pub(super) fn new(original: Option<&str>, left: &str, new_folders: usize) -> Self {
        let difference = original.map(|original| {
            let start = common_length(original.chars(), left.chars());
            let end = common_length(original[start..].chars().rev(), left[start..].chars().rev());
            (start, original[start..original.len() - end].to_owned(), end)
        });
        Self { left: fingerprint::of(left.as_bytes()), difference, new_folders }
    }

    /// The original, or `None` if there was no file. If the user has changed it since, `left`.
    pub(super) fn apply(&self, left: String) -> Option<String> {
        if self.left != fingerprint::of(left.as_bytes()) {
            return Some(left);
        }
        let (start, middle, end) = self.difference.as_ref()?;
        match left.get(..*start).zip(left.get(left.len().saturating_sub(*end)..)) {
            Some((start, end)) => Some(format!("{start}{middle}{end}")),
            None => Some(left),
        }
    }
}

fn common_length(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
    one.zip(other).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
}
