//! The places that may hold hooks and are not checked. Silence about them would pass for health.

use std::collections::HashSet;
use std::path::Path;

use adapters::Harness;
use adapters::config::{ConfigFile, Files};

use super::tree::{MAX_DEPTH, Tree};

/// The most places that get a note for being too deep. They usually have one cause.
const MAX_DEEP_NOTES: usize = 3;

/// A note for each such place in `tree`, from which `harnesses` have `loaded` their config.
pub(super) fn notes(
    tree: &Tree,
    harnesses: &[&'static Harness],
    loaded: &[(&'static Harness, ConfigFile)],
) -> Vec<ConfigFile> {
    let mut notes = Vec::new();
    for folder in tree.too_deep().iter().take(MAX_DEEP_NOTES) {
        let message = format!("the search for hooks ends at this folder, {MAX_DEPTH} levels down");
        notes.push(ConfigFile::passed_over(folder.clone(), message, "check it by itself"));
    }
    let loaded: HashSet<&Path> = loaded.iter().map(|(_, file)| file.path.as_path()).collect();
    for path in tree.below(tree.project()) {
        if is_config_name(path)
            && !loaded.contains(path.as_path())
            && is_of_another_agent(path.strip_prefix(tree.project()).unwrap_or(path), harnesses)
            && tree.read(path).is_some_and(|text| text.is_ok_and(|text| has_hooks(&text)))
        {
            let message = "these hooks were not checked: no harness that was asked reads this file";
            let fix = "try each with `hookproof run`, which can stand in for a similar agent";
            notes.push(ConfigFile::passed_over(path.clone(), message, fix));
        }
    }
    notes
}

/// Compares bytes, which spares splitting every path of a large project.
fn is_config_name(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b".json")
}

/// Whether `relative` is in a folder where agents keep hooks, and no folder of `harnesses`.
fn is_of_another_agent(relative: &Path, harnesses: &[&'static Harness]) -> bool {
    let parts: Vec<_> = relative.iter().filter_map(|part| part.to_str()).collect();
    let folder = match parts[..] {
        ["hooks", "hooks.json"] => return true,
        [.., folder, "hooks", _] | [.., folder, "hooks.json" | "settings.json"] => folder,
        _ => return false,
    };
    let is_known = harnesses.iter().any(|it| {
        it.vocabulary().config_folders.iter().any(|own| relative.starts_with(own) || *own == folder)
    });
    folder.starts_with('.') && !is_known
}

fn has_hooks(text: &str) -> bool {
    text.contains("\"hooks\"") && (text.contains("\"command\"") || text.contains("\"bash\""))
}
