//! Find the dead hooks of AI coding agents by running them confined.

pub mod check;
pub mod cli;
pub mod doctor;
mod guard;
mod launch;
mod lineup;
pub mod predict;
mod project;
mod run_report;
mod schemas;
mod suite;
mod terminal;

pub use schemas::schemas;

/// A regex that is compiled once, where it is used.
macro_rules! pattern {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex_lite::Regex> = std::sync::LazyLock::new(|| {
            regex_lite::Regex::new($pattern).expect("the pattern is valid")
        });
        &*REGEX
    }};
}
use pattern;
