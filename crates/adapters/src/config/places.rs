//! Finding plugins, and hooks in files that no harness reads.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::events::EventRules;
use super::parse::Bom;
use super::{ConfigFile, ConfiguredHook, Fault, FaultKind, Files, Owner};

/// The directories below the project that hold `relative`.
pub(crate) fn holders_of(files: &dyn Files, relative: &str) -> Vec<PathBuf> {
    let depth = Path::new(relative).components().count();
    // Comparing bytes first spares splitting every path of a large project.
    let is_match = |path: &&PathBuf| {
        path.as_os_str().as_encoded_bytes().ends_with(relative.as_bytes())
            && path.ends_with(relative)
    };
    let found = files.below(files.project()).iter().filter(is_match);
    found.filter_map(|path| path.ancestors().nth(depth)).map(Path::to_owned).collect()
}

/// `relative` below `root`, without `.` components.
pub(crate) fn resolve(root: &Path, relative: &str) -> PathBuf {
    root.join(relative).components().collect()
}

/// The user's home, if it is to be searched and is not the project itself.
pub(crate) fn separate_home(files: &dyn Files) -> Option<&Path> {
    files.user_home().filter(|home| *home != files.project())
}

/// The user's folder for a harness: the one in `variable`, or else `name` in their home.
pub(crate) fn user_folder(files: &dyn Files, variable: &str, name: &str) -> Option<PathBuf> {
    let folder = files.folder_variable(variable).unwrap_or(files.user_home()?.join(name));
    // A project that is the home has these files as its own.
    Some(folder).filter(|folder| *folder != files.project().join(name))
}

/// The names of folders whose config is there to be copied or tested, and not to be used in place.
const SAMPLES: [&str; 9] =
    ["docs", "example", "examples", "sample", "samples", "template", "templates", "test", "tests"];

fn is_sample(folder: &str) -> bool {
    let folder = folder.to_lowercase();
    SAMPLES.contains(&folder.as_str())
        || folder.starts_with("template-")
        || folder.trim_start_matches('.').starts_with("backup")
}

/// The folders below the root that have one of the config files `names`, relative to the root.
/// A session that starts in one reads it. Those that are mere samples get a note in `loaded`.
pub(crate) fn packages(
    files: &dyn Files,
    names: &[&str],
    loaded: &mut Vec<ConfigFile>,
) -> BTreeSet<PathBuf> {
    let mut packages = BTreeSet::new();
    for name in names {
        for holder in holders_of(files, name) {
            let path = holder.join(name);
            // The holder lies above the root if that is itself a folder of config.
            let package = holder.strip_prefix(files.project()).unwrap_or(Path::new(""));
            if package == Path::new("") {
                continue;
            }
            if !package.iter().any(|part| is_sample(&part.to_string_lossy())) {
                packages.insert(package.to_owned());
            } else if files
                .read(&path)
                .is_some_and(|text| text.is_ok_and(|it| it.contains("hooks")))
            {
                let message = "these hooks were not checked, since they seem to be a sample";
                let fix = format!("to check them, run `hookproof check` in {}", package.display());
                loaded.push(ConfigFile::passed_over(path, message, fix));
            }
        }
    }
    packages
}

/// Files that people put hooks in by mistake.
pub(crate) struct Misplaced {
    /// Their paths, from the root of their owner.
    pub(crate) names: &'static [&'static str],
    pub(crate) right_place: &'static str,
}

impl Misplaced {
    /// Adds the hooks in those of the files of `owner` that exist and were not loaded.
    pub(crate) fn add_to(
        &self,
        loaded: &mut Vec<ConfigFile>,
        files: &dyn Files,
        owner: &Owner,
        rules: &EventRules<'_>,
    ) {
        let root = match owner {
            Owner::Project => Some(files.project()),
            Owner::User => separate_home(files),
            Owner::Plugin(root) => Some(root.as_path()),
        };
        for path in root.into_iter().flat_map(|root| self.names.iter().map(|name| root.join(name)))
        {
            if loaded.iter().all(|other| other.path != path) {
                let file = ConfigFile::open(files, path, owner.clone());
                let unread = file.and_then(|file| self.load(file, loaded, rules));
                loaded.extend(unread);
            }
        }
    }

    /// A file whose hooks are all among those `loaded` too is a spare copy, and no fault.
    fn load(
        &self,
        mut file: ConfigFile,
        loaded: &[ConfigFile],
        rules: &EventRules<'_>,
    ) -> Option<ConfigFile> {
        let is_toml = file.path.extension().is_some_and(|extension| extension == "toml");
        let document = if is_toml { file.parse_toml() } else { file.parse_json(Bom::Skipped) }?;
        file.load_events(document.get("hooks").unwrap_or(&document), rules);
        let registered: HashSet<_> =
            loaded.iter().flat_map(|other| &other.hooks).map(identity).collect();
        file.hooks.retain(|hook| {
            rules.harness.event_meant_by(&hook.event).is_some()
                && !hook.handler.command.is_empty()
                && !registered.contains(&identity(hook))
        });
        let message = format!("{} never reads hooks from this file", rules.harness.title);
        let fix = format!("move them to {}", self.right_place);
        let fault =
            Fault::new(FaultKind::Unread, file.hooks.first()?.span_of("command"), message, fix);
        file.faults = vec![fault.within(&(0..file.text.len()))];
        Some(file)
    }
}

/// What two copies of a hook share: the event, and the command without the directories in it.
pub(crate) fn identity(hook: &ConfiguredHook) -> (String, String) {
    let script = hook.handler.command.rsplit('/').next().unwrap_or_default();
    (hook.event.clone(), script.replace(['"', '\''], ""))
}
