//! The plugins that the user has installed and enabled.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::settings::{Settings, user_folder};
use crate::config::Files;
use crate::config::places::resolve;

/// The roots of those that apply in the project and lie outside it.
pub(super) fn plugins(files: &dyn Files, settings: &Settings) -> Vec<PathBuf> {
    let Some(folder) = user_folder(files).map(|folder| folder.join("plugins")) else {
        return Vec::new();
    };
    let installed = read(files, &folder.join("installed_plugins.json"));
    let markets = read(files, &folder.join("known_marketplaces.json"));
    let mut roots = Vec::new();
    for id in settings.enabled_plugins() {
        let market = &markets[id.rsplit('@').next().unwrap_or_default()];
        let mut copies = installed["plugins"][id].as_array().into_iter().flatten();
        let applies = |copy: &&Value| {
            copy["projectPath"].as_str().is_none_or(|it| files.project().starts_with(it))
        };
        let root = copies.find(applies).and_then(|copy| root_of(copy, market));
        roots.extend(root.filter(|root| !root.starts_with(files.project())));
    }
    roots
}

/// A plugin of a marketplace that is a local folder runs where it is, and not from its copy.
fn root_of(copy: &Value, market: &Value) -> Option<PathBuf> {
    if market["source"]["source"] == "directory"
        && let Some(folder) = market["installLocation"].as_str()
        && let Some(source) = copy["entryDeclarations"]["relativeSource"].as_str()
    {
        return Some(resolve(folder.as_ref(), source));
    }
    copy["installPath"].as_str().map(PathBuf::from)
}

fn read(files: &dyn Files, path: &Path) -> Value {
    let text = files.read(path).and_then(Result::ok).unwrap_or_default();
    serde_json::from_str(&text).unwrap_or_default()
}
