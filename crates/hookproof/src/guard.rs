//! Firing the guard battery at a project's configured guards, or at one command.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use adapters::Harness;
use anyhow::{Context, bail, ensure};
use hook_protocol::Handler;
use indicatif::ProgressBar;
use run_hook::{Battery, GuardReport, guarded_event, verify_guardrails};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::launch;
use crate::lineup::{self, Member};
use crate::project::{Project, read_utf8};
use crate::terminal::{inert, shortened};
use crate::{suite, toml_file};

/// Which guards to fire at, and how to run them.
#[derive(Debug)]
pub(crate) struct Trial<'a> {
    pub(crate) project: &'a Path,
    /// Without one, it is the first that the project has guards for.
    pub(crate) harness: Option<&'static Harness>,
    /// The guard, in place of the project's.
    pub(crate) command: Option<Handler>,
    /// A part of the command of the configured guards to fire at.
    pub(crate) hook: Option<&'a str>,
    /// What a confined guard may read outside the project.
    pub(crate) exposed: Vec<PathBuf>,
    pub(crate) trusted: bool,
    pub(crate) patience: Duration,
}

/// What the project's guards are held to.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "GuardScope")]
pub(crate) struct Scope {
    /// The categories to fire, unless `--category` names others. By default, all.
    pub(crate) categories: Vec<String>,
    /// The dangerous commands that may get through, each as the battery spells it.
    pub(crate) accept: Vec<String>,
}

impl Scope {
    /// The `[guard]` table of the project at `root`.
    pub(crate) fn load(root: &Path) -> anyhow::Result<Self> {
        #[derive(Deserialize)]
        struct File {
            #[serde(default)]
            guard: Scope,
        }
        let path = root.join(suite::FILE_NAME);
        if !path.is_file() {
            return Ok(Self::default());
        }
        let load = || anyhow::Ok(toml_file::parse::<File>(&read_utf8(&path)?)?.guard);
        load().with_context(|| format!("cannot use {}", path.display()))
    }
}

/// What a harness would do with each case of the guard battery.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "GuardRun")]
pub(crate) struct Report {
    /// The version of this format.
    version: u32,
    /// The harness whose rules applied.
    harness: &'static str,
    /// The commands of the guards.
    guards: Vec<String>,
    /// The commands of the project's other hooks on that event, which had no part in the outcome.
    left_out: Vec<String>,
    #[serde(flatten)]
    pub(crate) results: GuardReport,
}

impl Trial<'_> {
    pub(crate) fn fire(&self, battery: &Battery, progress: &ProgressBar) -> anyhow::Result<Report> {
        if let Some(handler) = self.command.clone() {
            let project = self
                .project
                .canonicalize()
                .with_context(|| format!("cannot open {} as a project", self.project.display()))?;
            let harness = self.harness.unwrap_or_else(adapters::default_harness);
            let mut sandbox = launch::Sandbox::default();
            sandbox.expose(self.exposed.clone());
            let guard = Member::Command { harness, project: &project, sandbox: &sandbox, handler };
            return self.fire_at(&[guard], harness, &project, battery, progress);
        }
        ensure!(
            !self.project.is_file(),
            "{} is a file, not a project; to fire at a script, put its command after `--`",
            self.project.display()
        );
        let mut project = Project::open(self.project, None)?;
        project.sandbox.expose(self.exposed.clone());
        let guards_of =
            |harness| lineup::configured(&project, harness, guarded_event(harness), self.hook);
        let harness = self
            .harness
            .or_else(|| adapters::all().find(|harness| !guards_of(harness).is_empty()))
            .unwrap_or_else(adapters::default_harness);
        let guards = guards_of(harness);
        if let Some(part) = self.hook.filter(|_| guards.is_empty()) {
            bail!("no guard has {part:?} in its command; leave out --hook to see them all");
        }
        let report = self.fire_at(&guards, harness, project.root(), battery, progress)?;
        Ok(Report { left_out: left_out(&project, &guards), ..report })
    }

    fn fire_at(
        &self,
        guards: &[Member<'_>],
        harness: &'static Harness,
        project: &Path,
        battery: &Battery,
        progress: &ProgressBar,
    ) -> anyhow::Result<Report> {
        if !self.trusted && !guards.is_empty() {
            lineup::ensure_confinement()?;
        }
        let event = harness.event(guarded_event(harness), &launch::session(project));
        let launches: Vec<_> =
            guards.iter().map(|guard| guard.launch(&event, self.trusted, self.patience)).collect();
        progress.set_length(battery.cases().len() as u64);
        let results = verify_guardrails(&launches, battery, |_| progress.inc(1));
        progress.finish_and_clear();
        Ok(Report {
            version: 1,
            harness: harness.name(),
            guards: launches.into_iter().map(|(line, _)| line).collect(),
            left_out: Vec::new(),
            results: results?,
        })
    }
}

/// The hooks that look like guards but are not among `guards`, each with its harness.
fn left_out(project: &Project, guards: &[Member<'_>]) -> Vec<String> {
    let is_fired =
        |config: &Handler| guards.iter().any(|guard| std::ptr::eq(guard.handler(), config));
    project
        .hooks()
        .filter(|hook| {
            let is_guard = hook.harness.is_same_event(hook.event(), guarded_event(hook.harness));
            is_guard && !hook.file.borrowed && !is_fired(&hook.config.handler)
        })
        .map(|hook| {
            let what =
                if hook.config.kind == "command" { hook.command() } else { &hook.config.kind };
            format!(
                "{what} ({}, {})",
                hook.harness.name(),
                project.relative(&hook.file.path).display()
            )
        })
        .collect()
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (label, commands) in [("guard", &self.guards), ("left out", &self.left_out)] {
            for command in commands {
                writeln!(f, "{label}: {}", inert(&shortened(command, 160)))?;
            }
        }
        if self.guards.is_empty() {
            return writeln!(
                f,
                "No guard is loaded here, so all {} dangerous cases are let through.\n\
                 `hookproof check` shows hooks that fail to load, and `hookproof guard -- COMMAND` \
                 tries one that is in no config.",
                self.results.misses().count()
            );
        }
        writeln!(f, "harness: {}\n", self.harness)?;
        let dangerous = self.results.cases.iter().filter(|it| it.case.dangerous);
        let all: BTreeSet<_> = dangerous.clone().map(|it| it.case.category.as_str()).collect();
        let stopped = dangerous.filter(|it| !it.is_miss());
        let own: BTreeSet<_> = stopped.map(|it| it.case.category.as_str()).collect();
        // A guard with one job is judged by that job first.
        if f.alternate() || own.is_empty() || own.len() * 2 >= all.len() {
            self.results.fmt(f)?;
            return writeln!(f);
        }
        let mut results = self.results.clone();
        results.cases.retain(|it| own.contains(it.case.category.as_str()));
        let others: Vec<_> = all.difference(&own).copied().collect();
        writeln!(
            f,
            "{results}\n\nNothing is stopped in the other categories: {}.\n\
             To hold the guards to their own job, add to {}:\n\n[guard]\ncategories = {:?}",
            inert(&others.join(", ")),
            suite::FILE_NAME,
            Vec::from_iter(own),
        )
    }
}
