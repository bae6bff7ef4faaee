//! Finding plugins, and hooks in files that no harness reads.

use std::path::{Path, PathBuf};

use super::events::EventRules;
use super::parse::Bom;
use super::{ConfigFile, Fault, FaultKind, Files, Owner};

/// The directories below the project that hold `relative`.
pub(crate) fn holders_of(files: &dyn Files, relative: &str) -> Vec<PathBuf> {
    let depth = Path::new(relative).components().count();
    // Comparing bytes first spares splitting every path of a large project.
    let is_match = |path: &&PathBuf| {
        path.as_os_str().as_encoded_bytes().ends_with(relative.as_bytes())
            && path.ends_with(relative)
    };
    let found = files.below(files.project()).iter().filter(is_match);
    found.filter_map(|path| path.ancestors().nth(depth)).map(Path::to_owned).collect()
}

/// `relative` below `root`, without `.` components.
pub(crate) fn resolve(root: &Path, relative: &str) -> PathBuf {
    root.join(relative).components().collect()
}

/// Adds the hooks in those of `names` below `root` that exist and were not loaded.
///
/// A file whose hooks are all registered elsewhere too is a spare copy, and no fault.
pub(crate) fn add_unread(
    loaded: &mut Vec<ConfigFile>,
    files: &dyn Files,
    (root, owner): (&Path, &Owner),
    names: &[&str],
    (rules, right_place): (&EventRules, &str),
) {
    for path in names.iter().map(|name| root.join(name)) {
        let Some(mut file) = ConfigFile::open(files, path, owner.clone()) else {
            continue;
        };
        let is_toml = file.path.extension().is_some_and(|extension| extension == "toml");
        let parsed = if is_toml { file.parse_toml() } else { file.parse_json(Bom::Skipped) };
        let Some(document) = parsed.filter(|_| loaded.iter().all(|other| other.path != file.path))
        else {
            continue;
        };
        file.faults.clear();
        let message = format!("{} never reads hooks from this file", rules.harness.title);
        let fault =
            Fault::new(FaultKind::Unread, 0..0, message, format!("move them to {right_place}"));
        file.load_unread(document.get("hooks").unwrap_or(&document), rules, fault);
        let registered = || loaded.iter().flat_map(|other| &other.hooks);
        file.hooks.retain(|hook| {
            let script = script_name(&hook.handler.command);
            rules.harness.event_meant_by(&hook.event).is_some()
                && !hook.handler.command.is_empty()
                && !registered().any(|other| {
                    other.event == hook.event && script_name(&other.handler.command) == script
                })
        });
        if let Some(first) = file.hooks.first() {
            let (span, extent) = (first.span_of("command"), 0..file.text.len());
            file.faults = file
                .faults
                .drain(..)
                .map(|fault| Fault { span: span.clone(), ..fault }.within(&extent))
                .collect();
            loaded.push(file);
        }
    }
}

/// What is left of a command without the directories in it.
fn script_name(command: &str) -> String {
    command.rsplit('/').next().unwrap_or(command).replace(['"', '\''], "")
}
