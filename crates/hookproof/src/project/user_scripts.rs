//! The scripts in their home that a user's own hooks run.
//!
//! The home also holds logins and keys, so a command opens only scripts: those that it names, and
//! those beside them, which they may load.

use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use adapters::config::ConfiguredHook;

const EXTENSIONS: [&str; 11] =
    ["bash", "cjs", "js", "lua", "mjs", "php", "pl", "py", "rb", "sh", "ts"];

/// The folders beside a script in which its own modules usually lie.
const LIBRARIES: [&str; 3] = ["lib", "node_modules", "utils"];

/// Each path that is exposed costs every run a mount.
const MAX_NEIGHBOURS: usize = 24;

/// What must be readable in `home` for `hook` to run.
pub(super) fn named_by(hook: &ConfiguredHook, home: &Path) -> Vec<PathBuf> {
    let words = match &hook.args {
        Some(args) => std::iter::once(&hook.handler.command).chain(args).cloned().collect(),
        None => shlex::split(&hook.handler.command).unwrap_or_default(),
    };
    let mut exposed = Vec::new();
    for script in words.iter().filter_map(|word| in_home(word, home)).filter(|path| is_script(path))
    {
        // The files that lie in the home itself are no script's library.
        if let Some(folder) = script.parent().filter(|folder| *folder != home) {
            exposed.extend(neighbours(folder));
        }
        exposed.push(script);
    }
    exposed.sort();
    exposed.dedup();
    exposed
}

fn in_home(word: &str, home: &Path) -> Option<PathBuf> {
    let word = word.trim_end_matches(';');
    let inner = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|prefix| word.strip_prefix(prefix));
    let path = inner.map_or_else(|| word.into(), |inner| home.join(inner));
    Some(path).filter(|path| path.starts_with(home) && !path.iter().any(|part| part == ".."))
}

fn is_script(path: &Path) -> bool {
    let is_executable = path.metadata().is_ok_and(|file| file.permissions().mode() & 0o111 != 0);
    path.is_file() && (is_executable || has_script_extension(path))
}

fn has_script_extension(path: &Path) -> bool {
    path.extension().and_then(OsStr::to_str).is_some_and(|it| EXTENSIONS.contains(&it))
}

fn neighbours(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.retain(|path| {
        has_script_extension(path) || LIBRARIES.iter().any(|name| path.ends_with(name))
    });
    paths.sort();
    paths.truncate(MAX_NEIGHBOURS);
    paths
}
