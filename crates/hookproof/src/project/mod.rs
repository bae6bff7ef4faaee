//! A project on disk, with the hooks that each harness would load from it.

mod hook;
mod passed_over;
mod tree;
mod user_scripts;

use std::path::{Path, PathBuf};

use adapters::Harness;
use adapters::config::{ConfigFile, Files};

pub(crate) use self::hook::{Hook, is_line_of};
use self::tree::Tree;
pub(crate) use self::tree::{Drafts, read_text, read_utf8};
use crate::launch::{self, Sandbox};

/// Why a project could not be opened.
#[derive(Debug, thiserror::Error)]
pub(crate) enum OpenError {
    #[error("cannot open {} as a project", path.display())]
    Unreadable { path: PathBuf, source: std::io::Error },
    #[error("{} is a file; name the root of its project, {}", path.display(), root.display())]
    Inside { path: PathBuf, root: PathBuf },
}

/// The nearest directory above `path` that has config of a project or plugin.
pub(crate) fn enclosing(path: &Path) -> Option<PathBuf> {
    let folders = adapters::all().flat_map(|harness| harness.vocabulary().config_folders);
    let marks: Vec<_> = folders.copied().chain(["hooks/hooks.json"]).collect();
    let (path, home) = (path.canonicalize().ok()?, std::env::home_dir());
    let mut above = path.ancestors().skip(1).take_while(|it| Some(*it) != home.as_deref());
    above.find(|root| marks.iter().any(|mark| root.join(mark).exists())).map(Path::to_owned)
}

#[derive(Debug)]
pub(crate) struct Project {
    tree: Tree,
    configs: Vec<(&'static Harness, ConfigFile)>,
    /// For each config, the folder that its hooks take for the project: the root, or a package.
    start_folders: Vec<PathBuf>,
    pub(crate) sandbox: Sandbox,
}

impl Project {
    /// Loads the project at `path`, and the user's own config too if a `user_home` is given.
    pub(crate) fn open(path: &Path, user_home: Option<PathBuf>) -> Result<Self, OpenError> {
        Self::open_as(&adapters::all().collect::<Vec<_>>(), path, user_home, Drafts::new())
    }

    /// As [`open_as`](Self::open_as), with each file loaded only by the harness that it is for.
    pub(crate) fn open_with(
        harnesses: &[&'static Harness],
        path: &Path,
        user_home: Option<PathBuf>,
        drafts: Drafts,
    ) -> Result<Self, OpenError> {
        let mut project = Self::open_as(harnesses, path, user_home, drafts)?;
        project.configs.retain(|(_, file)| !file.borrowed);
        Ok(project)
    }

    /// As [`open`](Self::open), with all that these harnesses load, as if `drafts` were saved.
    pub(crate) fn open_as(
        harnesses: &[&'static Harness],
        path: &Path,
        user_home: Option<PathBuf>,
        drafts: Drafts,
    ) -> Result<Self, OpenError> {
        if let Some(root) = path.is_file().then(|| enclosing(path)).flatten() {
            return Err(OpenError::Inside { path: path.to_owned(), root });
        }
        let root = path
            .canonicalize()
            .and_then(|root| std::fs::read_dir(&root).map(|_| root))
            .map_err(|source| OpenError::Unreadable { path: path.to_owned(), source })?;
        let tree = Tree::walk(root, user_home, drafts);
        let load = |harness: &'static Harness| {
            harness.discover(&tree).into_iter().map(move |file| (harness, file))
        };
        let mut configs: Vec<_> = harnesses.iter().copied().flat_map(load).collect();
        let mut sandbox = Sandbox::default();
        let files = configs.iter().map(|(_, file)| file);
        sandbox.expose(launch::linked_scripts(tree.project(), files));
        let notes = passed_over::notes(&tree, harnesses, &configs);
        configs.extend(notes.into_iter().map(|note| (adapters::default_harness(), note)));
        let start =
            |file: &ConfigFile| tree.project().join(&file.start_folder).components().collect();
        let start_folders = configs.iter().map(|(_, file)| start(file)).collect();
        Ok(Self { tree, configs, start_folders, sandbox })
    }

    pub(crate) fn root(&self) -> &Path {
        self.tree.project()
    }

    /// The project's files, sorted, without those of dependencies and tests.
    pub(crate) fn files(&self) -> &[PathBuf] {
        self.tree.below(self.root())
    }

    pub(crate) fn configs(&self) -> impl Iterator<Item = (&'static Harness, &ConfigFile)> {
        self.configs.iter().map(|(harness, file)| (*harness, file))
    }

    pub(crate) fn configs_mut(
        &mut self,
    ) -> impl Iterator<Item = (&'static Harness, &mut ConfigFile)> {
        self.configs.iter_mut().map(|(harness, file)| (*harness, file))
    }

    /// Every hook, dead or alive, in the order of the config.
    pub(crate) fn hooks(&self) -> impl Iterator<Item = Hook<'_>> {
        self.configs().zip(&self.start_folders).flat_map(move |((harness, file), project)| {
            file.hooks.iter().map(move |config| Hook {
                configured: hook_check::Hook { harness, file, config, project },
                sandbox: &self.sandbox,
            })
        })
    }

    /// `path` relative to the root if it lies in the project, else as it is.
    pub(crate) fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(self.root()).unwrap_or(path)
    }
}
