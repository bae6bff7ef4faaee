//! The settings files of a harness that has no loader of its own.

use std::path::PathBuf;

use super::events::EventRules;
use super::parse::Bom;
use super::{ConfigFile, Files, Owner, Source};
use crate::Harness;

/// Loads those of `names` that the project has.
pub(crate) fn load(files: &dyn Files, harness: &Harness, names: &[&str]) -> Vec<ConfigFile> {
    let paths = names.iter().map(|name| files.project().join(name));
    paths.filter_map(|path| load_file(files, harness, path, Owner::Project)).collect()
}

/// Loads what a host names. A plugin is taken to have its hooks in the usual place.
pub(crate) fn load_sources(
    files: &dyn Files,
    harness: &Harness,
    sources: &[Source],
) -> Vec<ConfigFile> {
    let mut loaded = Vec::new();
    for source in sources {
        let (path, owner) = match source {
            Source::Settings(path) => (path.clone(), Owner::Project),
            Source::Plugin(root) => (root.join("hooks/hooks.json"), Owner::Plugin(root.clone())),
        };
        loaded.extend(load_file(files, harness, path, owner));
    }
    loaded
}

/// A bad entry is taken to cost only itself.
fn load_file(
    files: &dyn Files,
    harness: &Harness,
    path: PathBuf,
    owner: Owner,
) -> Option<ConfigFile> {
    let rules = EventRules {
        harness,
        kinds: &[("command", "command")],
        option_types: &[],
        form: None,
        is_strict: |_| false,
        is_exacting: true,
        inspect: |_, _| Vec::new(),
    };
    let mut file = ConfigFile::open(files, path, owner)?;
    if let Some(root) = file.parse_json(Bom::Skipped) {
        file.load_wrapped(&root, &rules);
    }
    Some(file)
}
