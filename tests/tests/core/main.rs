//! The pure crates together, held to the recordings of the real harnesses.

mod conformance;
