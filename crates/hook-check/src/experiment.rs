//! What a hook is shown in one run.

use std::path::{Path, PathBuf};
use std::time::Duration;

use adapters::Session;
use adapters::vocabulary::{Act, Fact, Role, ToolKind};
use hook_protocol::HookInput;
use serde_json::{Value, json};

use crate::assumption::{Assumption, set_field};
use crate::code::Code;
use crate::hook::Hook;
use crate::inputs::{Action, last_key};
use crate::lab::{Disk, Lab, Setup, Staged};
use crate::source::{Language, without_types};
use crate::text::shell_word;
use crate::trace::probes::Watch;
use crate::world::{COMPLAINT_WORDS, StandIn, World};

/// A deadline up to this is waited out, whatever the patience.
const LONGEST_DEADLINE: Duration = Duration::from_secs(30);

/// Where the project and the agent are, if that is not as usual.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    /// The project's folder has this name.
    pub(crate) project_name: Option<&'static str>,
    /// The agent is in this directory of the project.
    pub(crate) subdirectory: Option<&'static str>,
    /// That directory is a project of its own, as any is to an installed plugin.
    pub(crate) is_other_project: bool,
}

/// How closely a run is watched.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Manner {
    Traced,
    Plain,
    /// Plain, and with nothing else running.
    Timed,
}

/// What has happened before the event.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Turn {
    First,
    /// The hook has got the same event once before, from the same parent process.
    Second,
    /// The hook has already blocked this event.
    AfterBlock,
}

/// An action, and how the run departs from an ordinary one.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Experiment {
    pub(crate) action: Action,
    /// Other values for arguments of the tool, by their dotted paths.
    pub(crate) fields: Vec<(String, String)>,
    pub(crate) world: World,
    pub(crate) assumptions: Vec<Assumption>,
    pub(crate) place: Place,
    pub(crate) manner: Manner,
    pub(crate) turn: Turn,
}

/// What is needed to spell an experiment out.
#[derive(Clone, Copy)]
pub(crate) struct Bench<'a> {
    pub(crate) hook: Hook<'a>,
    pub(crate) lab: &'a dyn Lab,
    pub(crate) disk: &'a dyn Disk,
}

impl Bench<'_> {
    /// `text` without what it quotes from the user's private files. The words of the hook's `code`,
    /// of its paths and of our own events, with their `folders`, are no such quotes.
    pub(crate) fn mask<'p>(
        &self,
        text: &str,
        code: &'p Code,
        folders: impl IntoIterator<Item = &'p Path>,
    ) -> String {
        let masked = self.disk.mask(text, &code.text);
        if masked == text {
            return masked;
        }
        let paths: Vec<_> = code.paths().chain(folders).map(Path::to_string_lossy).collect();
        let own = format!("{}\n{COMPLAINT_WORDS}", crate::inputs::own_words());
        self.disk.mask(text, &format!("{}\n{}\n{own}", code.text, paths.join("\n")))
    }

    /// The hook's own deadline, if it is short enough to wait for.
    pub(crate) fn deadline(&self) -> Option<Duration> {
        let deadline = self.hook.config.handler.deadline(&self.hook.harness.protocol);
        deadline.filter(|deadline| *deadline <= LONGEST_DEADLINE)
    }

    /// A run may go on past its deadline, since a busy machine could be to blame.
    fn timeout(&self, manner: Manner) -> Duration {
        let generous =
            |it: Duration| (it * 3 + Duration::from_secs(2)).min(it + Duration::from_secs(10));
        // A plain run repeats one that has finished, so it is worth a longer wait.
        let patience = self.lab.patience() * if manner == Manner::Traced { 1 } else { 3 };
        self.deadline().map_or(patience, generous)
    }
}

impl Experiment {
    pub(crate) fn new(action: Action, world: World) -> Self {
        let (fields, assumptions, place) = Default::default();
        Self {
            action,
            fields,
            world,
            assumptions,
            place,
            manner: Manner::Traced,
            turn: Turn::First,
        }
    }

    /// The same experiment with another act.
    pub(crate) fn with_act(&self, act: Act) -> Self {
        Self { action: Action { subject: self.action.subject.clone(), act }, ..self.clone() }
    }

    pub(crate) fn assuming(&self, assumptions: &[Assumption]) -> Self {
        Self { assumptions: assumptions.to_vec(), ..self.clone() }
    }

    pub(crate) fn plain(&self) -> Self {
        Self { manner: Manner::Plain, ..self.clone() }
    }

    /// The file that the event is about, or else the one that was changed before it.
    pub(crate) fn file(&self) -> Option<&Act> {
        let is_own = matches!(self.action.act, Act::File { .. });
        if is_own { Some(&self.action.act) } else { self.world.change.as_ref() }
    }

    pub(crate) fn file_mut(&mut self) -> Option<&mut Act> {
        let is_own = matches!(self.action.act, Act::File { .. });
        if is_own { Some(&mut self.action.act) } else { self.world.change.as_mut() }
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        if let Some(Act::File { path, .. }) = self.file() { Some(path) } else { None }
    }

    /// The file that is to show as changed in git.
    pub(crate) fn changed_path(&self) -> Option<&Path> {
        match &self.world.change {
            Some(Act::File { path, .. }) => Some(path),
            _ if self.world.is_file_tracked => self.path(),
            _ => None,
        }
    }

    /// The event that the harness sends for it.
    pub(crate) fn event(&self, hook: Hook<'_>, session: &Session) -> HookInput {
        let Action { subject, act } = &self.action;
        let mut event = hook.harness.build(hook.event(), subject.as_deref(), act, session);
        for (path, value) in &self.fields {
            set_field(&mut event, path, json!(value));
        }
        event
    }

    pub(crate) fn set_up(&self, bench: Bench<'_>, code: &Code) -> Setup {
        let Bench { hook, lab, disk } = bench;
        let session = lab.session(self.place.project_name);
        let mut event = self.event(hook, &session);
        self.complete(hook, code, &session, &mut event);
        let cwd = Path::new(&session.project).join(self.place.subdirectory.unwrap_or_default());
        let cwd: PathBuf = cwd.components().collect();
        event = hook.harness.with_fact(Fact::Cwd, event, json!(cwd));
        let history = self.history(hook, &event, &session);
        let mut setup = Setup {
            project_name: self.place.project_name,
            line: lab.shell_line(&event, &session),
            variables: self.world.variables.clone(),
            files: self.files(bench, code, &event, &history, session.home.as_ref()),
            stand_ins: self.world.stand_ins.clone(),
            flawed_file: self.path().map(|path| hook.project.join(path)),
            probes: None,
            records_calls: self.manner == Manner::Plain || code.is_opaque(),
            needs_repository: code.mentions("git") || self.world.change.is_some(),
            timeout: bench.timeout(self.manner),
            is_timed: self.manner == Manner::Timed,
            cwd,
            event,
            session,
        };
        if let Some(name) = hook.project_variable().filter(|_| self.place.is_other_project) {
            setup.variables.push((name.to_owned(), setup.cwd.display().to_string()));
        }
        for assumption in &self.assumptions {
            assumption.apply(hook, &self.action.act, &history, &mut setup);
        }
        setup.line = self.wrapped(bench, code, &setup);
        if self.manner == Manner::Traced {
            let mut inputs: Vec<_> = self.slots().into_iter().map(|(_, text)| text).collect();
            inputs.extend(other_arguments(hook, &setup.event).into_iter().map(|(_, value)| value));
            inputs.extend(self.action.subject.clone().filter(|_| !hook.is_about_tools()));
            let raw_jq = self.assumptions.contains(&Assumption::RawJq);
            let watch = Watch { event: &setup.event, files: &setup.files, inputs, raw_jq };
            setup.probes = Some(watch.variables(code, disk, &lab.temp()));
        }
        setup
    }

    /// Fills in what the recordings cannot know.
    fn complete(&self, hook: Hook<'_>, code: &Code, session: &Session, event: &mut HookInput) {
        const MAX_GUESSED_FIELDS: usize = 30;
        let harness = hook.harness;
        // No recording says what such a tool takes, so it takes whatever the hook looks for.
        let is_unrecorded =
            event.tool_input().and_then(Value::as_object).is_some_and(serde_json::Map::is_empty);
        if let (Act::Text(text), true) = (&self.action.act, is_unrecorded) {
            let keys = code.keys().filter(|key| event.get(key).is_none()).take(MAX_GUESSED_FIELDS);
            let input: Value = keys.chain(["query"]).map(|key| (key, text.as_str())).collect();
            *event = harness.with_fact(Fact::Input, event.clone(), input);
        }
        // The recordings come from several sessions, and hooks share state by the session's id.
        let start = harness.event_beside(Role::BeforeTool, hook.event());
        if let Some(start) = start.filter(|_| code.text.to_lowercase().contains("session")) {
            let id = harness.fact(Fact::Session, &harness.event(start, session)).cloned();
            *event = harness.with_fact(Fact::Session, event.clone(), id);
        }
        if self.turn == Turn::AfterBlock {
            *event = harness.with_fact(Fact::AlreadyBlocked, event.clone(), true);
        }
    }

    /// The text of the transcript at `event`.
    fn history(&self, hook: Hook<'_>, event: &HookInput, session: &Session) -> String {
        let harness = hook.harness;
        let before = harness.event_beside(Role::BeforeTool, hook.event());
        let mut events = Vec::new();
        if let Some((change, before)) = self.world.change.as_ref().zip(before) {
            events.push(harness.build(
                before,
                harness.tool_on(before, ToolKind::Write),
                change,
                session,
            ));
        }
        events.push(event.clone());
        harness.transcript(&events).unwrap_or_default()
    }

    fn files(
        &self,
        Bench { hook, disk, .. }: Bench<'_>,
        code: &Code,
        event: &HookInput,
        history: &str,
        home: &Path,
    ) -> Vec<(PathBuf, Staged)> {
        let mut files: Vec<_> =
            self.world.files.iter().map(|file| (file.path.clone(), file.staged.clone())).collect();
        files.extend(install_place(hook, code, home));
        files.extend(self.place.subdirectory.map(|folder| (folder.into(), Staged::Directory)));
        if let Some(Act::File { path, clean, added }) = self.file()
            && path.is_relative()
            && !path.starts_with(".git")
        {
            // A patch names its files from the directory that the agent is in.
            let folder =
                self.place.subdirectory.filter(|_| hook.harness.patch_field(event).is_some());
            let path = &Path::new(folder.unwrap_or_default()).join(path);
            let exists = disk.kind(&hook.project.join(path)).is_some();
            let is_pending = self.world.change.is_none() && hook.is_before_write(event);
            let is_new =
                event.tool_name().is_some_and(|it| hook.harness.tool_kind(it) == ToolKind::Write);
            // A manifest stays whole, since the tools that a hook starts need it.
            if !(exists && is_manifest(path)) {
                if !is_pending {
                    files.push((path.clone(), Staged::File(format!("{clean}{added}"))));
                } else if exists || !is_new || added.is_empty() {
                    files.push((path.clone(), Staged::File(clean.clone())));
                }
            }
        }
        let transcript = hook.harness.field(Fact::Transcript, event);
        if self.world.change.is_some() && transcript.is_some_and(|it| code.mentions(last_key(it))) {
            let path = hook.harness.fact(Fact::Transcript, event).and_then(Value::as_str);
            files.extend(path.map(|path| (path.into(), Staged::File(history.to_owned()))));
        }
        if self.world.stand_ins.values().any(|stand_in| *stand_in == StandIn::Launches) {
            files.extend(untyped_copies(code, hook.project));
        }
        files
    }

    /// `line`, after the commands that bring the repository or the hook's state about.
    fn wrapped(&self, Bench { hook, lab, .. }: Bench<'_>, code: &Code, setup: &Setup) -> String {
        let (line, mut steps) = (setup.line.as_str(), Vec::new());
        if self.world.is_session_long && lab.is_confined() {
            let transcript = hook.harness.fact(Fact::Transcript, &setup.event);
            steps.extend(transcript.and_then(Value::as_str).map(lengthening_line));
        }
        if self.world.is_made_writable && lab.is_confined() {
            let root = shell_word(&hook.project.to_string_lossy());
            steps.push(format!("find {root} -type d ! -perm -200 -exec chmod u+w {{}} +"));
        }
        if lab.is_confined() && code.mentions("git") {
            // A checkout would look at every file, and so make the verdict rest on them all.
            if let Some(branch) = self.world.branch {
                let name = format!("refs/heads/{branch}");
                steps.push(format!("git update-ref {name} HEAD; git symbolic-ref HEAD {name}"));
            }
            if let Some(path) = self.changed_path() {
                // It is changed both in the index and in the work tree.
                let path = shell_word(&path.to_string_lossy());
                let root = shell_word(&hook.project.to_string_lossy());
                steps.push(format!("cd {root} && git add -f -- {path} && echo >>{path}"));
            }
            steps.extend(self.world.commit.as_deref().map(commit_line));
        }
        let prelude: String =
            steps.iter().flat_map(|step| ["(set +x; ", step, ") >/dev/null 2>&1; "]).collect();
        if self.turn != Turn::Second {
            return prelude + line;
        }
        let once =
            format!("printf '%s\\n' \"$event\" | {} -c {}", hook.harness.shell, shell_word(line));
        format!("{prelude}event=$(cat); {once} >/dev/null 2>&1; {once}")
    }
}

/// The dotted path and the value of each short text among the arguments of a tool that works on
/// neither commands nor files.
pub(crate) fn other_arguments(hook: Hook<'_>, event: &HookInput) -> Vec<(String, String)> {
    const MAX_BYTES: usize = 40;
    let is_other =
        event.tool_name().is_some_and(|it| hook.harness.tool_kind(it) == ToolKind::Other);
    let holder = hook.harness.field(Fact::Input, event).filter(|_| is_other);
    let mut arguments = Vec::new();
    if let Some((holder, Value::Object(input))) = holder.zip(event.tool_input()) {
        for (key, value) in input {
            let text = value.as_str().filter(|text| (1..MAX_BYTES).contains(&text.len()));
            arguments.extend(text.map(|text| (format!("{holder}.{key}"), text.to_owned())));
        }
    }
    arguments
}

/// The command that makes a transcript a thousand times as long, with a high count of tokens.
fn lengthening_line(transcript: &str) -> String {
    const COUNT: &str = r#"sed 's/"input_tokens":[0-9]*/"input_tokens":185000/'"#;
    const REPEAT: &str =
        r#"awk '{ all = all $0 "\n" } END { for (i = 0; i < 1000; i++) printf "%s", all }'"#;
    format!(
        r#"t={}; {COUNT} "$t" | {REPEAT} >"$t.new" && mv "$t.new" "$t""#,
        shell_word(transcript)
    )
}

/// The command that commits what is staged, whatever the repository's config asks for.
fn commit_line(message: &str) -> String {
    const SETTINGS: &str = "-c user.name=dev -c user.email=dev@example.com \
        -c core.hooksPath=/dev/null -c commit.gpgSign=false";
    format!("git {SETTINGS} commit -q --allow-empty -m {}", shell_word(message))
}

/// The link by which a hook finds its own folder in the home, if it looks there.
fn install_place(hook: Hook<'_>, code: &Code, home: &Path) -> Option<(PathBuf, Staged)> {
    let (place, folder) = (hook.file.installed_as.as_ref()?, hook.file.path.parent()?);
    let is_sought = code.text.contains(place.to_str()?) && folder.starts_with(hook.project);
    is_sought.then(|| (home.join(place), Staged::Link(folder.to_owned())))
}

pub(crate) fn is_manifest(path: &Path) -> bool {
    const MANIFESTS: &str = "package.json tsconfig.json pyproject.toml Cargo.toml go.mod Makefile \
        composer.json Gemfile";
    path.file_name().is_some_and(|name| crate::text::is_among(&name.to_string_lossy(), MANIFESTS))
}

/// For each TypeScript file of the hook, the copy that a stand-in for its launcher runs.
fn untyped_copies(code: &Code, project: &Path) -> Vec<(PathBuf, Staged)> {
    let mut copies = Vec::new();
    for (path, script) in code.scripts.iter().filter(|(_, it)| it.language == Language::TypeScript)
    {
        let copy = format!("{}.untyped", path.strip_prefix(project).unwrap_or(path).display());
        copies.extend(without_types(&script.text).map(|text| (copy.into(), Staged::File(text))));
    }
    copies
}
