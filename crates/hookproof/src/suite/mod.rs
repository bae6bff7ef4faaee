//! The cases of `hookproof.toml`: reading them, running them, and drafting them.
//!
//! A case becomes one or two [`scene`]s. Each is played by our own runner or by the real harness
//! ([`live`]), and what was seen is held to the case's expectations ([`judge`]).

pub(crate) mod draft;
mod format;
mod judge;
mod live;
mod parse;
mod proof;
pub(crate) mod render;
mod report;
mod runner;
mod scene;
mod shrink;

pub(crate) use self::format::File;
pub(crate) use self::parse::{Suite, listed_harnesses};
pub(crate) use self::proof::vouch;
pub(crate) use self::report::{Report, Verdict};
pub(crate) use self::runner::Runner;

/// The name of a suite in the root of its project.
pub(crate) const FILE_NAME: &str = "hookproof.toml";
