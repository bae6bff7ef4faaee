//! Find the dead hooks of AI coding agents by running them confined.

pub mod cli;
pub mod predict;
