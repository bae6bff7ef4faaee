//! The loaders and the repairs, on projects that exist only in memory.

mod repair;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use adapters::config::{ConfigFile, Files};

const ROOT: &str = "/project";

struct Project {
    texts: BTreeMap<PathBuf, String>,
    paths: Vec<PathBuf>,
}

impl Project {
    /// A project with these files. A relative path is below its root.
    fn of<P: AsRef<Path>, T: Into<String>>(files: impl IntoIterator<Item = (P, T)>) -> Self {
        let texts: BTreeMap<_, _> = files
            .into_iter()
            .map(|(path, text)| (Path::new(ROOT).join(path), text.into()))
            .collect();
        Self { paths: texts.keys().cloned().collect(), texts }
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
        None
    }

    fn read(&self, path: &Path) -> Option<Result<String, String>> {
        self.texts.get(path).cloned().map(Ok)
    }

    fn below(&self, directory: &Path) -> &[PathBuf] {
        let rest = &self.paths[self.paths.partition_point(|path| path.as_path() < directory)..];
        &rest[..rest.partition_point(|path| path.starts_with(directory))]
    }
}
