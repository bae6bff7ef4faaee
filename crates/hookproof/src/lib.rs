//! Find the dead hooks of AI coding agents by running them confined.

pub mod cli;
mod launch;
pub mod predict;
mod run_report;
mod terminal;
