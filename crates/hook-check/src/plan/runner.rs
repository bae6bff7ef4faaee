//! Making one run, and saying what stands out in it.

use hook_protocol::Roots;

use super::{Planner, TrialId};
use crate::experiment::{Experiment, Manner, Place, Turn};
use crate::failure::{Diagnosis, Failure};
use crate::goals::goals;
use crate::lab::LabError;
use crate::trace::{Reading, Trace};
use crate::trial::{Trial, Trigger};

/// The variables that every process has.
const USUAL_VARIABLES: &str = "HOME PATH PWD OLDPWD USER LOGNAME SHELL TMPDIR LANG IFS RANDOM \
    SECONDS LINENO PPID UID EUID OSTYPE HOSTNAME PIPESTATUS FUNCNAME REPLY OPTARG OPTIND";

impl Planner<'_> {
    /// Whether the harness would start the hook for `experiment`.
    pub(super) fn admits(&self, experiment: &Experiment) -> bool {
        let hook = self.bench.hook;
        let session = self.bench.lab.session(None);
        let event = experiment.event(hook, &session);
        let roots = Roots::new(Some(session.project), Some(session.home));
        hook_delivery::select(&event, [&hook.config.handler], hook.facts(), &roots)[0].runs
    }

    /// Runs `experiment`, which is a variation of the trial `control`.
    pub(super) fn run(
        &mut self,
        experiment: &Experiment,
        control: Option<TrialId>,
    ) -> Result<TrialId, LabError> {
        let mut experiment = experiment.clone();
        for (program, stand_in) in &self.stand_ins {
            experiment.world.stand_ins.entry(program.clone()).or_insert_with(|| stand_in.clone());
        }
        if let Some(known) = self.made.get(&experiment) {
            return Ok(*known);
        }
        let id = self.evidence.trials.len();
        let mut trial = self.make(&experiment, None)?;
        trial.control = control;
        trial.trigger = self.trigger_of(&trial);
        if let Some(control) = control.filter(|_| trial.is_quiet() && trial.failure.is_none()) {
            // A guard with a list of what it allows objects to the plain event instead.
            let control = &mut self.evidence.trials[control];
            if !control.is_quiet() && control.experiment.world == experiment.world {
                control.trigger.get_or_insert(Trigger::Default);
            }
        }
        let is_real = experiment.assumptions.is_empty()
            && experiment.place == Place::default()
            && experiment.turn == Turn::First
            && experiment.manner == Manner::Traced
            && self.admits(&experiment);
        self.evidence.trials.push(trial);
        self.made.insert(experiment, id);
        if is_real {
            self.evidence.real.push(id);
            // A control run may turn out to be a reaction only now.
            if self.reacted_at.is_none() && self.evidence.real().any(|it| self.is_reaction(it)) {
                self.reacted_at = Some(self.evidence.runs);
            }
        }
        Ok(id)
    }

    /// Makes a run. One without probes takes its `trace` from an earlier one.
    pub(super) fn make(
        &mut self,
        experiment: &Experiment,
        trace: Option<Trace>,
    ) -> Result<Trial, LabError> {
        let bench = self.bench;
        let setup = experiment.set_up(bench, self.code);
        let mut run = bench.lab.run(&setup)?;
        self.evidence.runs += if experiment.turn == Turn::Second { 2 } else { 1 };
        self.busy += run.elapsed;
        let mut trace =
            trace.unwrap_or_else(|| Reading::trace(self.code, bench.disk, &setup, &run));
        trace.unset.retain(|(_, name)| {
            let is_given = setup.variables.iter().any(|(given, _)| given == name);
            let is_usual = crate::text::is_among(name, USUAL_VARIABLES) || name.starts_with("BASH");
            !is_given && !is_usual && !bench.lab.sets_variable(name, &setup.event)
        });
        run.log = String::new();
        if self.code.scripts.len() != self.known_scripts {
            self.known_scripts = self.code.scripts.len();
            self.evidence.goals = goals(bench.hook, self.code);
        }
        let mut trial = Trial::new(bench.hook, experiment.clone(), setup, run, trace);
        let diagnosis = Diagnosis { bench, code: self.code, trial: &trial }.failure();
        if let Some((failure, location)) = diagnosis {
            (trial.failure, trial.failed_at) = (Some(failure), location);
        }
        // The probes and the other hooks take time too, so only a run alone can miss a deadline.
        if matches!(trial.failure, Some(Failure::TimedOut(_))) && experiment.manner != Manner::Timed
        {
            let timed = Experiment { manner: Manner::Timed, ..experiment.clone() };
            trial = self.make(&timed, Some(trial.trace))?;
            trial.experiment = experiment.clone();
        }
        trial.is_confirmed |= experiment.manner != Manner::Traced;
        Ok(trial)
    }

    fn trigger_of(&self, trial: &Trial) -> Option<Trigger> {
        let control = self.evidence.control_of(trial);
        if trial.is_quiet() && trial.trace.exits.iter().all(|(_, code)| *code == 0) {
            return None;
        }
        if trial.failed_tool().is_some() {
            return Some(Trigger::Failure);
        }
        let Some(control) = control else {
            let is_chosen = self.bench.hook.has_condition() || self.is_beyond_plain(trial);
            return is_chosen.then_some(Trigger::Condition);
        };
        let (own, other) = (&trial.experiment, &control.experiment);
        if trial.responds_as(control) && trial.trace.exits == control.trace.exits {
            control.trigger.filter(|trigger| *trigger != Trigger::Default)
        } else if other.file().is_none() && own.file().is_some() {
            Some(Trigger::State)
        } else if own.path() != other.path() {
            Some(Trigger::Path)
        } else if own.file() != other.file() {
            Some(Trigger::Content)
        } else if own.action != other.action || own.fields != other.fields {
            Some(Trigger::Words)
        } else {
            // A stand-in only lets the hook go on, so what chose its branch comes before.
            let has_other_state = !own.world.has_state_of(&other.world);
            self.cause_of_branch(control).or(has_other_state.then_some(Trigger::State))
        }
    }

    fn is_beyond_plain(&self, trial: &Trial) -> bool {
        let action = &trial.experiment.action;
        *action != crate::inputs::Action::plain(self.bench.hook, action.subject.as_deref())
    }

    /// What in the event, if anything, sets `trial` apart from the plain one.
    fn cause_of_branch(&self, trial: &Trial) -> Option<Trigger> {
        if !self.is_beyond_plain(trial) {
            None
        } else if trial.experiment.path().is_some() {
            Some(Trigger::Path)
        } else {
            Some(Trigger::Words)
        }
    }

    /// Whether the trial `id` showed anything that none before it had.
    pub(super) fn is_new(&mut self, id: TrialId) -> bool {
        let trial = &self.evidence.trials[id];
        let ending = format!("{:?} {:?} {}", trial.run.code, trial.outcome(), trial.is_quiet());
        let known = self.seen.len();
        self.seen.extend(trial.trace.marks.iter().cloned());
        self.seen.insert(crate::trace::Mark::Other(ending));
        self.seen.len() > known
    }
}
