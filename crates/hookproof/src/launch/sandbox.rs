//! What the private runs of one project's hooks have in common.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use run_hook::HookOptions;
use run_script::{Entry, ProjectCopies, RunOptions};

use super::tool_settings;

/// Set for every confined hook.
const VARIABLES: [(&str, &str); 12] = [
    // The user's git knows who commits, and the one in a new home does not.
    ("GIT_AUTHOR_EMAIL", "dev@example.com"),
    ("GIT_AUTHOR_NAME", "dev"),
    ("GIT_COMMITTER_EMAIL", "dev@example.com"),
    ("GIT_COMMITTER_NAME", "dev"),
    // Package managers give up at once, where they would retry a refused network for seconds.
    ("CARGO_NET_OFFLINE", "true"),
    ("MISE_OFFLINE", "1"),
    ("PIP_NO_INDEX", "1"),
    ("UV_OFFLINE", "1"),
    ("npm_config_offline", "true"),
    // Each run has a new home and temp directory. Npm would look for its own update every time, and
    // Node would write hundreds of files that no later run reads.
    ("NODE_DISABLE_COMPILE_CACHE", "1"),
    ("npm_config_update_notifier", "false"),
    // Mise remembers by path which files the user trusts, and a copy has other paths.
    ("MISE_TRUSTED_CONFIG_PATHS", "/"),
];

/// It keeps copies of the project between runs, so it must not outlast a change to the project.
#[derive(Debug, Default)]
pub(crate) struct Sandbox {
    exposed: Vec<PathBuf>,
    copies: ProjectCopies,
    settings: OnceLock<Vec<(PathBuf, Entry)>>,
}

impl Sandbox {
    /// Lets confined hooks read `paths`.
    pub(crate) fn expose(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        self.exposed.extend(paths);
    }

    /// Confines a hook, offline and with `files` in place.
    pub(crate) fn confine<'a>(
        &self,
        options: HookOptions<'a>,
        files: impl IntoIterator<Item = (PathBuf, Entry)>,
    ) -> HookOptions<'a> {
        let settings = self.settings.get_or_init(|| self.read_settings()).iter().cloned();
        options.trusted(false).script(|script| {
            let script = self.exposed.iter().fold(script, RunOptions::expose);
            let script = script.show_package_caches(true).envs(VARIABLES);
            self.prepare(with_registries(script), settings.chain(files))
        })
    }

    /// Leaves a hook unconfined, in a copy of the project with `files` in place.
    pub(crate) fn in_copy<'a>(
        &self,
        options: HookOptions<'a>,
        files: impl IntoIterator<Item = (PathBuf, Entry)>,
    ) -> HookOptions<'a> {
        options.trusted(true).script(|script| self.prepare(script.in_copy(true), files))
    }

    /// `script` in a private version of the project, with `files` in place.
    pub(crate) fn prepare(
        &self,
        script: RunOptions,
        files: impl IntoIterator<Item = (PathBuf, Entry)>,
    ) -> RunOptions {
        let mut script = script.show_repository(true).reuse_copies(&self.copies);
        for (path, entry) in files {
            script = script.stage(path, entry);
        }
        script
    }

    /// The settings of the user's tools, but for those that the hook may read as they are.
    fn read_settings(&self) -> Vec<(PathBuf, Entry)> {
        let mut settings = tool_settings::files(&run_script::confined_home());
        settings.retain(|(path, _)| !self.exposed.iter().any(|shown| lies_in(path, shown)));
        settings
    }
}

/// Passes on the variables that choose a registry, unless the hook's config sets them.
fn with_registries(mut script: RunOptions) -> RunOptions {
    for (name, value) in tool_settings::variables() {
        if !script.get_envs().any(|(set, _)| set == name) {
            script = script.env(name, value);
        }
    }
    script
}

fn lies_in(path: &Path, directory: &Path) -> bool {
    match (path.canonicalize(), directory.canonicalize()) {
        (Ok(real), Ok(real_directory)) => {
            path.starts_with(directory) || real.starts_with(real_directory)
        }
        _ => path.starts_with(directory),
    }
}
