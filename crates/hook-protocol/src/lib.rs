//! The wire protocol of agent hooks: events, output, capability tables and filters.
//!
//! This crate is vocabulary and grammar. It does no I/O and names no harness: what a harness does
//! is a [`HookProtocol`] and a [`CapabilityTable`], both supplied by the caller.
//!
//! ```
//! use hook_protocol::{BlockMechanism, HookProtocol, decide_hook, parse_hook_output};
//!
//! let protocol = HookProtocol::new("my-agent", 2).denying_with(&["block"]);
//! let output = parse_hook_output(r#"{"decision": "block", "reason": "not on main"}"#);
//! let decision = decide_hook(Some(0), output.as_ref(), &protocol);
//! assert_eq!(decision.blocked_by, [BlockMechanism::DenyDecision]);
//! ```
//!
//! The default feature `preserve-order` turns on `serde_json`'s `preserve_order` for your whole
//! program, so that a [`HookInput`] keeps the order of its fields. No decision depends on it.

#![forbid(unsafe_code)]

mod answer;
mod capability;
mod condition;
mod decision;
mod handler;
mod input;
mod limit;
mod loss;
mod matcher;
mod output;
mod protocol;
mod shrink;
mod surrogates;
#[cfg(feature = "tool-rules")]
pub mod tool_rules;

pub use answer::{Answer, Permission, Printed, Refusal, Stdout};
pub use capability::{
    Capability, CapabilityTable, Carries, Consequence, EventCapability, Gate, Keep, Quirk,
};
pub use condition::{ConditionGrammar, Roots, Selection};
pub use decision::{BlockMechanism, Decision, HookDecision, decide_hook};
pub use handler::Handler;
pub use input::HookInput;
pub use limit::TextLimit;
pub use loss::{Loss, LossCause};
pub use matcher::{Matcher, MatcherError, MatcherSyntax, RegexDialect};
pub use output::{HookOutput, parse_hook_output};
pub use protocol::{Convention, HookProtocol, InputRewriter, StdoutReader};
pub use serde_json;
// It serves our own crates, and may change in any release.
#[doc(hidden)]
pub use shrink::shrink;
pub use surrogates::mend_surrogates;
