//! Where Copilot CLI finds hooks.

mod entries;
mod plugin;

use std::path::{Path, PathBuf};

use self::entries::Strictness;
use crate::config::node::Node;
use crate::config::parse::Bom;
use crate::config::places::separate_home;
use crate::config::{ConfigFile, Fault, FaultKind, Files, Owner};

/// The project's settings files in the order of loading, each with whether it is Claude Code's.
const SETTINGS: [(&str, bool); 4] = [
    (".claude/settings.json", true),
    (".claude/settings.local.json", true),
    (".github/copilot/settings.json", false),
    (".github/copilot/settings.local.json", false),
];

const OFF_SWITCH: &str = "disableAllHooks";

pub(super) fn discover(files: &dyn Files) -> Vec<ConfigFile> {
    let project = files.project();
    let mut loaded = Vec::new();
    let mut settings = Vec::new();
    if let Some(home) = separate_home(files) {
        load_folder(files, &home.join(".copilot/hooks"), &Owner::User, &mut loaded);
        settings.push((home.join(".copilot/settings.json"), Owner::User, false));
    }
    load_folder(files, &project.join(".github/hooks"), &Owner::Project, &mut loaded);
    settings
        .extend(SETTINGS.map(|(name, borrowed)| (project.join(name), Owner::Project, borrowed)));

    let mut switched_off_in = None;
    for (path, owner, borrowed) in settings {
        let Some((mut file, root)) = open(files, path, owner) else { continue };
        file.borrowed = borrowed;
        if let Some(root) = root {
            entries::load(&mut file, &root, Strictness::WholeFile);
            if let Some(switch) = root.get(OFF_SWITCH).filter(|_| !file.is_lost()) {
                switched_off_in = (switch.scalar() == true).then(|| file.path.clone());
            }
        }
        loaded.push(file);
    }
    plugin::load(files, &mut loaded);
    if let Some(path) = switched_off_in {
        switch_off(&mut loaded, path.strip_prefix(project).unwrap_or(&path));
    }
    loaded
}

/// Opens and parses a file, unless it plainly has nothing to do with hooks.
fn open(files: &dyn Files, path: PathBuf, owner: Owner) -> Option<(ConfigFile, Option<Node>)> {
    let mut file = ConfigFile::open(files, path, owner)?;
    if !file.may_hold_hooks() && !file.text.contains(OFF_SWITCH) {
        return None;
    }
    let root = file.parse_json(Bom::Rejected);
    Some((file, root))
}

fn load_folder(files: &dyn Files, folder: &Path, owner: &Owner, loaded: &mut Vec<ConfigFile>) {
    for path in files.below(folder) {
        let is_hidden = path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
        if !is_hidden && path.extension().is_some_and(|extension| extension == "json") {
            loaded.extend(load_hooks_file(files, path.clone(), owner));
        }
    }
}

/// Loads a file that holds nothing but hooks. Other JSON beside it, such as a script's data, is
/// passed over.
fn load_hooks_file(files: &dyn Files, path: PathBuf, owner: &Owner) -> Option<ConfigFile> {
    let (mut file, root) = open(files, path, owner.clone())?;
    let Some(root) = root else {
        return Some(file);
    };
    entries::load(&mut file, &root, Strictness::OneEntry);
    if file.hooks.is_empty() && root.get("hooks").is_none() {
        return None;
    }
    if let Some(version) = root.get("version").filter(|it| it.scalar().as_f64() != Some(1.0)) {
        let message = "`version` is not the number 1, so the whole file is dropped";
        file.faults.push(Fault::new(
            FaultKind::BadEntry,
            version.span.clone(),
            message,
            "make it 1",
        ));
    }
    if let Some(switch) = root.get(OFF_SWITCH).filter(|switch| switch.scalar() == true) {
        let message = "`disableAllHooks` turns the hooks of this file off";
        file.faults.push(Fault::new(
            FaultKind::Disabled,
            switch.span.clone(),
            message,
            "remove it",
        ));
    }
    let folder = file.path.parent().map(|folder| folder.to_string_lossy().into_owned());
    file.env.extend(folder.map(|folder| ("COPILOT_HOOK_DIR".to_owned(), folder)));
    Some(file)
}

/// Each file gets a fault of its own, since the one with the switch may be borrowed.
fn switch_off(loaded: &mut [ConfigFile], switch: &Path) {
    let message = format!("`disableAllHooks` in {} turns every hook off", switch.display());
    for file in loaded {
        if let Some(hook) = file.hooks.first() {
            let span = hook.span_of("command");
            file.faults.push(Fault::new(FaultKind::Disabled, span, &message, "remove it there"));
        }
    }
}
