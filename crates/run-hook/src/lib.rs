//! Run and test agent hooks, or host them in your own agent.
//!
//! [`run_hook`] runs one command as a harness would, with the event on stdin, and says what the
//! harness would make of it: whether it ran, whether it blocked, and whether the model got its
//! text.
//!
//! ```
//! use run_hook::{HookInput, HookOptions, run_hook};
//! use serde_json::json;
//!
//! let guard = "grep -q -e --no-verify || exit 0; echo 'Let the checks run.' >&2; exit 2";
//! let event = HookInput::new("PreToolUse")
//!     .with_tool("Bash", json!({"command": "git commit --no-verify"}));
//! let run = run_hook(guard, &event, &HookOptions::new())?;
//! assert!(run.ran && run.blocked);
//! # Ok::<(), run_hook::Error>(())
//! ```
//!
//! For tests there are assertions on [`HookRun`], events as the harness sends them ([`Events`],
//! [`file_tool_events`]), generated events ([`property_hook`]), and a battery of dangerous commands
//! ([`verify_guardrail`]).
//!
//! The default feature `preserve-order` turns on `serde_json`'s `preserve_order` for your whole
//! program. Without it a hook gets the fields of an event sorted, and not in the harness's order.
//! That matters to one that reads its JSON with `grep` or `sed`, so the first run logs a warning.

#![forbid(unsafe_code)]

mod assert;
mod events;
mod guard;
mod options;
mod property;
mod run;
mod several;
mod text;

pub use ::run_script::{
    self, EgressAttempt, Error, Exit, RunOptions, ScriptResult, Spawner, egress_routes, run_script,
    run_script_with,
};
pub use adapters::{Harness, claude_code, codex};
pub use assert::AssertionError;
pub use events::{Events, FileToolOptions, file_tool_events};
pub use guard::{
    Battery, BatteryError, GuardCase, GuardError, GuardOutcome, GuardReport, GuardResult,
    assert_blocks_disasters, guarded_event, verify_guardrail, verify_guardrails,
};
pub use hook_delivery::{DeliveryChannel, HookDelivery, StrandedOutput};
#[doc(inline)]
pub use hook_host as host;
pub use hook_protocol::{
    BlockMechanism, Decision, HookInput, HookOutput, decide_hook, parse_hook_output,
};
pub use options::HookOptions;
pub use property::{Property, PropertyResult, property_hook};
pub use run::{HookRun, run_hook, run_hook_with};
pub use several::{EventRun, run_hooks};
pub use {adapters, hook_delivery, hook_protocol, serde_json};

/// The Rust examples of the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/testing.md")]
#[doc = include_str!("../docs/guard.md")]
struct Manual;
