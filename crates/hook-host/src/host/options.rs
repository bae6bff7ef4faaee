//! How a host is set up.

use std::path::{Path, PathBuf};

use adapters::Harness;
use run_script::RunOptions;

use super::Host;
use crate::LoadError;

/// Whose hooks a [`Host`] runs, and how.
///
/// ```no_run
/// use hook_host::{HostOptions, claude_code};
///
/// let host = HostOptions::new(claude_code::harness())
///     .config(".claude/settings.json")
///     .config("plugins/linter")
///     .confined(true)
///     .script(|script| script.expose("/opt/linter"))
///     .load()?;
/// # Ok::<(), hook_host::LoadError>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct HostOptions {
    pub(super) harness: &'static Harness,
    pub(super) configs: Vec<PathBuf>,
    project: Option<PathBuf>,
    pub(super) state: Option<PathBuf>,
    pub(super) script: RunOptions,
}

impl HostOptions {
    /// No hooks yet, to be run as `harness` runs them, with the host's own rights.
    ///
    /// It may be Claude Code, Codex, or one of your own that has
    /// [settings files](Harness::with_settings_files).
    pub fn new(harness: &'static Harness) -> Self {
        let script = RunOptions::new().keep_children(true);
        Self { harness, configs: Vec::new(), project: None, state: None, script }
    }

    /// Adds the hooks of a settings file, or of the plugin with this root or `hooks/hooks.json`.
    ///
    /// Hooks add up. Of two settings, such as a variable in `env`, the later counts.
    pub fn config(mut self, path: impl Into<PathBuf>) -> Self {
        self.configs.push(path.into());
        self
    }

    /// The root of the project. By default it is the one whose settings were named, as
    /// `shop` for `shop/.claude/settings.json`, or else the current directory.
    pub fn project(self, root: impl Into<PathBuf>) -> Self {
        Self { project: Some(root.into()), ..self }
    }

    /// Runs hooks without the host's secrets or the network, and without changing any real file.
    ///
    /// What they write to the home or the temp directory is kept in memory, up to 16 MiB, and shown
    /// to later hooks. What they write to the project is dropped.
    pub fn confined(self, is_confined: bool) -> Self {
        self.script(|script| script.trusted(!is_confined))
    }

    /// Where unconfined hooks keep what should last: each plugin's data, below `plugins`, and a
    /// file named for its variable, such as `CLAUDE_ENV_FILE`. By default it is a temporary
    /// directory that ends with the host.
    pub fn state(self, directory: impl Into<PathBuf>) -> Self {
        Self { state: Some(directory.into()), ..self }
    }

    /// Changes how each process is run, to set a variable or show a confined hook a path. The
    /// event decides its stdin and its directory, and the config its deadline.
    pub fn script(self, change: impl FnOnce(RunOptions) -> RunOptions) -> Self {
        Self { script: change(self.script), ..self }
    }

    /// Reads the config, and starts a session.
    ///
    /// # Errors
    ///
    /// A config or the project is missing, the harness would drop a whole file, a file needs a
    /// feature that is off, or hooks are to be confined and cannot be.
    pub fn load(self) -> Result<Host, LoadError> {
        Host::start(self)
    }

    /// The real path of the project.
    pub(super) fn project_root(&self) -> Result<PathBuf, LoadError> {
        let root = self.project.clone().or_else(|| self.settings_owner());
        let root = root.unwrap_or_else(|| PathBuf::from("."));
        match root.canonicalize() {
            Ok(real) if real.is_dir() => Ok(real),
            Ok(_) => Err(LoadError::new(root, "the project is not a directory")),
            Err(error) => Err(LoadError::new(root, format!("cannot open the project: {error}"))),
        }
    }

    /// The project that holds the last of the named settings. The user's own belong to none.
    fn settings_owner(&self) -> Option<PathBuf> {
        let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
        for config in self.configs.iter().rev() {
            let config = std::path::absolute(config).ok()?;
            if let Some(folder) = config.parent()
                && config.is_file()
                && self.is_config_folder(folder)
            {
                let owner = folder.parent()?.canonicalize().ok();
                if owner != home {
                    return owner;
                }
            }
        }
        None
    }

    fn is_config_folder(&self, folder: &Path) -> bool {
        // The first holds the settings, and the others a plugin's manifest.
        self.harness.vocabulary().config_folders.first().is_some_and(|it| folder.ends_with(it))
    }
}
