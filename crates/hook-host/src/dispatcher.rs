//! The chain of hooks that an event sets off.

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::time::SystemTime;

use adapters::host::Dialect;
use run_script::CancelToken;

use super::process::start;
use super::{Load, LoadError};

/// What an observer of a [`Dispatcher`] is told.
#[doc(alias = "HookManagerEvents")]
#[derive(Debug)]
#[non_exhaustive]
pub enum Notice<'a, D: Dialect> {
    /// `hook:before`: a hook is about to start.
    #[non_exhaustive]
    Before {
        /// The hook.
        hook: &'a D::Hook,
        /// The event, as earlier hooks have left it.
        input: &'a D::Event,
    },
    /// `hook:error`: a hook has failed. `After` still follows.
    #[non_exhaustive]
    Error {
        /// The hook.
        hook: &'a D::Hook,
        /// How it failed.
        error: &'a str,
    },
    /// `hook:after`: a hook has ended, well or not.
    #[non_exhaustive]
    After {
        /// The hook.
        hook: &'a D::Hook,
        /// What came of it.
        result: &'a D::Verdict,
    },
    /// `hooks:reload`: another config is in force.
    #[non_exhaustive]
    Reload {
        /// The number of its hooks.
        count: usize,
    },
}

type Observer<D> = Box<dyn Fn(Notice<'_, D>) + Send + Sync>;

/// Runs the hooks of a config for each event that it is given. Many threads may share one.
///
/// ```
/// use hook_host::hari_seldon::{HookDefinition, HookEvent, HookInput, HooksConfig};
/// use hook_host::{Dispatcher, Notice};
///
/// let greeter = HookDefinition::new("greet", HookEvent::Setup, "echo Ready.");
/// let config = HooksConfig::default().with_hook(greeter)?;
/// let dispatcher = Dispatcher::new(config).observe(|notice| {
///     if let Notice::Error { error, .. } = notice {
///         eprintln!("{error}");
///     }
/// });
///
/// let result = dispatcher.dispatch(&HookInput::new(HookEvent::Setup));
/// assert_eq!(result.combined_output.message.as_deref(), Some("Ready."));
/// # Ok::<(), hook_host::ConfigError>(())
/// ```
#[doc(alias = "HookManager")]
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
    #[doc(alias = "trigger")]
    pub fn dispatch(&self, event: &D::Event) -> D::Answer {
        self.run_chain(event, None)
    }

    /// As [`dispatch`](Self::dispatch). Cancelling kills the hook that is running and starts no
    /// more.
    #[doc(alias = "AbortSignal")]
    pub fn dispatch_cancellable(&self, event: &D::Event, cancel: &CancelToken) -> D::Answer {
        self.run_chain(event, Some(cancel))
    }

    /// Puts `config` in force. Events that are under way finish with the old one.
    pub fn replace(&self, config: D) {
        let count = config.hook_count();
        *self.config.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(config);
        tracing::info!(count, "hooks reloaded");
        self.tell(|| Notice::Reload { count });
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
        D::stamp(&mut event, || humantime::format_rfc3339_millis(SystemTime::now()).to_string());
        for hook in hooks.into_iter().take_while(|_| !cancel.is_some_and(CancelToken::is_cancelled))
        {
            let mut launch = config.launch(hook, &event);
            if launch.once.take().is_some_and(|key| !self.spend(key)) {
                continue;
            }
            self.tell(|| Notice::Before { hook, input: &event });
            let verdict = config.judge(hook, &event, start(launch, self.is_confined, cancel));
            if let Some(error) = D::failure(&verdict) {
                self.tell(|| Notice::Error { hook, error });
            }
            self.tell(|| Notice::After { hook, result: &verdict });
            if config.absorb(&mut answer, &mut event, verdict).is_break() {
                break;
            }
        }
        answer
    }

    /// Notes a start of a hook that runs only once, and says whether it is the first.
    fn spend(&self, key: (String, String)) -> bool {
        self.spent.lock().unwrap_or_else(PoisonError::into_inner).insert(key)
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
