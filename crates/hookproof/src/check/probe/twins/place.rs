//! Twins in which the project, or the agent, is somewhere else.

use crate::check::probe::stimulus::Stimulus;
use crate::check::probe::{Deed, Failure, Probe, Trial};

/// A run that went worse than the ordinary one that it repeats.
#[derive(Debug)]
pub(in crate::check) struct Twin {
    pub(in crate::check) ordinary: Option<Deed>,
    pub(in crate::check) trial: Trial,
}

impl Probe<'_> {
    pub(super) fn with_space(&self, best: &Trial) -> anyhow::Result<Option<Twin>> {
        let renamed =
            |name| self.worse(best, Stimulus { project_name: Some(name), ..best.stimulus.clone() });
        let Some(twin) = renamed("my project")? else {
            return Ok(None);
        };
        // The new name is a link, which by itself can upset a hook that compares paths.
        Ok((self.code.compares_raw_url() || renamed("my-project")?.is_none()).then_some(twin))
    }

    pub(super) fn in_subdirectory(&self, best: &Trial) -> anyhow::Result<Option<Twin>> {
        // A harness that names the project reads its config where it starts, which is the root.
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

    /// A plugin that is checked in its own folder finds its scripts by any path. Once it is
    /// installed, it does not.
    pub(super) fn in_other_project(&self) -> anyhow::Result<Option<Trial>> {
        let hook = self.hook;
        let is_doubtful = hook.plugin_root().is_some()
            && !hook.is_in_front_matter()
            && !self.code.text.contains("PLUGIN_ROOT");
        let Some(first) = self.evidence.sound_trials().next().filter(|_| is_doubtful) else {
            return Ok(None);
        };
        let trial = self.runner.run(Stimulus {
            subdirectory: Some("another-project".into()),
            is_other_project: true,
            ..first.stimulus.clone()
        })?;
        Ok(matches!(trial.failure, Some(Failure::MissingScript(_))).then_some(trial))
    }

    /// The run on `stimulus`, if the hook fails in it or loses the effect that it had in
    /// `ordinary`.
    fn worse(&self, ordinary: &Trial, stimulus: Stimulus) -> anyhow::Result<Option<Twin>> {
        let trial = Trial { provoked: ordinary.provoked, ..self.runner.run(stimulus)? };
        let deed = ordinary.deed();
        let is_worse = match &trial.failure {
            Some(Failure::Environment(_) | Failure::TimedOut(_)) => false,
            Some(_) => true,
            None => {
                deed.is_some_and(|deed| deed <= Deed::Tells || ordinary.changes_target())
                    && trial.deed().is_none_or(|own| Some(own) > deed)
            }
        };
        Ok(is_worse.then_some(Twin { ordinary: deed, trial }))
    }
}
