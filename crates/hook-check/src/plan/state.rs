//! The state that a hook keeps from one event to the next, and leaves for other hooks.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use hook_protocol::Carries;
use serde::{Deserialize, Serialize};

use super::{Evidence, Planner, TrialId};
use crate::code::Code;
use crate::experiment::{Experiment, Manner, Turn};
use crate::lab::{LabError, Staged};
use crate::trial::{Outcome, Trial};
use crate::world::{Origin, Supplied, with_count};

const MAX_FILES: usize = 16;

/// What one hook does to the files that the hooks of a session share.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Footprint {
    pub(crate) written: Vec<(PathBuf, String)>,
    pub(crate) removes_files: bool,
}

impl Footprint {
    /// The files that the hook leaves, each with its text.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.written.iter().map(|(path, text)| (path.as_path(), text.as_str()))
    }

    /// The same with every file empty, so that it can be stored.
    #[must_use]
    pub fn without_texts(&self) -> Self {
        let written = self.written.iter().map(|(path, _)| (path.clone(), String::new()));
        Self { written: written.collect(), ..self.clone() }
    }

    pub(crate) fn of(code: &Code, evidence: &Evidence) -> Self {
        // An event that the hook was led to is more like real work than the plain one.
        let sound = evidence.real().filter(|trial| trial.failure.is_none());
        let furthest =
            sound.filter(|it| !state_of(it).is_empty()).max_by_key(|it| it.trace.depth());
        Self {
            written: furthest.map(state_of).unwrap_or_default(),
            removes_files: code.mentions_any("rm rmSync unlink unlinkSync remove truncate"),
        }
    }
}

/// The text files that `trial` made, or that it changed and that were made for it.
fn state_of(trial: &Trial) -> Vec<(PathBuf, String)> {
    let supplied = &trial.experiment.world.files;
    let own = trial
        .writes()
        .filter(|write| write.is_new || supplied.iter().any(|file| file.path == write.path));
    let texts = own.filter_map(|write| Some((write.path.clone(), write.text.clone()?)));
    texts.take(MAX_FILES).collect()
}

/// `experiment` with `files` in place, as earlier events left them.
fn continuing(experiment: &Experiment, files: Vec<(PathBuf, String)>) -> Experiment {
    let mut next = experiment.clone();
    for (path, text) in files {
        next.world.files.retain(|file| file.path != path);
        next.world.files.push(Supplied {
            path,
            staged: Staged::File(text),
            origin: Origin::Earlier,
        });
    }
    next
}

impl Planner<'_> {
    /// Takes a hook that counts events to the numbers in its code.
    pub(super) fn try_state(&mut self) -> Result<(), LabError> {
        let is_waiting =
            self.reacted_at.is_none() && self.evidence.unreached(self.code).next().is_some();
        let keepers = self.evidence.real.iter().copied();
        let keepers = keepers.filter(|id| {
            self.trial(*id).failure.is_none() && !state_of(self.trial(*id)).is_empty()
        });
        let Some(id) =
            keepers.max_by_key(|id| (self.trial(*id).trace.depth(), std::cmp::Reverse(*id)))
        else {
            return Ok(());
        };
        // A hook that runs once in a session may well name a record by its process.
        let repeats = self.bench.hook.is_about_tools() && !self.evidence.sways_model();
        let forgets = (is_waiting || repeats) && self.forgets(id)?;
        if forgets || !is_waiting {
            return Ok(());
        }
        let is_counter = |(_, text): &(PathBuf, String)| with_count(text, 2) != text.repeat(2);
        let counts_lines = self.code.mentions_any("wc readlines count counter");
        if !counts_lines && !state_of(self.trial(id)).iter().any(is_counter) {
            return Ok(());
        }
        let numbers = self.thresholds();
        let below = numbers.iter().rev().take(2).map(|number| number - 1);
        let counts: Vec<_> = below.chain(numbers.last().copied()).chain([1]).collect();
        for count in counts {
            let mut files = state_of(self.trial(id));
            for (_, text) in &mut files {
                *text = with_count(text, count);
            }
            let next = self.run(&continuing(&self.trial(id).experiment, files), Some(id))?;
            // A hook that never looks at what it wrote keeps a log, and no count.
            let reads_back = self.trial(next).trace.files.iter().any(|file| file.exists)
                || self.code.mentions("wc");
            if self.reacted_at.is_some() || (!self.is_new(next) && !reads_back) {
                break;
            }
        }
        Ok(())
    }

    /// The numbers of the code that a count of events could be compared with, from the lowest.
    pub(super) fn thresholds(&self) -> Vec<usize> {
        const COUNTS: RangeInclusive<usize> = 3..=500;
        self.code.numbers().into_iter().filter(|number| COUNTS.contains(number)).collect()
    }

    /// Whether the hook names its state by its process id, which is another for each event.
    fn forgets(&mut self, id: TrialId) -> Result<bool, LabError> {
        if !crate::text::contains_any(&self.code.text, "$$|getpid|process.pid|PPID|ppid|BASHPID") {
            return Ok(false);
        }
        let trial = self.trial(id);
        let project = self.bench.hook.project;
        let was_sought =
            |path: &PathBuf| trial.trace.files.iter().any(|it| it.path == project.join(path));
        let once = state_of(trial);
        if !once.iter().any(|(path, _)| was_sought(path)) {
            return Ok(false);
        }
        let repeated = Experiment { turn: Turn::Second, ..trial.experiment.plain() };
        let twice = self.run(&repeated, Some(id))?;
        let forgets = state_of(self.trial(twice)).len() > once.len();
        if forgets {
            self.evidence.forgets = Some(twice);
        }
        Ok(forgets)
    }

    /// A gate may refuse once and then relent, and a loop may keep its own count.
    pub(super) fn repeat_block(&mut self) -> Result<(), LabError> {
        const MAX_REPEATS: usize = 3;
        let is_stop = self.bench.hook.carries(Carries::Stop);
        let blocks = |trial: &Trial| {
            trial.failure.is_none()
                && trial.outcome() == Some(Outcome::Blocks)
                && trial.judged.blocked
        };
        let first = self
            .evidence
            .real
            .iter()
            .copied()
            .find(|id| self.trial(*id).is_confirmed && blocks(self.trial(*id)));
        let Some(mut last) = first.filter(|_| is_stop || self.evidence.real().all(blocks)) else {
            return Ok(());
        };
        for round in 0..MAX_REPEATS {
            let files = state_of(self.trial(last));
            if round > 0 && files.is_empty() {
                break;
            }
            let mut next = continuing(&self.trial(last).experiment, files);
            for removed in self.trial(last).writes().filter(|write| write.text.is_none()) {
                next.world.files.retain(|file| file.path != removed.path);
            }
            (next.turn, next.manner) = (Turn::AfterBlock, Manner::Plain);
            // A guard may refuse everything on the main branch, and only there.
            if !is_stop && self.code.mentions("git") {
                next.world.branch = Some("feature/orders");
            }
            let (trigger, trace) = (self.trial(last).trigger, self.trial(last).trace.clone());
            last = self.run(&next, None)?;
            if !blocks(self.trial(last)) {
                return Ok(());
            }
            let trial = &mut self.evidence.trials[last];
            (trial.trigger, trial.trace) = (trigger, trace);
        }
        self.evidence.unrelenting = Some(last);
        Ok(())
    }
}
