//! The world as a confined command is meant to see it, on any backend.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use super::caches::{self, Cache};
use super::repository::Repository;
use crate::error::During;
use crate::process::require_directory;
use crate::{Error, RunOptions};

/// The variables that a confined command inherits, besides `LC_*`. None holds a secret.
const INHERITED: &[&str] = &[
    "ASDF_DATA_DIR",
    "ASDF_DIR",
    "GOROOT",
    "JAVA_HOME",
    "LANG",
    "LANGUAGE",
    "LOGNAME",
    "MISE_DATA_DIR",
    "NVM_DIR",
    "PYENV_ROOT",
    "PYENV_VERSION",
    "RBENV_ROOT",
    "RUSTUP_HOME",
    "RUSTUP_TOOLCHAIN",
    "SHELL",
    "TERM",
    "TZ",
    "USER",
    "VOLTA_HOME",
];

/// The other places where programs expect to keep temporary files.
const OTHER_TEMP: [&str; 2] = ["/dev/shm", "/var/tmp"];

/// The home directory of a confined command: the path of the real one, which it finds empty but for
/// toolchains.
pub fn confined_home() -> PathBuf {
    let real = env::home_dir().filter(|home| home.is_absolute());
    let real = real.map(|home| fs::canonicalize(&home).unwrap_or_else(|_| normalize(&home)));
    // Service accounts have `/` or `/dev/null` for a home.
    let usable = |home: &PathBuf| home.parent().is_some() && !home.starts_with("/dev");
    real.filter(usable).unwrap_or_else(|| "/home/user".into())
}

/// The temp directory of a confined command, which it finds empty.
pub fn confined_temp() -> PathBuf {
    if cfg!(target_os = "macos") { "/private/tmp" } else { "/tmp" }.into()
}

/// The `PATH` of a confined command whose options set none: this process's own.
///
/// ```
/// let mut path = run_script::confined_temp().join("stand-ins:").into_os_string();
/// path.push(run_script::confined_path());
/// let options = run_script::RunOptions::new().trusted(false).env("PATH", path);
/// ```
pub fn confined_path() -> OsString {
    env::var_os("PATH").unwrap_or_else(|| "/usr/local/bin:/usr/bin:/bin".into())
}

/// Where things lie for a command, which is the same for many runs.
///
/// Every path is absolute, and all but the aliases are free of links.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Layout {
    pub(super) project: PathBuf,
    /// What the command gets a private version of: the project or the work tree that holds it, and
    /// git's directory if that lies elsewhere.
    pub(super) trees: Vec<PathBuf>,
    /// The package caches, of which it gets a private version too.
    pub(super) caches: Vec<Cache>,
    /// What lies in the caches and may hold a credential.
    pub(super) concealed: Vec<PathBuf>,
    pub(super) home: PathBuf,
    pub(super) temp: PathBuf,
    /// What the options make readable.
    pub(super) exposed: Vec<PathBuf>,
    /// Other spellings of the paths above, each with the path that it leads to.
    pub(super) aliases: BTreeMap<PathBuf, PathBuf>,
}

/// A layout, with what is one run's own.
#[derive(Debug)]
pub(super) struct View {
    pub(super) layout: Layout,
    pub(super) cwd: PathBuf,
    pub(super) env: BTreeMap<OsString, OsString>,
}

impl std::ops::Deref for View {
    type Target = Layout;

    fn deref(&self) -> &Layout {
        &self.layout
    }
}

impl View {
    pub(super) fn new(options: &RunOptions) -> Result<Self, Error> {
        let given = absolute(options.get_project().unwrap_or(Path::new(".")))?;
        require_directory(&given)?;
        let project = fs::canonicalize(&given)
            .map_err(|source| Error::Directory { path: given.clone(), source })?;
        let (home, temp, is_confined) = (confined_home(), confined_temp(), options.is_confined());
        if is_confined {
            refuse_if_holds_home("the project", &project, &home)?;
        }
        let repository = if options.shows_repository { Repository::around(&project) } else { None };
        let trees = repository.map_or_else(|| vec![project.clone()], Repository::into_trees);
        let cwd = options.get_cwd().map_or_else(|| Ok(given.clone()), |cwd| absolute(&cwd))?;

        let mut aliases = BTreeMap::from([(normalize(&given), project.clone())]);
        let spelled_home = env::home_dir().filter(|path| path.is_absolute() && path != &home);
        let spelled_home = spelled_home.filter(|path| path.canonicalize().is_ok_and(|p| p == home));
        aliases.extend(spelled_home.map(|path| (normalize(&path), home.clone())));
        let mut exposed = Vec::new();
        for path in &options.exposed {
            let real = fs::canonicalize(path).map_err(|error| {
                Error::Invalid(format!("cannot expose {}: {error}", path.display()))
            })?;
            refuse_if_holds_home("the exposed path", &real, &home)?;
            if !real.is_dir() && !real.is_file() {
                let path = path.display();
                return Err(Error::Invalid(format!("cannot expose {path}: it is a special file")));
            }
            aliases.insert(normalize(&absolute(path)?), real.clone());
            if !trees.iter().any(|tree| real.starts_with(tree)) && !exposed.contains(&real) {
                exposed.push(real);
            }
        }

        let mut caches = Vec::new();
        if options.shows_package_caches && is_confined {
            caches = caches::find(&home, &trees, &exposed, &mut aliases);
        }
        aliases.retain(|alias, real| alias != real);
        let concealed = caches.iter().flat_map(Cache::secrets).collect();
        let env = environment(options, [("HOME", &home), ("TMPDIR", &temp), ("PWD", &cwd)]);
        let layout = Layout { project, trees, caches, concealed, home, temp, exposed, aliases };
        Ok(Self { layout, cwd, env })
    }
}

impl Layout {
    /// The real directories that the command seems to write: the trees, then the caches.
    pub(super) fn all_trees(&self) -> impl Iterator<Item = &Path> {
        self.trees.iter().chain(self.caches.iter().map(|cache| &cache.path)).map(PathBuf::as_path)
    }

    pub(super) fn is_in_tree(&self, path: &Path) -> bool {
        self.all_trees().any(|tree| path.starts_with(tree))
    }

    /// The directories that the command seems to own.
    pub(super) fn private_roots(&self) -> [&Path; 3] {
        [&self.project, &self.home, &self.temp]
    }

    /// The directories in which it can write.
    pub(super) fn writable_roots(&self) -> impl Iterator<Item = &Path> {
        self.private_roots().into_iter().chain(OTHER_TEMP.map(Path::new))
    }

    /// How a result spells `path`.
    pub(super) fn spell(&self, path: &Path) -> PathBuf {
        match path.strip_prefix(&self.project) {
            Ok(inside) if inside.as_os_str().is_empty() => ".".into(),
            Ok(inside) => inside.into(),
            Err(_) => path.into(),
        }
    }
}

fn environment(
    options: &RunOptions,
    places: [(&str, &PathBuf); 3],
) -> BTreeMap<OsString, OsString> {
    let harmless = |name: &OsString| {
        name.as_bytes().starts_with(b"LC_") || INHERITED.iter().any(|known| name == known)
    };
    let mut variables: BTreeMap<_, _> = env::vars_os().filter(|(name, _)| harmless(name)).collect();
    if options.shows_package_caches && options.is_confined() {
        variables.extend(caches::variables(&confined_home()));
    }
    variables.insert("PATH".into(), confined_path());
    variables.extend(places.map(|(name, path)| (name.into(), path.into())));
    for (name, value) in options.get_envs() {
        match value {
            Some(value) => variables.insert(name.into(), value.into()),
            None => variables.remove(name),
        };
    }
    variables
}

fn refuse_if_holds_home(what: &str, path: &Path, home: &Path) -> Result<(), Error> {
    if !home.starts_with(path) {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "{what} {} is or contains the home directory, whose secrets a confined command must not \
         read; name a directory below it",
        path.display()
    )))
}

fn absolute(path: &Path) -> Result<PathBuf, Error> {
    // Joining makes the empty path mean the current directory.
    let path =
        std::path::absolute(Path::new(".").join(path)).during("find the current directory")?;
    Ok(path.components().collect())
}

/// Removes `.` and `..` from an absolute path without looking at the disk.
pub(super) fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}
