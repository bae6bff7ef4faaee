//! A session that runs a harness's hooks as that harness would.

mod background;
mod config;
mod job;
mod options;
mod response;
mod state;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use adapters::Harness;
use hook_delivery::{Approval, Assumptions, DeliveryFacts, FinishedHook, Reaction, react, select};
use hook_protocol::{Carries, HookInput, Roots, Selection};
use run_script::{CancelToken, RunOptions, ScriptResult};

use self::background::Background;
use self::config::{Config, Hook};
use self::job::{Ended, Job};
pub use self::options::HostOptions;
pub use self::response::{EventError, HostedRun, Response};
use self::state::State;
use crate::LoadError;
use crate::launch::Printed;

/// One session of an agent, with the hooks that its user has configured.
///
/// [`HostOptions`] makes one. Many threads may share it. Dropping it kills the hooks that are still
/// running in the background.
#[derive(Debug)]
pub struct Host {
    harness: &'static Harness,
    project: PathBuf,
    session_id: String,
    config: Config,
    script: RunOptions,
    background: Background,
    state: Arc<State>,
}

impl Host {
    fn start(options: HostOptions) -> Result<Self, LoadError> {
        let project = options.project_root()?;
        let config = Config::load(options.harness, &project, &options.configs)?;
        let is_confined = options.script.is_confined();
        // Each hook would fail by itself, and the harness lets an action pass a failed guard.
        if is_confined && run_script::confinement_support().rung.is_none() {
            let cause = format!("cannot confine hooks here\n{}", run_script::confinement_support());
            return Err(LoadError::new(project, cause));
        }
        let state = State::new(is_confined, options.state.as_deref()).map_err(|error| {
            LoadError::new(&project, format!("cannot make a directory for their state: {error}"))
        })?;
        for warning in &config.warnings {
            tracing::warn!("{warning}");
        }
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Ok(Self {
            harness: options.harness,
            project,
            session_id: format!("{:x}-{:x}", now.as_nanos(), std::process::id()),
            config,
            script: options.script,
            background: Background::default(),
            state: Arc::new(state),
        })
    }

    /// What the config asks for in vain, each with its file and line. Show them to the user.
    pub fn warnings(&self) -> &[String] {
        &self.config.warnings
    }

    /// The event called `name`, with an id for this session and the project as its `cwd`. Add the
    /// fields that are its own with [`HookInput::with`] and [`HookInput::with_tool`].
    pub fn event(&self, name: &str) -> HookInput {
        let event = HookInput::default()
            .with("session_id", self.session_id.as_str())
            .with("cwd", self.project.to_string_lossy());
        self.harness.protocol.name_event(event, name)
    }

    /// Runs the hooks that `event` sets off, side by side and each until its deadline.
    ///
    /// A tool call is taken to be allowed unless a hook objects.
    ///
    /// # Errors
    ///
    /// The harness would never send this event. A hook that fails is part of the response.
    pub fn dispatch(&self, event: &HookInput) -> Result<Response, EventError> {
        self.dispatch_with(event, Assumptions::default(), &CancelToken::new())
    }

    /// As [`dispatch`](Self::dispatch), for an agent with permission rules or an interrupt key.
    ///
    /// With [`Approval::Unanswered`] a tool call needs the approval of a hook or of the user.
    /// Cancelling kills the hooks that are waited for, and stops the action that they guard.
    ///
    /// # Errors
    ///
    /// The harness would never send this event.
    pub fn dispatch_with(
        &self,
        event: &HookInput,
        assume: Assumptions,
        cancel: &CancelToken,
    ) -> Result<Response, EventError> {
        let hooks = self.config.hooks_of(self.name_of(event)?);
        let late_texts = self.background.take_texts(Duration::ZERO);

        let (mut runs, mut awaited, mut jobs) = (Vec::new(), Vec::new(), Vec::new());
        for (hook, selection) in hooks.iter().zip(self.select(hooks, event)) {
            let mut run = HostedRun {
                command: hook.config.handler.command.clone(),
                ran: selection.runs && hook.obstacle.is_none(),
                reason: selection.reason,
                script: None,
                failure: None,
            };
            if run.ran && hook.config.handler.background {
                if let Err(error) = self.start_in_background(hook, event, assume) {
                    run.not_started(&error.to_string());
                }
            } else if run.ran {
                awaited.push(runs.len());
                jobs.push(Job::new(self, hook, event, cancel));
            } else if selection.runs {
                run.not_started(hook.obstacle.as_deref().unwrap_or_default());
            }
            runs.push(run);
        }

        let ended = job::run_all(&jobs);
        let started: Vec<_> = awaited.iter().map(|index| &hooks[*index]).collect();
        let (mut reaction, mut if_approved) = self.react(event, &started, &ended, assume);
        if cancel.is_cancelled() && reaction.action_happened.is_some() {
            // A guard that was cut off has allowed nothing.
            (reaction.action_happened, reaction.final_input) = (Some(false), None);
            if_approved = None;
        }
        for reaction in std::iter::once(&mut reaction).chain(&mut if_approved) {
            reaction.model_text.extend(late_texts.iter().cloned());
        }
        for (index, Ended { result, .. }) in awaited.into_iter().zip(ended) {
            runs[index].finish(result, self.harness.protocol.block_exit_code);
        }
        Ok(Response { reaction, if_approved, hooks: runs })
    }

    /// Waits up to `patience` for the hooks in the background, and takes their text for the model.
    ///
    /// Text that is not taken here comes with the next event.
    pub fn background_text(&self, patience: Duration) -> Vec<String> {
        self.background.take_texts(patience)
    }

    fn name_of<'a>(&self, event: &'a HookInput) -> Result<&'a str, EventError> {
        let Harness { protocol, table, .. } = self.harness;
        let name = protocol.event_of(event);
        if name.is_empty() {
            return Err(EventError::Unnamed { field: protocol.event_field });
        }
        if table.as_ref().is_some_and(|table| !table.knows(name)) {
            let meant = self.harness.event_meant_by(name);
            return Err(EventError::Unknown { name: name.to_owned(), meant });
        }
        let is_about_tool = self.harness.row(name).is_some_and(|row| row.carries == Carries::Tool);
        if is_about_tool && event.tool_name().is_none() {
            return Err(EventError::NoTool);
        }
        Ok(name)
    }

    fn select(&self, hooks: &[Hook], event: &HookInput) -> Vec<Selection> {
        let project = self.project.to_string_lossy().into_owned();
        let home = run_script::confined_home().to_string_lossy().into_owned();
        let handlers = hooks.iter().map(|hook| &hook.identity);
        select(event, handlers, facts(self.harness), &Roots::new(Some(project), Some(home)))
    }

    /// The reaction as things stand, and that after an approval if the action waits for one.
    fn react(
        &self,
        event: &HookInput,
        hooks: &[&Hook],
        ended: &[Ended],
        mut assume: Assumptions,
    ) -> (Reaction, Option<Reaction>) {
        let printed: Vec<_> = ended.iter().map(|ended| printed(&ended.result)).collect();
        let mut finished = Vec::new();
        for ((hook, printed), ended) in hooks.iter().zip(&printed).zip(ended) {
            finished.push(FinishedHook::new(&hook.config.handler, printed.emission(), ended.at));
        }
        let reaction = react(event, &finished, facts(self.harness), assume);
        if reaction.action_happened != Some(false) {
            return (reaction, None);
        }
        assume.approval = Approval::Approved;
        let approved = react(event, &finished, facts(self.harness), assume);
        if approved.action_happened == Some(true) {
            (reaction, Some(approved))
        } else {
            (reaction, None)
        }
    }

    fn start_in_background(
        &self,
        hook: &Hook,
        event: &HookInput,
        mut assume: Assumptions,
    ) -> std::io::Result<()> {
        let job = Job::new(self, hook, event, &self.background.cancel);
        let (harness, handler, event) = (self.harness, hook.config.handler.clone(), event.clone());
        // Such a hook has no say in the action, so only its own text is wanted.
        assume.approval = Approval::Approved;
        self.background.start(move || {
            let result = job.run();
            let failure = match &result {
                Ok(script) => response::failure(script, harness.protocol.block_exit_code),
                Err(error) => Some(error.clone()),
            };
            if let Some(failure) = failure {
                tracing::warn!(command = handler.command, failure, "a background hook failed");
            }
            let printed = printed(&result);
            let finished = FinishedHook::new(&handler, printed.emission(), Duration::ZERO);
            react(&event, &[finished], facts(harness), assume).model_text
        })
    }
}

fn facts(harness: &Harness) -> DeliveryFacts<'_> {
    DeliveryFacts::new(&harness.protocol, harness.table.as_ref())
}

fn printed(result: &Result<ScriptResult, String>) -> Printed<'_> {
    result.as_ref().map_or_else(|_| Printed::nothing(), Printed::by)
}
