//! Running the cases of a suite in a project.

use std::path::Path;
use std::time::Instant;

use adapters::vocabulary::Fact;
use anyhow::{Context, ensure};
use hook_protocol::Handler;
use indicatif::ProgressBar;
use rayon::prelude::*;
use run_hook::{EventRun, run_hooks};
use run_script::{Entry, RunOptions, Write};

use super::Suite;
use super::judge::{Judged, Observation};
use super::live::Binaries;
use super::report::{CaseReport, Report, Verdict};
use super::scene::Scene;
use crate::launch;
use crate::lineup::{self, Member};
use crate::project::Project;

/// A project, and the way in which its hooks are run.
#[derive(Debug)]
pub(crate) struct Runner {
    pub(super) project: Project,
    mode: Mode,
}

#[derive(Debug)]
enum Mode {
    Confined,
    Trusted,
    Live(Binaries),
}

impl Runner {
    /// Starts hooks itself, and judges them by the tables.
    pub(crate) fn new(project: &Path, trusted: bool) -> anyhow::Result<Self> {
        if !trusted {
            lineup::ensure_confinement()?;
        }
        let mode = if trusted { Mode::Trusted } else { Mode::Confined };
        Ok(Self { project: Project::open(project, None)?, mode })
    }

    /// Leaves it to the real harnesses that `suite` names.
    pub(crate) fn live(project: &Path, suite: &Suite) -> anyhow::Result<Self> {
        Ok(Self {
            project: Project::open(project, None)?,
            mode: Mode::Live(Binaries::locate(suite)?),
        })
    }

    /// Lets confined hooks read `paths`.
    pub(crate) fn expose(&mut self, paths: Vec<std::path::PathBuf>) {
        self.project.sandbox.expose(paths);
    }

    /// Runs the cases in parallel, and reports them in the order of the file.
    pub(crate) fn run(&self, suite: &Suite, progress: &ProgressBar) -> Report {
        let session = launch::session(self.project.root());
        let scenes: Vec<_> =
            suite.cases.iter().flat_map(|case| Scene::all_of(case, &session)).collect();
        progress.set_length(scenes.len() as u64);
        let reports = scenes.par_iter().with_max_len(1).map(|scene| self.report(scene));
        let cases = reports.inspect(|_| progress.inc(1)).collect();
        progress.finish_and_clear();
        Report { version: 1, live: matches!(self.mode, Mode::Live(_)), cases }
    }

    fn report(&self, scene: &Scene<'_>) -> CaseReport {
        let start = Instant::now();
        let (status, messages) = match self.judge(scene) {
            Ok(Judged::Passed { unchecked }) => (Verdict::Passed, unchecked),
            Ok(Judged::Failed(failures)) => (Verdict::Failed, failures),
            Ok(Judged::Skipped(why)) => (Verdict::Skipped, vec![why]),
            Err(error) => (Verdict::Error, vec![format!("{error:#}")]),
        };
        CaseReport {
            name: scene.case.name.clone(),
            harness: scene.case.is_shared.then(|| scene.case.harness().name()),
            spelling: scene.spelling,
            line: scene.case.line,
            status,
            messages,
            seconds: start.elapsed().as_secs_f64(),
        }
    }

    fn judge(&self, scene: &Scene<'_>) -> anyhow::Result<Judged> {
        let members = self.members(scene);
        if members.is_empty() {
            let named =
                scene.case.hook.as_ref().map(|part| format!(" with {part:?} in its command"));
            return Ok(Judged::Failed(vec![format!(
                "{} loads no {} hook{} from this project; `hookproof check` shows hooks that fail \
                 to load",
                scene.case.harness().title,
                scene.case.event,
                named.unwrap_or_default(),
            )]));
        }
        match &self.mode {
            Mode::Live(binaries) => binaries.judge(scene, &members, &self.project),
            Mode::Confined | Mode::Trusted => {
                Ok(self.observe(scene, &members)?.judge(&scene.case.expect))
            }
        }
    }

    fn members(&self, Scene { case, .. }: &Scene<'_>) -> Vec<Member<'_>> {
        let harness = case.harness();
        let Some(command) = &case.command else {
            return lineup::configured(&self.project, harness, &case.event, case.hook.as_deref());
        };
        let mut handler = Handler::default();
        handler.command.clone_from(command);
        handler.matcher.clone_from(&case.matcher);
        handler.condition.clone_from(&case.condition);
        let (project, sandbox) = (self.project.root(), &self.project.sandbox);
        vec![Member::Command { harness, project, sandbox, handler }]
    }

    fn observe(&self, scene: &Scene<'_>, members: &[Member<'_>]) -> anyhow::Result<Observation> {
        let (harness, session) = (scene.case.harness(), launch::session(self.project.root()));
        let mut history = Vec::new();
        for earlier in &scene.case.earlier {
            let Some(mut step) = Scene::all_of(earlier, &session).pop() else { continue };
            // Hooks share state by the session's id, and the recordings come from several.
            let id = harness.fact(Fact::Session, &scene.event).cloned();
            step.event = harness.with_fact(Fact::Session, step.event, id);
            let members = self.members(&step);
            ensure!(!members.is_empty(), "`before` has {}, which has no hook", earlier.event);
            let run = self.fire(&step, &members, &history)?;
            history.extend(run.hooks.into_iter().filter_map(|hook| hook.script.writes));
        }
        Ok(self.fire(scene, members, &history)?.into())
    }

    /// Sends the event of `scene`, after the writes of each run in `history`.
    fn fire(
        &self,
        scene: &Scene<'_>,
        members: &[Member<'_>],
        history: &[Vec<Write>],
    ) -> anyhow::Result<EventRun> {
        let (case, expect) = (scene.case, &scene.case.expect);
        let files: Vec<_> = scene.written.clone().into_iter().chain(scene.files.clone()).collect();
        let trusted = matches!(self.mode, Mode::Trusted)
            && files.is_empty()
            && case.stand_ins.is_empty()
            && case.before.is_empty()
            && expect.writes.is_none()
            && expect.file_has.is_none()
            && expect.egress.is_none();
        let target = case.harness().fact(Fact::Path, &scene.event).and_then(|it| it.as_str());
        let set_up = |script: RunOptions| {
            let mut script = script.envs(&scene.env);
            for (path, text) in &files {
                script = script.stage(path, Entry::file(text.as_str()));
            }
            script = history.iter().fold(script, RunOptions::stage_writes);
            launch::with_stand_ins(script, &case.stand_ins, target.map(Path::new))
        };
        let launches: Vec<_> = members
            .iter()
            .map(|member| member.launch(&scene.event, trusted, scene.timeout()))
            .map(|(line, options)| (line, options.script(set_up)))
            .collect();
        run_hooks(&launches, &scene.event).context("cannot run the hook")
    }
}
