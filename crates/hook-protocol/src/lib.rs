//! The wire protocol of agent hooks: events, output, capability tables and filters.

#![forbid(unsafe_code)]
