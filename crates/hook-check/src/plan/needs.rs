//! Giving a hook the programs, files and variables that its trace shows it to wait for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use adapters::vocabulary::Fact;

use super::{Planner, TrialId};
use crate::assumption::Sought;
use crate::experiment::Experiment;
use crate::failure::{Failure, Obstacle, READ_ONLY};
use crate::inputs::{flawed, last_key};
use crate::lab::{LabError, Staged};
use crate::report::ReasonCode;
use crate::source::{Language, SiteKind};
use crate::text::{base_name, has_any_phrase, is_among};
use crate::tools::{Tool, can_stand_in, is_launcher};
use crate::trace::{Access, FileUse};
use crate::trial::{Trial, is_litter};
use crate::world::{Origin, StandIn, Supplied, made_up_file, made_up_value};

/// The needs in a row that may be met to no avail.
const MAX_MISSES: usize = 3;

/// Something that a run can be given.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Need {
    Programs(BTreeMap<String, StandIn>),
    Files(Vec<Supplied>),
    Variables(Vec<(String, String)>),
    /// A file that was changed earlier in the session.
    Change,
    Branch(&'static str),
    WritableProject,
}

impl Planner<'_> {
    /// The launchers that the hook names and that could not work here: one that is absent, or one
    /// that would have to fetch its packages.
    pub(super) fn launchers_to_replace(&self) -> BTreeMap<String, StandIn> {
        let (hook, disk) = (self.bench.hook, self.bench.disk);
        let has_packages = disk.kind(&hook.project.join("node_modules")).is_some();
        let mut launchers = BTreeMap::new();
        for site in self.code.scripts.iter().flat_map(|(_, script)| &script.sites) {
            if let SiteKind::Starts(words) = &site.kind
                && is_launcher(&words[0])
                && !words[0].contains('/')
                && site.scope.conditions.iter().all(|it| !it.contains("command -v"))
                && (!disk.is_installed(&words[0]) || (words[0] == "npx" && !has_packages))
            {
                launchers.insert(words[0].clone(), StandIn::Launches);
            }
        }
        launchers
    }

    /// Meets the needs of the trial `id` one by one, and returns the trial that got furthest.
    pub(super) fn meet_needs(&mut self, mut id: TrialId) -> Result<TrialId, LabError> {
        let mut misses = 0;
        while let Some(need) = self.next_need(id, misses) {
            let experiment = self.with_need(id, &need);
            let next = self.run(&experiment, Some(id))?;
            let is_new = self.is_new(next);
            if next != id && self.is_progress(id, next, is_new) {
                if let Need::Programs(programs) = need {
                    self.stand_ins.extend(programs);
                }
                // What the hook does while it is hindered says nothing of the hook.
                if matches!(self.trial(id).failure, Some(Failure::Obstacle(_))) {
                    self.evidence.real.retain(|real| *real != id);
                }
                (id, misses) = (next, 0);
            } else {
                self.useless_needs.push(need);
                misses += 1;
            }
        }
        Ok(id)
    }

    fn next_need(&self, id: TrialId, misses: usize) -> Option<Need> {
        let trial = self.trial(id);
        let is_hindered = matches!(trial.failure, Some(Failure::Obstacle(_)));
        let is_wanted = is_hindered || (self.reacted_at.is_none() && !self.is_done());
        if !is_wanted || misses >= MAX_MISSES || self.is_out_of_budget() {
            return None;
        }
        let mut needs = Vec::new();
        if matches!(&trial.failure, Some(Failure::Obstacle(it)) if it.text == READ_ONLY) {
            needs.push(Need::WritableProject);
        }
        needs.push(Need::Programs(self.needed_programs(trial)));
        if trial.failure.as_ref().is_none_or(|it| !it.keeps_from_starting()) {
            needs.extend(self.needed_state(trial));
        }
        needs.into_iter().find(|need| {
            !self.useless_needs.contains(need) && self.with_need(id, need) != trial.experiment
        })
    }

    fn with_need(&self, id: TrialId, need: &Need) -> Experiment {
        let mut experiment = self.trial(id).experiment.clone();
        let world = &mut experiment.world;
        match need {
            Need::Programs(programs) => world.stand_ins.extend(programs.clone()),
            Need::Files(files) => {
                let is_new = |file: &&Supplied| world.files.iter().all(|it| it.path != file.path);
                world.files.extend(files.iter().filter(is_new).cloned().collect::<Vec<_>>());
            }
            Need::Variables(variables) => world.variables.extend(variables.iter().cloned()),
            Need::Change => {
                let path = self.places.new_file(self.places.usual_extension());
                world.change.get_or_insert_with(|| crate::inputs::clean(path));
            }
            Need::WritableProject => world.is_made_writable = true,
            Need::Branch(branch) => world.branch = Some(branch),
        }
        experiment
    }

    /// A file that turns a hook off makes new lines run too, but fewer in all.
    fn is_progress(&self, before: TrialId, after: TrialId, is_new: bool) -> bool {
        let (before, after) = (self.trial(before), self.trial(after));
        if before.failure.is_some() && after.failure != before.failure {
            return true;
        }
        let is_blind = after.trace.marks.is_empty();
        let is_further = after.trace.depth() + 1 >= before.trace.depth() || is_blind;
        let has_new_leads = after.experiment.world.change != before.experiment.world.change;
        let is_excused =
            matches!(&after.failure, Some(Failure::Obstacle(it)) if it.lacks.is_none());
        !is_excused && ((is_new && (is_further || after.shows_intent())) || has_new_leads)
    }

    fn needed_programs(&self, trial: &Trial) -> BTreeMap<String, StandIn> {
        let trace = &trial.trace;
        let mut names: Vec<_> = trace.missing.iter().map(|(_, name, _)| name.clone()).collect();
        for file in trace.files.iter().filter(|file| !file.exists && is_program_path(file)) {
            names.push(file.path.display().to_string());
        }
        let mut programs = BTreeMap::new();
        if let Some(Failure::Obstacle(obstacle)) = &trial.failure {
            names.extend(obstacle.lacks.clone().filter(|_| {
                obstacle.code != ReasonCode::NeedsModule
                    && obstacle.code != ReasonCode::NeedsVariable
            }));
            if let Some(tool) = hindered_tool(trial, obstacle) {
                programs.extend(self.replacing(&tool, StandIn::Passes));
                names.retain(|name| self.code.mentions(base_name(name)));
            } else if obstacle.code == ReasonCode::NeedsNetwork {
                let started = trace.starts.iter().map(|start| start.words[0].clone());
                names.extend(started.filter(|name| is_launcher(name)));
            }
        }
        for name in names.iter().filter(|name| can_stand_in(name)) {
            let stand_in = if self.launches(name) { StandIn::Launches } else { StandIn::Passes };
            programs.extend(self.program_key(trial, name).map(|key| (key, stand_in)));
        }
        programs.retain(|key, _| !trial.setup.stand_ins.contains_key(key));
        programs
    }

    fn launches(&self, name: &str) -> bool {
        let mut sites = self.code.scripts.iter().flat_map(|(_, script)| &script.sites);
        is_launcher(name)
            || sites.any(|site| {
                matches!(&site.kind, SiteKind::Starts(words) if words[0] == name
                    && words.get(1).is_some_and(|next| is_among(next, "exec dlx")))
            })
    }

    /// The stand-ins that replace `tool`, and the launcher that would look for the real one.
    pub(super) fn replacing(&self, tool: &Tool, stand_in: StandIn) -> BTreeMap<String, StandIn> {
        let key = if tool.is_module {
            format!("{}.py", tool.program)
        } else if tool.program.contains('/') && !tool.program.starts_with('@') {
            let path = Path::new(&tool.program);
            path.strip_prefix(self.bench.hook.project).unwrap_or(path).display().to_string()
        } else {
            tool.name().to_owned()
        };
        if Path::new(&key).is_absolute() {
            return BTreeMap::new();
        }
        let launcher =
            tool.launcher.iter().map(|name| (base_name(name).to_owned(), StandIn::Launches));
        launcher.chain([(key, stand_in)]).collect()
    }

    /// The key of the stand-in for `program`, if one can be laid where the hook looks for it.
    fn program_key(&self, trial: &Trial, program: &str) -> Option<String> {
        if !program.contains('/') {
            return Some(program.to_owned());
        }
        let path: PathBuf = trial.setup.cwd.join(program).components().collect();
        let inner = path.strip_prefix(self.bench.hook.project).ok()?;
        let is_built = inner.parent().is_some_and(|it| it.ends_with(".bin") || it.ends_with("bin"))
            && inner.iter().count() > 2;
        (is_built && Language::of_path(inner).is_none()).then(|| inner.display().to_string())
    }

    /// The files, variables and changes that the trial looked for, the last one first.
    fn needed_state(&self, trial: &Trial) -> Vec<Need> {
        let trace = &trial.trace;
        let mut needs = Vec::new();
        let mut absent: Vec<_> = trace.files.iter().rev().filter(|file| !file.exists).collect();
        absent.dedup_by_key(|file| &file.path);
        let files = absent.into_iter().filter_map(|file| self.supply(trial, file));
        let (known, made_up): (Vec<_>, Vec<_>) =
            files.partition(|it| it[0].origin != Origin::MadeUp);
        needs.extend(known.into_iter().map(Need::Files));
        needs.push(Need::Variables(self.needed_variables(trial)));
        let harness = self.bench.hook.harness;
        let transcript = harness.fact(Fact::Transcript, trial.event()).and_then(|it| it.as_str());
        let reads_transcript = transcript.is_some()
            && harness
                .field(Fact::Transcript, trial.event())
                .is_some_and(|it| self.code.mentions(last_key(it)));
        let looks_at_changes = trace.has_started("git", "diff status ls-files diff-index");
        if trial.experiment.file().is_none() && (looks_at_changes || reads_transcript) {
            needs.push(Need::Change);
        }
        needs.extend(made_up.into_iter().map(Need::Files));
        if trace.has_started("git", "--show-current --abbrev-ref symbolic-ref")
            && trial.experiment.world.branch.is_none()
        {
            needs.extend([Need::Branch("main"), Need::Branch("feature/orders")]);
        }
        needs
    }

    fn needed_variables(&self, trial: &Trial) -> Vec<(String, String)> {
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
    fn supply(&self, trial: &Trial, file: &FileUse) -> Option<Vec<Supplied>> {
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
                examples.push(Supplied {
                    path,
                    staged: Staged::Copy(example.clone()),
                    origin: Origin::Shipped,
                });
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
        let staged = Staged::Copy(template.clone());
        Some(Supplied { path: path.to_owned(), staged, origin: Origin::Shipped })
    }
}

/// Whether the hook looks for a program of an installed package at this path.
fn is_program_path(file: &FileUse) -> bool {
    let is_in_bin =
        file.path.parent().is_some_and(|it| it.ends_with(".bin") || it.ends_with("bin"));
    (file.access == Access::Runs || is_in_bin) && Language::of_path(&file.path).is_none()
}

/// `experiment` with a file that any checker objects to, if it can have one.
pub(super) fn with_flawed_file(experiment: &Experiment, usual: &Path) -> Experiment {
    let mut flawed_one = experiment.clone();
    let path = experiment.path().filter(|path| path.extension().is_some_and(|it| it != "text"));
    let act = flawed(path.unwrap_or(usual));
    match flawed_one.file_mut() {
        Some(file) => *file = act,
        None => flawed_one.world.change = Some(act),
    }
    flawed_one
}

/// The real tool that met `obstacle`, for example because it is slow or needs the network.
fn hindered_tool(trial: &Trial, obstacle: &Obstacle) -> Option<Tool> {
    let is_own_lack = obstacle
        .lacks
        .as_deref()
        .is_some_and(|name| trial.trace.missing.iter().any(|(_, missing, _)| missing == name));
    let (tool, _) = trial.trace.tools().filter(|(_, start)| !start.is_stand_in).last()?;
    (!is_own_lack && !trial.setup.stand_ins.contains_key(tool.name())).then_some(tool)
}
