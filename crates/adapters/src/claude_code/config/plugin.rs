//! Plugins, and marketplaces of them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{FORMS, options, rules};
use crate::config::node::Node;
use crate::config::parse::Bom;
use crate::config::places::{Misplaced, holders_of, identity, resolve};
use crate::config::{ConfigFile, ConfiguredHook, Fault, FaultKind, Files, Owner};

const MANIFEST: &str = ".claude-plugin/plugin.json";
const MARKETPLACE: &str = ".claude-plugin/marketplace.json";
const STANDARD_FILE: &str = "hooks/hooks.json";

const MISPLACED: Misplaced = Misplaced {
    right_place: "hooks/hooks.json in the plugin's root",
    names: &[
        ".claude-plugin/hooks.json",
        ".claude-plugin/hooks/hooks.json",
        "hooks.json",
        "hooks/hook.json",
    ],
};

/// What marks a `hooks/hooks.json` without our manifest as another agent's.
const FOREIGN_MANIFESTS: [&str; 3] =
    [".codex-plugin/plugin.json", ".cursor-plugin/plugin.json", "gemini-extension.json"];

/// Loads every plugin in the project, and returns their roots.
pub(super) fn load(files: &dyn Files, loaded: &mut Vec<ConfigFile>) -> BTreeSet<PathBuf> {
    let mut roots: BTreeSet<_> = holders_of(files, MANIFEST).into_iter().collect();
    let mut entries = Vec::new();
    for market in holders_of(files, MARKETPLACE) {
        roots.extend(load_marketplace(files, &market, &mut entries));
    }
    let project = files.project();
    let is_bare_plugin = files.read(&project.join(STANDARD_FILE)).is_some()
        && !is_claimed_by_other_agent(files, project);
    roots.extend(is_bare_plugin.then(|| project.to_owned()));
    for root in &roots {
        let mut plugin = load_one(files, root);
        let owner = Owner::Plugin(root.clone());
        let has_manifest = files.read(&root.join(MANIFEST)).is_some();
        let inline = entries.iter().filter(|entry| entry.owner == owner);
        let inline: Vec<_> = inline.flat_map(|entry| &entry.hooks).collect();
        for file in &mut plugin {
            give_way(file, &inline, has_manifest);
        }
        if plugin.iter().all(|file| file.hooks.is_empty())
            && !is_claimed_by_other_agent(files, root)
        {
            MISPLACED.add_to(&mut plugin, files, &owner, &rules());
        }
        loaded.extend(plugin);
    }
    loaded.extend(entries);
    roots
}

/// The `inline` hooks of a marketplace entry replace the plugin's own: those of the same event, or
/// all if it has no manifest. One that the entry repeats is not lost.
fn give_way(file: &mut ConfigFile, inline: &[&ConfiguredHook], has_manifest: bool) {
    let repeated: BTreeSet<_> = inline.iter().copied().map(identity).collect();
    file.hooks.retain(|hook| !repeated.contains(&identity(hook)));
    let is_replaced = |hook: &&ConfiguredHook| {
        inline.iter().any(|other| !has_manifest || other.event == hook.event)
    };
    file.faults.extend(file.hooks.iter().filter(is_replaced).map(|hook| {
        let message = "the `hooks` of the plugin's marketplace entry replace this one";
        let fix = "move the entry's hooks into this file";
        Fault::new(FaultKind::Unread, hook.span_of("command"), message, fix).within(&hook.span)
    }));
}

fn is_claimed_by_other_agent(files: &dyn Files, root: &Path) -> bool {
    FOREIGN_MANIFESTS.iter().any(|manifest| files.read(&root.join(manifest)).is_some())
}

/// Adds the inline hooks of a marketplace's entries, and returns the roots of its local plugins.
fn load_marketplace(
    files: &dyn Files,
    market: &Path,
    entries: &mut Vec<ConfigFile>,
) -> Vec<PathBuf> {
    let Some(mut file) = ConfigFile::open(files, market.join(MARKETPLACE), Owner::Project) else {
        return Vec::new();
    };
    let listing = file.parse_json(Bom::Skipped);
    let mut roots = Vec::new();
    for entry in listing.iter().filter_map(|listing| listing.get("plugins")).flat_map(Node::items) {
        let source = entry.text_of("source").map(|source| resolve(market, source));
        let Some(root) =
            source.filter(|root| !root.components().any(|part| part.as_os_str() == ".."))
        else {
            continue;
        };
        if let Some(events) = entry.get("hooks").filter(|hooks| hooks.is_object()) {
            let mut inline = ConfigFile {
                owner: Owner::Plugin(root.clone()),
                faults: Vec::new(),
                ..file.clone()
            };
            inline.load_events(events, &rules());
            entries.push(inline);
        }
        roots.push(root);
    }
    entries.push(file);
    roots
}

pub(super) fn load_one(files: &dyn Files, root: &Path) -> Vec<ConfigFile> {
    let owner = Owner::Plugin(root.to_owned());
    let mut paths = vec![root.join(STANDARD_FILE)];
    let mut manifest = ConfigFile::open(files, root.join(MANIFEST), owner.clone());
    let document = manifest.as_mut().and_then(|manifest| manifest.parse_json(Bom::Skipped));
    if let Some((manifest, document)) = manifest.as_mut().zip(document.as_ref()) {
        load_manifest(manifest, document, files, root, &mut paths);
    }
    let mut plugin: Vec<_> =
        paths.into_iter().filter_map(|path| ConfigFile::open(files, path, owner.clone())).collect();
    for file in &mut plugin {
        if let Some(document) = file.parse_json(Bom::Rejected) {
            load_hooks_file(file, &document);
        }
    }
    let has_hooks = plugin.iter().chain(&manifest).any(|file| !file.hooks.is_empty());
    if let Some(manifest) =
        manifest.filter(|manifest| has_hooks || manifest.text.contains("\"hooks\""))
    {
        if manifest.is_lost() {
            for file in &mut plugin {
                file.drop_hooks(FaultKind::BadEntry);
            }
        }
        plugin.push(manifest);
    }
    for file in &mut plugin {
        options::apply(file, document.as_ref().and_then(|document| document.get("userConfig")));
    }
    plugin
}

fn load_hooks_file(file: &mut ConfigFile, document: &Node) {
    if document.get("hooks").is_some() {
        file.hold_to(FORMS.of("hooks-file"), document, "the file", "the whole file is dropped");
        return file.load_wrapped(document, &rules());
    }
    let span = document.members().first().map_or(0..0, |member| member.key_span.clone());
    let message = r#"the events are not wrapped in {"hooks": …}, so the whole file is dropped"#;
    file.load_unread(
        document,
        &rules(),
        Fault::new(FaultKind::Unread, span, message, r#"wrap them in {"hooks": {…}}"#),
    );
}

/// Loads the manifest's inline hooks, and adds the files that it names to `paths`.
fn load_manifest(
    manifest: &mut ConfigFile,
    document: &Node,
    files: &dyn Files,
    root: &Path,
    paths: &mut Vec<PathBuf>,
) {
    let fatal = |node: &Node, problem: &str, fix: &str| {
        Fault::new(
            FaultKind::BadEntry,
            node.span.clone(),
            format!("{problem}, so the whole plugin is dropped"),
            fix,
        )
    };
    manifest.hold_to(FORMS.of("manifest"), document, "the manifest", "the whole plugin is dropped");
    for source in document.get("hooks").into_iter().flat_map(Node::one_or_many) {
        if let Some(named) = source.text() {
            let path = resolve(root, named);
            if !named.starts_with("./")
                || path.extension().is_none_or(|extension| extension != "json")
            {
                let fix = "name a JSON file by a path that starts with \"./\", or remove the key: \
                           hooks/hooks.json is loaded anyway";
                manifest.faults.push(fatal(
                    source,
                    "`hooks` is not a path of the form ./….json",
                    fix,
                ));
            } else if files.read(&path).is_none() {
                manifest.lacks_file(named, &source.span);
            }
            if !paths.contains(&path) && path.extension().is_some() {
                paths.push(path);
            }
        } else if let Some(wrapped) = source.get("hooks") {
            let fault = fatal(
                wrapped,
                "the inline events are wrapped in a second `hooks`",
                "put the events directly under the manifest's `hooks`",
            );
            manifest.load_unread(wrapped, &rules(), fault);
        } else {
            manifest.load_events(source, &rules());
        }
    }
}
