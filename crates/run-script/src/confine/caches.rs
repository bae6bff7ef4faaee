//! Where package managers keep what they have downloaded.
//!
//! Only the directories of packages are listed, never the one above them, in which a tool keeps its
//! settings, logs and tokens.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::view::normalize;

/// A tool's directory, and the caches in it.
struct Location {
    /// The variables that move the directory, the strongest first, each with the path from there.
    variables: &'static [(&'static str, &'static str)],
    /// Where it is otherwise, from the home: on Linux, then on macOS if that differs.
    defaults: &'static [&'static str],
    /// The empty path stands for the directory itself.
    caches: &'static [&'static str],
    works_read_only: bool,
    /// Whether the tool notes the directory's path in a project, and starts afresh if that changes.
    is_remembered: bool,
}

const LOCATIONS: &[Location] = &[
    Location {
        variables: &[("CARGO_HOME", "")],
        defaults: &[".cargo"],
        caches: &["registry", "git"],
        works_read_only: true,
        is_remembered: true,
    },
    Location {
        variables: &[("UV_CACHE_DIR", ""), ("XDG_CACHE_HOME", "uv")],
        defaults: &[".cache/uv"],
        caches: &[""],
        works_read_only: false,
        is_remembered: false,
    },
    Location {
        variables: &[("npm_config_cache", ""), ("NPM_CONFIG_CACHE", "")],
        defaults: &[".npm"],
        caches: &["_cacache", "_npx"],
        works_read_only: false,
        is_remembered: false,
    },
    Location {
        variables: &[("PNPM_HOME", ""), ("XDG_DATA_HOME", "pnpm")],
        defaults: &[".local/share/pnpm", "Library/pnpm"],
        caches: &["store"],
        works_read_only: false,
        is_remembered: true,
    },
    Location {
        variables: &[("XDG_CACHE_HOME", "pnpm")],
        defaults: &[".cache/pnpm", "Library/Caches/pnpm"],
        caches: &[""],
        works_read_only: false,
        is_remembered: false,
    },
    Location {
        variables: &[("COREPACK_HOME", ""), ("XDG_CACHE_HOME", "node/corepack")],
        defaults: &[".cache/node/corepack"],
        caches: &[""],
        works_read_only: true,
        is_remembered: false,
    },
    Location {
        variables: &[("GOMODCACHE", ""), ("GOPATH", "pkg/mod")],
        defaults: &["go/pkg/mod"],
        caches: &[""],
        works_read_only: true,
        is_remembered: false,
    },
    Location {
        variables: &[("GOCACHE", ""), ("XDG_CACHE_HOME", "go-build")],
        defaults: &[".cache/go-build", "Library/Caches/go-build"],
        caches: &[""],
        works_read_only: false,
        is_remembered: false,
    },
    Location {
        variables: &[("GEM_HOME", "")],
        defaults: &[".gem/ruby", ".local/share/gem/ruby"],
        caches: &[""],
        works_read_only: true,
        is_remembered: false,
    },
    Location {
        variables: &[("BUNDLE_USER_CACHE", "")],
        defaults: &[".bundle/cache"],
        caches: &[""],
        works_read_only: true,
        is_remembered: false,
    },
];

/// What may hold a credential in a cache. `GEM_HOME` can be the directory that has the token, and
/// the clones that Go and uv keep remember the address that they came from.
const SECRETS: &[&str] =
    &[".netrc", ".npmrc", "cache/vcs", "config", "credentials", "credentials.toml", "git-v0/db"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Cache {
    pub(super) path: PathBuf,
    /// Whether its tool can use it without writing to it, where no private version can be had.
    pub(super) works_read_only: bool,
    /// The tool's directory, if the command must find it under this very path.
    pub(super) remembered_as: Option<PathBuf>,
}

impl Cache {
    /// What lies in it and may hold a credential.
    pub(super) fn secrets(&self) -> impl Iterator<Item = PathBuf> {
        let is_there = |path: &PathBuf| path.symlink_metadata().is_ok_and(|it| !it.is_symlink());
        SECRETS.iter().map(|name| self.path.join(name)).filter(is_there)
    }
}

/// The caches that exist and overlap nothing else that is shown. One that is reached through a link
/// adds to `aliases`.
///
/// This looks at our own variables, never at the command's, which a project may have chosen.
pub(super) fn find(
    home: &Path,
    trees: &[PathBuf],
    exposed: &[PathBuf],
    aliases: &mut BTreeMap<PathBuf, PathBuf>,
) -> Vec<Cache> {
    let mut found: Vec<Cache> = Vec::new();
    for location in LOCATIONS {
        for (directory, spelled) in location.candidates(home) {
            if !spelled.is_dir() {
                continue;
            }
            let Ok(path) = spelled.canonicalize() else { continue };
            let mut others = trees.iter().chain(found.iter().map(|cache| &cache.path));
            let overlaps = others.any(|other| other.starts_with(&path) || path.starts_with(other));
            let is_too_wide = home.starts_with(&path)
                || super::confined_temp().starts_with(&path)
                || exposed.iter().any(|shown| shown.starts_with(&path));
            if !overlaps && !is_too_wide {
                aliases.insert(normalize(&spelled), path.clone());
                let remembered_as = location.is_remembered.then_some(directory);
                found.push(Cache {
                    path,
                    works_read_only: location.works_read_only,
                    remembered_as,
                });
            }
        }
    }
    found
}

/// The variables of ours that move a cache, which the command needs to find it there.
pub(super) fn variables(home: &Path) -> Vec<(OsString, OsString)> {
    // In a mirror the home has another path, and cargo would build every dependency again.
    let mut variables = vec![("CARGO_HOME".into(), home.join(".cargo").into())];
    for (name, _) in LOCATIONS.iter().flat_map(|location| location.variables) {
        variables.extend(directory_in(name).map(|directory| (name.into(), directory.into())));
    }
    variables
}

impl Location {
    /// Where each cache may be, after the tool's directory.
    fn candidates(&self, home: &Path) -> Vec<(PathBuf, PathBuf)> {
        let moved = |(name, below): &(&str, &str)| Some(directory_in(name)?.join(below));
        let directories = match self.variables.iter().find_map(moved) {
            Some(directory) => vec![directory],
            None => self.defaults.iter().map(|default| home.join(default)).collect(),
        };
        let mut candidates = Vec::new();
        for directory in directories {
            candidates
                .extend(self.caches.iter().map(|cache| (directory.clone(), directory.join(cache))));
        }
        candidates
    }
}

/// The directory that a variable names. Of a list, as in `GOPATH`, the first has the cache.
fn directory_in(variable: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os(variable)?).next().filter(|path| path.is_absolute())
}
