//! One finding in a real session, beside its control.

use std::path::{Path, PathBuf};
use std::time::Duration;

use adapters::vocabulary::{Fact, Role};
use hook_protocol::HookInput;
use run_harness::{Firing, Outcome, Setup};
use run_script::Entry;
use serde_json::{Value, json};

use super::{Effect, Ending, Finding, Scene, Verdict, intended};
use crate::launch;
use crate::project::Hook;

/// A command that does nothing, and that no project has.
const QUIET_CONTROL: &str = ": control of hookproof";

/// What the control for lost text tells the model.
const CONTROL_TEXT: &str = "This is the control of hookproof.";

/// A hook that is cut off sooner than this may be gone before its start has been seen.
const TIME_TO_REPORT: Duration = Duration::from_millis(200);

pub(super) struct Replay<'a> {
    pub(super) binary: &'a run_harness::Harness,
    pub(super) hook: Hook<'a>,
    pub(super) staged: &'a [(PathBuf, Entry)],
}

impl Replay<'_> {
    pub(super) fn verdict(&self, finding: &Finding) -> Verdict {
        let scene = || finding.detail.scene.as_ref().ok_or("no single event shows it");
        match finding.effect {
            Effect::NeverRuns => self.never_runs(finding.detail.scene.as_ref()),
            Effect::Crashes | Effect::MisreadsEvent => self.ends_alike(scene()?, finding.effect),
            Effect::TimesOut => self.times_out(scene()?),
            Effect::Undelivered => self.is_unheard(scene()?),
            _ if finding.rule == "result-replaced" => self.loses_result(scene()?),
            _ if finding.rule == "filter-ignored" && !self.guards() => self.starts(scene()?),
            Effect::DoesNotBlock => self.action_happens(scene()?),
            Effect::BlocksWrongly => Ok(!self.action_happens(scene()?)?),
        }
    }

    /// The control is a hook whose matcher names the very value, which the harness must start.
    fn never_runs(&self, scene: Option<&Scene>) -> Verdict {
        let (event, subject) = match scene {
            Some(scene) => (scene.event.clone(), String::new()),
            None => intended::event(self.hook)?,
        };
        let control = group(&subject, QUIET_CONTROL);
        let setup = self.setup(&event, scene).hook(self.name_of(&event), control);
        let outcome = self.fire(&setup, &event)?;
        quiet_control(&outcome)?;
        Ok(self.firing(&outcome).is_err())
    }

    fn starts(&self, scene: &Scene) -> Verdict {
        self.never_runs(Some(scene)).map(|never| !never)
    }

    /// The control is the hook's own text, which must reach the model in place of the result.
    fn loses_result(&self, scene: &Scene) -> Verdict {
        let outcome = self.fire(&self.setup(&scene.event, Some(scene)), &scene.event)?;
        let firing = self.firing(&outcome)?;
        let told = outcome.transcript.tools.first().and_then(|call| call.result.as_ref());
        let told = told.filter(|text| sentences(firing).iter().any(|own| text.contains(own)));
        let told = told.ok_or("the hook's text did not reach the model as the result")?;
        let event: HookInput = serde_json::from_value(firing.payload.clone()).unwrap_or_default();
        let mut parts = Vec::new();
        if let Some(response) = self.hook.harness.fact(Fact::Response, &event) {
            collect_prose(response, &mut parts);
        }
        let result = parts.first().ok_or("the tool's result had no text to look for")?;
        Ok(!told.contains(result.trim()))
    }

    fn guards(&self) -> bool {
        self.hook.harness.row(self.hook.event()).is_some_and(|row| row.gate.is_some())
    }

    /// The control is our run without the cause of the fault, or for a crash any sound ending.
    fn ends_alike(&self, scene: &Scene, effect: Effect) -> Verdict {
        let is_telling = match scene.control {
            Some(control) => control != scene.ending,
            None => effect == Effect::Crashes && scene.ending.shows_trouble(),
        };
        if !is_telling {
            return Err("no control run ends otherwise, so a replay could not refute it".to_owned());
        }
        let outcome = self.fire(&self.setup(&scene.event, Some(scene)), &scene.event)?;
        let firing = self.firing(&outcome)?;
        let ending = Ending::of(firing.exit_code, &firing.stdout, &firing.stderr);
        if ending != scene.ending && ending.shows_trouble() && Some(ending) != scene.control {
            return Err("the hook ended in a third way in the real harness".to_owned());
        }
        Ok(ending == scene.ending)
    }

    /// The control is a quick hook on the same event, which must come to its end.
    fn times_out(&self, scene: &Scene) -> Verdict {
        let setup = self.setup(&scene.event, Some(scene));
        let setup = setup.hook(self.name_of(&scene.event), group("", QUIET_CONTROL));
        let outcome = self.fire(&setup, &scene.event)?;
        quiet_control(&outcome)?.exit_code.ok_or("a control hook was cut off too")?;
        let is_brief = self.hook.config.handler.timeout.is_some_and(|it| it < TIME_TO_REPORT);
        match self.firing(&outcome) {
            Err(_) if is_brief => Ok(true),
            firing => Ok(firing?.exit_code.is_none()),
        }
    }

    /// The control is a sentence of ours at the session's start, which must reach the model.
    fn is_unheard(&self, scene: &Scene) -> Verdict {
        let start = start_event(self.hook)?;
        let example = self.hook.harness.protocol.context_example;
        let control = answering(&example.replace("EVENT", start));
        let setup = self.setup(&scene.event, Some(scene)).hook(start, group("", &control));
        let outcome = self.fire(&setup, &scene.event)?;
        let sentences = sentences(self.firing(&outcome)?);
        if sentences.is_empty() {
            return Err("the hook printed no sentence to look for".to_owned());
        }
        if !outcome.transcript.model_saw(CONTROL_TEXT) {
            return Err("the text of a control hook did not reach the model either".to_owned());
        }
        Ok(sentences.iter().any(|sentence| !outcome.transcript.model_saw(sentence)))
    }

    /// The control is a second session that ends the other way: one with a hook that blocks, or
    /// one without the project.
    fn action_happens(&self, scene: &Scene) -> Verdict {
        let setup = self.setup(&scene.event, Some(scene));
        let outcome = self.fire(&setup, &scene.event)?;
        self.firing(&outcome)?;
        if outcome.refused_by_harness {
            return Err("the harness refuses this call by itself".to_owned());
        }
        let happened = outcome.action_happened.ok_or("the replay sees no action on this event")?;
        let control = if happened {
            let (harness, name) = (self.hook.harness, self.name_of(&scene.event));
            let blocker = match harness.row(name).and_then(|row| row.block_example) {
                Some(example) => answering(example),
                None => {
                    format!("echo {CONTROL_TEXT} >&2; exit {}", harness.protocol.block_exit_code)
                }
            };
            Setup::new().hook(name, group("", &blocker))
        } else {
            Setup::new()
        };
        // The control has a project of its own, in which the event's paths must lie.
        let event = without_prefix(&scene.event, &self.root(Some(scene)));
        let event = self.hook.harness.protocol.name_event(event, self.name_of(&scene.event));
        if self.fire(&control, &event)?.action_happened != Some(!happened) {
            return Err(
                "a control session ended the same way, so this one proves nothing".to_owned()
            );
        }
        Ok(happened)
    }

    fn name_of<'e>(&self, event: &'e HookInput) -> &'e str {
        self.hook.harness.protocol.event_of(event)
    }

    fn fire(&self, setup: &Setup, event: &HookInput) -> Result<Outcome, String> {
        let mut payload = Value::Object(event.fields().clone());
        payload["hook_event_name"] = self.name_of(event).into();
        self.binary.fire(setup, &payload).map_err(|error| error.to_string())
    }

    fn firing<'o>(&self, outcome: &'o Outcome) -> Result<&'o Firing, &'static str> {
        let firing = outcome.hooks.iter().find(|firing| self.hook.is_started_in(firing));
        firing.ok_or("the real harness did not start the hook")
    }

    /// Where the session finds the project.
    fn root(&self, scene: Option<&Scene>) -> PathBuf {
        match scene.and_then(|scene| scene.project_name) {
            Some(name) => launch::renamed_project(name),
            None => self.hook.project.to_owned(),
        }
    }

    fn setup(&self, event: &HookInput, scene: Option<&Scene>) -> Setup {
        let (hook, root) = (self.hook, self.root(scene));
        let mut setup = Setup::new().project(hook.project);
        if root != hook.project {
            setup = setup.copied_to(&root);
        }
        if let Some(plugin) = hook.session(&root).plugin_root {
            setup = setup.plugin(plugin);
        }
        if hook.config.handler.background {
            setup = setup.linger(Duration::from_secs(1));
        }
        for (path, entry) in self.staged {
            setup = setup.stage(path, entry.clone());
        }
        if let Ok(cwd) = Path::new(event.text("cwd").unwrap_or_default()).strip_prefix(&root)
            && cwd != Path::new("")
        {
            setup = setup.stage(cwd, Entry::Directory);
        }
        for (path, text) in scene.iter().flat_map(|scene| &scene.files) {
            setup = setup.file(path, text.as_str());
        }
        setup
    }
}

pub(super) fn group(matcher: &str, command: &str) -> Value {
    let mut group = json!({"hooks": [{"type": "command", "command": command}]});
    // One harness rejects an empty matcher.
    if !matcher.is_empty() {
        group["matcher"] = matcher.into();
    }
    group
}

/// A command that prints the JSON `example`, with our text in the place of its dots.
fn answering(example: &str) -> String {
    format!("echo '{}'", example.replace('…', CONTROL_TEXT))
}

/// The event with which a session of the harness of `hook` starts.
pub(super) fn start_event(hook: Hook<'_>) -> Result<&'static str, &'static str> {
    let event = hook.harness.event_for(Role::SessionStart);
    event.ok_or("the harness has no event for a control")
}

fn quiet_control(outcome: &Outcome) -> Result<&Firing, &'static str> {
    let firing = outcome.hooks.iter().find(|it| it.command.as_deref() == Some(QUIET_CONTROL));
    firing.ok_or("the harness did not start a control hook either")
}

/// `event` with the paths below `root` made relative.
fn without_prefix(event: &HookInput, root: &Path) -> HookInput {
    let prefix = Value::from(root.join("").to_string_lossy()).to_string();
    let relative = event.to_string().replace(prefix.trim_matches('"'), "");
    serde_json::from_str(&relative).unwrap_or_else(|_| event.clone())
}

/// The lines of the hook's own that can be looked for in a request to the model.
fn sentences(firing: &Firing) -> Vec<String> {
    const SHORTEST: usize = 9;
    let mut texts = vec![firing.stderr.clone()];
    match serde_json::from_str(&firing.stdout) {
        Ok(answer @ Value::Object(_)) => collect_prose(&answer, &mut texts),
        _ => texts.push(firing.stdout.clone()),
    }
    let sent = firing.payload.to_string();
    let lines = texts.iter().flat_map(|text| text.lines()).map(str::trim);
    let own =
        lines.filter(|line| line.len() >= SHORTEST && !line.contains('\\') && !sent.contains(line));
    own.map(str::to_owned).collect()
}

/// Adds the strings in `value` that are more than a keyword.
fn collect_prose(value: &Value, texts: &mut Vec<String>) {
    match value {
        Value::String(text) if !text.chars().all(|char| char.is_ascii_alphanumeric()) => {
            texts.push(text.clone());
        }
        Value::Object(fields) => fields.values().for_each(|field| collect_prose(field, texts)),
        _ => {}
    }
}
