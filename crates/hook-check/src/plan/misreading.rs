//! Finding what a hook assumes about its event, by runs in which that is made true.

use std::collections::BTreeSet;

use adapters::vocabulary::{Act, Fact, ToolKind};

use super::{Pair, Planner, TrialId};
use crate::assumption::Assumption;
use crate::experiment::Experiment;
use crate::failure::Failure;
use crate::inputs::{self, Action, Slot, aims_at, last_key, needs_relative_path};
use crate::lab::LabError;
use crate::trace::Mark;
use crate::trial::{Outcome, Trial};
use crate::world::World;

impl Planner<'_> {
    /// If the hook did something under the assumptions of the trial `id`, tries it without them.
    pub(super) fn compare_with_real(&mut self, id: TrialId) -> Result<(), LabError> {
        let assumed = self.trial(id);
        let is_telling = assumed.failure.is_none()
            && (assumed.outcome().is_some()
                || !abilities(assumed).is_empty()
                || self.follows_failure(id));
        if assumed.experiment.assumptions.is_empty()
            || !is_telling
            || self.evidence.misreading.is_some()
        {
            return Ok(());
        }
        let control = self.evidence.real.first().copied();
        let real = self.run(&assumed.experiment.assuming(&[]), control)?;
        let real = self.meet_needs(real)?;
        if gains(self.trial(real), self.trial(id))
            && !lacks_only_state(self.trial(real), self.trial(id))
        {
            let control = self.fewest_assumptions(real, id)?;
            self.note_misreading(real, control)?;
        }
        Ok(())
    }

    fn follows_failure(&self, id: TrialId) -> bool {
        self.evidence.control_of(self.trial(id)).is_some_and(|control| control.failure.is_some())
    }

    fn note_misreading(&mut self, faulty: TrialId, control: TrialId) -> Result<(), LabError> {
        if self.confirm_trial(faulty)? {
            self.evidence.misreading = Some(Pair { faulty, control });
        }
        Ok(())
    }

    fn fewest_assumptions(&mut self, real: TrialId, mut id: TrialId) -> Result<TrialId, LabError> {
        const MAX_TRIES: usize = 4;
        for dropped in self.trial(id).experiment.assumptions.clone().iter().rev().take(MAX_TRIES) {
            let mut fewer = self.trial(id).experiment.clone();
            fewer.assumptions.retain(|assumption| assumption != dropped);
            if !fewer.assumptions.is_empty() {
                let other = self.run(&fewer, Some(real))?;
                if gains(self.trial(real), self.trial(other)) {
                    id = other;
                }
            }
        }
        Ok(id)
    }

    /// Tries the assumptions that a hook can hold although it reacts to other events.
    pub(super) fn look_for_misreadings(&mut self) -> Result<(), LabError> {
        let steps = [
            Self::try_relative_paths,
            Self::try_file_on_disk,
            Self::try_other_subject,
            Self::try_log,
        ];
        for step in steps {
            if self.evidence.misreading.is_none() && self.busy < super::TIME_BUDGET {
                step(self)?;
            }
        }
        Ok(())
    }

    pub(super) fn try_relative_paths(&mut self) -> Result<(), LabError> {
        const MAX_TRIES: usize = 2;
        let relative = [Assumption::RelativePath];
        for (plain, experiment) in self.relative_candidates().into_iter().take(MAX_TRIES) {
            let real = self.run(&experiment, Some(plain))?;
            // A list of allowed folders refuses every absolute path.
            let is_refused = self.trial(real).judged.blocked && self.trial(plain).judged.blocked;
            if !is_refused && abilities(self.trial(real)).contains(&Ability::Speaks) {
                continue;
            }
            let assumed = self.run(&experiment.assuming(&relative), Some(plain))?;
            let assumed = self.meet_needs(assumed)?;
            let is_let_through = self.trial(assumed).is_quiet() || self.trial(assumed).approves();
            let mut is_misread = is_refused && is_let_through;
            if gains(self.trial(real), self.trial(assumed))
                && !is_exempt(self.trial(real), self.trial(assumed))
            {
                // A hook that objects to every relative path is not misreading.
                let control = self.run(&self.trial(plain).experiment.assuming(&relative), None)?;
                is_misread = gains(self.trial(control), self.trial(assumed));
            }
            if is_misread {
                return self.note_misreading(real, assumed);
            }
            // The test of the path may be only the first of several.
            let [real_depth, depth] = [real, assumed].map(|id| self.trial(id).trace.depth());
            if depth > real_depth && self.trial(assumed).is_quiet() && self.reacted_at.is_none() {
                self.follow_leads(assumed)?;
            }
        }
        Ok(())
    }

    /// Events on paths that a test of the hook could match only if they were relative.
    fn relative_candidates(&self) -> Vec<(TrialId, Experiment)> {
        let hook = self.bench.hook;
        let has_path =
            |id: &&TrialId| hook.harness.field(Fact::Path, self.trial(**id).event()).is_some();
        let Some(plain) = self.evidence.real.iter().find(has_path).copied() else {
            return Vec::new();
        };
        let mut candidates = Vec::new();
        for trial in self.evidence.real.iter().filter(has_path).map(|id| self.trial(*id)) {
            let absolute = hook.harness.fact(Fact::Path, trial.event()).and_then(|it| it.as_str());
            for test in trial.trace.tests.iter().filter(|test| needs_relative_path(test)) {
                if test.subject.is_none() || test.subject.as_deref() == absolute {
                    let parent = &self.trial(plain).experiment;
                    candidates.extend(
                        aims_at(test, Slot::Path, parent, self.target(parent)).into_iter().take(1),
                    );
                }
            }
        }
        // No probe shows every test, so a hook that never reacts is tried on the paths that it spells.
        if self.reacted_at.is_none() {
            let spelled = self.evidence.real().filter(|trial| {
                let first = trial.experiment.path().and_then(|path| path.iter().next()?.to_str());
                trial.is_idle()
                    && first.is_some_and(|first| first != "src" && self.code.text.contains(first))
            });
            candidates.extend(spelled.map(|trial| trial.experiment.clone()));
        }
        let mut seen = BTreeSet::new();
        candidates.retain(|it| {
            self.is_fair(it) && self.admits(it) && seen.insert(it.path().map(ToOwned::to_owned))
        });
        candidates.into_iter().map(|experiment| (plain, experiment)).collect()
    }

    /// Puts the flaws that a tool is about to write on the disk already.
    fn try_file_on_disk(&mut self) -> Result<(), LabError> {
        let hook = self.bench.hook;
        let fields = &hook.harness.vocabulary().fields;
        let mut new_text = fields.content.iter().chain(fields.replacement);
        if new_text.any(|field| self.code.mentions(last_key(field))) {
            return Ok(());
        }
        let reads_file = |id: &TrialId| {
            let trial = self.trial(*id);
            let path = trial.experiment.path().map(|path| hook.project.join(path));
            hook.is_before_write(trial.event())
                && path.is_some_and(|path| trial.trace.has_read(&path))
        };
        let Some(id) = self.evidence.real.iter().copied().rfind(reads_file) else {
            return Ok(());
        };
        let experiment = self.trial(id).experiment.clone();
        let clean = inputs::clean(experiment.path().unwrap_or(hook.project));
        let flawed = experiment.with_act(inputs::with_added(clean.clone(), inputs::stock_flaws()));
        let changed = [Assumption::FileChanged];
        let assumed = self.run(&flawed.assuming(&changed), Some(id))?;
        if !abilities(self.trial(assumed)).contains(&Ability::Speaks) {
            return Ok(());
        }
        let real = self.run(&flawed, Some(id))?;
        // A guard may object to the file just because it exists.
        let control = self.run(&experiment.with_act(clean).assuming(&changed), Some(id))?;
        if [real, control].iter().all(|other| gains(self.trial(*other), self.trial(assumed))) {
            self.note_misreading(real, assumed)?;
        }
        Ok(())
    }

    /// Sends what made the hook react through its other tool, whose fields have other names.
    fn try_other_subject(&mut self) -> Result<(), LabError> {
        let hook = self.bench.hook;
        let is_about_content = |id: &TrialId| {
            let trial = self.trial(*id);
            let has_content = matches!(trial.act(), Act::File { added, .. } if !added.is_empty());
            let reads_content = trial.trace.fields.iter().any(|(_, path, _)| {
                Some(path.as_str()) == hook.harness.field(Fact::Content, trial.event())
            });
            has_content && reads_content && trial.trigger.is_some() && !trial.is_idle()
        };
        let Some(id) = self.evidence.real.iter().copied().find(is_about_content) else {
            return Ok(());
        };
        let mut other = self.trial(id).experiment.clone();
        let subjects = inputs::subjects(hook, self.code).into_iter().flatten();
        let mut editors = subjects
            .filter(|it| matches!(hook.harness.tool_kind(it), ToolKind::Write | ToolKind::Edit));
        let Some(subject) = editors.find(|it| Some(it) != other.action.subject.as_ref()) else {
            return Ok(());
        };
        other.action.subject = Some(subject);
        let content =
            hook.harness.field(Fact::Content, &other.event(hook, &self.bench.lab.session(None)));
        if !self.admits(&other) || content.is_none_or(|field| self.code.mentions(last_key(field))) {
            return Ok(());
        }
        let real = self.run(&other, Some(id))?;
        let assumptions = Vec::from_iter(self.absent_names(self.trial(real)));
        if self.trial(real).is_idle() && !assumptions.is_empty() {
            let assumed = self.run(&other.assuming(&assumptions), Some(real))?;
            self.compare_with_real(assumed)?;
        }
        Ok(())
    }

    /// A logger or a formatter does its work on any event, and may still miss what it is about.
    fn try_log(&mut self) -> Result<(), LabError> {
        let is_modest = self.evidence.best_outcome().is_some_and(|best| best >= Outcome::Acts);
        let Some(id) = self.evidence.real.last().copied().filter(|_| is_modest) else {
            return Ok(());
        };
        let assumptions = Vec::from_iter(self.absent_names(self.trial(id)));
        if assumptions.is_empty()
            || self.evidence.real().any(|trial| abilities(trial).contains(&Ability::Records))
        {
            return Ok(());
        }
        let assumed = self.run(&self.trial(id).experiment.assuming(&assumptions), Some(id))?;
        self.compare_with_real(assumed)
    }

    /// In `sh`, `echo` interprets the escapes of the event, which the traced run in bash does not.
    pub(super) fn try_without_escapes(&mut self, id: TrialId) -> Result<(), LabError> {
        if self.evidence.misreading.is_none() && self.code.mentions("echo") {
            let assumed = self.trial(id).experiment.plain().assuming(&[Assumption::NoEscapes]);
            let control = self.run(&assumed, Some(id))?;
            if gains(self.trial(id), self.trial(control)) {
                self.evidence.misreading = Some(Pair { faulty: id, control });
            }
        }
        Ok(())
    }

    /// A hook that never reacts may be written for a tool that its matcher does not name.
    pub(super) fn try_other_tools(&mut self) -> Result<(), LabError> {
        let hook = self.bench.hook;
        let is_inert = self
            .evidence
            .real()
            .all(|it| it.failure.is_none() && it.trigger.is_none() && it.outcome().is_none());
        if !is_inert
            || !hook.is_about_tools()
            || self.evidence.misreading.is_some()
            || hook.siblings().next().is_some()
        {
            return Ok(());
        }
        let fields = &hook.harness.vocabulary().fields;
        for (kind, names) in [(ToolKind::Shell, fields.command), (ToolKind::Write, fields.path)] {
            let action = Action::plain(hook, hook.harness.tool_on(hook.event(), kind));
            let is_sought = self.evidence.real().any(|trial| {
                trial
                    .trace
                    .fields
                    .iter()
                    .any(|(_, path, is_sent)| !is_sent && names.contains(&path.as_str()))
            });
            let is_tried = self
                .evidence
                .real()
                .any(|it| std::mem::discriminant(it.act()) == std::mem::discriminant(&action.act));
            if !is_sought || is_tried {
                continue;
            }
            let first = self.evidence.trials.len();
            let id = self.run(&Experiment::new(action, World::default()), None)?;
            self.follow_leads(id)?;
            let reacts =
                |id: &TrialId| self.trial(*id).failure.is_none() && !self.trial(*id).is_idle();
            if let Some(found) = (first..self.evidence.trials.len()).find(reacts) {
                self.evidence.shut_out =
                    Some(found).filter(|_| self.trial(found).trigger.is_some());
                self.confirm_trial(found)?;
            }
        }
        Ok(())
    }
}

/// Whether `real` looks in vain for a file where `assumed` finds one that we made up. The hook then
/// has a fallback for the name of its state, and only our file is under the other name.
fn lacks_only_state(real: &Trial, assumed: &Trial) -> bool {
    let project = std::path::Path::new(&assumed.setup.session.project);
    let made_up = assumed.experiment.world.files.iter().filter(|it| it.origin.is_made_up());
    let made_up: Vec<_> = made_up.map(|file| project.join(&file.path)).collect();
    let mut found = assumed.trace.files.iter().filter(|file| made_up.contains(&file.path));
    found.any(|found| real.trace.files.iter().any(|it| it.location == found.location && !it.exists))
}

/// Whether a test holds in `real` and no longer in `assumed`, as one for a folder that is left alone.
fn is_exempt(real: &Trial, assumed: &Trial) -> bool {
    let mut held = real.trace.tests.iter().filter(|test| test.holds);
    held.any(|test| {
        assumed.trace.marks.contains(&Mark::Test(test.location, test.pattern.clone(), false))
    })
}

/// Something that a hook can be seen to do, whether or not it gets anywhere.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Ability {
    /// It stops or changes a call.
    Decides,
    Speaks,
    Acts,
    /// It writes down what the event is about.
    Records,
}

fn abilities(trial: &Trial) -> Vec<Ability> {
    let all = [
        (Ability::Decides, trial.outcome().is_some_and(|outcome| outcome <= Outcome::Rewrites)),
        (Ability::Speaks, trial.shows_intent()),
        (Ability::Acts, trial.action_taken().is_some() || names_file_to_tool(trial)),
        (Ability::Records, records_event(trial)),
    ];
    let shown = all.into_iter().filter(|(_, is_shown)| *is_shown && trial.failure.is_none());
    shown.map(|(ability, _)| ability).collect()
}

/// Whether the hook does something in `assumed` that it does not do in `real`.
fn gains(real: &Trial, assumed: &Trial) -> bool {
    let is_excused = matches!(real.failure, Some(Failure::Obstacle(_) | Failure::TimedOut(_)));
    let is_cured = real.failure.is_some() && assumed.failure.is_none();
    let begins_to_write =
        real.outcome().is_none() && real.is_quiet() && assumed.outcome().is_some();
    let had = abilities(real);
    let does_more = abilities(assumed).iter().any(|ability| !had.contains(ability));
    !is_excused && (is_cured || begins_to_write || does_more)
}

fn names_file_to_tool(trial: &Trial) -> bool {
    let Some(path) = trial.experiment.path() else {
        return false;
    };
    trial
        .trace
        .tools()
        .any(|(tool, _)| tool.arguments.iter().any(|it| std::path::Path::new(it).ends_with(path)))
}

/// Whether the hook wrote down what the event is about, as a logger does.
fn records_event(trial: &Trial) -> bool {
    let subject = match trial.act() {
        Act::File { path, .. } => {
            path.file_name().unwrap_or_default().to_string_lossy().into_owned()
        }
        Act::Command { line: text, .. } | Act::Text(text) => {
            text.chars().take(20).take_while(|char| *char != '"').collect()
        }
    };
    let is_about_it = trial.event().tool_name().is_some() || trial.is_about_prompt;
    let mut texts = trial.writes().filter_map(|write| write.text.as_deref());
    is_about_it && subject.len() > 4 && texts.any(|text| text.contains(&subject))
}
