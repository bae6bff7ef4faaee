//! A user's config file: read whole, edited in memory, and replaced in one step.

use std::collections::HashSet;
use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde_json::{Map, Value};
use toml_edit::DocumentMut;

pub(super) struct ConfigFile {
    path: PathBuf,
    text: String,
    changed: bool,
}

impl ConfigFile {
    /// Reads `path`. A missing file is empty.
    pub(super) fn read(path: PathBuf) -> anyhow::Result<Self> {
        let text = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            result => result.with_context(|| format!("cannot read {}", path.display()))?,
        };
        Ok(Self { path, text, changed: false })
    }

    pub(super) fn edit_json(
        self,
        edit: impl FnOnce(&mut Map<String, Value>) -> anyhow::Result<()>,
    ) -> anyhow::Result<Self> {
        self.edit(|text| {
            let mut root =
                if text.trim().is_empty() { Map::new() } else { serde_json::from_str(text)? };
            let tree = jsonc_parser::parse_to_ast(
                text,
                &CollectOptions::default(),
                &ParseOptions::default(),
            )?
            .value;
            if let Some(key) = tree.as_ref().and_then(repeated_key) {
                bail!("the key {key:?} stands twice in one object; merge the two");
            }
            let before = root.clone();
            edit(&mut root)?;
            Ok(if root == before {
                text.to_owned()
            } else {
                serde_json::to_string_pretty(&root)? + "\n"
            })
        })
    }

    pub(super) fn edit_toml(
        self,
        edit: impl FnOnce(&mut DocumentMut) -> anyhow::Result<()>,
    ) -> anyhow::Result<Self> {
        self.edit(|text| {
            let mut root: DocumentMut = text.parse()?;
            edit(&mut root)?;
            Ok(root.to_string())
        })
    }

    fn edit(self, edit: impl FnOnce(&str) -> anyhow::Result<String>) -> anyhow::Result<Self> {
        // The byte order mark stays off, since Codex would ignore the whole file for it.
        let text = edit(self.text.trim_start_matches('\u{feff}'))
            .with_context(|| format!("nothing was changed; first mend {}", self.path.display()))?;
        Ok(Self { changed: text != self.text, text, path: self.path })
    }

    /// Writes the file if it has changed, and then returns its path.
    pub(super) fn save(self) -> anyhow::Result<Option<PathBuf>> {
        if !self.changed {
            return Ok(None);
        }
        replace(&self.path, &self.text)
            .with_context(|| format!("cannot write {}", self.path.display()))?;
        Ok(Some(self.path))
    }
}

/// A key of which only the last value would be written back.
fn repeated_key<'a>(value: &'a ast::Value<'_>) -> Option<&'a str> {
    match value {
        ast::Value::Array(array) => array.elements.iter().find_map(repeated_key),
        ast::Value::Object(object) => {
            let mut seen = HashSet::new();
            object.properties.iter().find_map(|member| {
                let key = member.name.as_str();
                if seen.insert(key) { repeated_key(&member.value) } else { Some(key) }
            })
        }
        _ => None,
    }
}

/// Replaces the file that `path` leads to, and keeps its permissions.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let directory = target.parent().ok_or(ErrorKind::IsADirectory)?;
    fs::create_dir_all(directory)?;
    let old = fs::metadata(&target).ok().map(|old| old.permissions());
    let at_first = old.clone().unwrap_or(Permissions::from_mode(0o666));
    let mut file = tempfile::Builder::new().permissions(at_first).tempfile_in(directory)?;
    if let Some(old) = old {
        // The umask has taken its share of them.
        file.as_file().set_permissions(old)?;
    }
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&target)?;
    Ok(())
}
