//! namzu's shell hooks one at a time, as handlers of a host's own lifecycle manager.

use adapters::host::{Dialect, Outcome};
use adapters::namzu::{
    HookResult, ShellHookEntry, ShellHookEvent, ShellHookInput, ShellHooksConfig,
};
use run_script::CancelToken;

use super::Dispatcher;
use super::process::start;

/// The plugin that shell hooks are registered under unless the host names another.
pub const SHELL_HOOKS_PLUGIN_ID: &str = "shell-hooks";

/// The part of a host that keeps handlers and calls them.
///
/// It calls those of an event in the order of registration, or last to first if the event
/// [runs in reverse](ShellHookEvent::runs_in_reverse), until one skips.
#[doc(alias = "PluginLifecycleManager")]
pub trait LifecycleManager {
    /// Keeps `hook`, as a handler of its event.
    fn register_hook(&mut self, plugin_id: &str, hook: ShellHook);
}

/// How shell hooks are attached.
///
/// namzu's option `log` has no field here: warnings go to `tracing`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ShellHookOptions {
    /// Where they run, and what `cwd` says on their stdin.
    pub cwd: String,
    /// The plugin that they are registered under.
    #[doc(alias = "pluginId")]
    pub plugin_id: String,
    /// Whether they run [confined](Dispatcher::confined).
    pub confined: bool,
}

impl ShellHookOptions {
    /// Unconfined hooks that run in `cwd`.
    pub fn new(cwd: impl Into<String>) -> Self {
        Self { cwd: cwd.into(), plugin_id: SHELL_HOOKS_PLUGIN_ID.to_owned(), confined: false }
    }
}

/// One entry of a config, ready to be called.
#[derive(Debug)]
pub struct ShellHook {
    event: ShellHookEvent,
    cwd: String,
    dispatcher: Dispatcher<ShellHooksConfig>,
}

impl ShellHook {
    /// `entry` as a handler of `event`.
    #[doc(alias = "create_shell_hook")]
    pub fn new(event: ShellHookEvent, entry: ShellHookEntry, options: &ShellHookOptions) -> Self {
        let dispatcher = Dispatcher::new(ShellHooksConfig::default().with(event, entry))
            .confined(options.confined);
        Self { event, cwd: options.cwd.clone(), dispatcher }
    }

    /// The event that it handles.
    pub fn event(&self) -> ShellHookEvent {
        self.event
    }

    /// Runs the command, if `input` is its event and its matcher admits the tool.
    pub fn call(&self, input: &ShellHookInput, cancel: &CancelToken) -> HookResult {
        let mut input = input.clone();
        input.cwd.clone_from(&self.cwd);
        self.dispatcher.dispatch_cancellable(&input, cancel)
    }
}

/// Runs `entry` unconfined on `input`, whatever its matcher, and leaves the verdict to the caller.
///
/// ```
/// use hook_host::namzu::{ShellHookEntry, ShellHookEvent, ShellHookInput, shell_hook_verdict};
/// use hook_host::{CancelToken, run_shell_hook};
///
/// let entry = ShellHookEntry::new("echo $NAMZU_HOOK_EVENT; exit 1");
/// let input = ShellHookInput::new(ShellHookEvent::TurnEnd, ".", "session-1");
/// let outcome = run_shell_hook(&entry, &input, &CancelToken::new());
/// assert_eq!((outcome.exit_code, outcome.stdout.as_str()), (Some(1), "turn_end\n"));
/// assert!(shell_hook_verdict(input.event, &entry, &outcome).warning.is_some());
/// ```
pub fn run_shell_hook(
    entry: &ShellHookEntry,
    input: &ShellHookInput,
    cancel: &CancelToken,
) -> Outcome {
    start(ShellHooksConfig::default().launch(entry, input), false, Some(cancel))
}

/// Registers every entry of `config` in the order of its file, and returns how many there were.
///
/// A config that names a renamed event does not parse, so none of it is ever registered.
///
/// ```
/// use hook_host::namzu::ShellHooksConfig;
/// use hook_host::{LifecycleManager, ShellHook, ShellHookOptions, attach_shell_hooks};
///
/// struct Handlers(Vec<ShellHook>);
///
/// impl LifecycleManager for Handlers {
///     fn register_hook(&mut self, _plugin_id: &str, hook: ShellHook) {
///         self.0.push(hook);
///     }
/// }
///
/// let config = ShellHooksConfig::from_json(r#"{"turn_end": [{"command": "make fmt"}]}"#)?;
/// let mut handlers = Handlers(Vec::new());
/// assert_eq!(attach_shell_hooks(&mut handlers, &config, &ShellHookOptions::new(".")), 1);
/// # Ok::<(), hook_host::ConfigError>(())
/// ```
pub fn attach_shell_hooks(
    manager: &mut (impl LifecycleManager + ?Sized),
    config: &ShellHooksConfig,
    options: &ShellHookOptions,
) -> usize {
    let mut count = 0;
    for (event, entry) in config.entries() {
        manager.register_hook(&options.plugin_id, ShellHook::new(event, entry.clone(), options));
        count += 1;
    }
    count
}
