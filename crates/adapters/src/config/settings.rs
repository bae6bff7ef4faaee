//! The settings files of a harness that has no loader of its own.

use super::events::EventRules;
use super::parse::Bom;
use super::{ConfigFile, Files, Owner};
use crate::Harness;

/// Loads those of `names` that the project has. A bad entry is taken to cost only itself.
pub(crate) fn load(files: &dyn Files, harness: &Harness, names: &[&str]) -> Vec<ConfigFile> {
    let rules = EventRules {
        harness,
        kinds: &[("command", "command")],
        option_types: &[],
        form: None,
        is_strict: |_| false,
        is_exacting: true,
        inspect: |_, _| Vec::new(),
    };
    let load_file = |name: &&str| {
        let mut file = ConfigFile::open(files, files.project().join(name), Owner::Project)?;
        if let Some(root) = file.parse_json(Bom::Skipped) {
            file.load_wrapped(&root, &rules);
        }
        Some(file)
    };
    names.iter().filter_map(load_file).collect()
}
