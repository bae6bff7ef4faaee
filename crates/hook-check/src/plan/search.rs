//! Varying the event until the hook reacts.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};

use adapters::Subjects;
use adapters::vocabulary::Act;

use super::{Planner, TrialId};
use crate::assumption::Assumption;
use crate::code::Location;
use crate::experiment::{Experiment, other_arguments};
use crate::goals::Goal;
use crate::inputs::{self, Slot, Target, aims_at, guesses, samples};
use crate::lab::{FileKind, LabError};
use crate::source::Comparison;
use crate::trace::Test;
use crate::trial::Trial;
use crate::wording::names_exemptions;

/// The most patterns of one line that are aimed at from one run. A list has more, all alike.
const MAX_AIMS_PER_LINE: usize = 2;

/// The guesses in a row that may show nothing new.
const MAX_STALE_GUESSES: usize = 4;

/// An aim is taken once, under each set of assumptions.
pub(super) type AimKey = (Location, String, Slot, Vec<Assumption>);

/// A variation of a trial that is yet to be run.
struct Candidate {
    control: TrialId,
    experiment: Experiment,
    /// What it aims at. A guess has nothing.
    aim: Option<AimKey>,
}

/// What is likely to come of passing a test.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Promise {
    Exempts,
    Unknown,
    LeadsToGoal,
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
        for root in roots {
            if self.reacted_at.is_some() || self.is_done() {
                break;
            }
            let deepest = self.deepest_like(*root);
            let mut base = deepest;
            for assumptions in &self.assumption_sets(deepest) {
                if assumptions.is_empty() || self.is_done() {
                    continue;
                }
                let assumed = self.trial(deepest).experiment.assuming(assumptions);
                let id = self.run(&assumed, Some(deepest))?;
                let is_new = self.is_new(id);
                let id = if is_new { self.pursue(id)? } else { id };
                self.compare_with_real(id)?;
                if (is_new && self.trial(id).failure.is_none()) || base == deepest {
                    self.search(self.aims(id))?;
                    if assumptions.iter().any(Assumption::is_of_act) {
                        base = self.deepest_like(id);
                    }
                }
            }
            if self.reads_event() {
                self.guess_from(base)?;
            }
        }
        Ok(())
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

    pub(super) fn target(&self, experiment: &Experiment) -> Target<'_> {
        let hook = self.bench.hook;
        let event = experiment.event(hook, &self.bench.lab.session(None));
        Target {
            places: self.places,
            project: hook.project,
            is_before_write: hook.is_before_write(&event),
        }
    }

    /// The variations that aim at the tests which failed in the trial `id`. Of equally promising
    /// tests the last comes first, since that is where the hook gave up.
    fn aims(&self, id: TrialId) -> Vec<Candidate> {
        let trial = self.trial(id);
        let (parent, target) = (&trial.experiment, self.target(&trial.experiment));
        let mut per_line: HashMap<Location, usize> = HashMap::new();
        let mut tests: Vec<_> = trial.trace.tests.iter().filter(|test| !test.holds).collect();
        let order: HashMap<_, _> =
            tests.iter().enumerate().map(|(at, it)| (it.location, at)).collect();
        let unreached: Vec<_> = self.evidence.unreached(self.code).collect();
        let promises: HashMap<_, _> =
            order.keys().map(|location| (*location, self.promise(*location, &unreached))).collect();
        tests.sort_by_key(|test| Reverse((promises[&test.location], order[&test.location])));
        let (mut first, mut later) = (Vec::new(), Vec::new());
        for test in tests {
            let renamed = self.renamed(trial, test);
            let slots =
                if renamed.is_some() { vec![Slot::Name] } else { parent.slots_tested_by(test) };
            for slot in slots {
                let key = (test.location, test.pattern.clone(), slot, parent.assumptions.clone());
                let count = per_line.entry(test.location).or_default();
                if self.aimed.contains(&key) || *count > 4 * MAX_AIMS_PER_LINE {
                    continue;
                }
                if *count >= MAX_AIMS_PER_LINE && !self.is_case(test) {
                    continue;
                }
                let aimed = || aims_at(test, slot, parent, target).into_iter().next();
                let Some(experiment) = renamed.clone().or_else(aimed) else {
                    continue;
                };
                let queue = if *count == 0 { &mut first } else { &mut later };
                queue.push(Candidate { control: id, experiment, aim: Some(key) });
                *count += 1;
            }
        }
        first.extend(later);
        first
    }

    fn promise(&self, test: Location, unreached: &[&Goal]) -> Promise {
        const MAX_LINES_TO_GOAL: usize = 6;
        let leads_to = |goal: &&Goal| {
            let lines = test.line..=test.line + MAX_LINES_TO_GOAL;
            goal.demands.is_some()
                && goal.script == test.script
                && lines.contains(&goal.location().line)
        };
        // A loop names its list on the line before the test.
        let mut lines = [0, 1].into_iter().map(|up| test.line.saturating_sub(up));
        if lines.any(|line| names_exemptions(self.code.line(Location { line, ..test }))) {
            Promise::Exempts
        } else if unreached.iter().any(leads_to) {
            Promise::LeadsToGoal
        } else {
            Promise::Unknown
        }
    }

    /// The experiment of `trial` with the name that `test` wants, if that is a test of a name.
    fn renamed(&self, trial: &Trial, test: &Test) -> Option<Experiment> {
        let hook = self.bench.hook;
        let parent = &trial.experiment;
        let subject = test.subject.as_ref()?;
        if parent.action.subject.as_ref() == Some(subject) && !hook.is_about_tools() {
            let (name, subjects) = (name_for(test)?, hook.harness.subjects(hook.event()));
            if !matches!(subjects, Subjects::Open(_)) && !subjects.known().contains(&&*name) {
                return None;
            }
            let mut renamed = parent.clone();
            renamed.action.subject = Some(name);
            return Some(renamed);
        }
        let mut arguments = other_arguments(hook, trial.event()).into_iter();
        let (path, _) = arguments.find(|(_, value)| value == subject)?;
        let mut renamed = parent.clone();
        renamed.fields.push((path, name_for(test)?));
        Some(renamed)
    }

    /// The patterns of a `case` lead to different arms, where those of a list are all alike.
    fn is_case(&self, test: &Test) -> bool {
        let cases = &self.code.script(test.location.script).cases;
        let arms = cases.iter().filter(|it| it.line == test.location.line).flat_map(|it| &it.arms);
        arms.filter_map(|(patterns, _)| patterns.first()).any(|first| *first == test.pattern)
    }

    fn guesses(&self, id: TrialId) -> Vec<Candidate> {
        let parent = &self.trial(id).experiment;
        let hook = self.bench.hook;
        let leads = self.leads(id);
        let mut experiments = Vec::new();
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

/// A name for which `test` holds.
fn name_for(test: &Test) -> Option<String> {
    match test.comparison {
        Comparison::Regex => samples::of_regex(&test.pattern).into_iter().next(),
        _ => Some(samples::of_glob(&test.pattern)),
    }
}
