//! `--live`: what the real harness says to our findings, and to the hooks that we take for loaded.
//!
//! A finding is confirmed or refuted only beside a control that shows the opposite outcome. A
//! replay that could have ended in only one way proves nothing, and leaves it `not-replayed`.

mod intended;
mod loading;
mod replay;

use std::collections::HashMap;
use std::path::PathBuf;

use adapters::config::Owner;
use hook_check::{Ending, Scene};
use run_script::Entry;

use self::loading::Census;
use self::replay::Replay;
use super::{Effect, Finding, Live};
use crate::project::{Hook, Project};

/// Whether a finding holds in the real harness, or why that could not be seen.
type Verdict = Result<bool, String>;

/// The real binaries of the harnesses that a project has hooks for, and what each has loaded.
#[derive(Debug)]
pub(super) struct Replayer {
    binaries: HashMap<&'static str, Result<run_harness::Harness, String>>,
    census: Census,
}

impl Replayer {
    /// Starts each harness on `project`, and gives a fault to each hook that it does not load.
    pub(super) fn start(project: &mut Project) -> Self {
        let mut binaries = HashMap::new();
        for name in project.hooks().map(|hook| hook.harness.name()) {
            binaries.entry(name).or_insert_with(|| {
                run_harness::Harness::locate(name).map_err(|error| error.to_string())
            });
        }
        let census = Census::take(project, &binaries);
        census.drop_unloaded(project);
        Self { binaries, census }
    }

    /// Marks `finding`, which is about `hook`, with what the real harness does. `staged` is what
    /// our own runs had laid over the project.
    pub(super) fn replay(
        &self,
        finding: &mut Finding,
        hook: Option<Hook<'_>>,
        staged: &[(PathBuf, Entry)],
    ) {
        let verdict = match hook {
            Some(hook) => self.verdict(finding, hook, staged),
            None => Err("it is about no hook".to_owned()),
        };
        (finding.live, finding.not_replayed_because) = match verdict {
            Ok(true) => (Some(Live::Confirmed), None),
            Ok(false) => (Some(Live::Refuted), None),
            Err(reason) => (Some(Live::NotReplayed), Some(reason)),
        };
    }

    fn verdict(&self, finding: &Finding, hook: Hook<'_>, staged: &[(PathBuf, Entry)]) -> Verdict {
        let binary = self.binaries[hook.harness.name()].as_ref().map_err(String::clone)?;
        if !is_replayable(hook) || finding.rule == "hook-untrusted" {
            return Err("only the hooks of a project or plugin are replayed".to_owned());
        }
        if finding.effect == Effect::NeverRuns
            && let Some(verdict) = self.census.verdict(finding, hook)
        {
            return verdict;
        }
        if hook.config.kind != "command" {
            return Err("only command hooks are replayed".to_owned());
        }
        Replay { binary, hook, staged }.verdict(finding)
    }
}

/// Whether a session with an empty home and no skill in use would have the hook.
fn is_replayable(hook: Hook<'_>) -> bool {
    !hook.is_in_front_matter()
        && hook.file.owner != Owner::User
        && hook.file.path.starts_with(hook.project)
        && hook.file.read_from.is_none()
}
