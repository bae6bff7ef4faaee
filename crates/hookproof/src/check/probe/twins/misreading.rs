//! Twins in which the event is as the hook believes it to be.

use std::path::Path;

use hook_protocol::HookInput;

use super::MAX_TRIES;
use crate::check::probe::stimulus::Stimulus;
use crate::check::probe::trial::is_litter;
use crate::check::probe::{Deed, Failure, Probe, Provoked, Trial};
use crate::check::stimuli::{Act, Action, Belief, Lane, beliefs};
use crate::check::tone::{self, Tone};

/// A real event on which the hook does not do what it does when its beliefs are made true.
#[derive(Debug)]
pub(in crate::check) struct Misreading {
    pub(in crate::check) beliefs: Vec<Belief>,
    pub(in crate::check) real: Trial,
    pub(in crate::check) believed: Trial,
}

impl Probe<'_> {
    pub(super) fn test_beliefs(&self, lane: &Lane) -> anyhow::Result<Option<Misreading>> {
        let in_lane = || {
            self.evidence
                .trials
                .iter()
                .filter(|trial| trial.action().subject == lane.baseline.subject)
        };
        let Some(first) = in_lane().next() else {
            return Ok(None);
        };
        let reads_event = in_lane().any(|trial| {
            trial.failure.is_none() && trial.provoked.is_some() && shows_intent(trial)
        });
        let held = if reads_event || (self.is_slow() && self.has_answer()) {
            Vec::new()
        } else {
            beliefs(self.hook, self.code, &first.event)
        };
        // What made the hook react through another tool is the best bait for this one.
        let proven = self.evidence.sound_trials().find(|trial| {
            trial.provoked == Some(Provoked::Content) || trial.deed() == Some(Deed::Blocks)
        });
        let proven = proven.filter(|trial| {
            !held.is_empty()
                && std::mem::discriminant(&trial.action().act)
                    == std::mem::discriminant(&lane.baseline.act)
        });
        let borrowed = proven
            .map(|trial| {
                self.runner.run(Stimulus::of(&Action {
                    act: trial.action().act.clone(),
                    ..lane.baseline.clone()
                }))
            })
            .transpose()?;
        if !held.is_empty()
            && !borrowed
                .as_ref()
                .is_some_and(|trial| trial.failure.is_none() && shows_intent(trial))
        {
            for real in borrowed.iter().chain(in_lane()).take(MAX_TRIES) {
                if let Some(found) = self.believing(real, &held)? {
                    return self.fewest_beliefs(found).map(Some);
                }
            }
        }
        self.test_relative_paths(first, in_lane())
    }

    fn test_relative_paths<'t>(
        &self,
        baseline: &Trial,
        trials: impl Iterator<Item = &'t Trial>,
    ) -> anyhow::Result<Option<Misreading>> {
        let relative = [Belief::RelativePath];
        let is_spelled = |trial: &&Trial| match &trial.action().act {
            Act::File { path, .. } => {
                has_path(&trial.event) && path.is_relative() && self.spells(path)
            }
            _ => false,
        };
        for real in trials.filter(is_spelled).take(MAX_TRIES) {
            let believed = self
                .runner
                .run(Stimulus { beliefs: relative.to_vec(), ..real.stimulus.clone() })?;
            // A list of allowed folders refuses every absolute path.
            let is_spared = real.run.blocked && baseline.run.blocked && believed.is_quiet();
            // A hook that objects to every relative path is not misreading.
            let control = || {
                self.runner
                    .run(Stimulus { beliefs: relative.to_vec(), ..baseline.stimulus.clone() })
            };
            if is_spared || (gains(real, &believed) && gains(&control()?, &believed)) {
                return Ok(Some(Misreading {
                    beliefs: relative.to_vec(),
                    real: real.clone(),
                    believed,
                }));
            }
        }
        Ok(None)
    }

    /// Whether the hook's text has the first component of `path`.
    fn spells(&self, path: &Path) -> bool {
        let first = path.iter().next().unwrap_or_default().to_string_lossy();
        let first = first.trim_start_matches('.').split('.').next().unwrap_or_default();
        self.code.mentions(first) || self.code.data.contains(first)
    }

    fn believing(&self, real: &Trial, beliefs: &[Belief]) -> anyhow::Result<Option<Misreading>> {
        let believed =
            self.runner.run(Stimulus { beliefs: beliefs.to_vec(), ..real.stimulus.clone() })?;
        Ok(gains(real, &believed).then(|| Misreading {
            beliefs: beliefs.to_vec(),
            real: real.clone(),
            believed,
        }))
    }

    fn fewest_beliefs(&self, mut found: Misreading) -> anyhow::Result<Misreading> {
        for belief in found.beliefs.clone() {
            let rest: Vec<_> =
                found.beliefs.iter().filter(|other| **other != belief).cloned().collect();
            if !rest.is_empty()
                && let Some(fewer) = self.believing(&found.real, &rest)?
            {
                found = fewer;
            }
        }
        Ok(found)
    }
}

fn has_path(event: &HookInput) -> bool {
    event.tool_input().is_some_and(|input| input.get("file_path").is_some())
}

/// Whether the hook has something to say or to stop, whether or not that gets anywhere.
fn shows_intent(trial: &Trial) -> bool {
    let speaks = |text: &str| !matches!(Tone::of(text), Tone::Log);
    let stdout = trial.stdout();
    let stdout_speaks = if trial.run.json.is_some() {
        tone::json_refuses(stdout) || speaks(&tone::json_prose(stdout))
    } else {
        speaks(stdout)
    };
    !trial.is_idle() || stdout_speaks || Tone::of(trial.stderr()).is_addressed()
}

/// Whether the hook does something in `believed` that it does not do in `real`.
fn gains(real: &Trial, believed: &Trial) -> bool {
    let acts = |trial: &Trial| {
        let is_sound = trial.failure.is_none();
        [
            trial.deed().is_some_and(|deed| deed <= Deed::Rewrites),
            shows_intent(trial),
            trial.changes_target(),
            records_event(trial),
        ]
        .map(|did| did && is_sound)
    };
    let is_excused = matches!(real.failure, Some(Failure::Environment(_) | Failure::TimedOut(_)));
    let is_cured = real.failure.is_some() && believed.failure.is_none();
    !is_excused
        && (is_cured
            || acts(real).into_iter().zip(acts(believed)).any(|(before, after)| after && !before))
}

/// Whether the hook wrote down what the event is about, as a logger does.
fn records_event(trial: &Trial) -> bool {
    let subject = match &trial.action().act {
        Act::File { path, .. } => {
            path.file_name().unwrap_or_default().to_string_lossy().into_owned()
        }
        Act::Command { line: text, .. } | Act::Text(text) => {
            text.chars().take(20).take_while(|char| *char != '"').collect()
        }
    };
    let mut contents = trial
        .run
        .script
        .writes
        .iter()
        .flatten()
        .filter(|write| !is_litter(&write.path))
        .filter_map(run_script::Write::content);
    let is_main_fact = trial.event.tool_name().is_some() || trial.event.get("prompt").is_some();
    is_main_fact
        && subject.len() > 4
        && contents.any(|content| String::from_utf8_lossy(content).contains(&subject))
}
