//! Seeing what a hook does when a tool that it starts fails.

use std::path::Path;

use super::{Pair, Planner, TrialId};
use crate::experiment::Experiment;
use crate::failure::Failure;
use crate::inputs::{flawed, samples};
use crate::lab::LabError;
use crate::tools::{Purpose, Tool, all_clear};
use crate::world::{COMPLAINT_ABOUT, COMPLAINT_MARK, StandIn};

impl Planner<'_> {
    /// Makes the tools of the trial `id` fail: first for real, on a flawed file, then by stand-ins.
    pub(super) fn try_tools(&mut self, id: TrialId) -> Result<(), LabError> {
        let trial = self.trial(id);
        if trial.failure.is_some() || trial.failed_tool().is_some() || self.is_out_of_budget() {
            return Ok(());
        }
        self.compare_with_silent_tool(id)?;
        let tools = self.tools_to_fail(id);
        let is_tried = self.evidence.trials.iter().any(|other| {
            let is_alike = other.experiment.assumptions == self.trial(id).experiment.assumptions;
            is_alike
                && other.failure.is_none()
                && other
                    .failed_tool()
                    .is_some_and(|(failed, _)| tools.iter().any(|it| it.name() == failed.name()))
        });
        if tools.is_empty() || is_tried {
            return Ok(());
        }

        let experiment = self.trial(id).experiment.clone();
        let is_real = |tool: &Tool| {
            !self.trial(id).setup.stand_ins.keys().any(|key| key.contains(tool.name()))
        };
        if tools.iter().any(|tool| tool.purpose() == Purpose::Checks && is_real(tool)) {
            let flawed =
                self.run(&with_flawed_file(&experiment, &self.places.usual_file()), Some(id))?;
            let flawed = self.trial(flawed);
            if flawed.failure.is_none() && (flawed.failed_tool().is_some() || !flawed.is_idle()) {
                return Ok(());
            }
        }
        let mut failing = experiment;
        for tool in &tools {
            let has_other_use =
                self.trial(id).trace.tools().any(|(other, _)| {
                    other.name() == tool.name() && other.purpose() != tool.purpose()
                });
            let only = tool.arguments.first().filter(|_| has_other_use).cloned();
            // The tool may already have a stand-in at the path where the hook found it.
            for (key, stand_in) in &mut failing.world.stand_ins {
                if crate::text::base_name(key) == tool.name() {
                    *stand_in = StandIn::Fails(only.clone());
                }
            }
            failing.world.stand_ins.extend(self.replacing(tool, StandIn::Fails(only)));
        }
        let failed = self.run(&failing, Some(id))?;
        self.is_new(failed);
        // The branch for a failure may start a program of its own.
        let is_hindered = matches!(self.trial(failed).failure, Some(Failure::Obstacle(_)));
        let failed = if is_hindered { self.meet_needs(failed)? } else { failed };
        let failed = self.past_filter(failed)?;
        self.compare_with_real(failed)
    }

    /// A hook may keep only the complaints about some folder or family of rules. Any other filter
    /// is left as it is, since the real tool may never print what it waits for.
    fn past_filter(&mut self, id: TrialId) -> Result<TrialId, LabError> {
        let trial = self.trial(id);
        let filters = trial.trace.tests.iter().filter(|test| {
            !test.holds && test.subject.as_ref().is_some_and(|it| it.contains(COMPLAINT_MARK))
        });
        let mut wanted = filters.flat_map(|test| samples::of_regex(&test.pattern));
        let Some(start) = wanted.find(|it| it.ends_with('/') && trial.is_idle()) else {
            return Ok(id);
        };
        let mut experiment = trial.experiment.clone();
        experiment.world.variables.push((COMPLAINT_ABOUT.to_owned(), start));
        self.run(&experiment, trial.control)
    }

    /// The checkers of a trial, or else its other tools if it has a site that may wait for them.
    fn tools_to_fail(&self, id: TrialId) -> Vec<Tool> {
        let mut tools: Vec<_> = self.trial(id).trace.tools().map(|(tool, _)| tool).collect();
        tools.retain(|tool| {
            crate::tools::can_stand_in(tool.name())
                && tool.purpose() != Purpose::Installs
                && self.key_of(tool).is_some()
                && !tool.asks_for_version()
        });
        if tools.iter().any(|tool| tool.purpose() == Purpose::Checks) {
            tools.retain(|tool| tool.purpose() == Purpose::Checks);
        } else if self.reacted_at.is_some()
            || !self
                .evidence
                .unreached(self.code)
                .any(|it| it.demands.is_some_and(|demand| demand < crate::trial::Outcome::Acts))
        {
            tools.clear();
        }
        tools
    }

    /// A hook that objects although its tools pass may take their word of success for a finding.
    fn compare_with_silent_tool(&mut self, id: TrialId) -> Result<(), LabError> {
        let trial = self.trial(id);
        let said = trial.judged.reaction.model_text.concat();
        let objects = !trial.is_success() || trial.judged.decision.is_some();
        let tools: Vec<_> = trial.trace.tools().map(|(tool, _)| tool).collect();
        let is_quoted = |tool: &Tool| {
            all_clear(tool.name()).is_some_and(|words| said.contains(&words[..words.len().min(16)]))
        };
        let Some(tool) = tools.into_iter().find(is_quoted).filter(|_| objects) else {
            return Ok(());
        };
        let mut silent = trial.experiment.clone();
        silent.world.stand_ins.extend(self.replacing(&tool, StandIn::Silent));
        let control = self.run(&silent, Some(id))?;
        if self.trial(control).is_idle() && self.confirm_trial(id)? {
            self.evidence.objects_to_success = Some(Pair { faulty: id, control });
        }
        Ok(())
    }
}

/// `experiment` with a file that any checker objects to, if it can have one.
fn with_flawed_file(experiment: &Experiment, usual: &Path) -> Experiment {
    let mut flawed_one = experiment.clone();
    let path = experiment.path().filter(|path| path.extension().is_some_and(|it| it != "text"));
    let act = flawed(path.unwrap_or(usual));
    match flawed_one.file_mut() {
        Some(file) => *file = act,
        None => flawed_one.world.change = Some(act),
    }
    flawed_one
}
