//! Driving the engine for `why` and `vet`, which look at the same runs as a check does.

use std::path::Path;

use adapters::Harness;
use anyhow::{anyhow, bail};
use hook_check::Locator;
use hook_check::lab::{Lab, LabError};
use hook_check::vet::{self, Vetting};
use hook_check::why::{self, Explanation};
use hook_protocol::HookInput;
use rayon::prelude::*;

use super::CheckOptions;
use super::disk::ProjectDisk;
use super::lab::{HookLab, Shared};
use super::mode::Mode;
use crate::project::{Drafts, Project};

/// The hooks of a plugin share this many times the patience for their runs, and each has at least one.
const PATIENCES_FOR_ALL: u32 = 6;

/// A project whose hooks can be run.
#[derive(Debug)]
pub(crate) struct Viewer<'a> {
    project: Project,
    mode: Mode,
    options: &'a CheckOptions,
}

/// The default harness, unless the project at `path` has hooks only for others.
pub(crate) fn usual_harness(path: &Path) -> anyhow::Result<&'static Harness> {
    let project = CheckOptions::new().open(path)?;
    let default = adapters::default_harness();
    let used = project.hooks().map(|hook| hook.harness);
    Ok(used.min_by_key(|harness| harness.name() != default.name()).unwrap_or(default))
}

impl<'a> Viewer<'a> {
    pub(crate) fn open(path: &Path, options: &'a CheckOptions) -> anyhow::Result<Self> {
        Self::new(options.open(path)?, options)
    }

    /// As [`open`](Self::open), whatever harnesses the project's `hookproof.toml` lists.
    pub(crate) fn open_whole(path: &Path, options: &'a CheckOptions) -> anyhow::Result<Self> {
        Self::new(Project::open_with(&options.harnesses, path, None, Drafts::new())?, options)
    }

    fn new(mut project: Project, options: &'a CheckOptions) -> anyhow::Result<Self> {
        project.sandbox.expose(options.exposed.clone());
        let mode = Mode::choose(options.trusted, project.root());
        if let Some(reason) = mode.excuse() {
            bail!("cannot confine hooks here: {}", reason.trim());
        }
        Ok(Self { project, mode, options })
    }

    pub(crate) fn root(&self) -> &Path {
        self.project.root()
    }

    /// Sends `event` to the hooks, which must all have been loaded for `harness`.
    pub(crate) fn why(&self, harness: &Harness, event: &HookInput) -> anyhow::Result<Explanation> {
        let shared = Shared::new(&self.project, &self.mode, self.options.patience);
        let labs: Vec<_> =
            self.project.hooks().map(|hook| HookLab { hook, shared: &shared }).collect();
        let hooks: Vec<_> = labs.iter().map(|lab| (*lab.hook, lab as &dyn Lab)).collect();
        let (disk, locator) = (ProjectDisk::new(&self.project, &self.mode), self.locator());
        let mut explanation =
            why::explain(harness, event, &hooks, &disk, &locator).map_err(could_not_run)?;
        explanation.unloaded = self.unloaded(&locator);
        Ok(explanation)
    }

    /// Records what each hook touches. The project's own ignores do not apply: it is not trusted.
    pub(crate) fn vet(&self) -> anyhow::Result<Vetting> {
        let shared = Shared::new(&self.project, &self.mode, self.options.patience);
        let (disk, locator) = (ProjectDisk::new(&self.project, &self.mode), self.locator());
        let hooks: Vec<_> = self.project.hooks().collect();
        let progress = &self.options.progress;
        progress.set_length(hooks.len() as u64);
        let share = PATIENCES_FOR_ALL / u32::try_from(hooks.len()).unwrap_or(u32::MAX).max(1);
        let allowed = self.options.patience.saturating_mul(share.max(1));
        let records = hooks.par_iter().with_max_len(1).map(|&hook| {
            let lab = HookLab { hook, shared: &shared };
            let record = vet::record(*hook, &lab, &disk, &locator, allowed);
            progress.inc(1);
            record
        });
        let records: Result<Vec<_>, _> = records.collect();
        progress.finish_and_clear();
        Ok(Vetting::new(records.map_err(could_not_run)?, self.unloaded(&locator)))
    }

    fn locator(&self) -> Locator<'_> {
        Locator::new(self.root(), self.project.configs().map(|(_, file)| file))
    }

    fn unloaded(&self, locator: &Locator<'_>) -> Vec<why::Unloaded> {
        self.project.configs().flat_map(|(_, file)| why::unloaded(file, locator)).collect()
    }
}

fn could_not_run(error: LabError) -> anyhow::Error {
    anyhow!(error).context("cannot run a hook")
}
