//! Twins in which the event is as the hook believes it to be.

use std::mem::discriminant;
use std::path::Path;

use hook_protocol::HookInput;

use super::MAX_TRIES;
use crate::check::probe::stimulus::Stimulus;
use crate::check::probe::trial::is_litter;
use crate::check::probe::{Deed, Failure, Probe, Provoked, Trial};
use crate::check::stimuli::{Act, Action, Belief, Lane, ToolKind, beliefs, is_bait};
use crate::check::tone::{self, Tone};

/// A real event on which the hook does not do what it does when its beliefs are made true.
#[derive(Debug)]
pub(in crate::check) struct Misreading {
    pub(in crate::check) beliefs: Vec<Belief>,
    pub(in crate::check) real: Trial,
    pub(in crate::check) believed: Trial,
}

impl Probe<'_> {
    /// Looks for a belief on which the hook does more for the events of `lane` than it really does.
    pub(super) fn test_beliefs(&self, lane: &Lane) -> anyhow::Result<Option<Misreading>> {
        let is_in_lane = |trial: &&Trial| trial.action().subject == lane.baseline.subject;
        let trials: Vec<_> = self.evidence.trials.iter().filter(is_in_lane).collect();
        if trials.is_empty() {
            return Ok(None);
        }
        let tests =
            [Self::test_names, Self::test_relative_paths, Self::test_disk, Self::test_transcript];
        tests.iter().map(|test| test(self, &trials)).find_map(Result::transpose).transpose()
    }

    /// Supplies the facts of the event under the names that the hook looks for.
    fn test_names(&self, trials: &[&Trial]) -> anyhow::Result<Option<Misreading>> {
        if reacts_in(trials) || (self.is_slow() && self.has_answer()) {
            return Ok(None);
        }
        let held = beliefs(self.hook, self.code, &trials[0].event);
        if held.is_empty() {
            return Ok(None);
        }
        let borrowed = self.borrow_bait(trials[0].action())?;
        if borrowed.as_ref().is_some_and(|trial| trial.failure.is_none() && shows_intent(trial)) {
            return Ok(None);
        }
        for real in borrowed.iter().chain(trials.iter().copied()).take(MAX_TRIES) {
            if let Some(found) = self.believing(real, &held)? {
                return self.fewest_beliefs(found).map(Some);
            }
        }
        Ok(None)
    }

    /// What made the hook react through another tool is the best bait for that of `baseline`.
    fn borrow_bait(&self, baseline: &Action) -> anyhow::Result<Option<Trial>> {
        let proven = self.evidence.sound_trials().find(|trial| {
            trial.provoked == Some(Provoked::Content) || trial.deed() == Some(Deed::Blocks)
        });
        let act = proven.map(|trial| &trial.action().act);
        act.filter(|act| discriminant(*act) == discriminant(&baseline.act))
            .map(|act| baseline.with(act.clone()))
            .filter(|action| self.runner.admits(action))
            .map(|action| self.runner.run(Stimulus::of(&action)))
            .transpose()
    }

    fn test_relative_paths(&self, trials: &[&Trial]) -> anyhow::Result<Option<Misreading>> {
        let (baseline, relative) = (trials[0], [Belief::RelativePath]);
        let is_spelled = |trial: &&&Trial| match &trial.action().act {
            Act::File { path, .. } => {
                has_path(&trial.event) && path.is_relative() && self.spells(path)
            }
            _ => false,
        };
        for real in trials.iter().filter(is_spelled).take(MAX_TRIES) {
            let believed = self.run_believing(real.action(), &relative)?;
            // A list of allowed folders refuses every absolute path.
            let is_spared = real.run.blocked && baseline.run.blocked && believed.is_quiet();
            // A hook that objects to every relative path is not misreading.
            let control = || self.run_believing(baseline.action(), &relative);
            if is_spared || (gains(real, &believed) && gains(&control()?, &believed)) {
                let real = (*real).clone();
                return Ok(Some(Misreading { beliefs: relative.to_vec(), real, believed }));
            }
        }
        Ok(None)
    }

    /// Puts the flaws that a tool is about to write on disk already.
    fn test_disk(&self, trials: &[&Trial]) -> anyhow::Result<Option<Misreading>> {
        let is_pending = |trial: &&&Trial| {
            ToolKind::of_call(&trial.event) == ToolKind::WritesFile
                && trial.run.reaction.action_happened.is_some()
                && is_bait(&trial.action().act)
        };
        let reads_input = ["content", "new_string"].iter().any(|key| self.code.mentions(key));
        let Some(real) = trials.iter().find(is_pending).filter(|_| !reads_input) else {
            return Ok(None);
        };
        let Some(found) = self.believing(real, &[Belief::FileChanged])? else {
            return Ok(None);
        };
        // A guard may object to the file just because it exists.
        let clean = real.action().act.cleaned().map(|act| real.action().with(act));
        let control = clean.map(|clean| self.run_believing(&clean, &found.beliefs)).transpose()?;
        Ok(control.is_some_and(|control| gains(&control, &found.believed)).then_some(found))
    }

    fn test_transcript(&self, trials: &[&Trial]) -> anyhow::Result<Option<Misreading>> {
        if !self.code.reads_transcript() || reacts_in(trials) {
            return Ok(None);
        }
        for real in trials.iter().take(MAX_TRIES / 2) {
            for as_text in [false, true] {
                if let found @ Some(_) =
                    self.believing(real, &[Belief::FlatTranscript { as_text }])?
                {
                    return Ok(found);
                }
            }
        }
        Ok(None)
    }

    fn run_believing(&self, action: &Action, beliefs: &[Belief]) -> anyhow::Result<Trial> {
        self.runner.run(Stimulus { beliefs: beliefs.to_vec(), ..Stimulus::of(action) })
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

/// Whether the hook shows in one of `trials` that it reads the real event.
fn reacts_in(trials: &[&Trial]) -> bool {
    trials
        .iter()
        .any(|trial| trial.failure.is_none() && trial.provoked.is_some() && shows_intent(trial))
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
    let has_subject = real.event.tool_name().is_some() || real.event.get("prompt").is_some();
    let acts = |trial: &Trial| {
        let is_sound = trial.failure.is_none();
        [
            trial.deed().is_some_and(|deed| deed <= Deed::Rewrites),
            shows_intent(trial),
            trial.changes_target(),
            has_subject && records_event(trial),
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
    subject.len() > 4 && contents.any(|content| String::from_utf8_lossy(content).contains(&subject))
}
