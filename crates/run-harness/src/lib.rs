//! Prove hooks in the real Claude Code, Codex, Gemini CLI or Copilot CLI, offline and at no cost.
//!
//! A unit test cannot show that a hook is wired in. This crate starts the harness's own binary,
//! confined, with an empty home and a dummy key, against a scripted model on loopback. It returns
//! every request that the model received, every hook that was started, and every tool that ran.
//!
//! [`Harness::fire`] brings about one event:
//!
//! ```no_run
//! use run_harness::{Harness, Setup};
//! use serde_json::json;
//!
//! let force_push = json!({
//!     "hook_event_name": "PreToolUse",
//!     "tool_name": "Bash",
//!     "tool_input": {"command": "git push --force"},
//! });
//! let outcome = Harness::locate("claude-code")?.fire(&Setup::new().project("."), &force_push)?;
//! assert_eq!(outcome.action_happened, Some(false));
//! assert!(outcome.transcript.model_saw("never force-push"));
//! # Ok::<(), run_harness::Error>(())
//! ```
//!
//! [`Harness::run`] plays a whole [`Script`], and [`Harness::record`] measures what the harness
//! does with a given hook output.
//!
//! The project is never changed. Unless [`Shell::Real`] is asked for, the commands that the model
//! gives to the shell tool are noted and never run.
//!
//! The default feature `preserve-order` turns on `serde_json`'s `preserve_order` for your whole
//! program. Without it the fields of your own JSON are sorted, and the harness gets them so.

#![forbid(unsafe_code)]

mod claude_code;
mod codex;
mod console;
mod copilot_cli;
mod driver;
mod error;
mod gemini_cli;
mod harness;
mod http;
mod journal;
mod mcp;
mod model;
mod plan;
mod reading;
mod recording;
mod script;
mod session;
mod setup;
mod stage;
mod stand_in;
mod survey;
mod transcript;
mod trigger;
#[path = "../stand-in/wire.rs"]
mod wire;

pub use error::{Error, Failure};
pub use harness::Harness;
pub use recording::{Observed, markers};
pub use run_script::Entry;
pub use script::Script;
pub use setup::{Permission, Setup, Shell};
pub use {run_script, serde_json};
// These serve our own crates, and may change in any release.
#[doc(hidden)]
pub use survey::{Ended, ListedHook, Listing, Survey};
pub use transcript::{Firing, ModelRequest, Outcome, Purpose, ToolCall, Transcript};
