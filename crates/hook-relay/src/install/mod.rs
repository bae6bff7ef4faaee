//! Adding the relay to a harness's config and taking it out again, and keeping all else there.

mod config_file;
mod entries;
mod json_text;
mod receipts;
mod target;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;

pub(crate) use self::entries::Launch;
pub(crate) use self::receipts::Receipts;
use self::receipts::Undo;
use self::target::Part;
pub(crate) use self::target::{Harness, Scope, repository_root};
use crate::message::Name;

/// One harness's config, of one scope.
#[derive(Debug)]
pub(crate) struct Site {
    /// It is canonical.
    pub(crate) project: PathBuf,
    pub(crate) scope: Scope,
    pub(crate) launch: Launch,
}

impl Site {
    /// Adds the hooks and the MCP server, and returns the files that changed.
    ///
    /// Nothing is written unless every file could be read and understood.
    pub(crate) fn install(
        &self,
        name: Option<&Name>,
        store: Option<&str>,
    ) -> anyhow::Result<Vec<PathBuf>> {
        let mut receipts = Receipts::load()?;
        let mut changes = Vec::new();
        for (path, parts) in self.launch.harness.files(self.scope, &self.project)? {
            let before = config_file::read(&path)?;
            let text = before.as_deref().unwrap_or_default();
            let after = self.with_relay(text, &parts).with_context(|| unchanged(&path))?;
            if self.without_relay(text, &parts)? == text {
                let new_folders = path.ancestors().skip(1).take_while(|it| !it.exists()).count();
                let left = self.without_relay(&after, &parts)?;
                receipts
                    .files
                    .insert(path.clone(), Undo::new(before.as_deref(), &left, new_folders));
            }
            if after != text {
                changes.push((path, after));
            }
        }
        for project in self.projects() {
            let installed = receipts.peers.entry(project).or_default();
            (installed.name, installed.store) = (name.cloned(), store.map(str::to_owned));
            installed.uses.insert(self.label());
        }
        match receipts.save() {
            // Only the hooks of the user's scope need the receipts to run.
            Err(error) if self.scope != Scope::User => crate::log(format_args!(
                "commands will not know this project's name and store: {error:#}"
            )),
            saved => saved?,
        }
        let mode = if self.scope == Scope::Project { 0o666 } else { config_file::PRIVATE };
        for (path, text) in &changes {
            config_file::write(path, text, mode)?;
        }
        Ok(changes.into_iter().map(|(path, _)| path).collect())
    }

    /// Takes the relay's entries out, and returns the files that changed. A file that nobody else
    /// has changed gets back the bytes that it had, or goes if `install` made it.
    pub(crate) fn uninstall(&self) -> anyhow::Result<Vec<PathBuf>> {
        let known = Receipts::load()?;
        let mut receipts = known.clone();
        let mut changes = Vec::new();
        for (path, parts) in self.launch.harness.files(self.scope, &self.project)? {
            let undo = receipts.files.remove(&path);
            let Some(text) = config_file::read(&path)? else { continue };
            let left = self.without_relay(&text, &parts).with_context(|| unchanged(&path))?;
            if left != text {
                changes.push(match undo {
                    Some(undo) => (path, undo.apply(left), undo.new_folders),
                    None => (path, Some(left), 0),
                });
            }
        }
        for (path, text, _) in &changes {
            match text {
                Some(text) => config_file::write(path, text, config_file::PRIVATE)?,
                None => fs::remove_file(path)
                    .with_context(|| format!("cannot remove {}", path.display()))?,
            }
        }
        for (path, _, new_folders) in &changes {
            for folder in path.ancestors().skip(1).take(*new_folders) {
                // This fails, as it should, if the folder holds anything.
                let _ = fs::remove_dir(folder);
            }
        }
        for project in self.projects() {
            if let Some(installed) = receipts.peers.get_mut(&project) {
                installed.uses.remove(&self.label());
            }
        }
        receipts.peers.retain(|_, installed| !installed.uses.is_empty());
        if receipts != known {
            receipts.save()?;
        }
        Ok(changes.into_iter().map(|(path, ..)| path).collect())
    }

    /// The directories below which sessions run these hooks.
    fn projects(&self) -> Vec<PathBuf> {
        match self.scope {
            Scope::User => vec![PathBuf::from("/")],
            _ => vec![self.project.clone(), self.launch.harness.hooks_checkout(&self.project)],
        }
    }

    fn label(&self) -> String {
        let scope = if self.scope == Scope::Local { " (local)" } else { "" };
        format!("{}{scope}", self.launch.harness.adapter().name())
    }

    fn with_relay(&self, text: &str, parts: &[Part]) -> anyhow::Result<String> {
        // The byte order mark stays off, since some harnesses would ignore the whole file for it.
        let mut text = text.trim_start_matches(BOM).to_owned();
        let launch = &self.launch;
        for part in parts {
            text = match part {
                Part::Hooks => json_text::edit(&text, |root| entries::add_hooks(root, launch))?,
                Part::JsonServer(keys) => {
                    json_text::edit(&text, |root| entries::add_json_server(root, keys, launch))?
                }
                Part::TomlServer => {
                    edit_toml(&text, |root| entries::add_toml_server(root, launch))?
                }
            };
        }
        Ok(text)
    }

    fn without_relay(&self, whole: &str, parts: &[Part]) -> anyhow::Result<String> {
        let mut text = whole.trim_start_matches(BOM).to_owned();
        let mark = &whole[..whole.len() - text.len()];
        for part in parts {
            text = match part {
                Part::Hooks => json_text::edit(&text, |root| {
                    entries::remove_hooks(root, &self.launch);
                    Ok(())
                })?,
                Part::JsonServer(keys) => json_text::edit(&text, |root| {
                    entries::remove_json_server(root, keys);
                    Ok(())
                })?,
                Part::TomlServer => edit_toml(&text, |root| {
                    entries::remove_toml_server(root);
                    Ok(())
                })?,
            };
        }
        Ok(format!("{mark}{text}"))
    }
}

const BOM: char = '\u{feff}';

fn unchanged(path: &Path) -> String {
    format!("nothing was changed; first mend {}", path.display())
}

fn edit_toml(
    text: &str,
    edit: impl FnOnce(&mut toml_edit::DocumentMut) -> anyhow::Result<()>,
) -> anyhow::Result<String> {
    let mut root: toml_edit::DocumentMut = text.parse()?;
    let before = root.to_string();
    edit(&mut root)?;
    let after = root.to_string();
    Ok(if after == before {
        text.to_owned()
    } else if text.contains("\r\n") {
        // The library ends every line that it writes with a bare line feed.
        after.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        after
    })
}

/// The name of a peer that is named after `project`.
pub(crate) fn directory_name(project: &Path) -> anyhow::Result<Name> {
    let directory = project.file_name().unwrap_or_default().to_string_lossy();
    let name = directory.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
    let name = name.trim_matches(['-', '_']).parse();
    name.with_context(|| format!("cannot name a peer after {}; give --name", project.display()))
}
