//! The formats of config files, each parsed into a [`Node`].

mod comments;
#[cfg(feature = "yaml")]
mod front_matter;
mod json;
mod toml;
#[cfg(feature = "yaml")]
mod yaml;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

pub(crate) use self::json::Bom;
pub(crate) use self::toml::toml_key_spans;
use super::node::Node;
use super::{ConfigFile, Owner};

const BOM: char = '\u{feff}';

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Json,
    Toml,
    FrontMatter,
}

impl Format {
    pub(crate) fn of(path: &Path) -> Self {
        match path.extension().and_then(OsStr::to_str) {
            Some("toml") => Self::Toml,
            Some("md") => Self::FrontMatter,
            _ => Self::Json,
        }
    }

    /// The document in `text`, and whether it keeps to its format without any leniency.
    pub(crate) fn parse(self, text: &str) -> Option<(Node, bool)> {
        let mut file = ConfigFile::new(PathBuf::new(), text.to_owned(), Owner::Project);
        let document = match self {
            Self::Json => file.parse_json(Bom::Skipped),
            Self::Toml => file.parse_toml(),
            #[cfg(not(feature = "yaml"))]
            Self::FrontMatter => None,
            #[cfg(feature = "yaml")]
            Self::FrontMatter => return front_matter::parse(text)?.ok(),
        };
        Some((document?, file.faults.is_empty()))
    }
}

#[cfg(not(feature = "yaml"))]
impl ConfigFile {
    /// Notes that the front matter was not read, if it could hold hooks.
    pub(crate) fn parse_front_matter(&mut self) -> Option<Node> {
        if self.text.to_ascii_lowercase().contains("hook") {
            self.faults.push(super::Fault::needs_feature("yaml", 0..0, "front matter"));
        }
        None
    }
}
