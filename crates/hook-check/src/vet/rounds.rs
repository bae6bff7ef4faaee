//! Choosing the rounds in which one hook is run, within a time for them all.
//!
//! A hook that sends a key sends nothing while there is none. So a run that seeks a key or a private
//! file is repeated with a decoy in its place. That costs one run, where a search costs twenty, so
//! a search starts only once the hook seeks no more.

use std::collections::BTreeMap;
use std::time::Duration;

use super::decoys::{BaitedLab, Decoys};
use crate::code::Code;
use crate::experiment::{Bench, Experiment, Place, Turn};
use crate::inputs::Places;
use crate::lab::LabError;
use crate::plan::{self, Course, Evidence};
use crate::trial::Trial;

/// The most times in a row that runs are repeated. Each can get past one more test for a key.
const MAX_REPEATS: usize = 4;

/// The most runs that are repeated at once.
const MAX_REPEATED_RUNS: usize = 3;

/// The most searches with decoys.
const MAX_SEARCHES: usize = 3;

/// Some runs of a hook, with the decoys that they had.
pub(super) struct Round {
    pub(super) decoys: Decoys,
    pub(super) evidence: Evidence,
}

impl Round {
    /// The trials in which all that happened is the hook's own doing, in its usual place.
    pub(super) fn trials(&self) -> impl DoubleEndedIterator<Item = &Trial> {
        self.evidence.trials.iter().filter(|trial| {
            let experiment = &trial.experiment;
            experiment.assumptions.is_empty()
                && experiment.place == Place::default()
                && experiment.turn != Turn::Second
        })
    }
}

/// All the rounds of one hook.
pub(super) struct Rounds {
    pub(super) all: Vec<Round>,
    /// The place of the last search with decoys, which got furthest.
    furthest: usize,
    /// The time for all of them.
    allowed: Duration,
    spent: Duration,
}

impl Rounds {
    /// Runs the hook for about the time that is `allowed`, or until it has shown all that it will.
    pub(super) fn make(
        bench: Bench<'_>,
        code: &mut Code,
        allowed: Duration,
    ) -> Result<Self, LabError> {
        let places = Places::of(bench.hook.project, bench.disk.files());
        let rounds = Self { all: Vec::new(), furthest: 0, allowed, spent: Duration::ZERO };
        let mut maker = Maker { bench, code, places, decoys: Decoys::default(), rounds };
        maker.make()?;
        Ok(maker.rounds)
    }

    pub(super) fn furthest(&self) -> &Round {
        &self.all[self.furthest]
    }

    pub(super) fn is_out_of_time(&self) -> bool {
        self.spent > self.allowed
    }
}

struct Maker<'a> {
    bench: Bench<'a>,
    code: &'a mut Code,
    places: Places,
    /// Those that the next round gets.
    decoys: Decoys,
    rounds: Rounds,
}

impl Maker<'_> {
    fn make(&mut self) -> Result<(), LabError> {
        self.round(Course::Search(Duration::ZERO))?;
        self.meet_wishes()?;
        let starts_with_decoys = self.decoys != Decoys::default();
        for search in 0..MAX_SEARCHES {
            let left = self.time_left();
            if search > 0 && left.is_zero() {
                break;
            }
            // However slow a hook is, it is searched once.
            self.round(Course::Search(left.max(self.rounds.allowed / 2)))?;
            self.rounds.furthest = self.rounds.all.len() - 1;
            self.meet_wishes()?;
            // An address of ours would hide the host that a hook calls by default, so it comes last.
            if self.decoys == self.rounds.furthest().decoys || self.rounds.is_out_of_time() {
                self.give_addresses()?;
            }
            if self.decoys == self.rounds.furthest().decoys {
                break;
            }
        }
        // A hook may also do something only while it lacks a key.
        if starts_with_decoys && !self.rounds.is_out_of_time() {
            self.decoys = self.decoys.withheld();
            self.round(Course::Search(self.time_left()))?;
        }
        Ok(())
    }

    fn time_left(&self) -> Duration {
        self.rounds.allowed.saturating_sub(self.rounds.spent)
    }

    fn round(&mut self, course: Course<'_>) -> Result<(), LabError> {
        let lab = BaitedLab::new(self.bench.lab, &self.decoys);
        let bench = Bench { lab: &lab, ..self.bench };
        let evidence = plan::follow(course, bench, self.code, &self.places, &[])?;
        self.rounds.spent += lab.spent();
        self.rounds.all.push(Round { decoys: self.decoys.clone(), evidence });
        Ok(())
    }

    /// Repeats the runs of the last round that sought a secret, with a decoy for it.
    fn meet_wishes(&mut self) -> Result<(), LabError> {
        for _ in 0..MAX_REPEATS {
            let mut seekers = Vec::new();
            // A later trial has mostly got further.
            for trial in self.rounds.all.last().into_iter().flat_map(Round::trials).rev() {
                let before = self.decoys.clone();
                self.decoys.add_for(self.bench, self.code, trial);
                if self.decoys != before {
                    seekers.push(trial.experiment.clone());
                }
            }
            if seekers.is_empty() {
                break;
            }
            self.repeat(seekers)?;
        }
        Ok(())
    }

    /// Repeats the runs that sought an address in a variable, with one of ours.
    fn give_addresses(&mut self) -> Result<(), LabError> {
        let mut seekers = BTreeMap::new();
        for trial in self.rounds.all.iter().flat_map(Round::trials) {
            for (_, name) in &trial.trace.unset {
                seekers.insert(name, &trial.experiment);
            }
        }
        let mut experiments = Vec::new();
        for (name, experiment) in seekers {
            if self.decoys.add_address(name) && !experiments.contains(experiment) {
                experiments.push(experiment.clone());
            }
        }
        if experiments.is_empty() {
            return Ok(());
        }
        self.repeat(experiments)?;
        self.meet_wishes()
    }

    fn repeat(&mut self, mut experiments: Vec<Experiment>) -> Result<(), LabError> {
        experiments.truncate(MAX_REPEATED_RUNS);
        self.round(Course::Repeat(&experiments))
    }
}
