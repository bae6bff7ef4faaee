//! Choosing the runs of one hook, each by what the runs before it showed.
//!
//! The course is the same on every machine, unless [`TIME_BUDGET`] runs out.

mod aims;
mod confirm;
mod forms;
mod gates;
mod misreading;
mod needs;
mod programs;
mod runner;
mod search;
mod state;
mod supplies;
mod suspicions;
mod tools;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::Duration;

pub(crate) use self::forms::Form;
pub use self::state::Footprint;
use crate::code::Code;
use crate::experiment::{Bench, Experiment};
use crate::failure::Failure;
use crate::goals::{Goal, goals};
use crate::inputs::{Action, Places, subjects};
use crate::lab::LabError;
use crate::tools::Purpose;
use crate::trace::Mark;
use crate::trial::{Outcome, Trial};
use crate::world::{StandIn, World};

/// The most runs in which a hook is searched for what it reacts to.
const MAX_SEARCH_RUNS: usize = 20;

/// The runs that aim at a hook's other sites, once it has been seen to react.
const MAX_FURTHER_RUNS: usize = 3;

/// The time after which a hook is searched no further, so that a slow one costs a few runs only.
pub const TIME_BUDGET: Duration = Duration::from_secs(45);

/// The index of a trial in [`Evidence::trials`].
type TrialId = usize;

/// Two runs that differ in one thing.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pair {
    /// The run that shows the fault.
    pub(crate) faulty: TrialId,
    /// The run that lacks its cause.
    pub(crate) control: TrialId,
}

/// What the runs of one hook showed.
#[derive(Debug, Default)]
pub(crate) struct Evidence {
    /// Every run. Those that the harness could really bring about are the `real` ones.
    pub(crate) trials: Vec<Trial>,
    real: Vec<TrialId>,
    pub(crate) goals: Vec<Goal>,
    /// A space in the project's path breaks the hook.
    pub(crate) spaced: Option<Pair>,
    /// A change of directory breaks it.
    pub(crate) moved: Option<Pair>,
    /// It is a plugin's, and loses its script in another project.
    pub(crate) installed: Option<TrialId>,
    /// It reacts only once its assumptions are made true, which they are in the control.
    pub(crate) misreading: Option<Pair>,
    /// It reacts only to a tool that its matcher shuts out.
    pub(crate) shut_out: Option<TrialId>,
    /// The last of a row of runs that all blocked, each continuing from the one before.
    pub(crate) unrelenting: Option<TrialId>,
    /// It does not react to another form of what it reacts to in the control.
    pub(crate) missed_form: Option<(Form, Pair)>,
    /// It refuses a harmless idiom.
    pub(crate) refused_idiom: Option<TrialId>,
    /// It approves a call that it can know nothing of.
    pub(crate) approves_anything: Option<TrialId>,
    /// It objects to a tool's word of success, and not to a silent tool.
    pub(crate) objects_to_success: Option<Pair>,
    /// It got an event twice, and kept its count in two files.
    pub(crate) forgets: Option<TrialId>,
    pub(crate) runs: usize,
}

impl Evidence {
    /// The runs on events that the harness could send, in the usual place.
    pub(crate) fn real(&self) -> impl Iterator<Item = &Trial> + Clone {
        self.real.iter().map(|id| &self.trials[*id])
    }

    /// The real runs that a run without probes has borne out.
    pub(crate) fn confirmed(&self) -> impl Iterator<Item = &Trial> + Clone {
        self.real().filter(|trial| trial.is_confirmed)
    }

    /// The confirmed runs in which the hook ran to its end as it was written.
    pub(crate) fn sound(&self) -> impl Iterator<Item = &Trial> + Clone {
        self.confirmed().filter(|trial| trial.failure.is_none())
    }

    pub(crate) fn control_of(&self, trial: &Trial) -> Option<&Trial> {
        Some(&self.trials[trial.control?])
    }

    /// The most that it did in a real run without failing.
    pub(crate) fn best_outcome(&self) -> Option<Outcome> {
        self.real().filter(|trial| trial.failure.is_none()).filter_map(Trial::outcome).min()
    }

    /// The least that it must be seen to do.
    pub(crate) fn demanded(&self) -> Option<Outcome> {
        self.goals.iter().filter_map(|goal| goal.demands).min()
    }

    /// Whether it was seen to change what the model does or knows.
    pub(crate) fn sways_model(&self) -> bool {
        self.best_outcome().is_some_and(|outcome| outcome <= Outcome::Tells)
    }

    /// Whether something in an event made it react.
    pub(crate) fn reacts(&self) -> bool {
        self.real().any(|it| it.failure.is_none() && it.trigger.is_some() && it.shows_intent())
    }

    /// The goals that no real run has reached.
    pub(crate) fn unreached<'a>(&'a self, code: &'a Code) -> impl Iterator<Item = &'a Goal> {
        self.goals.iter().filter(|goal| !self.real().any(|trial| goal.is_reached_in(trial, code)))
    }
}

/// Which runs of a hook are made.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Course<'a> {
    /// All that a verdict needs.
    Whole,
    /// The first event, and for this long a search for what else the hook does.
    Search(Duration),
    /// Just these.
    Repeat(&'a [Experiment]),
}

/// Runs the hook until it has shown what it is for, and whether it does that.
pub(crate) fn gather(
    bench: Bench<'_>,
    code: &mut Code,
    places: &Places,
    neighbours: &[&Footprint],
) -> Result<Evidence, LabError> {
    follow(Course::Whole, bench, code, places, neighbours)
}

/// Makes the runs of `course`.
pub(crate) fn follow(
    course: Course<'_>,
    bench: Bench<'_>,
    code: &mut Code,
    places: &Places,
    neighbours: &[&Footprint],
) -> Result<Evidence, LabError> {
    let evidence = Evidence { goals: goals(bench.hook, code), ..Evidence::default() };
    let mut planner = Planner {
        known_scripts: code.scripts.len(),
        bench,
        code,
        places,
        neighbours,
        evidence,
        made: HashMap::new(),
        seen: BTreeSet::new(),
        aimed: HashSet::new(),
        stand_ins: BTreeMap::new(),
        useless_needs: Vec::new(),
        reacted_at: None,
        busy: Duration::ZERO,
        budget: if let Course::Search(time) = course { time.min(TIME_BUDGET) } else { TIME_BUDGET },
    };
    if let Course::Repeat(experiments) = course {
        for experiment in experiments {
            planner.run(experiment, None)?;
        }
    } else {
        planner.plan(course)?;
    }
    Ok(planner.evidence)
}

struct Planner<'a> {
    bench: Bench<'a>,
    code: &'a mut Code,
    places: &'a Places,
    neighbours: &'a [&'a Footprint],
    evidence: Evidence,
    /// No experiment is made twice.
    made: HashMap<Experiment, TrialId>,
    seen: BTreeSet<Mark>,
    aimed: HashSet<aims::AimKey>,
    /// The stand-ins that have proved to be needed, which every later run gets.
    stand_ins: BTreeMap<String, StandIn>,
    useless_needs: Vec<needs::Need>,
    /// How many runs had been made when the hook first did what it is for.
    reacted_at: Option<usize>,
    known_scripts: usize,
    busy: Duration,
    budget: Duration,
}

impl Planner<'_> {
    fn plan(&mut self, course: Course<'_>) -> Result<(), LabError> {
        self.stand_ins = self.launchers_to_replace();
        self.stand_ins.extend(self.installers_to_replace());
        let mut roots = Vec::new();
        for subject in subjects(self.bench.hook, self.code) {
            let action = Action::plain(self.bench.hook, subject.as_deref());
            if roots.is_empty() || self.needs_another_subject(&action) {
                roots.extend(self.start_from(&Experiment::new(action, World::default()))?);
            }
        }
        if roots.is_empty() {
            return Ok(());
        }
        if !self.is_stuck() {
            self.try_relative_paths()?;
            self.search_blindly(&roots)?;
            self.try_state()?;
        }
        if !matches!(course, Course::Whole) {
            return Ok(());
        }
        if !self.is_stuck() {
            self.look_for_misreadings()?;
            self.shrink()?;
        }
        self.confirm()?;
        if self.is_stuck() {
            return Ok(());
        }
        if self.busy <= self.budget {
            self.try_other_tools()?;
            self.try_forms()?;
        }
        self.repeat_block()
    }

    fn trial(&self, id: TrialId) -> &Trial {
        &self.evidence.trials[id]
    }

    /// Whether a hook that gets other kinds of event too should be tried on that of `action`.
    fn needs_another_subject(&self, action: &Action) -> bool {
        let kind = std::mem::discriminant(&action.act);
        let is_named = action.subject.as_deref().is_some_and(|it| self.code.mentions(it));
        let is_like_another =
            self.evidence.real().any(|it| std::mem::discriminant(it.act()) == kind);
        // A guard of both commands and files is two guards, of which one may be dead.
        let is_second_job = is_named && !is_like_another && !self.is_out_of_budget();
        let is_wanted = is_second_job || (!self.is_done() && (is_named || !is_like_another));
        !self.is_stuck() && self.reads_event() && is_wanted
    }

    fn reads_event(&self) -> bool {
        self.code.is_opaque()
            || self.code.mentions_any("stdin read")
            || self.evidence.trials.iter().any(|trial| {
                let starts_unknown = trial.trace.tools().any(|(_, start)| !start.is_stand_in);
                trial.trace.reads_event() || trial.trace.marks.is_empty() || starts_unknown
            })
    }

    /// Whether every real run failed in a way that no other event would get past.
    fn is_stuck(&self) -> bool {
        self.evidence.real().all(|trial| match &trial.failure {
            Some(Failure::TimedOut(_)) => true,
            Some(Failure::Obstacle(obstacle)) => {
                obstacle.code != crate::ReasonCode::NeedsNetwork && !trial.trace.reads_event()
            }
            Some(Failure::ScriptError(_)) => {
                !trial.trace.reads_event() && trial.trace.unset.is_empty()
            }
            Some(Failure::MissingScript(_)) => {
                !trial.is_success() || trial.trace.tests.iter().all(|test| test.holds)
            }
            Some(failure) => failure.keeps_from_starting(),
            None => false,
        })
    }

    /// Whether `trial` shows the hook doing, or trying to do, what it is for.
    fn is_reaction(&self, trial: &Trial) -> bool {
        let outcome = trial.outcome().filter(|_| trial.failure.is_none());
        let demanded = self.evidence.demanded();
        let is_enough = outcome.zip(demanded).is_some_and(|(outcome, least)| outcome <= least);
        // A guard that refuses the plain event has yet to show what it lets through.
        let is_plain_refusal = outcome == Some(Outcome::Blocks)
            && trial.trigger.is_none()
            && !self.bench.hook.carries(hook_protocol::Carries::Stop);
        let is_lost_reaction = trial.trigger.is_some()
            && trial.shows_intent()
            && trial.is_idle()
            && !matches!(trial.failure, Some(Failure::Obstacle(_)));
        (is_enough && !is_plain_refusal)
            || (is_lost_reaction && demanded != Some(Outcome::Asks))
            || (demanded.is_none() && outcome.is_some_and(|outcome| outcome <= Outcome::Acts))
            || (trial.failure.is_none()
                && trial.failed_tool().is_some_and(|(tool, _)| tool.purpose() == Purpose::Checks))
            || self.has_tried_to_refuse(trial)
    }

    fn has_tried_to_refuse(&self, trial: &Trial) -> bool {
        let mut refusals =
            self.evidence.goals.iter().filter(|it| it.demands == Some(Outcome::Asks));
        trial.trigger.is_some() && refusals.any(|goal| goal.is_reached_in(trial, self.code))
    }

    /// Whether more runs are unlikely to show anything.
    fn is_done(&self) -> bool {
        let evidence = &self.evidence;
        let is_all_reached = evidence.unreached(self.code).next().is_none();
        // A hook that tests its event may print something else for another.
        let is_log =
            |trial: &Trial| !trial.is_quiet() && trial.trace.tests.iter().all(|it| it.holds);
        let only_logs = evidence.best_outcome().is_some() || evidence.real().any(is_log);
        let is_satisfied = match self.reacted_at {
            Some(runs) => is_all_reached || evidence.runs >= runs + MAX_FURTHER_RUNS,
            None => is_all_reached && only_logs && evidence.demanded().is_none(),
        };
        is_satisfied || evidence.misreading.is_some() || self.is_out_of_budget()
    }

    fn is_out_of_budget(&self) -> bool {
        self.evidence.runs >= MAX_SEARCH_RUNS || self.busy > self.budget
    }
}
