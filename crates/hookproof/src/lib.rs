//! Find the dead hooks of AI coding agents by running them confined.

pub mod cli;
pub mod doctor;
mod launch;
pub mod predict;
mod run_report;
mod terminal;
