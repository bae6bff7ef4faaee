//! Choosing the files and variables for a hook that waits for them.

use std::collections::BTreeMap;
use std::path::Path;

use super::Planner;
use super::programs::is_program_path;
use crate::assumption::Sought;
use crate::failure::{Failure, Obstacle};
use crate::lab::Staged;
use crate::report::ReasonCode;
use crate::source::Language;
use crate::text::{has_any_phrase, is_among};
use crate::trace::{Access, FileUse};
use crate::trial::{Trial, is_litter};
use crate::world::{Origin, Supplied, made_up_file, made_up_value};

impl Planner<'_> {
    pub(super) fn needed_variables(&self, trial: &Trial) -> Vec<(String, String)> {
        let mut variables = BTreeMap::new();
        for (location, name) in &trial.trace.unset {
            let script = self.code.script(location.script);
            let has_default = script.variables.iter().any(|it| it.name == *name && it.has_default);
            let is_about_event =
                Sought::in_variable(name, self.bench.hook.is_about_tools()).is_some();
            let is_in_handler =
                self.bench.hook.config.options.get("env").is_some_and(|it| it.get(name).is_some());
            if is_about_event || is_in_handler {
                continue;
            }
            let line = self.code.line(*location);
            let compared = ["true", "yes"].into_iter().find(|word| line.contains(word));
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

    /// What to lay at the path that the hook sought in vain, if anything.
    pub(super) fn supply(&self, trial: &Trial, file: &FileUse) -> Option<Vec<Supplied>> {
        const TURNS_OFF: &str = "disable*|skip*|off|lock|pause*|bypass|done|override|no|allow*";
        let (hook, session) = (self.bench.hook, &trial.setup.session);
        let path = file.path.strip_prefix(hook.project).unwrap_or(&file.path).to_owned();
        let is_writable = path.is_relative()
            || path.starts_with(&session.home)
            || path.starts_with(self.bench.lab.temp())
            || path.starts_with("/tmp");
        let name = path.file_name()?.to_string_lossy().to_lowercase().replace('_', " ");
        let is_own_output = trial.run.writes.iter().any(|write| write.path.starts_with(&path));
        let is_given = trial.experiment.world.files.iter().any(|it| it.path == path);
        let written = self.neighbours.iter().flat_map(|footprint| &footprint.written);
        let left: Vec<_> = written.filter(|(own, _)| own.starts_with(&path)).collect();
        if !is_writable
            || is_given
            || is_litter(&path)
            || is_program_path(file)
            || trial.experiment.path() == Some(&path)
        {
            return None;
        }
        if !left.is_empty() && !is_own_output {
            let supplied = left.into_iter().map(|(path, text)| Supplied {
                path: path.clone(),
                staged: Staged::File(text.clone()),
                origin: Origin::Neighbour,
            });
            return Some(supplied.collect());
        }
        // What confinement hides is the user's to expose, and what the hook opens without looking
        // first is the project's to have.
        let is_hidden = path.starts_with(&session.home) && self.bench.disk.kind(&path).is_some();
        let is_expected = matches!(trial.failure, Some(Failure::MissingFile(_)));
        if is_hidden
            || is_expected
            || self.is_misspelt(&file.path)
            || is_among(&name, "null none undefined")
            || path.to_string_lossy().contains(':')
        {
            return None;
        }
        if is_own_output || has_any_phrase(&name, TURNS_OFF) || path.iter().any(|it| it == "..") {
            return None;
        }
        if name.contains('*') {
            return Some(self.examples(&path)).filter(|examples| !examples.is_empty());
        }
        if let Some(shipped) = self.shipped(&path, Path::new(&session.home)) {
            return Some(vec![shipped]);
        }
        let staged = if Language::of_path(&path).is_some() || path.to_string_lossy().contains('*') {
            return None;
        } else if file.access == Access::Lists {
            Staged::Directory
        } else {
            Staged::File(made_up_file(&path, self.code))
        };
        Some(vec![Supplied { path, staged, origin: Origin::MadeUp }])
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
        if path.starts_with(home)
            && hook.plugin_root().is_some()
            && Language::of_path(path).is_some()
        {
            let namesakes = disk.files().iter().filter(|it| it.ends_with(&*name));
            let own = namesakes.max_by_key(|it| {
                it.iter().rev().zip(path.iter().rev()).take_while(|(a, b)| a == b).count()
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
        let template = disk.files().iter().filter(|it| it.starts_with(root)).find(|candidate| {
            let own_name = candidate.file_name().unwrap_or_default().to_string_lossy();
            let bare =
                own_name.replace(".example", "").replace(".template", "").replace(".sample", "");
            bare == name && (bare != own_name || candidate.iter().any(|it| it == "templates"))
        })?;
        let staged = self.copy_of(template)?;
        Some(Supplied { path: path.to_owned(), staged, origin: Origin::Shipped })
    }
}
