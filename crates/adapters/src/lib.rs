//! Measured descriptions of the agent harnesses that run hooks.
//!
//! Each module holds everything about one harness: its protocol, its capability table, its config
//! format and its recorded payloads. Nothing here does I/O.
//!
//! ```
//! use hook_protocol::Capability;
//!
//! let codex = adapters::find("codex").unwrap();
//! let after_tool = codex.row("PostToolUse").unwrap();
//! assert!(after_tool.honours(Capability::Inject));
//! assert!(!after_tool.honours(Capability::Veto));
//! ```
//!
//! # Features
//!
//! All are on by default.
//!
//! | Feature | Without it |
//! | --- | --- |
//! | `shell-parser` | No `if` is evaluated: the [`Selection`](hook_protocol::Selection) is a guess, and says so. |
//! | `yaml` | [`hari_seldon::HooksConfig::from_yaml`] fails, and says why. |
//! | `preserve-order` | Payloads have their fields sorted, and `serde_json`'s `preserve_order` is left to your program. |

#![forbid(unsafe_code)]

pub mod claude_code;
pub mod codex;
pub mod copilot_cli;
pub mod gemini_cli;
pub mod hari_seldon;
mod harness;
pub mod host;
pub mod namzu;
mod object;
mod payloads;
mod shape;
mod spelling;

// These serve `hookproof check`, and may change in any release.
#[doc(hidden)]
pub mod config;
#[doc(hidden)]
pub mod vocabulary;
#[doc(hidden)]
pub use harness::Subjects;
pub use harness::{Harness, Session};
#[doc(hidden)]
pub use spelling::{is_mistaken_tool, takes_no_pattern};
pub use {hook_protocol, serde_json};

/// The harnesses that come with this crate. The first is the default.
pub fn all() -> impl Iterator<Item = &'static Harness> {
    [
        claude_code::harness,
        codex::harness,
        gemini_cli::harness,
        copilot_cli::harness,
        namzu::harness,
        hari_seldon::harness,
    ]
    .into_iter()
    .map(|harness| harness())
}

/// The harness that is meant where none is named.
#[doc(hidden)]
pub fn default_harness() -> &'static Harness {
    claude_code::harness()
}

/// The harness called `name`.
pub fn find(name: &str) -> Option<&'static Harness> {
    all().find(|harness| harness.name() == name)
}
