//! Run your users' hooks in an agent of your own.
//!
//! A [`Host`] runs the hooks that people already have for Claude Code or Codex, and reacts to them
//! as that harness was measured to.
//!
//! ```
//! use hook_host::serde_json::json;
//! use hook_host::{HostOptions, claude_code};
//!
//! # let project = tempfile::tempdir()?;
//! # let settings = project.path().join("settings.json");
//! let guard = json!({"type": "command", "command": "echo No shell today. >&2; exit 2"});
//! let hooks = json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [guard]}]}});
//! std::fs::write(&settings, hooks.to_string())?;
//!
//! let host = HostOptions::new(claude_code::harness()).config(settings).load()?;
//! let call = host.event("PreToolUse").with_tool("Bash", json!({"command": "ls"}));
//! let reaction = host.dispatch(&call)?.reaction;
//! assert_eq!(reaction.action_happened, Some(false));
//! assert_eq!(reaction.model_text, ["No shell today."]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Dispatcher`] runs hooks one after another, under the contract of [`namzu`], of
//! [`hari_seldon`], or of a [`Dialect`] of your own.
//!
//! # Features
//!
//! | Feature | Default | Without it |
//! | --- | --- | --- |
//! | `shell-parser` | Yes | A config that needs it is refused: one with an `if`, or a Hari Seldon command with `${…}`. |
//! | `yaml` | Yes | A Hari Seldon config file is refused. |
//! | `preserve-order` | No | Hooks get the keys of an event sorted. It turns on `serde_json`'s `preserve_order` for your whole program. |

#![forbid(unsafe_code)]

mod dispatcher;
mod host;
// It serves `run_hook`, and may change in any release.
#[doc(hidden)]
pub mod launch;
mod load;
mod process;
mod shell_hook;

pub use adapters::host::{ConfigError, Dialect, Launch, Outcome};
pub use adapters::{Harness, claude_code, codex, hari_seldon, namzu};
pub use hook_delivery::{Approval, Assumptions, Reaction};
pub use hook_protocol::HookInput;
pub use run_script::{CancelToken, RunOptions, ScriptResult};
pub use {adapters, hook_delivery, hook_protocol, run_script, serde_json};

pub use self::dispatcher::{Dispatcher, Notice};
pub use self::host::{EventError, Host, HostOptions, HostedRun, Response};
pub use self::load::{Load, LoadError};
pub use self::shell_hook::{
    LifecycleManager, SHELL_HOOKS_PLUGIN_ID, ShellHook, ShellHookOptions, attach_shell_hooks,
    run_shell_hook,
};

/// The Rust examples of the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/hosting.md")]
struct Manual;
