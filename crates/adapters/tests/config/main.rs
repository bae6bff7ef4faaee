//! The loaders and the repairs, on projects that exist only in memory.

mod conformance;
mod places;
mod repair;
mod session;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use adapters::config::{ConfigFile, FaultKind, Files};
use serde_json::{Value, json};

const ROOT: &str = "/project";

const CLAUDE: &str = "claude-code";
const CODEX: &str = "codex";
const SETTINGS: &str = ".claude/settings.json";

/// A config with one handler.
fn config(event: &str, matcher: &str, handler: &Value) -> Value {
    json!({"hooks": {event: [{"matcher": matcher, "hooks": [handler]}]}})
}

/// The text of a config with one command.
fn hook(command: &str) -> String {
    config("Stop", "", &json!({"type": "command", "command": command})).to_string()
}

struct Project {
    texts: BTreeMap<PathBuf, String>,
    paths: Vec<PathBuf>,
    /// The variables of the user, if their config is to be loaded too.
    user: Option<&'static [(&'static str, &'static str)]>,
}

impl Project {
    /// A project with these files. A relative path is below its root.
    fn of<P: AsRef<Path>, T: Into<String>>(files: impl IntoIterator<Item = (P, T)>) -> Self {
        let texts: BTreeMap<_, _> = files
            .into_iter()
            .map(|(path, text)| (Path::new(ROOT).join(path), text.into()))
            .collect();
        Self { paths: texts.keys().cloned().collect(), texts, user: None }
    }

    fn with_user(self, variables: &'static [(&'static str, &'static str)]) -> Self {
        Self { user: Some(variables), ..self }
    }

    fn faults(&self, harness: &str) -> Vec<FaultKind> {
        self.load(harness).iter().flat_map(|file| &file.faults).map(|fault| fault.kind).collect()
    }

    fn load(&self, harness: &str) -> Vec<ConfigFile> {
        adapters::find(harness).unwrap().discover(self)
    }

    /// The commands of the hooks that `harness` loads.
    fn loaded_commands(&self, harness: &str) -> Vec<String> {
        let hooks = self.load(harness).into_iter().flat_map(|file| file.hooks);
        hooks.filter(|hook| hook.dropped.is_none()).map(|hook| hook.handler.command).collect()
    }
}

impl Files for Project {
    fn project(&self) -> &Path {
        Path::new(ROOT)
    }

    fn user_home(&self) -> Option<&Path> {
        self.user.map(|_| Path::new("/home"))
    }

    fn folder_variable(&self, name: &str) -> Option<PathBuf> {
        self.user?.iter().find(|(known, _)| *known == name).map(|(_, folder)| folder.into())
    }

    fn read(&self, path: &Path) -> Option<Result<String, String>> {
        self.texts.get(path).cloned().map(Ok)
    }

    fn below(&self, directory: &Path) -> &[PathBuf] {
        let rest = &self.paths[self.paths.partition_point(|path| path.as_path() < directory)..];
        &rest[..rest.partition_point(|path| path.starts_with(directory))]
    }
}
