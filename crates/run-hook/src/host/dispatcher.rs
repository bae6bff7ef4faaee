use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use adapters::host::{Dialect, Launch, Outcome};
use run_script::{CancelToken, Exit, RunOptions, run_script};

use super::{Load, LoadError};

/// What an observer of a [`Dispatcher`] is told.
#[derive(Debug)]
#[non_exhaustive]
pub enum Notice<'a, D: Dialect> {
    /// `hook:before`: a hook is about to start.
    Before(&'a D::Hook, &'a D::Event),
    /// `hook:error`: it has failed in this way.
    Error(&'a D::Hook, &'a str),
    /// `hook:after`: it has ended, well or not.
    After(&'a D::Hook, &'a D::Verdict),
    /// `hooks:reload`: this many hooks are now in force.
    Reload(usize),
}

type Observer<D> = Box<dyn Fn(Notice<'_, D>) + Send + Sync>;

/// Runs the hooks of a config for each event that it is given. Many threads may share one.
#[must_use]
pub struct Dispatcher<D: Dialect> {
    config: RwLock<Arc<D>>,
    /// The hooks that run only once and have, by session and name. A reload keeps them.
    spent: Mutex<HashSet<(String, String)>>,
    observers: Vec<Observer<D>>,
    is_confined: bool,
}

impl<D: Dialect> Dispatcher<D> {
    /// A dispatcher that runs the hooks of `config` with the host's own rights.
    pub fn new(config: D) -> Self {
        Self {
            config: RwLock::new(Arc::new(config)),
            spent: Mutex::default(),
            observers: Vec::new(),
            is_confined: false,
        }
    }

    /// Runs hooks confined: without the host's secrets or the network, and without changing any
    /// file. Where that cannot be done, each hook fails without having run.
    pub fn confined(self, is_confined: bool) -> Self {
        Self { is_confined, ..self }
    }

    /// Adds an observer. It is called on the thread that dispatches.
    pub fn observe(mut self, observer: impl Fn(Notice<'_, D>) + Send + Sync + 'static) -> Self {
        self.observers.push(Box::new(observer));
        self
    }

    /// Runs the hooks for `event`, one after another.
    pub fn dispatch(&self, event: &D::Event) -> D::Answer {
        self.run_chain(event, None)
    }

    /// As [`dispatch`](Self::dispatch). Cancelling kills the hook that is running and starts no more.
    pub fn dispatch_cancellable(&self, event: &D::Event, cancel: &CancelToken) -> D::Answer {
        self.run_chain(event, Some(cancel))
    }

    /// Puts `config` in force. Events that are under way finish with the old one.
    pub fn replace(&self, config: D) {
        let count = config.hook_count();
        *self.config.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(config);
        tracing::info!(count, "hooks reloaded");
        self.tell(|| Notice::Reload(count));
    }

    /// Puts the config in the file at `path` in force.
    ///
    /// # Errors
    ///
    /// The file cannot be loaded. The old hooks then stay in force.
    pub fn reload(&self, path: impl AsRef<Path>) -> Result<(), LoadError>
    where
        D: Load,
    {
        D::load(path.as_ref()).map(|config| self.replace(config))
    }

    fn run_chain(&self, event: &D::Event, cancel: Option<&CancelToken>) -> D::Answer {
        let config = Arc::clone(&self.config.read().unwrap_or_else(PoisonError::into_inner));
        let (hooks, mut answer) = (config.hooks_for(event), D::no_answer(event));
        if hooks.is_empty() {
            return answer;
        }
        let mut event = event.clone();
        for hook in hooks.into_iter().take_while(|_| !cancel.is_some_and(CancelToken::is_cancelled))
        {
            let mut launch = config.launch(hook, &event);
            if launch.once.take().is_some_and(|key| {
                !self.spent.lock().unwrap_or_else(PoisonError::into_inner).insert(key)
            }) {
                continue;
            }
            self.tell(|| Notice::Before(hook, &event));
            let verdict = config.judge(hook, &event, self.start(launch, cancel));
            if let Some(failure) = D::failure(&verdict) {
                self.tell(|| Notice::Error(hook, failure));
            }
            self.tell(|| Notice::After(hook, &verdict));
            if config.absorb(&mut answer, &mut event, verdict).is_break() {
                break;
            }
        }
        answer
    }

    fn start(&self, launch: Launch, cancel: Option<&CancelToken>) -> Outcome {
        tracing::debug!(command = launch.command, "starting a hook");
        let mut options = RunOptions::new()
            .stdin(launch.stdin)
            .timeout(launch.timeout)
            .output_cap(launch.output_cap)
            .trusted(!self.is_confined)
            .keep_children(true);
        for (name, value) in launch.variables {
            options = match value {
                Some(value) => options.env(name, value),
                None => options.env_remove(name),
            };
        }
        options = launch.cwd.into_iter().fold(options, RunOptions::cwd);
        options = cancel.cloned().into_iter().fold(options, RunOptions::cancel_token);

        let mut outcome = Outcome::default();
        match run_script(&launch.command, &options) {
            Ok(result) => {
                outcome.exit_code = result.exit.code();
                outcome.timed_out = result.exit == Exit::TimedOut;
                outcome.cancelled = result.exit == Exit::Cancelled;
                outcome.stdout = result.stdout.text().into_owned();
                outcome.stderr = result.stderr.text().into_owned();
                outcome.elapsed = result.elapsed;
            }
            Err(error) => {
                let cause = std::error::Error::source(&error).map(|cause| format!(": {cause}"));
                outcome.spawn_error = Some(format!("{error}{}", cause.unwrap_or_default()));
            }
        }
        outcome
    }

    fn tell<'a>(&self, notice: impl Fn() -> Notice<'a, D>)
    where
        D: 'a,
    {
        for observer in &self.observers {
            observer(notice());
        }
    }
}

impl<D: Dialect> std::fmt::Debug for Dispatcher<D> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Dispatcher").field("is_confined", &self.is_confined).finish_non_exhaustive()
    }
}
