//! Replaying findings in the real harness.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use adapters::config::Owner;
use hook_protocol::HookInput;
use run_harness::{Firing, Outcome, Setup};
use run_script::Entry;
use serde_json::Value;

use super::probe::{Shared, Trial};
use super::stimuli::{self, ToolKind};
use super::{Effect, Finding, Live, tone};
use crate::launch;
use crate::project::Hook;

/// The event behind a finding, and how our own run of it ended.
#[derive(Debug, Clone)]
pub(crate) struct Scene {
    event: HookInput,
    files: Vec<(PathBuf, String)>,
    project_name: Option<&'static str>,
    ending: Ending,
}

/// The exit code, and whether each stream holds anything.
type Ending = (Option<i32>, [bool; 2]);

fn ending(code: Option<i32>, stdout: &str, stderr: &str) -> Ending {
    (code, [stdout, stderr].map(|text| text.trim().is_empty()))
}

impl From<&Trial> for Scene {
    fn from(trial: &Trial) -> Self {
        let script = &trial.run.script;
        Self {
            event: trial.event.clone(),
            files: trial.files.clone(),
            project_name: trial.project_name(),
            ending: ending(script.exit.code(), &script.stdout.text(), &script.stderr.text()),
        }
    }
}

/// The real binaries of the harnesses that a project has hooks for.
#[derive(Debug)]
pub(super) struct Replayer(HashMap<&'static str, run_harness::Harness>);

impl Replayer {
    pub(super) fn for_hooks(hooks: &[Hook<'_>]) -> Result<Self, run_harness::Error> {
        let mut binaries = HashMap::new();
        for name in hooks.iter().map(|hook| hook.harness.name()) {
            if !binaries.contains_key(name) {
                binaries.insert(name, run_harness::Harness::locate(name)?);
            }
        }
        Ok(Self(binaries))
    }

    /// Marks `finding`, which is about `hook`, with what the real harness does.
    pub(super) fn replay(
        &self,
        finding: &mut Finding,
        hook: Option<Hook<'_>>,
        shared: &Shared<'_>,
    ) {
        let verdict = hook
            .ok_or_else(|| "it is about no hook".to_owned())
            .and_then(|hook| self.verdict(finding, hook, shared));
        (finding.live, finding.not_replayed_because) = match verdict {
            Ok(true) => (Some(Live::Confirmed), None),
            Ok(false) => (Some(Live::Refuted), None),
            Err(reason) => (Some(Live::NotReplayed), Some(reason)),
        };
    }

    fn verdict(
        &self,
        finding: &Finding,
        hook: Hook<'_>,
        shared: &Shared<'_>,
    ) -> Result<bool, String> {
        if hook.is_in_front_matter()
            || hook.file.owner == Owner::User
            || hook.config.kind != "command"
            || finding.rule == "hook-untrusted"
        {
            return Err("only the command hooks of a project or plugin are replayed".to_owned());
        }
        let intended =
            (finding.effect == Effect::NeverRuns).then(|| intended_scene(hook)).flatten();
        let scene =
            finding.scene.as_ref().or(intended.as_ref()).ok_or("no single event shows it")?;
        let payload = Value::Object(scene.event.fields().clone());
        let outcome = self.0[hook.harness.name()]
            .fire(&setup(hook, scene, shared), &payload)
            .map_err(|error| error.to_string())?;
        let firing = outcome.hooks.iter().find(|firing| hook.is_started_in(firing));
        match (finding.effect, firing) {
            (Effect::NeverRuns, firing) => Ok(firing.is_none()),
            (_, None) => Err("the real harness did not start the hook".to_owned()),
            (Effect::Crashes | Effect::MisreadsEvent, Some(firing)) => {
                Ok(ending(firing.exit_code, &firing.stdout, &firing.stderr) == scene.ending)
            }
            (Effect::TimesOut, Some(firing)) => Ok(firing.exit_code.is_none()),
            (Effect::Undelivered, Some(firing)) => is_unheard(firing, &outcome),
            _ if outcome.refused_by_harness => {
                Err("the harness refuses this call by itself".to_owned())
            }
            (Effect::DoesNotBlock, Some(_)) => Ok(outcome.action_happened != Some(false)),
            (Effect::BlocksWrongly, Some(_)) => Ok(outcome.action_happened == Some(false)),
        }
    }
}

fn setup(hook: Hook<'_>, scene: &Scene, shared: &Shared<'_>) -> Setup {
    let root = scene.project_name.map_or_else(|| hook.project.to_owned(), launch::renamed_project);
    let mut setup = Setup::new().project(hook.project);
    if scene.project_name.is_some() {
        setup = setup.copied_to(&root);
    }
    if let Some(plugin) = hook.session(&root).plugin_root {
        setup = setup.plugin(plugin);
    }
    if hook.config.handler.background {
        setup = setup.linger(Duration::from_secs(1));
    }
    let cwd = Path::new(scene.event.text("cwd").unwrap_or_default()).strip_prefix(&root).ok();
    let directory =
        cwd.filter(|cwd| !cwd.as_os_str().is_empty()).map(|cwd| (cwd.to_owned(), Entry::Directory));
    let files = scene.files.iter().map(|(path, text)| (path.clone(), Entry::file(text.as_str())));
    let entries = shared.repository().iter().cloned().chain(directory).chain(files);
    entries.fold(setup, |setup, (path, entry)| setup.stage(path, entry))
}

/// The event that the author of a hook that never runs most likely had in mind.
fn intended_scene(hook: Hook<'_>) -> Option<Scene> {
    let event = hook.harness.event_meant_by(hook.event())?;
    let written = ["if", "matcher"]
        .iter()
        .filter_map(|key| hook.config.options.get(*key))
        .map(Value::to_string)
        .collect::<String>()
        .to_lowercase();
    let is_named = |subject: &&&str| {
        hook.harness
            .protocol
            .names_of(subject)
            .iter()
            .any(|name| written.contains(&name.to_lowercase()))
    };
    let subject = hook.harness.subjects(event).known().iter().find(is_named).copied();
    let session = hook.session(hook.project);
    let is_tool_event = hook.harness.event(event, &session).tool_name().is_some();
    let tool = subject.filter(|_| is_tool_event);
    let mut payload = hook.harness.tool_event(event, tool, None, &session);
    if let Some((field, subject)) =
        hook.harness.row(event).and_then(|row| row.matcher_field).zip(subject)
    {
        payload = payload.with(field, subject);
    }
    let admitted = stimuli::admitted_by_condition(hook).into_iter().next();
    if let Some(line) =
        admitted.filter(|_| tool.is_some_and(|tool| ToolKind::of(hook, tool) == ToolKind::Shell))
    {
        payload = payload
            .with("tool_input", serde_json::json!({"command": line.split(['|', ')']).next()}));
    }
    Some(Scene { event: payload, files: Vec::new(), project_name: None, ending: Ending::default() })
}

/// Whether some sentence that the hook printed is in no request to the model.
fn is_unheard(firing: &Firing, outcome: &Outcome) -> Result<bool, String> {
    let is_json = firing.stdout.trim_start().starts_with('{');
    let stdout = if is_json { tone::json_prose(&firing.stdout) } else { firing.stdout.clone() };
    let sent = firing.payload.to_string();
    let lines = stdout.lines().chain(firing.stderr.lines()).map(str::trim);
    let mut own = lines
        .filter(|line| line.len() > 8 && !line.contains('\\') && !sent.contains(line))
        .peekable();
    own.peek().ok_or("the hook printed no sentence to look for")?;
    Ok(own.any(|line| !outcome.transcript.model_saw(line)))
}
