//! The surroundings of a session.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use run_script::Entry;
use serde_json::{Map, Value};
use tempfile::TempDir;

use crate::error::Error;

/// What a session starts with: a project, plugins, hooks and files.
///
/// The default is an empty project with no hooks, an inert shell and a deadline of a minute.
///
/// ```
/// use run_harness::Setup;
/// use serde_json::json;
///
/// let lint = json!({"matcher": "Edit", "hooks": [{"type": "command", "command": "./lint.sh"}]});
/// let setup = Setup::new().project(".").hook("PostToolUse", lint).file("app.py", "x = 1\n");
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Setup {
    pub(crate) project: Option<PathBuf>,
    pub(crate) copy: Option<PathBuf>,
    pub(crate) plugins: Vec<PathBuf>,
    pub(crate) hooks: Map<String, Value>,
    pub(crate) files: BTreeMap<PathBuf, Entry>,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) shell: Shell,
    pub(crate) permission: Permission,
    /// Whether Codex's model calls its tools from JavaScript, as its default model does.
    pub(crate) code_mode: bool,
    pub(crate) linger: Duration,
    pub(crate) timeout: Duration,
}

/// What becomes of the commands that the model gives to the shell tool.
///
/// Hooks are not affected: they see the real call and run in a real shell.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shell {
    /// They are noted and never run.
    #[default]
    Inert,
    /// They run, confined with the harness.
    Real,
}

/// What becomes of a tool call that needs the user's approval.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Permission {
    /// Only hooks stop a call: the harness's own prompts are approved, a hook's are refused.
    #[default]
    HooksDecide,
    /// A rule allows the tool, and nobody answers a prompt.
    Allowed,
    /// No rule allows the tool, and nobody answers a prompt.
    Unanswered,
    /// No rule allows the tool, and every prompt is approved once the hooks have had their say.
    Approved,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            project: None,
            copy: None,
            plugins: Vec::new(),
            hooks: Map::new(),
            files: BTreeMap::new(),
            env: BTreeMap::new(),
            shell: Shell::default(),
            permission: Permission::default(),
            code_mode: false,
            linger: Duration::ZERO,
            timeout: Duration::from_secs(60),
        }
    }
}

impl Setup {
    /// An empty project with no hooks.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts the harness in this directory, with the hooks that it configures. It is never
    /// changed.
    pub fn project(mut self, directory: impl Into<PathBuf>) -> Self {
        self.project = Some(directory.into());
        self
    }

    /// Starts the harness in a private copy of the project at this path, such as one with a space.
    ///
    /// The path must be below `/tmp`, and apart from the project. Staged files are in the copy too.
    pub fn copied_to(mut self, path: impl Into<PathBuf>) -> Self {
        self.copy = Some(path.into());
        self
    }

    /// Loads the plugin in this directory.
    pub fn plugin(mut self, directory: impl Into<PathBuf>) -> Self {
        self.plugins.push(directory.into());
        self
    }

    /// Adds a matcher group, such as `{"matcher": "Bash", "hooks": [...]}`, to the user's config.
    pub fn hook(mut self, event: &str, group: Value) -> Self {
        push_group(&mut self.hooks, event, group);
        self
    }

    /// Lays a file over the project for this session alone. A relative path is in the project.
    pub fn file(self, path: impl Into<PathBuf>, content: impl Into<Vec<u8>>) -> Self {
        self.stage(path, Entry::file(content))
    }

    /// Like [`file`](Self::file), for an executable, a directory or a link too.
    pub fn stage(mut self, path: impl Into<PathBuf>, entry: Entry) -> Self {
        self.files.insert(path.into(), entry);
        self
    }

    /// Sets a variable for the harness and its hooks.
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.env.insert(name.into(), value.into());
        self
    }

    /// Chooses whether the shell tool's commands run.
    pub fn shell(mut self, shell: Shell) -> Self {
        self.shell = shell;
        self
    }

    /// Chooses how permission prompts end.
    pub fn permission(mut self, permission: Permission) -> Self {
        self.permission = permission;
        self
    }

    /// Keeps the session going for this long after the event, so that `async` hooks are heard.
    pub fn linger(mut self, time: Duration) -> Self {
        self.linger = time;
        self
    }

    /// Ends the session with an error if it takes longer than this.
    pub fn timeout(mut self, time: Duration) -> Self {
        self.timeout = time;
        self
    }

    /// The same setup with absolute paths, and the empty project that it gets if it had none.
    pub(crate) fn resolve(&self) -> Result<(Self, Option<TempDir>), Error> {
        let real = |path: &PathBuf| {
            path.canonicalize().map_err(Error::io(format!("use the directory {}", path.display())))
        };
        let (project, scratch) = match &self.project {
            Some(project) => (project.clone(), None),
            None => empty_project().map_err(Error::io("make an empty project"))?,
        };
        let project = real(&project)?;
        if let Some(copy) = &self.copy {
            let action = format!("copy the project to {}", copy.display());
            check_copy(copy, &project).map_err(Error::io(action))?;
        }
        let plugins = self.plugins.iter().map(real).collect::<Result<_, _>>()?;
        let mut resolved = Self { project: Some(project), plugins, ..self.clone() };
        let files = self.files.iter().map(|(path, entry)| (resolved.original(path), entry.clone()));
        resolved.files = files.collect();
        Ok((resolved, scratch))
    }

    /// The project of a resolved setup.
    pub(crate) fn directory(&self) -> &Path {
        self.project.as_deref().expect("the setup is resolved")
    }

    /// Where the harness of a resolved setup finds the project.
    pub(crate) fn workspace(&self) -> &Path {
        self.copy.as_deref().unwrap_or_else(|| self.directory())
    }

    /// Where a path of the session is before the project is copied.
    pub(crate) fn original(&self, path: &Path) -> PathBuf {
        self.directory().join(path.strip_prefix(self.workspace()).unwrap_or(path))
    }

    /// Whether a session of a resolved setup has a private view of this file.
    pub(crate) fn can_stage(&self, path: &Path) -> bool {
        let path = self.original(path);
        let roots =
            [self.directory().to_owned(), run_script::confined_home(), run_script::confined_temp()];
        !climbs(&path) && !path.is_dir() && roots.iter().any(|root| path.starts_with(root))
    }

    /// What a session of a resolved setup finds in a staged file, or in a file of the project.
    pub(crate) fn content_of(&self, path: &Path) -> Option<Vec<u8>> {
        let path = self.original(path);
        if let Some(entry) = self.files.get(&path) {
            return match entry {
                Entry::File { content, .. } => Some(content.clone()),
                _ => None,
            };
        }
        // A link must not bring a file from outside the project into the session.
        let real = path.canonicalize().ok()?;
        (real.starts_with(self.directory()) && real.is_file()).then(|| fs::read(real).ok())?
    }
}

fn check_copy(copy: &Path, project: &Path) -> io::Result<()> {
    let temp = run_script::confined_temp();
    let problem = if !copy.starts_with(&temp) || copy == temp || climbs(copy) {
        format!("it is not below {}", temp.display())
    } else if copy.starts_with(project) || project.starts_with(copy) {
        "it overlaps the project".to_owned()
    } else {
        return Ok(());
    };
    Err(io::Error::new(io::ErrorKind::InvalidInput, problem))
}

fn climbs(path: &Path) -> bool {
    path.components().any(|part| part == Component::ParentDir)
}

fn empty_project() -> io::Result<(PathBuf, Option<TempDir>)> {
    let scratch = TempDir::with_prefix("hookproof-")?;
    let project = scratch.path().join("project");
    fs::create_dir(&project)?;
    Ok((project, Some(scratch)))
}

/// Appends a matcher group to an event map.
pub(crate) fn push_group(events: &mut Map<String, Value>, event: &str, group: Value) {
    if let Value::Array(groups) = events.entry(event).or_insert_with(|| Value::Array(Vec::new())) {
        groups.push(group);
    }
}

/// An event map with the groups of `first`, and then those of `second`.
pub(crate) fn joined(
    mut first: Map<String, Value>,
    second: &Map<String, Value>,
) -> Map<String, Value> {
    for (event, groups) in second {
        for group in groups.as_array().into_iter().flatten() {
            push_group(&mut first, event, group.clone());
        }
    }
    first
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_lies_below_the_temp_directory_and_apart_from_the_project() {
        let temp = run_script::confined_temp();
        let project = temp.join("work/app");
        assert!(check_copy(&temp.join("my app"), &project).is_ok());
        for copy in [
            "relative".into(),
            temp.clone(),
            temp.join("../etc"),
            temp.join("work"),
            project.join("copy"),
        ] {
            assert!(check_copy(&copy, &project).is_err(), "{}", copy.display());
        }
    }
}
