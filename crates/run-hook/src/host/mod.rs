//! Running hooks from a program of your own, under the contract of namzu or of Hari Seldon.
//!
//! ```
//! use run_hook::host::namzu::{HookResult, ShellHookEvent, ShellHookInput, ShellHooksConfig};
//! use run_hook::host::Dispatcher;
//!
//! let config = r#"{"pre_tool_use": [{"matcher": "bash", "command": "echo No shell today. >&2; exit 2"}]}"#;
//! let dispatcher = Dispatcher::new(ShellHooksConfig::from_json(config)?);
//!
//! let mut event = ShellHookInput::new(ShellHookEvent::PreToolUse, ".", "session-1");
//! event.tool_name = Some("bash".into());
//! assert_eq!(dispatcher.dispatch(&event), HookResult::Skip { reason: "No shell today.".into() });
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod attach;
mod dispatcher;
mod load;

pub use adapters::host::Dialect;
pub use adapters::{hari_seldon, namzu};
pub use run_script::CancelToken;

pub use self::attach::{
    LifecycleManager, SHELL_HOOKS_PLUGIN_ID, ShellHook, ShellHookOptions, attach_shell_hooks,
};
pub use self::dispatcher::{Dispatcher, Notice};
pub use self::load::{Load, LoadError};
