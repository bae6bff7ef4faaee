//! Choosing which of the tests that failed in a run to pass next.

use std::cmp::Reverse;
use std::collections::HashMap;

use adapters::Subjects;
use adapters::vocabulary::Fact;

use super::search::Candidate;
use super::{Planner, TrialId};
use crate::assumption::Assumption;
use crate::code::Location;
use crate::experiment::{Experiment, other_arguments};
use crate::goals::Goal;
use crate::inputs::{Slot, Target, aims_at, samples};
use crate::source::Comparison;
use crate::trace::Test;
use crate::trial::Trial;
use crate::wording::names_exemptions;

/// The most patterns of one line that are aimed at from one run. A list has more, all alike.
const MAX_AIMS_PER_LINE: usize = 2;
const MAX_AIMS_PER_CASE: usize = 9;

/// An aim is taken once, under each set of assumptions.
pub(super) type AimKey = (Location, String, Slot, Vec<Assumption>);

/// What is likely to come of passing a test.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Promise {
    Exempts,
    Unknown,
    LeadsToGoal,
}

impl Planner<'_> {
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
    pub(super) fn aims(&self, id: TrialId) -> Vec<Candidate> {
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
                if self.aimed.contains(&key) || *count >= MAX_AIMS_PER_CASE {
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

    /// The experiments of `trial` in which a name that the hook read, such as that of an agent, is
    /// one of the `leads`.
    pub(super) fn with_names(&self, trial: &Trial, leads: &[&str]) -> Vec<Experiment> {
        const MAX_NAMES: usize = 2;
        let hook = self.bench.hook;
        let was_read = |path: &str| trial.trace.fields.iter().any(|(_, read, _)| read == path);
        let mut arguments = other_arguments(hook, trial.event());
        arguments.retain(|(path, value)| was_read(path) && !value.contains(' '));
        let subject_field = hook.harness.field(Fact::Subject, trial.event());
        let has_open_subject = !hook.is_about_tools()
            && matches!(hook.harness.subjects(hook.event()), Subjects::Open(_))
            && subject_field.is_some_and(was_read);
        let is_name =
            |lead: &&&str| lead.chars().all(|it| it.is_ascii_lowercase() || "-_:".contains(it));
        let mut experiments = Vec::new();
        for name in leads.iter().filter(is_name).filter(|name| name.len() > 2).take(MAX_NAMES) {
            let mut renamed = trial.experiment.clone();
            if let Some((path, _)) = arguments.first() {
                renamed.fields.push((path.clone(), (*name).to_owned()));
            } else if has_open_subject {
                renamed.action.subject = Some((*name).to_owned());
            } else {
                break;
            }
            experiments.push(renamed);
        }
        experiments
    }

    /// The patterns of a `case` lead to different arms, where those of a list are all alike.
    fn is_case(&self, test: &Test) -> bool {
        let cases = &self.code.script(test.location.script).cases;
        let arms = cases.iter().filter(|it| it.line == test.location.line).flat_map(|it| &it.arms);
        arms.filter_map(|(patterns, _)| patterns.first()).any(|first| *first == test.pattern)
    }
}

/// A name for which `test` holds.
fn name_for(test: &Test) -> Option<String> {
    match test.comparison {
        Comparison::Regex => samples::of_regex(&test.pattern).into_iter().next(),
        _ => Some(samples::of_glob(&test.pattern)),
    }
}
