//! Running hooks from a program of your own, under the contract of namzu or of Hari Seldon.
//!
//! ```
//! use run_hook::host::namzu::{HookResult, ShellHookEvent, ShellHookInput, ShellHooksConfig};
//! use run_hook::host::Dispatcher;
//!
//! let config = r#"{"pre_tool_use": [
//!     {"matcher": "bash", "command": "echo No shell today. >&2; exit 2"}
//! ]}"#;
//! let dispatcher = Dispatcher::new(ShellHooksConfig::from_json(config)?);
//!
//! let mut event = ShellHookInput::new(ShellHookEvent::PreToolUse, ".", "session-1");
//! event.tool_name = Some("bash".into());
//! assert_eq!(dispatcher.dispatch(&event), HookResult::skip("No shell today."));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod dispatcher;
mod load;
mod process;
mod shell_hook;

pub use adapters::host::{ConfigError, Dialect, Launch, Outcome};
pub use adapters::{hari_seldon, namzu};
pub use run_script::CancelToken;

pub use self::dispatcher::{Dispatcher, Notice};
pub use self::load::{Load, LoadError};
pub use self::shell_hook::{
    LifecycleManager, SHELL_HOOKS_PLUGIN_ID, ShellHook, ShellHookOptions, attach_shell_hooks,
    run_shell_hook,
};
