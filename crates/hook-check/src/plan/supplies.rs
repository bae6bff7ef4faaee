//! Choosing the files and variables for a hook that waits for them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Planner;
use super::programs::is_program_path;
use crate::assumption::Sought;
use crate::code::Location;
use crate::failure::{Failure, Obstacle};
use crate::inputs::PLAIN_PATH;
use crate::lab::Staged;
use crate::report::ReasonCode;
use crate::source::Language;
use crate::text::{contains_any, has_any_phrase, is_among};
use crate::trace::{Access, FileUse};
use crate::trial::{Trial, is_litter};
use crate::world::{Origin, Supplied, made_up_file, made_up_value, turns_off, with_count};

impl Planner<'_> {
    /// The keys, addresses and switches that the trial read, as far as their names show.
    pub(super) fn needed_variables(&self, trial: &Trial) -> Vec<(String, String)> {
        let mut variables = BTreeMap::new();
        for (location, name) in self.unset_settings(trial) {
            let script = self.code.script(location.script);
            let has_default = script.variables.iter().any(|it| it.name == *name && it.has_default);
            let compared = switched_on_by(self.code.line(*location));
            let value = match made_up_value(name) {
                Some("1") => Some(compared.unwrap_or("1")),
                Some(value) => Some(value).filter(|_| !has_default),
                None => compared.filter(|_| name.ends_with("REMOTE")),
            };
            variables.extend(value.map(|value| (name.clone(), value.to_owned())));
        }
        if let Some(Failure::Obstacle(Obstacle {
            code: ReasonCode::NeedsVariable, lacks, ..
        })) = &trial.failure
        {
            variables.extend(
                lacks.iter().filter_map(|it| Some((it.clone(), made_up_value(it)?.into()))),
            );
        }
        variables.into_iter().collect()
    }

    /// The other variables that the trial compared with a word for yes.
    pub(super) fn needed_switches(&self, trial: &Trial) -> Vec<(String, String)> {
        let mut switches = BTreeMap::new();
        for (location, name) in self.unset_settings(trial) {
            // One that sounds like a harness's may be the very thing that is never set.
            let mut prefixes = adapters::all().flat_map(|it| it.vocabulary().variable_prefixes);
            let is_users = !prefixes.any(|prefix| name.starts_with(prefix.trim_end_matches('_')));
            if let Some(value) = switched_on_by(self.code.line(*location))
                && is_users
                && !turns_off(name)
            {
                switches.insert(name.clone(), value.to_owned());
            }
        }
        switches.into_iter().collect()
    }

    /// The unset variables of the trial that only the user could set.
    fn unset_settings<'t>(&self, trial: &'t Trial) -> impl Iterator<Item = &'t (Location, String)> {
        let hook = self.bench.hook;
        trial.trace.unset.iter().filter(move |(_, name)| {
            let is_about_event = Sought::in_variable(name, hook.is_about_tools()).is_some();
            let in_handler = hook.config.options.get("env").and_then(|env| env.get(name));
            !is_about_event && in_handler.is_none()
        })
    }

    /// The path at which a run can be given a `file` of our making, if there is one.
    pub(super) fn place_for(&self, trial: &Trial, file: &FileUse) -> Option<PathBuf> {
        const TURNS_OFF: &str = "disable*|skip*|off|lock|pause*|bypass|done|override|no|allow*";
        let path = self.writable_path(trial, file)?;
        let name = path.file_name()?.to_string_lossy().to_lowercase().replace('_', " ");
        let is_own_output = trial.run.writes.iter().any(|write| write.path.starts_with(&path));
        // What confinement hides is the user's to expose, and what the hook opens without looking
        // first is the project's to have.
        let is_hidden =
            path.starts_with(&trial.setup.session.home) && self.bench.disk.kind(&path).is_some();
        let is_expected = matches!(trial.failure, Some(Failure::MissingFile(_)));
        let is_slip = (!file.exists && self.is_misspelt(&file.path))
            || is_among(&name, "null none undefined")
            || path.to_string_lossy().contains(':')
            || path.iter().any(|part| part == "..");
        // What the harness has made, such as the transcript, stays as it is.
        let mut values = trial.event().fields().values();
        let is_named = file.exists && values.any(|it| it.as_str() == file.path.to_str());
        let is_taken = is_own_output || is_hidden || is_expected || is_named;
        (!is_taken && !is_slip && !has_any_phrase(&name, TURNS_OFF)).then_some(path)
    }

    /// The path of `file` as a run is given it, unless that lies where nothing can be laid.
    fn writable_path(&self, trial: &Trial, file: &FileUse) -> Option<PathBuf> {
        let path = file.path.strip_prefix(self.bench.hook.project).unwrap_or(&file.path);
        let is_writable = path.is_relative()
            || path.starts_with(&trial.setup.session.home)
            || path.starts_with(self.bench.lab.temp())
            || path.starts_with("/tmp");
        let is_taken = is_litter(path)
            || is_program_path(file)
            || trial.experiment.path() == Some(path)
            || self.code.paths().any(|script| script == file.path);
        (is_writable && !is_taken).then(|| path.to_owned())
    }

    /// What to lay at the path that the hook sought in vain, if anything.
    pub(super) fn supply(&self, trial: &Trial, file: &FileUse) -> Option<Vec<Supplied>> {
        let path = self.writable_path(trial, file)?;
        if trial.experiment.world.files.iter().any(|it| it.path == path) {
            return None;
        }
        let is_own_output = trial.run.writes.iter().any(|write| write.path.starts_with(&path));
        let left = self.left_by_neighbours(&path);
        if !left.is_empty() && !is_own_output {
            return Some(left);
        }
        let mut path = self.place_for(trial, file)?;
        if path.to_string_lossy().contains('*') {
            let examples = self.examples(&path);
            if !examples.is_empty() {
                return Some(examples);
            }
            path = path.to_string_lossy().replace("**", "*").replace('*', "sample").into();
        } else if let Some(shipped) = self.shipped(&path, Path::new(&trial.setup.session.home)) {
            return Some(vec![shipped]);
        } else if file.access == Access::Lists {
            return Some(vec![Supplied {
                path,
                staged: Staged::Directory,
                origin: Origin::MadeUp,
            }]);
        }
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        if Language::of_path(&path).is_some() || is_among(&extension, "ps1 bat cmd exe") {
            return None;
        }
        let staged = Staged::File(made_up_file(&path, self.code));
        Some(vec![Supplied { path, staged, origin: Origin::MadeUp }])
    }

    /// What earlier hooks of the session write at `path`, or below it.
    fn left_by_neighbours(&self, path: &Path) -> Vec<Supplied> {
        let pattern = wildmatch::WildMatch::new(&path.to_string_lossy());
        let mut left = Vec::new();
        for (own, text) in self.neighbours.iter().flat_map(|footprint| &footprint.written) {
            if own.starts_with(path) || pattern.matches(&own.to_string_lossy()) {
                let staged = Staged::File(self.after_real_work(text));
                left.push(Supplied { path: own.clone(), staged, origin: Origin::Neighbour });
            }
        }
        left
    }

    /// The `text` that a neighbour left after one plain event, as it would be after the events that
    /// the hook waits for: many of them, or an edit of a source file.
    fn after_real_work(&self, text: &str) -> String {
        match self.thresholds().last() {
            Some(count) if text.trim() == "1" => with_count(text, *count),
            _ => text.replace(PLAIN_PATH, &self.places.usual_file().to_string_lossy()),
        }
    }

    /// Whether a file of nearly the same name lies beside the absent one at `path`.
    fn is_misspelt(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let beside = self.bench.disk.files().iter().filter(|it| it.parent() == path.parent());
        let mut names = beside.filter_map(|it| it.file_name()?.to_str());
        names.any(|other| strsim::damerau_levenshtein(&other.to_lowercase(), &name) <= 1)
    }

    /// A link must not have us carry a file from outside the project into a run.
    fn copy_of(&self, file: &Path) -> Option<Staged> {
        let real = self.bench.disk.real_path(file)?;
        real.starts_with(self.bench.hook.project).then_some(Staged::Copy(real))
    }

    /// The examples that come with the hook, under names that match the glob `pattern`.
    fn examples(&self, pattern: &Path) -> Vec<Supplied> {
        const MAX_EXAMPLES: usize = 6;
        let hook = self.bench.hook;
        let folder = hook.plugin_root().unwrap_or(hook.project).join("examples");
        let name = pattern.file_name().unwrap_or_default().to_string_lossy();
        let (start, end) = name.split_once('*').unwrap_or_default();
        let mut examples = Vec::new();
        for example in self.bench.disk.files().iter().filter(|it| it.parent() == Some(&folder)) {
            let own_name = example.file_name().unwrap_or_default().to_string_lossy();
            if own_name.ends_with(end) && examples.len() < MAX_EXAMPLES {
                let path = pattern
                    .with_file_name(format!("{start}{}", own_name.trim_start_matches(start)));
                let copy = self.copy_of(example);
                examples.extend(copy.map(|staged| Supplied {
                    path,
                    staged,
                    origin: Origin::Shipped,
                }));
            }
        }
        examples
    }

    /// The hook's own file that `path` stands for: the same one before it was installed, or a
    /// template of it.
    fn shipped(&self, path: &Path, home: &Path) -> Option<Supplied> {
        let (hook, disk) = (self.bench.hook, self.bench.disk);
        let name = path.file_name()?.to_string_lossy();
        let is_installed = hook.plugin_root().is_some() || hook.file.installed_as.is_some();
        if path.starts_with(home) && is_installed && Language::of_path(path).is_some() {
            let namesakes = disk.files().iter().filter(|it| it.ends_with(&*name));
            let own = namesakes.max_by_key(|it| {
                let shared_end = it.iter().rev().zip(path.iter().rev()).take_while(|(a, b)| a == b);
                (shared_end.count(), nearness(it, &hook.file.path))
            })?;
            // A script needs those beside it.
            let staged = Staged::Link(own.parent()?.to_owned());
            return Some(Supplied {
                path: path.parent()?.to_owned(),
                staged,
                origin: Origin::Shipped,
            });
        }
        let root = hook.plugin_root().unwrap_or(hook.project);
        let templates = disk.files().iter().filter(|it| it.starts_with(root)).filter(|candidate| {
            let own_name = candidate.file_name().unwrap_or_default().to_string_lossy();
            let bare =
                own_name.replace(".example", "").replace(".template", "").replace(".sample", "");
            bare == name && (bare != own_name || candidate.iter().any(|it| it == "templates"))
        });
        let template = templates.min_by_key(|it| Reverse(nearness(it, &hook.file.path)))?;
        let staged = self.copy_of(template)?;
        Some(Supplied { path: path.to_owned(), staged, origin: Origin::Shipped })
    }
}

/// The word for yes that `line` compares something with.
fn switched_on_by(line: &str) -> Option<&'static str> {
    let is_one = contains_any(line, r#""1"|'1'|= 1 "#);
    ["true", "yes"].into_iter().find(|word| line.contains(word)).or(is_one.then_some("1"))
}

/// How many folders two paths have in common.
fn nearness(left: &Path, right: &Path) -> usize {
    left.iter().zip(right).take_while(|(left, right)| left == right).count()
}
