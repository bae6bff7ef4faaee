//! The user's own config, which is the only file that can widen what a confined hook may read.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::Deserialize;

use crate::project::read_utf8;

const VERSION: u32 = 1;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct UserConfig {
    version: Option<u32>,
    #[serde(default)]
    expose: Vec<PathBuf>,
}

/// The paths that the config exposes and that exist on this machine.
pub(crate) fn exposed_by_user(project: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let home = env::home_dir().unwrap_or_default();
    let moved = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let file = moved.unwrap_or_else(|| home.join(".config")).join("hookproof/config.toml");
    let Ok(real) = file.canonicalize() else { return Ok(Vec::new()) };
    // A tool such as direnv lets a project move the config into its own files.
    let is_projects = |root: PathBuf| real.starts_with(&root) && !home.starts_with(&root);
    if !file.is_absolute() || project.canonicalize().is_ok_and(is_projects) {
        return Ok(Vec::new());
    }
    let paths = read_utf8(&file).map_err(anyhow::Error::from).and_then(|text| parse(&text, &home));
    let mut paths = paths.with_context(|| format!("cannot use {}", file.display()))?;
    paths.retain(|path| path.exists());
    Ok(paths)
}

fn parse(text: &str, home: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let config: UserConfig = toml::from_str(text)?;
    let version = config.version.unwrap_or(VERSION);
    ensure!(version == VERSION, "it has version {version}, and this release reads {VERSION}");
    let mut paths = Vec::new();
    for path in config.expose {
        let full = path.strip_prefix("~").map_or_else(|_| path.clone(), |rest| home.join(rest));
        ensure!(full.is_absolute(), "`expose` has {}; start it with / or ~/", path.display());
        paths.push(full);
    }
    Ok(paths)
}
