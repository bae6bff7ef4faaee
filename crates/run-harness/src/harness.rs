//! An installed harness, and what can be asked of it.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use run_script::run_script;
use serde_json::{Value, json};

use crate::console::quote;
use crate::driver::Driver;
use crate::error::{Error, Failure};
use crate::plan::Plan;
use crate::reading::Reading;
use crate::script::{SHELL_TOOL, Script};
use crate::setup::{Setup, Shell};
use crate::survey::{Ended, Link, Survey};
use crate::transcript::{Outcome, Transcript};
use crate::trigger::{PROMPT, Trigger};
use crate::{claude_code, codex, copilot_cli, gemini_cli};
use crate::{session, stage};

const DRIVERS: [&dyn Driver; 4] =
    [&claude_code::ClaudeCode, &codex::Codex, &gemini_cli::GeminiCli, &copilot_cli::CopilotCli];

/// The prompt that ends the session for an event. Some text only travels with the next turn.
const FOLLOW_UP: &str = "One more thing.";

const VERSION_TIMEOUT: Duration = Duration::from_secs(30);

/// The binary of one of the harnesses that [`names`](Self::names) lists.
///
/// It only ever runs confined: with an empty home, a dummy key, and no network but our own servers.
/// Sessions are independent, and may run on many threads at once.
#[derive(Debug, Clone)]
pub struct Harness {
    driver: &'static dyn Driver,
    program: PathBuf,
    /// Set once this binary has been seen to leave its shell commands to the stand-in.
    inert_shell_proven: OnceLock<()>,
}

impl Harness {
    /// The names of the harnesses that can be driven.
    pub fn names() -> impl Iterator<Item = &'static str> {
        DRIVERS.iter().map(|driver| driver.identity().name)
    }

    /// The environment variable that names a harness's binary, such as `HOOKPROOF_CODEX`.
    pub fn variable(name: &str) -> Option<&'static str> {
        driver(name).ok().map(|driver| driver.identity().variable)
    }

    /// The binary that the harness's [variable](Self::variable) names, or else the one on the PATH.
    ///
    /// # Errors
    ///
    /// The name is unknown, or there is no such binary.
    pub fn locate(name: &str) -> Result<Self, Error> {
        let identity = driver(name)?.identity();
        let named = env::var_os(identity.variable).filter(|program| !program.is_empty());
        Self::at(name, named.unwrap_or_else(|| identity.program.into()))
    }

    /// The binary at a path. A bare name is looked for on the PATH.
    ///
    /// # Errors
    ///
    /// The name is unknown, or there is no such binary.
    pub fn at(name: &str, program: impl Into<PathBuf>) -> Result<Self, Error> {
        let (driver, program) = (driver(name)?, program.into());
        let identity = driver.identity();
        let Some(program) = which::which(&program).ok().and_then(|path| path.canonicalize().ok())
        else {
            return Err(Error::NotFound {
                harness: identity.name,
                program,
                variable: identity.variable,
            });
        };
        Ok(Self { driver, program, inert_shell_proven: OnceLock::new() })
    }

    /// The harness's name, such as `claude-code`.
    pub fn name(&self) -> &'static str {
        self.driver.identity().name
    }

    /// Where its binary is.
    pub fn program(&self) -> &Path {
        &self.program
    }

    /// The version that the binary reports, such as `2.1.358`.
    ///
    /// # Errors
    ///
    /// It cannot be confined, or it fails.
    pub fn version(&self) -> Result<String, Error> {
        let (setup, _scratch) = Setup::new().timeout(VERSION_TIMEOUT).resolve()?;
        let options = stage::confined(&self.program, &setup);
        let result = run_script(&format!("{} --version", quote(&self.program)), &options)?;
        if !result.exit.is_success() {
            let failure = Failure::of(result.exit, VERSION_TIMEOUT);
            return Err(Error::Harness { failure, stderr: result.stderr.text().into_owned() });
        }
        let text = result.stdout.text();
        let mut words = text.split_whitespace();
        let number = words.find(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        Ok(number.map_or(text.trim(), |it| it.trim_end_matches('.')).to_owned())
    }

    /// Plays a script and returns all that was seen.
    ///
    /// ```no_run
    /// use run_harness::{Harness, Script, Setup};
    /// use serde_json::json;
    ///
    /// let script = Script::prompt("Run the tests").call("Bash", json!({"command": "cargo test"}));
    /// let transcript = Harness::locate("codex")?.run(&Setup::new().project("."), &script)?;
    /// assert!(transcript.tools[0].ran);
    /// # Ok::<(), run_harness::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The harness cannot be confined, hangs, crashes or never calls the model; or it asks for more
    /// replies than the script has, or does not have a tool that the script calls.
    #[doc(alias = "run_harness_test")]
    pub fn run(&self, setup: &Setup, script: &Script) -> Result<Transcript, Error> {
        let (setup, _scratch) = setup.resolve()?;
        let plan = Plan::new(setup, script.clone(), self.driver.witnessed());
        let reading = self.play(&plan)?;
        if let Some(tool) = reading.unknown_tool() {
            return Err(Error::UnknownTool { tool: tool.to_owned() });
        }
        if let Some(prompt) = reading.overrun_prompt() {
            return Err(Error::PastScript { prompt: prompt.to_owned() });
        }
        Ok(reading.into_transcript())
    }

    /// Makes the harness fire the event that `payload` describes, and returns what came of it.
    ///
    /// The payload is shaped like a hook's input. Only `hook_event_name` is required, even where
    /// the harness does not send it, and the tool on a tool event.
    /// Its tool input, prompt, source and the like are brought about,
    /// and so is a `cwd` below the project. The harness fills in the rest. A file that an edit
    /// needs is staged. The [crate's page](crate) has an example.
    ///
    /// # Errors
    ///
    /// [`Error::CannotTrigger`] if the event cannot be brought about or did not fire. Otherwise the
    /// harness cannot be confined, hangs, crashes or never calls the model.
    pub fn fire(&self, setup: &Setup, payload: &Value) -> Result<Outcome, Error> {
        let (setup, _scratch) = setup.resolve()?;
        self.fire_planned(&self.plan(setup, payload)?)
    }

    /// Whether the harness has a way to list the hooks that it has loaded.
    #[doc(hidden)]
    pub fn lists_hooks(&self) -> bool {
        self.driver.inspector().is_some()
    }

    /// Lets `ask` question the harness about the config of `setup`, and returns its result.
    ///
    /// # Errors
    ///
    /// The harness cannot list its hooks, cannot be confined, hangs or crashes.
    #[doc(hidden)]
    pub fn survey<T>(
        &self,
        setup: &Setup,
        ask: impl FnOnce(&mut Survey<'_>) -> Result<T, Ended>,
    ) -> Result<T, Error> {
        let inspector = self.driver.inspector().ok_or_else(|| Error::Io {
            action: format!("ask {} for the hooks that it has loaded", self.name()),
            source: std::io::ErrorKind::Unsupported.into(),
        })?;
        let (setup, _scratch) = setup.resolve()?;
        let plan = Plan::new(setup, Script::prompt(PROMPT), self.driver.witnessed());
        let mut answer = None;
        session::run_with(self.driver, &self.program, &plan, |session, console| {
            let link = Link { session, console, is_running: false };
            answer = Some(ask(&mut Survey { link, inspector }).map_err(|Ended(gone)| gone)?);
            Ok(())
        })?;
        Ok(answer.expect("a conversation that did not fail has its answer"))
    }

    /// Plans the session for an event in a resolved setup.
    pub(crate) fn plan(&self, setup: Setup, payload: &Value) -> Result<Plan, Error> {
        let event = payload["hook_event_name"].as_str();
        let event = event.ok_or_else(|| cannot_trigger(payload, "the payload names no event"))?;
        let plan = self.driver.plan(&Trigger::new(event, payload, setup, self.driver.witnessed()));
        let mut plan = plan.map_err(|why| cannot_trigger(payload, why))?;
        plan.script = plan.script.then(FOLLOW_UP);
        Ok(plan)
    }

    pub(crate) fn fire_planned(&self, plan: &Plan) -> Result<Outcome, Error> {
        let target = plan.target.as_ref().expect("the plan is for an event");
        let reading = self.play(plan)?;
        let why = match reading.last_result() {
            Some(result) => format!("the harness did not fire it, and told the model {result:?}"),
            None => "the harness did not fire it".to_owned(),
        };
        let fields = Value::Object(target.fields.clone());
        reading.into_outcome(target).ok_or_else(|| cannot_trigger(&fields, why))
    }

    fn play<'a>(&self, plan: &'a Plan) -> Result<Reading<'a>, Error> {
        if plan.setup.shell == Shell::Inert && plan.script.calls().next().is_some() {
            self.prove_inert_shell(plan.setup.timeout)?;
        }
        let entries = session::run(self.driver, &self.program, plan)?;
        Ok(Reading { driver: self.driver, plan, entries })
    }

    /// Tries a harmless command first, since a new version might not take the shell that we give
    /// it.
    fn prove_inert_shell(&self, timeout: Duration) -> Result<(), Error> {
        if self.inert_shell_proven.get().is_some() {
            return Ok(());
        }
        let (setup, _scratch) = Setup::new().timeout(timeout).resolve()?;
        let script = Script::prompt(PROMPT).call(SHELL_TOOL, json!({"command": "touch canary"}));
        let entries = session::run(
            self.driver,
            &self.program,
            &Plan::new(setup, script, self.driver.witnessed()),
        )?;
        if entries.shell_commands == 0 {
            return Err(Error::Harness { failure: Failure::ShellNotInert, stderr: entries.stderr });
        }
        self.inert_shell_proven.get_or_init(|| ());
        Ok(())
    }
}

fn driver(name: &str) -> Result<&'static dyn Driver, Error> {
    let found = DRIVERS.into_iter().find(|driver| driver.identity().name == name);
    found.ok_or_else(|| Error::UnknownHarness {
        name: name.to_owned(),
        known: Harness::names().collect(),
    })
}

fn cannot_trigger(payload: &Value, why: impl Into<String>) -> Error {
    let event = payload["hook_event_name"].as_str().unwrap_or("an event").to_owned();
    Error::CannotTrigger { event, why: why.into() }
}
