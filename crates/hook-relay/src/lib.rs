//! Deliver messages between live sessions of AI coding agents, and never lose one.
//!
//! A [`Relay`] is a store, opened as one peer. A [`Hook`] puts that peer's messages before its
//! model, and [`mcp::serve`] gives the model tools and wakes it when it is idle.
//!
//! Printed is not delivered, so a message stays queued until the reply that carried it was handed
//! off. When that is in doubt it comes again, marked as a possible repeat.
//!
//! ```
//! use hook_relay::{Event, Handoff, Hook, Location, Relay};
//!
//! # let directory = tempfile::tempdir()?;
//! let store = Location::file(directory.path().join("relay.db"));
//! let alice = Relay::open(store.clone(), "alice".parse()?)?;
//! let bob = Relay::open(store, "bob".parse()?)?;
//! alice.send(bob.name(), "The schema has changed.")?;
//!
//! let hook = Hook::new(bob.clone());
//! let reply = hook.handle(Event::parse(br#"{"hook_event_name": "UserPromptSubmit"}"#)?);
//! assert!(reply.json().contains("The schema has changed."));
//! assert_eq!(bob.inbox()?.len(), 1);
//!
//! println!("{}", reply.json());
//! let problems = hook.on_reply(reply, Handoff::Delivered);
//! assert!(problems.is_empty() && bob.inbox()?.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The default feature `nats` adds the store for several machines; without it, such a URL is
//! refused. The default feature `preserve-order` turns on `serde_json`'s `preserve_order` for your
//! whole program; without it, the JSON that the relay makes has its keys sorted.

#![forbid(unsafe_code)]

mod channel;
// Public for the binary and its tests alone.
#[doc(hidden)]
pub mod cli;
mod clock;
mod error;
mod event;
mod exchange;
mod fingerprint;
mod frame;
mod harnesses;
mod hook;
mod install;
mod lineage;
pub mod mcp;
mod message;
mod names;
mod presence;
mod quoting;
mod records;
mod relay;
mod roster;
mod store;
mod waiter;
mod waking;

pub use hook_delivery::inbox::Handoff;
pub use hook_delivery::wake::Attention;

pub use self::channel::Listening;
pub use self::error::Error;
pub use self::event::Event;
pub use self::hook::{Hook, Reply};
pub use self::message::{Message, Name};
pub use self::presence::{Peer, Status};
pub use self::relay::Relay;
pub use self::store::Location;

/// Tells the user of a problem that the relay carries on after.
fn log(problem: impl std::fmt::Display) {
    use std::io::Write;
    // `eprintln!` would panic if the harness has closed stderr.
    let _ = writeln!(std::io::stderr(), "hook-relay: {problem}");
}
