//! Whether a hook's text reaches the model, and how a harness reacts to its hooks.

#![forbid(unsafe_code)]

pub mod inbox;
pub mod wake;
