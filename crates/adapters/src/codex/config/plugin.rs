//! Plugins: those in the project, and those that the user has installed.

use std::path::{Path, PathBuf};

use super::{FORMS, load_hooks_file, rules};
use crate::config::node::Node;
use crate::config::parse::Bom;
use crate::config::places::{Misplaced, holders_of, resolve};
use crate::config::{ConfigFile, Fault, FaultKind, Files, Owner};

/// Codex takes the first of these that a plugin has.
const MANIFESTS: [&str; 2] = [".codex-plugin/plugin.json", ".claude-plugin/plugin.json"];
const STANDARD_FILE: &str = "hooks/hooks.json";

const REPLACED: Misplaced = Misplaced {
    right_place: "a file that the manifest's `hooks` names, since that key replaces this one",
    names: &[STANDARD_FILE],
};

const OTHER_MANIFESTS: &[&str] = &[
    ".claude-plugin/marketplace.json",
    ".claude-plugin/plugin.json",
    ".cursor-plugin/plugin.json",
    "gemini-extension.json",
];

/// Loads the plugins in the project that are made for Codex.
pub(super) fn load_all(files: &dyn Files, loaded: &mut Vec<ConfigFile>) {
    for root in holders_of(files, MANIFESTS[0]) {
        loaded.extend(load(files, &root));
    }
}

/// Loads the plugins that the `config` in the user's `folder` enables.
pub(super) fn load_installed(
    files: &dyn Files,
    folder: &Path,
    config: Option<&Node>,
) -> Vec<ConfigFile> {
    let mut loaded = Vec::new();
    for plugin in
        config.and_then(|config| config.get("plugins")).into_iter().flat_map(Node::members)
    {
        let is_enabled = plugin.value.get("enabled").is_none_or(|it| it.scalar() == true);
        if is_enabled && let Some((name, market)) = plugin.key.rsplit_once('@') {
            let versions = folder.join("plugins/cache").join(market).join(name);
            loaded.extend(newest_copy(files, &versions).iter().flat_map(|root| load(files, root)));
        }
    }
    loaded
}

/// Loads a plugin that a host names, which needs no manifest to be known for one.
pub(super) fn load_named(files: &dyn Files, root: &Path) -> Vec<ConfigFile> {
    let mut plugin = load(files, root);
    if plugin.is_empty() {
        let owner = Owner::Plugin(root.to_owned());
        plugin.extend(load_hooks_file(files, &root.join(STANDARD_FILE), &owner));
    }
    plugin
}

/// Of the folders in `versions`, the one called `local`, or else that of the highest version.
fn newest_copy(files: &dyn Files, versions: &Path) -> Option<PathBuf> {
    let paths = files.walk(versions);
    let names =
        paths.iter().filter_map(|path| path.strip_prefix(versions).ok()?.iter().next()?.to_str());
    let rank = |name: &&str| {
        (*name == "local", name.split('.').map(|it| it.parse::<u64>().ok()).collect::<Vec<_>>())
    };
    Some(versions.join(names.max_by_key(rank)?))
}

fn load(files: &dyn Files, root: &Path) -> Vec<ConfigFile> {
    let owner = Owner::Plugin(root.to_owned());
    let Some(mut manifest) =
        MANIFESTS.iter().find_map(|name| ConfigFile::open(files, root.join(name), owner.clone()))
    else {
        return Vec::new();
    };
    let document = manifest.parse_json(Bom::Rejected);
    let sources = document.as_ref().and_then(|document| document.get("hooks"));

    let mut plugin = Vec::new();
    let mut replaces_standard = false;
    for source in sources.into_iter().flat_map(Node::one_or_many) {
        replaces_standard |= load_source(files, root, source, &mut manifest, &mut plugin);
    }
    if !replaces_standard {
        plugin.extend(load_hooks_file(files, &root.join(STANDARD_FILE), &owner));
    }
    let faults = manifest.faults.len();
    if let Some(document) = &document {
        manifest.hold_to(
            FORMS.of("manifest"),
            document,
            "the manifest",
            "the whole plugin is dropped",
        );
    }
    if plugin.iter().chain([&manifest]).all(|file| file.hooks.is_empty()) {
        manifest.faults.truncate(faults);
    } else if manifest.is_lost() {
        for file in &mut plugin {
            file.drop_hooks(FaultKind::BadEntry);
        }
    }
    plugin.push(manifest);

    // A plugin for several agents leaves the standard file to the others.
    let is_shared =
        |above: &Path| OTHER_MANIFESTS.iter().any(|name| files.read(&above.join(name)).is_some());
    if !root.ancestors().any(is_shared) {
        REPLACED.add_to(&mut plugin, files, &owner, &rules());
    }
    plugin
}

/// Loads one value of the manifest's `hooks`, and returns whether Codex takes it.
fn load_source(
    files: &dyn Files,
    root: &Path,
    source: &Node,
    manifest: &mut ConfigFile,
    plugin: &mut Vec<ConfigFile>,
) -> bool {
    let Some(named) = source.text() else {
        if let Some(events) = source.get("hooks") {
            manifest.load_events(events, &rules());
        } else if !source.members().is_empty() {
            let message =
                r#"the inline events are not wrapped in {"hooks": …}, so they are ignored"#;
            let fault = Fault::new(
                FaultKind::Unread,
                source.span.clone(),
                message,
                r#"wrap them in {"hooks": {…}}"#,
            );
            manifest.load_unread(source, &rules(), fault.within(&source.span));
            return false;
        }
        return source.is_object();
    };
    let path = resolve(root, named);
    let is_taken = named.starts_with("./") && !path.iter().any(|part| part == "..");
    // Codex falls back on the standard file, so that one loads however it is named.
    if !is_taken && path == root.join(STANDARD_FILE) {
        return false;
    }
    let Some(mut file) =
        load_hooks_file(files, &path, &manifest.owner).filter(|_| path.starts_with(root))
    else {
        manifest.lacks_file(named, &source.span);
        return is_taken;
    };
    if !is_taken {
        let message = "Codex ignores a path that does not start with `./` or that has `..` in it";
        let fault = Fault::new(
            FaultKind::Unread,
            source.span.clone(),
            message,
            "name a file of the plugin, from `./`",
        );
        manifest.faults.push(fault.within(&source.span));
        file.faults.clear();
        file.drop_hooks(FaultKind::Unread);
    }
    plugin.push(file);
    is_taken
}
