//! Repeating the runs that matter without probes, and in other places.

use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};

use adapters::vocabulary::Role;
use hook_protocol::LossCause;

use super::{Pair, Planner, TrialId};
use crate::experiment::{Experiment, Place};
use crate::failure::Failure;
use crate::lab::LabError;
use crate::tools::Purpose;
use crate::trial::{Outcome, Trial, Trigger};
use crate::wording::Tone;

/// The most runs beside the best one that are repeated.
const MAX_SUSPECTS: usize = 4;

const SPACED: &str = "my project";

/// What the harness sees of a run. A run without probes must agree in this.
type Ending = (Option<i32>, Option<Outcome>, Vec<LossCause>);

/// All that the rules tell runs apart by.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Class {
    ending: Ending,
    failure: Option<Discriminant<Failure>>,
    trigger: Option<Trigger>,
    tones: [u8; 2],
    has_trouble: bool,
}

impl Trial {
    fn seen_ending(&self) -> Ending {
        // Only the traced run knows its trigger, without which an approval is no outcome.
        let outcome = self.outcome().filter(|outcome| *outcome != Outcome::Approves);
        (self.run.code, outcome, self.losses().map(|lost| lost.cause).collect())
    }

    pub(super) fn class(&self) -> Class {
        Class {
            ending: self.seen_ending(),
            failure: self.failure.as_ref().map(discriminant),
            trigger: self.trigger,
            tones: [self.stdout(), self.stderr()].map(|text| Tone::of(text) as u8),
            has_trouble: self.has_inner_trouble(),
        }
    }

    /// Whether something failed inside the run, whatever came of that.
    fn has_inner_trouble(&self) -> bool {
        let trace = &self.trace;
        trace.exits.iter().any(|(_, code)| *code != 0 && Some(*code) != self.run.code)
            || trace
                .raised
                .iter()
                .any(|it| crate::failure::is_slip(&format!("{}: {}", it.class, it.message)))
            || self.failed_tool().is_some()
            || trace.tools().any(|(tool, _)| tool.purpose() == Purpose::PrintsFormatted)
            || trace.starts.iter().any(|it| it.words[0].ends_with("grep") && it.status > Some(1))
    }

    /// Whether a rule may have something to say of it.
    fn is_suspect(&self) -> bool {
        match &self.failure {
            Some(Failure::Obstacle(_)) => false,
            Some(_) => true,
            None => {
                let is_json = self.json.as_ref().is_some_and(|json| !json.fields().is_empty());
                let loses_words = self.losses().next().is_some()
                    && (self.trigger.is_some()
                        || self.shows_intent()
                        || self.stdout().contains('{'));
                self.has_inner_trouble()
                    || loses_words
                    || (self.is_idle() && (is_json || !self.is_success()))
                    || (self.judged.blocked && self.trigger.is_none_or(|it| it == Trigger::Default))
            }
        }
    }
}

impl Planner<'_> {
    /// Repeats the best run and one of each suspect kind.
    pub(super) fn confirm(&mut self) -> Result<(), LabError> {
        let best = self.best_trial();
        let mut suspects = self.evidence.real.clone();
        suspects.retain(|id| self.trial(*id).is_suspect() && Some(*id) != best);
        suspects.sort_by_key(|id| {
            (self.trial(*id).failure.is_none(), self.trial(*id).trigger.is_none())
        });
        let mut classes: HashSet<_> = best.iter().map(|id| self.trial(*id).class()).collect();
        suspects.retain(|id| classes.insert(self.trial(*id).class()));
        for id in suspects.into_iter().take(MAX_SUSPECTS) {
            self.confirm_trial(id)?;
        }
        if let Some(best) = best {
            self.try_other_places(best)?;
            self.try_other_project(best)?;
        }
        Ok(())
    }

    /// The real trial in which the hook did the most, with the least that was assumed.
    pub(super) fn best_trial(&self) -> Option<TrialId> {
        let sound = self.evidence.real.iter().filter(|id| self.trial(**id).failure.is_none());
        sound.copied().min_by_key(|id| {
            let trial = self.trial(*id);
            let is_chosen = trial.trigger.is_some_and(|it| it != Trigger::Default);
            let depth =
                std::cmp::Reverse(if trial.outcome().is_none() { trial.trace.depth() } else { 0 });
            (trial.outcome().is_none(), trial.outcome(), trial.rests_on_guess(), !is_chosen, depth)
        })
    }

    /// Repeats the trial `id` without probes, and returns whether it ended alike. If not, the plain
    /// run takes its place.
    pub(super) fn confirm_trial(&mut self, id: TrialId) -> Result<bool, LabError> {
        let traced = self.trial(id).clone();
        if traced.is_confirmed {
            return Ok(true);
        }
        let mut plain = self.make(&traced.experiment.plain(), Some(traced.trace.clone()))?;
        (plain.trigger, plain.control) = (traced.trigger, traced.control);
        let is_alike = plain.seen_ending() == traced.seen_ending();
        if is_alike && plain.failure.is_none() {
            (plain.failure, plain.failed_at) = (traced.failure, traced.failed_at);
        }
        // The exits in the trace are those of a run that went another way.
        if plain.run.code != traced.run.code {
            plain.trace.exits.clear();
        }
        let has_lost_effect = !is_alike
            && plain.is_idle()
            && plain.failure.as_ref().is_none_or(|it| !it.keeps_from_starting());
        plain.experiment = traced.experiment;
        self.evidence.trials[id] = plain;
        if has_lost_effect {
            self.try_without_escapes(id)?;
        }
        Ok(is_alike)
    }

    /// One run with a space in the path and in a subdirectory confirms most hooks.
    fn try_other_places(&mut self, best: TrialId) -> Result<(), LabError> {
        let hook = self.bench.hook;
        // A harness that names the project reads its config where it starts, which is the root.
        let starts_in_root = hook.role() == Some(Role::SessionStart)
            && (hook.project_variable().is_some() || hook.plugin_root().is_some());
        let stays_in_root = starts_in_root
            || self.trial(best).experiment.world.has_relative_reference()
            || hook.harness.protocol.has(hook_protocol::Convention::RunsInProjectRoot);
        let is_free = |name: &&str| {
            self.bench
                .disk
                .kind(&hook.project.join(name))
                .is_none_or(|it| it == crate::lab::FileKind::Directory)
        };
        let subdirectory =
            ["src", "docs", "lib"].into_iter().find(is_free).filter(|_| !stays_in_root);
        let spaced = Place { project_name: Some(SPACED), ..Place::default() };
        let both = self.run_in(best, Place { subdirectory, ..spaced })?;
        let is_alike = self.trial(both).seen_ending() == self.trial(best).seen_ending();
        if is_alike && self.trial(both).failure.is_none() {
            self.evidence.trials[best].is_confirmed = true;
            return Ok(());
        }
        self.confirm_trial(best)?;
        if !self.is_worse(both, best) {
            return Ok(());
        }
        let mut in_spaced = both;
        if subdirectory.is_some() {
            let moved = self.run_in(best, Place { subdirectory, ..Place::default() })?;
            if self.is_worse(moved, best) {
                self.evidence.moved = Some(Pair { faulty: moved, control: best });
                in_spaced = self.run_in(best, spaced)?;
            }
        }
        if self.is_worse(in_spaced, best) {
            // The new name is a link, which by itself can upset a hook that compares paths.
            let linked = self.run_in(best, Place { project_name: Some("my-project"), ..spaced })?;
            if self.code.compares_raw_url() || !self.is_worse(linked, best) {
                self.evidence.spaced = Some(Pair { faulty: in_spaced, control: best });
            }
        }
        Ok(())
    }

    fn run_in(&mut self, id: TrialId, place: Place) -> Result<TrialId, LabError> {
        let ordinary = self.trial(id);
        let experiment = Experiment { place, ..ordinary.experiment.plain() };
        let (trigger, mut trace) = (ordinary.trigger, ordinary.trace.clone());
        // The hook may not get as far here as the trace did.
        trace.missing.clear();
        trace.last = None;
        let trial = self.make(&experiment, Some(trace))?;
        self.evidence.trials.push(Trial::triggered(trial, trigger));
        Ok(self.evidence.trials.len() - 1)
    }

    /// Whether the hook fails in the trial `id`, or loses the effect that it had in `ordinary`.
    fn is_worse(&self, id: TrialId, ordinary: TrialId) -> bool {
        let (trial, ordinary) = (self.trial(id), self.trial(ordinary));
        let had = ordinary
            .outcome()
            .filter(|outcome| *outcome <= Outcome::Tells || ordinary.changes_target());
        match &trial.failure {
            _ if ordinary.failure.is_some() => false,
            Some(Failure::Obstacle(_) | Failure::TimedOut(_)) => false,
            Some(_) => true,
            None if ordinary.changes_target() && ordinary.is_idle() => !trial.changes_target(),
            None => had.is_some() && trial.outcome().is_none_or(|own| Some(own) > had),
        }
    }

    /// A plugin that is checked in its own folder finds its scripts by any path. Once it is
    /// installed, it does not.
    fn try_other_project(&mut self, best: TrialId) -> Result<(), LabError> {
        let hook = self.bench.hook;
        let variable = hook.harness.vocabulary().plugin_variable;
        let names_root = variable.is_some_and(|name| self.code.text.contains(name))
            || self.code.scripts.len() == 1;
        if hook.plugin_root().is_none() || hook.is_in_front_matter() || names_root {
            return Ok(());
        }
        let place = Place {
            subdirectory: Some("another-project"),
            is_other_project: true,
            project_name: None,
        };
        let id = self.run_in(best, place)?;
        if matches!(self.trial(id).failure, Some(Failure::MissingScript(_))) {
            self.evidence.installed = Some(id);
        }
        Ok(())
    }
}
