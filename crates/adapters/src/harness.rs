use std::time::Duration;

use hook_protocol::{
    CapabilityTable, EventCapability, Handler, HookInput, HookProtocol, MatcherSyntax,
};
use serde_json::{Map, Value};

use crate::config::{self, ConfigFile, Files, Source};
use crate::payloads::Payloads;
use crate::spelling;
use crate::vocabulary::Vocabulary;

type Loader = fn(&dyn Files, &[Source]) -> Vec<ConfigFile>;

/// Where a session takes place.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Session {
    /// The root of the project.
    pub project: String,
    /// The user's home.
    pub home: String,
    /// The root of the plugin that the hook belongs to, if it belongs to one.
    pub plugin_root: Option<String>,
}

impl Session {
    /// A session in `project`.
    pub fn new(project: impl Into<String>, home: impl Into<String>) -> Self {
        Self { project: project.into(), home: home.into(), plugin_root: None }
    }
}

/// The values that the matcher of one event is tried on.
#[doc(hidden)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subjects {
    /// These and no others.
    Closed(&'static [&'static str]),
    /// These, and others that users or newer versions add.
    Open(&'static [&'static str]),
}

#[doc(hidden)]
impl Subjects {
    /// The values that are known.
    pub fn known(self) -> &'static [&'static str] {
        let (Self::Closed(known) | Self::Open(known)) = self;
        known
    }
}

/// Everything that is known of one harness.
///
/// ```
/// use adapters::Harness;
/// use hook_protocol::Consequence::Veto;
/// use hook_protocol::{CapabilityTable, Carries, EventCapability, Gate, HookProtocol};
///
/// let row = EventCapability::new(Carries::Tool).gating(Gate::Action).on_block(&[Veto]);
/// let mine = Harness::new("My Agent", HookProtocol::new("my-agent", 9))
///     .with_table(CapabilityTable::new("1.0").with_row("BeforeTool", row))
///     .with_settings_files(&[".my-agent/settings.json"]);
/// assert!(mine.row("BeforeTool").is_some());
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Harness {
    /// Its name in prose.
    pub title: &'static str,
    /// How it talks to its hooks.
    pub protocol: HookProtocol,
    /// What its events were measured to do.
    pub table: Option<CapabilityTable>,
    /// The shell that starts a hook's command.
    pub shell: &'static str,
    pub(crate) prepare_command: fn(&str) -> String,
    pub(crate) expand_command: fn(&str, &[(String, String)]) -> String,
    pub(crate) read_handler: fn(&str, &Map<String, Value>) -> Handler,
    pub(crate) variables: fn(&HookInput, &Session) -> Vec<(&'static str, String)>,
    pub(crate) transcript: fn(&[HookInput]) -> Option<String>,
    pub(crate) discover: fn(&dyn Files) -> Vec<ConfigFile>,
    pub(crate) load: Option<Loader>,
    pub(crate) subjects: fn(&str) -> Subjects,
    settings_files: &'static [&'static str],
    payloads: Payloads,
    vocabulary: Vocabulary,
}

impl Harness {
    /// A harness with no table, no variables and no recorded payloads.
    pub fn new(title: &'static str, protocol: HookProtocol) -> Self {
        Self {
            title,
            protocol,
            table: None,
            shell: "/bin/sh",
            prepare_command: str::to_owned,
            expand_command: |command, _| command.to_owned(),
            read_handler: |_, options| common_options(options),
            variables: |_, _| Vec::new(),
            transcript: |_| None,
            discover: |_| Vec::new(),
            load: None,
            subjects: |_| Subjects::Open(&[]),
            settings_files: &[],
            payloads: Payloads::default(),
            vocabulary: Vocabulary::USUAL,
        }
    }

    /// Sets what its events were measured to do.
    #[must_use]
    pub fn with_table(self, table: CapabilityTable) -> Self {
        Self { table: Some(table), ..self }
    }

    /// Sets the variables that it gives a hook.
    #[must_use]
    pub fn with_variables(
        self,
        variables: fn(&HookInput, &Session) -> Vec<(&'static str, String)>,
    ) -> Self {
        Self { variables, ..self }
    }

    /// Sets the JSON files of a project that it reads hooks from. Each has the usual form:
    /// `{"hooks": {EVENT: [{"matcher": …, "hooks": [{"type": "command", "command": …}]}]}}`.
    #[must_use]
    pub fn with_settings_files(self, settings_files: &'static [&'static str]) -> Self {
        Self { settings_files, ..self }
    }

    /// Sets its recorded payloads: one JSON object a line, from a session in `/project` of a user
    /// whose home is `/home/user`. Other lines are passed over. Each names its event, even one of
    /// the protocol's `unnamed_events`.
    #[must_use]
    pub fn with_payloads(self, lines: &'static str) -> Self {
        Self { payloads: Payloads::new(lines), ..self }
    }

    /// Its name on the command line.
    pub fn name(&self) -> &'static str {
        self.protocol.name
    }

    /// The row of `event`, if it was measured.
    pub fn row(&self, event: &str) -> Option<&EventCapability> {
        self.table.as_ref()?.row(event)
    }

    /// The names of its events, measured or not.
    pub fn events(&self) -> impl Iterator<Item = &'static str> {
        self.table.iter().flat_map(CapabilityTable::events)
    }

    /// What it makes of the `options` of a handler for `event` in its config.
    pub fn read_handler(&self, event: &str, options: &Map<String, Value>) -> Handler {
        (self.read_handler)(event, options)
    }

    /// The variables that it sets for a hook on `event`.
    pub fn variables(&self, event: &HookInput, session: &Session) -> Vec<(&'static str, String)> {
        (self.variables)(event, session)
    }

    /// The recorded payloads of `event`, moved to `session`.
    pub fn payloads(&self, event: &str, session: &Session) -> Vec<HookInput> {
        self.payloads
            .of(event, &self.protocol)
            .map(|payload| self.protocol.name_event(Payloads::moved(payload, session), event))
            .collect()
    }

    /// A payload for `event` as the harness would send it in `session`. On a tool event it is a
    /// call of the shell tool.
    pub fn event(&self, event: &str, session: &Session) -> HookInput {
        self.tool_event(event, None, None, session)
    }

    /// As [`event`](Self::event), for a call of `tool` with `input`. The recordings supply
    /// whichever is not given, and the tool's response repeats what it can of the input.
    pub fn tool_event(
        &self,
        event: &str,
        tool: Option<&str>,
        input: Option<Value>,
        session: &Session,
    ) -> HookInput {
        let payload = self.payloads.closest(event, tool, &self.protocol, session);
        match input {
            Some(input) => Payloads::with_input(payload, input),
            None => payload,
        }
    }
}

// These serve our own crates, and may change in any release.
#[doc(hidden)]
impl Harness {
    /// Sets which of its names plays which role.
    #[must_use]
    pub fn with_vocabulary(self, vocabulary: Vocabulary) -> Self {
        Self { vocabulary, ..self }
    }

    /// Which of its names plays which role.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    pub(crate) fn recorded_calls(&self) -> impl Iterator<Item = &HookInput> {
        self.payloads.mentioning("").filter(|payload| payload.tool_name().is_some())
    }

    pub(crate) fn recorded_name(&self, name: &str) -> Option<&'static str> {
        self.payloads.spelling_of(name)
    }

    /// The values that a matcher can meet on `event`, as far as they are known.
    pub fn subjects(&self, event: &str) -> Subjects {
        (self.subjects)(event)
    }

    /// Finds and loads its config files.
    pub fn discover(&self, files: &dyn Files) -> Vec<ConfigFile> {
        let mut loaded = (self.discover)(files);
        loaded.extend(config::settings::load(files, self, self.settings_files));
        ConfigFile::settle(loaded)
    }

    /// Loads `sources` and nothing else, if its hooks can be hosted.
    pub fn load(&self, files: &dyn Files, sources: &[Source]) -> Option<Vec<ConfigFile>> {
        let loaded = match self.load {
            Some(load) => load(files, sources),
            None if self.settings_files.is_empty() => return None,
            None => config::settings::load_sources(files, self, sources),
        };
        Some(ConfigFile::settle(loaded))
    }

    /// What it makes of `command` before the shell gets it.
    pub fn prepare_command(&self, command: &str) -> String {
        (self.prepare_command)(command)
    }

    /// A prepared `command`, with those of a hook's `variables` that the harness pastes into it.
    pub fn expand_command(&self, command: &str, variables: &[(String, String)]) -> String {
        (self.expand_command)(command, variables)
    }

    /// How matchers are written on `event`.
    pub fn matcher_syntax(&self, event: &str) -> MatcherSyntax {
        self.row(event).and_then(|row| row.matcher).unwrap_or(self.protocol.matcher)
    }

    /// The transcript of a session at the last of `events`, if there is one by then.
    pub fn transcript(&self, events: &[HookInput]) -> Option<String> {
        (self.transcript)(events)
    }

    /// The event that someone who wrote `name` most likely meant.
    pub fn event_meant_by(&self, name: &str) -> Option<&'static str> {
        let counterpart = self.event_like(name);
        let counterpart = self.events().find(|event| Some(*event) == counterpart);
        counterpart.or_else(|| spelling::closest_event(name, self.events()))
    }
}

/// The options that every harness of this family spells alike.
pub(crate) fn common_options(options: &Map<String, Value>) -> Handler {
    let text = |key| options.get(key).and_then(Value::as_str).map(str::to_owned);
    let seconds = options.get("timeout").and_then(Value::as_f64);
    let mut handler = Handler::default();
    handler.command = text("command").unwrap_or_default();
    handler.matcher = text("matcher");
    handler.condition = text("if");
    handler.timeout = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    handler.background = options.get("async") == Some(&Value::Bool(true));
    handler.blocks_on_failure = text("onFailure").as_deref() == Some("block");
    handler
}

/// The variables in the `env` of a handler.
pub(crate) fn own_variables(options: &Map<String, Value>) -> Vec<(String, String)> {
    let variables = options.get("env").and_then(Value::as_object).into_iter().flatten();
    let as_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    variables.map(|(name, value)| (name.clone(), as_text(value))).collect()
}
