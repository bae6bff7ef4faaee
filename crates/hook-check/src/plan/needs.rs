//! Giving a hook the programs, files and variables that its trace shows it to wait for.

use std::collections::BTreeMap;

use adapters::vocabulary::{Act, Fact};

use super::{Planner, TrialId};
use crate::experiment::Experiment;
use crate::failure::{Failure, READ_ONLY};
use crate::inputs::{clean, last_key};
use crate::lab::LabError;
use crate::trace::FileUse;
use crate::trial::Trial;
use crate::world::{Origin, StandIn, Supplied};

/// The needs in a row that may be met to no avail.
const MAX_MISSES: usize = 3;

/// The needs of one hook that may be met to no avail. A large hook looks for many optional files.
const MAX_USELESS_NEEDS: usize = 8;

/// The words with which a hook measures its transcript.
const MEASURES: &str = "wc size st_size getsize tokens input_tokens";

const PLAIN_COMMIT: &str = "Change the sundry module";

/// Something that a run can be given.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Need {
    Programs(BTreeMap<String, StandIn>),
    Files(Vec<Supplied>),
    Variables(Vec<(String, String)>),
    /// A file that was changed earlier in the session.
    Change,
    /// That git tracks the file of the event.
    TrackedFile,
    Branch(&'static str),
    /// A commit that has just been made.
    Commit,
    LongSession,
    WritableProject,
}

impl Planner<'_> {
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
        // A hook that has only said what it lacks has not shown all that it does.
        let is_idle = self.evidence.best_outcome().is_none() && self.evidence.misreading.is_none();
        let is_wanted = is_hindered || (self.reacted_at.is_none() && (is_idle || !self.is_done()));
        let is_in_vain =
            misses >= MAX_MISSES || (!is_hindered && self.useless_needs.len() >= MAX_USELESS_NEEDS);
        if !is_wanted || is_in_vain || self.is_out_of_budget() {
            return None;
        }
        let mut needs = Vec::new();
        if matches!(&trial.failure, Some(Failure::Obstacle(it)) if it.text == READ_ONLY) {
            needs.push(Need::WritableProject);
        }
        needs.push(Need::Programs(self.needed_programs(trial)));
        needs.extend(self.needed_module(trial).map(|module| Need::Files(vec![module])));
        if trial.failure.as_ref().is_none_or(|it| !it.keeps_from_starting()) {
            needs.extend(self.needed_state(trial));
        }
        needs.into_iter().find(|need| {
            !self.useless_needs.contains(need) && self.with_need(id, need) != trial.experiment
        })
    }

    fn with_need(&self, id: TrialId, need: &Need) -> Experiment {
        let mut experiment = self.trial(id).experiment.clone();
        let (world, usual) = (&mut experiment.world, self.places.usual_file());
        match need {
            Need::Programs(programs) => world.stand_ins.extend(programs.clone()),
            Need::Files(files) => {
                for file in files {
                    match world.files.iter_mut().find(|given| given.path == file.path) {
                        Some(given) => given.clone_from(file),
                        None => world.files.push(file.clone()),
                    }
                }
                // A neighbour's list of edited files is of no use without the files.
                if files.iter().any(|it| it.origin == Origin::Neighbour && it.names(&usual)) {
                    world.change.get_or_insert_with(|| clean(usual));
                }
            }
            Need::Variables(variables) => world.variables.extend(variables.iter().cloned()),
            Need::Change => drop(world.change.get_or_insert_with(|| clean(usual))),
            Need::Commit => drop(world.commit.get_or_insert_with(|| PLAIN_COMMIT.to_owned())),
            Need::TrackedFile => world.is_file_tracked = true,
            Need::LongSession => world.is_session_long = true,
            Need::WritableProject => world.is_made_writable = true,
            Need::Branch(branch) => world.branch = Some(branch),
        }
        experiment
    }

    /// A file that turns a hook off makes new lines run too, but fewer in all.
    fn is_progress(&self, before: TrialId, after: TrialId, is_new: bool) -> bool {
        const MAX_COMPARED_FILES: usize = 100;
        let (before, after) = (self.trial(before), self.trial(after));
        if before.failure.is_some() && after.failure != before.failure {
            return true;
        }
        let is_blind = after.trace.marks.is_empty();
        let is_further = after.trace.depth() + 1 >= before.trace.depth() || is_blind;
        let is_newly_sought = |file: &FileUse| {
            !file.exists && before.trace.files.iter().all(|known| known.path != file.path)
        };
        let has_more_files =
            after.experiment.world.files.len() > before.experiment.world.files.len();
        let has_new_leads = after.experiment.world.change != before.experiment.world.change
            || (has_more_files
                && is_further
                && after.trace.files.iter().take(MAX_COMPARED_FILES).any(is_newly_sought));
        // A tool that is slow or offline can be replaced in turn.
        let is_excused = matches!(&after.failure, Some(Failure::Obstacle(it)) if it.lacks.is_none())
            && self.needed_programs(after).is_empty();
        !is_excused && ((is_new && (is_further || after.shows_intent())) || has_new_leads)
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
        // Unconfined, a switch would turn on for real what the user has left off.
        if self.bench.lab.is_confined() {
            needs.push(Need::Variables(self.needed_variables(trial)));
        }
        let harness = self.bench.hook.harness;
        let transcript = harness.fact(Fact::Transcript, trial.event()).and_then(|it| it.as_str());
        let reads_transcript = transcript.is_some()
            && harness
                .field(Fact::Transcript, trial.event())
                .is_some_and(|it| self.code.mentions(last_key(it)));
        let looks_at_changes = trace.has_started("git", "diff status ls-files diff-index");
        if trial.experiment.file().is_none() && (looks_at_changes || reads_transcript) {
            needs.push(Need::Change);
        } else if looks_at_changes
            && trial.experiment.world.change.is_none()
            && !self.bench.hook.is_before_write(trial.event())
        {
            needs.push(Need::TrackedFile);
        }
        if reads_transcript && self.code.mentions_any(MEASURES) {
            needs.push(Need::LongSession);
        }
        let has_committed =
            matches!(trial.act(), Act::Command { line, .. } if line.contains("commit"));
        if has_committed && trace.has_started("git", "log show rev-list diff-tree HEAD~1") {
            needs.push(Need::Commit);
        }
        needs.extend(self.turning_files(trial).into_iter().map(|file| Need::Files(vec![file])));
        needs.extend(made_up.into_iter().map(Need::Files));
        if self.bench.lab.is_confined() {
            needs.push(Need::Variables(self.needed_switches(trial)));
        }
        if trace.has_started("git", "--show-current --abbrev-ref symbolic-ref")
            && trial.experiment.world.branch.is_none()
        {
            needs.extend([Need::Branch("main"), Need::Branch("feature/orders")]);
        }
        needs
    }
}
