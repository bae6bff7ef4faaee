//! The pure crates together, held to the recordings of the real harnesses.

mod architecture;
mod conformance;
mod grammars;
mod links;
mod names;
mod third_harness;
mod verdicts;
mod vocabulary;
