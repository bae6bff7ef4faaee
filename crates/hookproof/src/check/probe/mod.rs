//! Running one hook until it has shown what it is for, and whether it does that.

mod failure;
mod reproduce;
mod runner;
mod shared;
mod state;
mod stimulus;
mod trial;
mod twins;

use std::time::Duration;

use rayon::prelude::*;

pub(super) use self::failure::Failure;
use self::runner::Runner;
pub(super) use self::runner::Tally;
pub(super) use self::shared::{Mode, Shared};
pub(super) use self::state::{Footprint, State};
use self::stimulus::Stimulus;
pub(super) use self::trial::{Deed, Provoked, Trial};
pub(super) use self::twins::{Misreading, Twin};
use super::code::Code;
use super::rules::{self, Case};
use super::stimuli::{Act, Action, Lane, Plan, interleave};
use crate::pattern;
use crate::project::Hook;

/// The most provocations for a hook that stays silent.
const MAX_PROVOCATIONS: usize = 48;

/// The provocations that a hook gets even though it has shown that it works, since one of its
/// branches may still be dead.
const MIN_PROVOCATIONS: usize = 6;

/// How many runs of one hook are made at once. It is fixed, so that the set of runs is too.
const BATCH: usize = 2;

/// The time after which a hook is provoked no further, so that a slow one costs a few runs only.
const TIME_BUDGET: Duration = Duration::from_secs(30);

/// A hook that takes this long for one run is left alone once it has shown that it works.
const SLOW: Duration = Duration::from_secs(2);

/// What the runs of one hook showed.
#[derive(Debug, Default)]
pub(super) struct Evidence {
    /// Runs on events that the harness could send.
    pub(super) trials: Vec<Trial>,
    /// A run in a project whose path has a space, if that broke the hook.
    pub(super) spaced: Option<Twin>,
    /// A run after the agent has changed directory, if that broke the hook.
    pub(super) moved: Option<Twin>,
    /// A run of a plugin's hook in another project, if it lost its script there.
    pub(super) installed: Option<Trial>,
    /// A run on an event that the harness never sends, if only that made the hook react.
    pub(super) misreading: Option<Misreading>,
    /// A run on a tool that the matcher shuts out, if only that made the hook react.
    pub(super) shut_out: Option<Trial>,
    /// The last of a row of runs that all blocked, each continuing from the one before.
    pub(super) unrelenting: Option<Trial>,
    pub(super) tally: Tally,
    /// Why the runs could not be made.
    pub(super) error: Option<String>,
}

impl Evidence {
    /// The trials in which the hook ran to its end as it was written.
    pub(super) fn sound_trials(&self) -> impl Iterator<Item = &Trial> {
        self.trials.iter().filter(|trial| trial.failure.is_none())
    }

    /// Whether the hook ran, and neither failed nor did nor reacted to anything.
    pub(super) fn is_inert(&self) -> bool {
        let is_inert = |trial: &Trial| {
            trial.failure.is_none() && trial.provoked.is_none() && trial.deed().is_none()
        };
        !self.trials.is_empty() && self.trials.iter().all(is_inert)
    }

    /// Whether the hook was seen to do anything of use.
    pub(super) fn shows_a_deed(&self) -> bool {
        self.sound_trials().any(|trial| trial.deed().is_some())
    }

    /// Whether the hook was seen to change what the model does or knows.
    pub(super) fn sways_model(&self) -> bool {
        self.sound_trials().any(|trial| !trial.is_idle())
    }

    /// The last trial, if nothing in any event made the hook react.
    pub(super) fn last_if_deaf(&self) -> Option<&Trial> {
        self.trials.last().filter(|_| self.trials.iter().all(|trial| trial.provoked.is_none()))
    }
}

pub(super) fn gather(hook: Hook<'_>, code: &Code, shared: &Shared<'_>, state: &State) -> Evidence {
    let runner = Runner::new(hook, code, shared, state);
    let plan = Plan::new(hook, code, shared.examples());
    let mut probe = Probe {
        hook,
        code,
        runner: &runner,
        lanes: plan.lanes(),
        plan: &plan,
        state,
        evidence: Evidence::default(),
    };
    let error = probe.run().err().map(|error| format!("it could not be run: {error:#}"));
    Evidence { tally: runner.tally(), error, ..probe.evidence }
}

struct Probe<'a> {
    hook: Hook<'a>,
    code: &'a Code,
    runner: &'a Runner<'a>,
    plan: &'a Plan<'a>,
    state: &'a State,
    lanes: Vec<Lane>,
    evidence: Evidence,
}

impl Probe<'_> {
    fn run(&mut self) -> anyhow::Result<()> {
        let baselines = self
            .lanes
            .iter()
            .map(|lane| lane.baseline.clone())
            .filter(|action| self.runner.admits(action));
        self.evidence.trials = self.run_all(&baselines.collect::<Vec<_>>())?;
        // The hook was silent without the state, so that is what it reacts to.
        for trial in self.evidence.trials.iter_mut().filter(|_| !self.state.files.is_empty()) {
            trial.provoked = (!trial.is_quiet()).then_some(Provoked::State);
        }
        let is_stuck = |trial: &Trial| trial.failure.as_ref().is_some_and(Failure::ends_probing);
        if self.evidence.trials.is_empty() || !self.evidence.trials.iter().all(is_stuck) {
            self.provoke()?;
        }
        self.compare_twins()
    }

    fn run_all(&self, actions: &[Action]) -> anyhow::Result<Vec<Trial>> {
        actions.par_iter().map(|action| self.runner.run(Stimulus::of(action))).collect()
    }

    /// The provocations of all lanes, taking turns. File tools share their bait, so all but the
    /// first get most of their turns last.
    fn queue(&self) -> Vec<Action> {
        const EARLY_TURNS: usize = 2;
        const LATE_TURNS: usize = 8;
        let (mut early, mut late, mut has_file_lane) = (Vec::new(), Vec::new(), false);
        for lane in &self.lanes {
            let admitted = lane.provocations.iter().filter(|action| self.runner.admits(action));
            let mut actions: Vec<_> = admitted.take(MAX_PROVOCATIONS).cloned().collect();
            if matches!(lane.baseline.act, Act::File { .. })
                && std::mem::replace(&mut has_file_lane, true)
            {
                late.push(actions.split_off(EARLY_TURNS.min(actions.len())));
            }
            early.push(actions);
        }
        let early = interleave(early).into_iter().take(MAX_PROVOCATIONS - LATE_TURNS);
        early.chain(interleave(late).into_iter().take(LATE_TURNS)).collect()
    }

    fn provoke(&mut self) -> anyhow::Result<()> {
        let queue = self.queue();
        for (round, batch) in queue.chunks(BATCH).enumerate() {
            let mut stands_out = false;
            for mut trial in self.run_all(batch)? {
                self.explain(&mut trial)?;
                stands_out |= trial.provoked.is_some() || trial.failure.is_some();
                self.evidence.trials.push(trial);
            }

            let has_shown_enough =
                (self.is_slow() || (round + 1) * BATCH >= MIN_PROVOCATIONS) && self.has_answer();
            if has_shown_enough
                || (stands_out && self.is_condemned())
                || self.runner.tally().busy > TIME_BUDGET
            {
                break;
            }
        }
        Ok(())
    }

    /// Finds what in its stimulus made the hook react, if it did.
    fn explain(&mut self, trial: &mut Trial) -> anyhow::Result<()> {
        let subject = &trial.action().subject.clone();
        let is_control = |other: &&mut Trial| {
            other.action().subject == *subject
                && self.lanes.iter().any(|lane| lane.baseline == *other.action())
        };
        let Some(baseline) = self.evidence.trials.iter_mut().find(is_control) else {
            trial.provoked = (!trial.is_quiet()).then_some(Provoked::Condition);
            return Ok(());
        };
        if trial.response == baseline.response {
            return Ok(());
        }
        let cause = if matches!(trial.action().act, Act::File { .. }) {
            Provoked::Path
        } else {
            Provoked::Words
        };
        if trial.is_quiet() {
            // A guard with a list of what it allows objects to the plain event instead.
            baseline.provoked.get_or_insert(cause);
            return Ok(());
        }
        trial.provoked = Some(cause);
        let is_explained =
            self.evidence.trials.iter().any(|other| other.provoked == Some(Provoked::Content));
        if let Some(act) = trial.action().act.cleaned().filter(|_| {
            !is_explained
                && trial.failure.is_none()
                && trial.run.script.elapsed < SLOW
                && (trial.event.tool_name().is_none() || trial.deed() != Some(Deed::Blocks))
        }) {
            let clean = self.runner.run(Stimulus::of(&trial.action().with(act)))?;
            if clean.response == trial.response {
                *trial = Trial { provoked: Some(cause), ..clean };
            } else {
                trial.provoked = Some(Provoked::Content);
                // Flaws can cut a hook's work short, so only a clean file shows how long it takes.
                self.evidence.trials.extend(clean.failure.is_some().then_some(clean));
            }
        }
        Ok(())
    }

    /// Whether the hook has done the most that its text suggests it can.
    fn has_answer(&self) -> bool {
        let can_speak =
            pattern!(r"exit\W{0,2}[12]|deny|block|Context|stderr|>&2|echo|print|console\.|puts")
                .is_match(&self.code.text);
        let mut deeds =
            self.evidence.sound_trials().filter_map(|trial| Some((trial.deed()?, trial.provoked)));
        deeds.any(|(deed, provoked)| {
            !can_speak
                || (deed <= Deed::Tells
                    && (provoked.is_some() || self.hook.row().is_none_or(|row| row.gate.is_none())))
        })
    }

    fn is_slow(&self) -> bool {
        self.evidence.trials.iter().any(|trial| trial.run.script.elapsed > SLOW)
    }

    fn is_condemned(&self) -> bool {
        rules::condemns(&Case {
            hook: self.hook,
            code: self.code,
            state: self.state,
            evidence: &self.evidence,
        })
    }
}
