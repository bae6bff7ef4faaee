//! Whether a hook's text reaches the model, and how a harness reacts to its hooks.
//!
//! Printed is not delivered. What becomes of a hook's output depends on the event, the exit code,
//! the stream, and what the harness does with each. This crate works that out from facts that the
//! caller supplies, without I/O:
//!
//! - [`select`] says which hooks the harness starts for an event.
//! - [`react`] says what it then does with their output.
//! - [`judge`] and [`hook_output_delivery`] give the verdict on one hook, from the same reading.
//!
//! ```
//! use hook_delivery::{DeliveryFacts, Exit, HookDelivery, HookEmission, hook_output_delivery};
//! use hook_protocol::Consequence::Tell;
//! use hook_protocol::{CapabilityTable, Carries, EventCapability, HookInput, HookProtocol};
//!
//! let protocol = HookProtocol::new("my-agent", 2);
//! let row = EventCapability::new(Carries::Tool).on_block(&[Tell]);
//! let table = CapabilityTable::new("1.0").with_row("AfterTool", row);
//! let facts = DeliveryFacts::new(&protocol, Some(&table));
//! let event = HookInput::new("AfterTool");
//!
//! let linter = |code| HookEmission::new(Exit::Code(code), "", "2 problems\n");
//! let verdict = |code| hook_output_delivery(&event, &linter(code), facts);
//! assert!(matches!(verdict(0), HookDelivery::Undelivered { .. }));
//! assert!(matches!(verdict(2), HookDelivery::Delivered { .. }));
//! ```

#![forbid(unsafe_code)]

mod cure;
mod emission;
pub mod inbox;
mod portable;
mod precedence;
mod reaction;
mod reading;
mod selection;
mod verdict;
pub mod wake;

pub use cure::{how_to_block, how_to_tell};
pub use emission::{DeliveryFacts, Exit, HookEmission};
pub use portable::{how_to_block_on_all, how_to_tell_on_all};
pub use reaction::{Approval, Assumptions, FinishedHook, Reaction, react};
pub use selection::select;
pub use verdict::{
    DeliveryChannel, HookDelivery, Judgement, StrandedOutput, Stream, hook_output_delivery, judge,
};
pub use {hook_protocol, serde_json};
