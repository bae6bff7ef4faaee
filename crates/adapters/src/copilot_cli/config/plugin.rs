//! Plugins, in Copilot CLI's own layout or in Claude Code's.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::load_hooks_file;
use crate::config::places::{holders_of, resolve};
use crate::config::{ConfigFile, Files, Owner};

const OWN_MANIFEST: &str = ".github/plugin/plugin.json";
const CLAUDE_MANIFEST: &str = ".claude-plugin/plugin.json";

/// The places of a manifest. The first that a plugin has is the one that counts.
const MANIFESTS: [&str; 4] = [".plugin/plugin.json", "plugin.json", OWN_MANIFEST, CLAUDE_MANIFEST];

/// The places of the hooks if the manifest names none. Again the first counts.
const STANDARD_FILES: [&str; 2] = ["hooks.json", "hooks/hooks.json"];

pub(super) fn load(files: &dyn Files, loaded: &mut Vec<ConfigFile>) {
    let mut plugins = BTreeMap::new();
    for manifest in MANIFESTS {
        for root in holders_of(files, manifest) {
            // A manifest in a hidden folder is that of the plugin above it.
            let is_inner = manifest == "plugin.json" && is_manifest_folder(&root, files.project());
            if !is_inner {
                plugins.entry(root).or_insert(manifest);
            }
        }
    }
    for (root, manifest) in plugins {
        let file = load_plugin(files, &root, manifest);
        loaded.extend(file.filter(|file| loaded.iter().all(|other| other.path != file.path)));
    }
}

fn is_manifest_folder(folder: &Path, project: &Path) -> bool {
    let is_hidden = folder.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
    folder != project && (is_hidden || folder.ends_with(".github/plugin"))
}

fn load_plugin(files: &dyn Files, root: &Path, manifest: &str) -> Option<ConfigFile> {
    let owner = Owner::Plugin(root.to_owned());
    let document: Value = serde_json::from_str(&files.read(&root.join(manifest))?.ok()?).ok()?;
    let path = match &document["hooks"] {
        Value::String(named) => resolve(root, named),
        _ => {
            STANDARD_FILES.iter().map(|name| root.join(name)).find(|it| files.read(it).is_some())?
        }
    };
    let mut file = load_hooks_file(files, path, &owner)?;
    // Other agents have the same manifests and some of the same events, but none has this key.
    let has_own_key = file.hooks.iter().any(|hook| hook.options.contains_key("bash"));
    let is_own_layout =
        manifest == OWN_MANIFEST && files.read(&root.join(CLAUDE_MANIFEST)).is_none();
    file.borrowed = !has_own_key && !is_own_layout;
    let below = root.strip_prefix(files.project()).unwrap_or(root);
    for hook in &mut file.hooks {
        let cwd = below.join(hook.handler.cwd.as_deref().unwrap_or_default());
        hook.handler.cwd = Some(cwd.to_string_lossy().into_owned());
    }
    Some(file)
}
