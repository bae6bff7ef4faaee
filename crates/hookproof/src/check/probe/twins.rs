//! Runs that differ from an earlier one in one thing. What changes shows what the hook relies on.

use std::path::Path;

use hook_protocol::{Carries, HookInput};

use super::rig::Stimulus;
use super::{Deed, Failure, Probe, Provoked, Trial};
use crate::check::stimuli::{Act, Action, Belief, Lane, ToolKind, beliefs};
use crate::check::tone::{self, Tone};

/// How many provocations a belief, or a tool that is shut out, is tried on.
const MAX_TRIES: usize = 10;

/// A run that went worse than the ordinary one that it repeats.
#[derive(Debug)]
pub(in crate::check) struct Twin {
    pub(in crate::check) ordinary: Option<Deed>,
    pub(in crate::check) trial: Trial,
}

/// A real event on which the hook does not do what it does when its beliefs are made true.
#[derive(Debug)]
pub(in crate::check) struct Misreading {
    pub(in crate::check) beliefs: Vec<Belief>,
    pub(in crate::check) real: Trial,
    pub(in crate::check) believed: Trial,
}

impl Probe<'_> {
    pub(super) fn compare_twins(&mut self) -> anyhow::Result<()> {
        self.unsilence()?;
        if self.is_condemned() {
            self.shrink()?;
        }
        let cannot_start = |trial: &Trial| {
            !matches!(trial.failure, None | Some(Failure::ScriptError(_) | Failure::MissingFile(_)))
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
            let trial = self.rig.run(Stimulus { unsilenced: true, ..first.stimulus.clone() })?;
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
            let subject = &trial.action().subject;
            let halves = trial
                .action()
                .act
                .halves()
                .into_iter()
                .map(|act| Action { subject: subject.clone(), act });
            let mut runs = halves
                .filter(|half| self.rig.admits(half))
                .map(|half| self.rig.run(Stimulus::of(&half)));
            let Some(smaller) =
                runs.find(|run| run.as_ref().map_or(true, |run| outcome(run) == outcome(trial)))
            else {
                break;
            };
            *trial = Trial { provoked: trial.provoked, ..smaller? };
        }
        Ok(())
    }

    fn with_space(&self, best: &Trial) -> anyhow::Result<Option<Twin>> {
        let renamed =
            |name| self.worse(best, Stimulus { project_name: Some(name), ..best.stimulus.clone() });
        let Some(twin) = renamed("my project")? else {
            return Ok(None);
        };
        // The new name is a link, which by itself can upset a hook that compares paths.
        Ok(renamed("my-project")?.is_none().then_some(twin))
    }

    fn in_subdirectory(&self, best: &Trial) -> anyhow::Result<Option<Twin>> {
        // A harness that names the project reads its config where it starts, so it starts at the root.
        let is_start = matches!(self.hook.event(), "SessionStart" | "Setup");
        if is_start && (self.hook.project_variable().is_some() || self.hook.plugin_root().is_some())
        {
            return Ok(None);
        }
        let directory =
            ["src", "docs", "lib"].into_iter().find(|name| !self.hook.project.join(name).is_file());
        self.worse(
            best,
            Stimulus { subdirectory: directory.map(Into::into), ..best.stimulus.clone() },
        )
    }

    /// A plugin that is checked in its own folder finds its scripts by any path. Installed, it does not.
    fn in_other_project(&self) -> anyhow::Result<Option<Trial>> {
        let hook = self.hook;
        let is_doubtful = hook.plugin_root().is_some()
            && !hook.is_in_front_matter()
            && !self.code.text.contains("PLUGIN_ROOT");
        let Some(first) = self.evidence.sound_trials().next().filter(|_| is_doubtful) else {
            return Ok(None);
        };
        let trial = self.rig.run(Stimulus {
            subdirectory: Some("another-project".into()),
            is_other_project: true,
            ..first.stimulus.clone()
        })?;
        Ok(matches!(trial.failure, Some(Failure::MissingScript(_))).then_some(trial))
    }

    /// The run on `stimulus`, if the hook fails in it or loses the effect that it had in `ordinary`.
    fn worse(&self, ordinary: &Trial, stimulus: Stimulus) -> anyhow::Result<Option<Twin>> {
        let trial = Trial { provoked: ordinary.provoked, ..self.rig.run(stimulus)? };
        let deed = ordinary.deed();
        let is_worse = match &trial.failure {
            Some(Failure::Environment(_) | Failure::TimedOut(_)) => false,
            Some(_) => true,
            None => {
                deed.is_some_and(|deed| deed <= Deed::Tells || changes_target(ordinary))
                    && trial.deed().is_none_or(|own| Some(own) > deed)
            }
        };
        Ok(is_worse.then_some(Twin { ordinary: deed, trial }))
    }

    fn test_beliefs(&self, lane: &Lane) -> anyhow::Result<Option<Misreading>> {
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
                self.rig.run(Stimulus::of(&Action {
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
            let believed =
                self.rig.run(Stimulus { beliefs: relative.to_vec(), ..real.stimulus.clone() })?;
            // A list of allowed folders refuses every absolute path.
            let is_spared = real.run.blocked && baseline.run.blocked && believed.is_quiet();
            // A hook that objects to every relative path is not misreading.
            let control = || {
                self.rig.run(Stimulus { beliefs: relative.to_vec(), ..baseline.stimulus.clone() })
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
            self.rig.run(Stimulus { beliefs: beliefs.to_vec(), ..real.stimulus.clone() })?;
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

    /// A hook that never reacts may be written for a tool that its matcher does not name.
    fn try_other_tools(&self) -> anyhow::Result<Option<Trial>> {
        let hook = self.hook;
        let is_idle = self.evidence.trials.iter().all(|trial| {
            trial.failure.is_none() && trial.provoked.is_none() && trial.deed().is_none()
        });
        if !is_idle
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
                let trial = self.rig.run(Stimulus { unmatched: true, ..Stimulus::of(action) })?;
                if trial.failure.is_none() && trial.deed().is_some_and(|deed| deed <= Deed::Tells) {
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
                ..self.rig.run(Stimulus { after: Some(writes.clone()), ..last.stimulus })?
            };
            if !blocks(&last) {
                return Ok(None);
            }
        }
        Ok(Some(last))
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
    trial.deed().is_some_and(|deed| deed <= Deed::Tells)
        || stdout_speaks
        || Tone::of(trial.stderr()).is_addressed()
}

/// Whether the hook does something in `believed` that it does not do in `real`.
fn gains(real: &Trial, believed: &Trial) -> bool {
    let acts = |trial: &Trial| {
        let is_sound = trial.failure.is_none();
        [
            trial.deed().is_some_and(|deed| deed <= Deed::Rewrites),
            shows_intent(trial),
            changes_target(trial),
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

/// Whether the hook changed the file that the event is about, as a formatter does.
fn changes_target(trial: &Trial) -> bool {
    matches!(&trial.action().act, Act::File { path, .. } if trial.run.script.written(path).is_some())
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
        .filter(|write| !super::trial::is_litter(&write.path))
        .filter_map(run_script::Write::content);
    let is_main_fact = trial.event.tool_name().is_some() || trial.event.get("prompt").is_some();
    is_main_fact
        && subject.len() > 4
        && contents.any(|content| String::from_utf8_lossy(content).contains(&subject))
}
