//! Find the dead hooks of AI coding agents by running them confined.
//!
//! This is the library behind the `hookproof` command:
//!
//! - [`check`] runs the hooks of a project, and reports those that are dead and why.
//! - [`predict`] says what a harness does with given hook output.
//!
//! To test one hook from Rust, use the `run_hook` crate, and to run hooks in an agent of your own,
//! `hook_host`. This one turns on all their features, `serde_json`'s `preserve_order` among them.

#![forbid(unsafe_code)]

pub mod check;
mod dispatch_result;
mod guard;
mod last_call;
mod launch;
mod lineup;
pub mod predict;
mod project;
mod run_report;
mod suite;
mod terminal;
mod toml_file;

pub use {adapters, hook_delivery, hook_protocol};

// These serve the binary and the chores of the workspace, and may change in any release.
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod doctor;
#[doc(hidden)]
pub mod schemas;

/// A regex that is compiled once, where it is used. Several literals are joined.
macro_rules! pattern {
    ($($part:literal),+ $(,)?) => {{
        static REGEX: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new(concat!($($part),+)).expect("the pattern is valid")
        });
        &*REGEX
    }};
}
use pattern;
