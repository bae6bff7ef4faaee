//! The engine of `hookproof check`: it chooses the runs of a hook, reads their traces, and judges.
//!
//! ```text
//! Experiment --Lab--> Run --> Trace --> planner --> the next Experiment, or done
//!                               '-----> rules ----> findings
//! ```
//!
//! The crate starts no process and opens no file. Its caller does both, as a [`lab::Lab`] and a
//! [`lab::Disk`]. Only the types of the report are promised, at `hookproof::check`.

#![forbid(unsafe_code)]

mod assumption;
mod code;
mod dispatch;
mod experiment;
mod failure;
mod goals;
mod hook;
mod http;
mod inputs;
pub mod lab;
mod locate;
mod matrix;
mod memo;
mod plan;
mod proof;
mod report;
mod reproduce;
pub mod rules;
mod scene;
mod source;
pub mod text;
mod tools;
mod trace;
mod trial;
mod verdict;
pub mod vet;
pub mod why;
mod wording;
pub mod world;

pub use self::hook::Hook;
pub use self::http::Server;
pub use self::inputs::admitted_by_condition;
pub use self::locate::Locator;
pub use self::matrix::{Counterparts, Matrix, MatrixRow};
pub use self::memo::Memo;
pub use self::plan::{Footprint, TIME_BUDGET};
pub use self::report::{
    Detail, Effect, Excerpt, Finding, HookReport, IgnoredFinding, Live, ReasonCode, Report,
    Severity, Source, Status,
};
pub use self::scene::{Ending, Scene, Witness};
pub use self::source::{MAX_SCRIPT_BYTES, Script};
pub use self::trace::probes;
pub use self::verdict::{Assessment, Examiner};
pub use self::wording::json_prose;
