//! Varying the event until the hook reacts.

use std::collections::{HashSet, VecDeque};
use std::mem::discriminant;

use adapters::vocabulary::Act;

use super::aims::AimKey;
use super::{Planner, TrialId};
use crate::assumption::Assumption;
use crate::code::Location;
use crate::experiment::Experiment;
use crate::inputs::{self, Slot, aims_at, guesses};
use crate::lab::{FileKind, LabError};
use crate::source::Comparison;
use crate::trace::Test;

/// The guesses in a row that may show nothing new.
const MAX_STALE_GUESSES: usize = 4;

/// A variation of a trial that is yet to be run.
pub(super) struct Candidate {
    pub(super) control: TrialId,
    pub(super) experiment: Experiment,
    /// What it aims at. A guess has nothing.
    pub(super) aim: Option<AimKey>,
}

impl Planner<'_> {
    /// Runs the plain event of a subject, and follows the leads in its trace.
    pub(super) fn start_from(&mut self, plain: &Experiment) -> Result<Option<TrialId>, LabError> {
        let Some(first) = self.first_admitted(plain) else {
            return Ok(None);
        };
        let id = self.run(&first, None)?;
        self.follow_leads(id).map(Some)
    }

    /// Searches from the trial `id`, and returns it with its needs met.
    pub(super) fn follow_leads(&mut self, id: TrialId) -> Result<TrialId, LabError> {
        self.is_new(id);
        let root = self.pursue(id)?;
        if !self.is_stuck() {
            self.search(self.aims(root))?;
        }
        Ok(root)
    }

    /// `plain`, or the nearest event that the hook's condition lets through.
    fn first_admitted(&self, plain: &Experiment) -> Option<Experiment> {
        let mut candidates = vec![plain.clone()];
        for sample in inputs::admitted_by_condition(self.bench.hook) {
            let (slot, comparison) = match plain.action.act {
                Act::Command { .. } => (Slot::Command, Comparison::Starts),
                Act::File { .. } => (Slot::Path, Comparison::Contains),
                Act::Text(_) => (Slot::Text, Comparison::Equals),
            };
            let location = Location { script: 0, line: 0 };
            let test = Test { location, comparison, subject: None, pattern: sample, holds: false };
            candidates.extend(aims_at(&test, slot, plain, self.target(plain)));
        }
        candidates.into_iter().find(|candidate| self.admits(candidate))
    }

    /// Meets the needs of a trial that showed something new, and tries the tools that it starts.
    fn pursue(&mut self, id: TrialId) -> Result<TrialId, LabError> {
        let id = self.meet_needs(id)?;
        self.try_tools(id)?;
        Ok(id)
    }

    /// Runs the `candidates`, depth first: the leads of one that shows something new come next.
    fn search(&mut self, candidates: Vec<Candidate>) -> Result<(), LabError> {
        let mut queue = VecDeque::from(candidates);
        let mut stale = 0;
        while let Some(Candidate { control, experiment, aim }) = queue.pop_front() {
            let is_guess = aim.is_none();
            // A hook that refuses whatever it is shown has little more to show.
            let patience = if self.evidence.real().all(|it| it.judged.blocked) {
                1
            } else {
                MAX_STALE_GUESSES
            };
            if self.is_done() || (is_guess && (stale >= patience || self.reacted_at.is_some())) {
                break;
            }
            let is_wanted = self.is_fair(&experiment)
                && (self.admits(&experiment) || !self.admits(&self.trial(control).experiment))
                && !self.made.contains_key(&experiment);
            if !is_wanted || aim.is_some_and(|key| !self.aimed.insert(key)) {
                continue;
            }
            let id = self.run(&experiment, Some(control))?;
            if self.is_new(id) {
                stale = 0;
                let id = self.pursue(id)?;
                self.compare_with_real(id)?;
                for candidate in self.aims(id).into_iter().rev() {
                    queue.push_front(candidate);
                }
            } else {
                // Without a trace, nothing but a reaction tells one event from another.
                stale +=
                    usize::from(!self.code.is_opaque() || self.evidence.runs.is_multiple_of(2));
                self.compare_with_real(id)?;
            }
        }
        Ok(())
    }

    /// For a hook that has not reacted: makes its assumptions true, and guesses at its words.
    pub(super) fn search_blindly(&mut self, roots: &[TrialId]) -> Result<(), LabError> {
        for (index, root) in roots.iter().enumerate() {
            if self.reacted_at.is_some() || self.is_done() {
                break;
            }
            let Some(deepest) = self.start_of_search(*root, &roots[..index])? else {
                continue;
            };
            let mut base = deepest;
            for assumptions in &self.assumption_sets(deepest) {
                if assumptions.is_empty() || self.is_done() {
                    continue;
                }
                let assumed = self.trial(deepest).experiment.assuming(assumptions);
                let id = self.run(&assumed, Some(deepest))?;
                let id = self.assume_inner_fields(id, deepest)?;
                let is_new = self.is_new(id);
                let id = if is_new { self.pursue(id)? } else { id };
                self.compare_with_real(id)?;
                if (is_new && self.trial(id).failure.is_none()) || base == deepest {
                    self.search(self.aims(id))?;
                    // A flag that is left out shows at once, if it matters at all.
                    let is_flag = |it: &Assumption| matches!(it, Assumption::OmittedIfFalse(_));
                    if assumptions.iter().any(|it| it.is_of_act() && (is_new || !is_flag(it))) {
                        base = self.deepest_like(id);
                    }
                }
            }
            if self.reads_event() || !self.trial(base).experiment.assumptions.is_empty() {
                self.guess_from(base)?;
            }
        }
        Ok(())
    }

    /// The trial from which to search on for the subject of `root`. There is none if the hook treats
    /// it as it does the subject of an `earlier` root, even on the act that got furthest there.
    fn start_of_search(
        &mut self,
        root: TrialId,
        earlier: &[TrialId],
    ) -> Result<Option<TrialId>, LabError> {
        let own = self.trial(root);
        let is_alike = |other: &&TrialId| {
            let other = self.trial(**other);
            !other.trace.marks.is_empty()
                && other.trace.has_path_of(&own.trace)
                && discriminant(other.act()) == discriminant(own.act())
        };
        let Some(model) = earlier.iter().find(is_alike).map(|it| self.deepest_like(*it)) else {
            return Ok(Some(self.deepest_like(root)));
        };
        let mut experiment = self.trial(model).experiment.clone();
        experiment.action.subject.clone_from(&own.experiment.action.subject);
        if !self.admits(&experiment) {
            return Ok(None);
        }
        let id = self.run(&experiment, Some(root))?;
        Ok((!self.trial(id).trace.has_path_of(&self.trial(model).trace)).then_some(id))
    }

    /// Guesses from the trial `id`, and again from the guess that got furthest, which has new leads.
    fn guess_from(&mut self, id: TrialId) -> Result<(), LabError> {
        self.search(self.guesses(id))?;
        let deepest = self.deepest_like(id);
        if self.leads(deepest).len() > self.leads(id).len() {
            self.search(self.guesses(deepest))?;
        }
        Ok(())
    }

    /// The strings that the trial `id` compared with. Those of a script that can refuse or tell come
    /// before those of its wrappers and libraries.
    fn leads(&self, id: TrialId) -> Vec<&str> {
        let goals = self.evidence.goals.iter().filter(|goal| goal.demands.is_some());
        let speakers: HashSet<_> = goals.map(|goal| goal.script).collect();
        let mut scripts: Vec<_> = (0..self.code.scripts.len()).collect();
        scripts.sort_by_key(|script| !speakers.contains(script));
        let trace = &self.trial(id).trace;
        scripts.into_iter().flat_map(|script| self.code.compared_in(script, trace)).collect()
    }

    /// Of the sound trials with the subject and the assumptions of `id`, the one that got furthest.
    pub(super) fn deepest_like(&self, id: TrialId) -> TrialId {
        let own = &self.trial(id).experiment;
        let mut deepest = id;
        for (other_id, other) in self.evidence.trials.iter().enumerate() {
            let is_alike = other.experiment.action.subject == own.action.subject
                && other.experiment.assumptions == own.assumptions
                && other.failure.is_none()
                && other.failed_tool().is_none();
            if is_alike && other.trace.depth() > self.trial(deepest).trace.depth() {
                deepest = other_id;
            }
        }
        deepest
    }

    fn guesses(&self, id: TrialId) -> Vec<Candidate> {
        let parent = &self.trial(id).experiment;
        let hook = self.bench.hook;
        let leads = self.leads(id);
        let mut experiments = self.with_names(self.trial(id), &leads);
        if inputs::has_text(hook, self.trial(id).event()) {
            let acts = guesses(hook, self.code, self.places, &parent.action.act, &leads);
            experiments.extend(acts.into_iter().map(|act| parent.with_act(act)));
        }
        if let Some(change) = &parent.world.change {
            let changes = guesses(hook, self.code, self.places, change, &leads).into_iter().take(2);
            for (index, change) in changes.enumerate() {
                let mut experiment = parent.clone();
                experiment.world.change = Some(change);
                experiments.insert(index.min(experiments.len()), experiment);
            }
        }
        let candidates = experiments.into_iter();
        candidates.map(|experiment| Candidate { control: id, experiment, aim: None }).collect()
    }

    /// Whether `experiment` leaves the hook itself intact, and writes where a file can be.
    pub(super) fn is_fair(&self, experiment: &Experiment) -> bool {
        let (hook, disk) = (self.bench.hook, self.bench.disk);
        let Some(path) = experiment.path().map(|path| hook.project.join(path)) else {
            return true;
        };
        let is_beside_config = hook.file.path.parent().is_some_and(|it| path.starts_with(it));
        let is_rule_file = self.code.rule_files.iter().any(|(own, _)| *own == path);
        let is_own = self.code.paths().any(|own| own == path) || (is_rule_file && is_beside_config);
        let mut folders = path.ancestors().skip(1).filter_map(|folder| disk.kind(folder));
        !is_own
            && disk.kind(&path) != Some(FileKind::Directory)
            && folders.all(|kind| kind == FileKind::Directory)
    }

    /// Cuts the event that a finding would show down to what the hook reacts to.
    pub(super) fn shrink(&mut self) -> Result<(), LabError> {
        const MAX_ATTEMPTS: usize = 10;
        let is_suspect = |id: &TrialId| {
            let trial = self.trial(*id);
            trial.trigger.is_some_and(crate::trial::Trigger::is_of_event)
                && trial.is_idle()
                && trial.shows_intent()
        };
        let Some(mut id) = self.evidence.real.iter().copied().find(is_suspect) else {
            return Ok(());
        };
        let (whole, control) = (self.trial(id).experiment.clone(), self.trial(id).control);
        hook_protocol::shrink(whole.action.act.clone(), MAX_ATTEMPTS, inputs::halves, |half| {
            let experiment = whole.with_act(half);
            if !self.admits(&experiment) || self.is_out_of_budget() {
                return Ok(None);
            }
            let smaller = self.run(&experiment, control)?;
            if self.trial(smaller).class() != self.trial(id).class() {
                return Ok(None);
            }
            self.evidence.real.retain(|real| *real != id);
            id = smaller;
            Ok(Some(experiment.action.act))
        })
        .map(drop)
    }
}
