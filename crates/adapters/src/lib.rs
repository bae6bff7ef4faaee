//! Measured descriptions of the agent harnesses that run hooks.

#![forbid(unsafe_code)]
