//! Runs that differ from an earlier one in one thing. What changes shows what the hook relies on.

mod misreading;
mod place;

use hook_protocol::Carries;

pub(in crate::check) use self::misreading::Misreading;
pub(in crate::check) use self::place::Twin;
use super::stimulus::Stimulus;
use super::{Failure, Probe, Trial};
use crate::check::stimuli::ToolKind;
use crate::check::tone::Tone;

/// How many provocations a belief, or a tool that is shut out, is tried on.
const MAX_TRIES: usize = 10;

impl Probe<'_> {
    pub(super) fn compare_twins(&mut self) -> anyhow::Result<()> {
        self.unsilence()?;
        if self.is_condemned() {
            self.shrink()?;
        }
        let cannot_start = |trial: &Trial| {
            let failure = trial.failure.as_ref();
            failure.is_some_and(|it| it.ends_probing() && !matches!(it, Failure::ScriptError(_)))
        };
        let times_out = |trial: &Trial| matches!(trial.failure, Some(Failure::TimedOut(_)));
        if self.evidence.trials.iter().all(cannot_start)
            || self.evidence.trials.iter().any(times_out)
        {
            return Ok(());
        }
        self.evidence.misreading = self
            .lanes
            .iter()
            .map(|lane| self.test_beliefs(lane))
            .find_map(Result::transpose)
            .transpose()?;
        self.evidence.shut_out = self.try_other_tools()?;
        self.evidence.installed = self.in_other_project()?;
        self.evidence.unrelenting = self.repeat_block()?;
        let rank =
            |trial: &&Trial| (trial.deed().is_none(), trial.deed(), trial.provoked.is_none());
        if let Some(best) = self.evidence.sound_trials().min_by_key(rank) {
            let (spaced, moved) =
                rayon::join(|| self.with_space(best), || self.in_subdirectory(best));
            (self.evidence.spaced, self.evidence.moved) = (spaced?, moved?);
        }
        Ok(())
    }

    /// `2>/dev/null || true` hides a crash from us as it does from the user.
    fn unsilence(&mut self) -> anyhow::Result<()> {
        let is_mute = self
            .evidence
            .trials
            .iter()
            .all(|trial| trial.deed().is_none() && trial.failure.is_none());
        if let Some(first) = self
            .evidence
            .trials
            .first()
            .filter(|_| is_mute && self.hook.command().contains("/dev/null"))
        {
            let trial = self.runner.run(Stimulus { unsilenced: true, ..first.stimulus.clone() })?;
            // The redirection may be there because a file is optional.
            if trial
                .failure
                .as_ref()
                .is_some_and(|failure| !matches!(failure, Failure::MissingFile(_)))
            {
                self.evidence.trials.insert(0, trial);
            }
        }
        Ok(())
    }

    /// Cuts the first provoking event down to what the hook reacts to, for the report.
    fn shrink(&mut self) -> anyhow::Result<()> {
        const MAX_STEPS: usize = 6;
        let is_sound = |trial: &&mut Trial| trial.provoked.is_some() && trial.failure.is_none();
        let Some(trial) = self
            .evidence
            .trials
            .iter_mut()
            .filter(is_sound)
            .min_by_key(|trial| trial.deed().is_some())
        else {
            return Ok(());
        };
        let outcome = |trial: &Trial| {
            let causes: Vec<_> =
                trial.run.delivery.stranded().iter().map(|lost| lost.cause).collect();
            (
                trial.exit(),
                trial.deed(),
                causes,
                Tone::of(trial.stderr()),
                Tone::of(trial.stdout()),
                trial.failure.is_some(),
            )
        };
        for _ in 0..if trial.run.script.elapsed.as_secs() == 0 { MAX_STEPS } else { 0 } {
            let action = trial.action();
            let halves = action.act.halves().into_iter().map(|act| action.with(act));
            let mut runs = halves
                .filter(|half| self.runner.admits(half))
                .map(|half| self.runner.run(Stimulus::of(&half)));
            let Some(smaller) =
                runs.find(|run| run.as_ref().map_or(true, |run| outcome(run) == outcome(trial)))
            else {
                break;
            };
            *trial = Trial { provoked: trial.provoked, ..smaller? };
        }
        Ok(())
    }

    /// A hook that never reacts may be written for a tool that its matcher does not name.
    fn try_other_tools(&self) -> anyhow::Result<Option<Trial>> {
        let hook = self.hook;
        if !self.evidence.is_inert()
            || self.evidence.misreading.is_some()
            || hook.siblings().next().is_some()
            || hook.row().is_none_or(|row| row.carries != Carries::Tool)
        {
            return Ok(None);
        }
        let tried: Vec<_> = self
            .lanes
            .iter()
            .filter_map(|lane| Some(ToolKind::of(hook, lane.baseline.subject.as_deref()?)))
            .collect();
        for (kind, field) in [(ToolKind::Shell, "command"), (ToolKind::WritesFile, "file_path")] {
            let tool = hook
                .harness
                .subjects(hook.event())
                .known()
                .iter()
                .find(|tool| ToolKind::of(hook, tool) == kind);
            let Some(tool) = tool.filter(|_| !tried.contains(&kind) && self.code.mentions(field))
            else {
                continue;
            };
            for action in self.plan.lane(Some(tool)).provocations.iter().take(MAX_TRIES / 2) {
                let trial =
                    self.runner.run(Stimulus { unmatched: true, ..Stimulus::of(action) })?;
                if trial.failure.is_none() && !trial.is_idle() {
                    return Ok(Some(trial));
                }
            }
        }
        Ok(None)
    }

    /// A gate may refuse once and then relent, and a loop may keep its own count.
    fn repeat_block(&self) -> anyhow::Result<Option<Trial>> {
        let is_stop = self.hook.row().is_some_and(|row| row.carries == Carries::Stop);
        let blocks = |trial: &Trial| trial.failure.is_none() && trial.run.blocked;
        let trials = &self.evidence.trials;
        let Some(mut last) = trials
            .iter()
            .find(|trial| blocks(trial))
            .filter(|_| is_stop || trials.iter().all(blocks))
            .cloned()
        else {
            return Ok(None);
        };
        let mut writes = Vec::new();
        for _ in 0..if is_stop { 9 } else { 2 } {
            let latest = last.run.script.writes.clone().unwrap_or_default();
            if last.stimulus.after.is_some() && latest.is_empty() {
                break;
            }
            writes.extend(latest);
            last = Trial {
                provoked: last.provoked,
                ..self.runner.run(Stimulus { after: Some(writes.clone()), ..last.stimulus })?
            };
            if !blocks(&last) {
                return Ok(None);
            }
        }
        Ok(Some(last))
    }
}
