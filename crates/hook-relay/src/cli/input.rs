//! Reading options and events.

use std::io::{self, Read};

use anyhow::{Context, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::{Event, harnesses};

const MAX_EVENT_BYTES: u64 = 64 * 1024 * 1024;

/// `variable`, unless it is set to nothing, which clap would take for a value.
pub(super) fn unless_empty(variable: &'static str) -> Option<&'static str> {
    std::env::var_os(variable).is_none_or(|value| !value.is_empty()).then_some(variable)
}

/// Parses one of `values` from its name.
pub(super) fn one_of<T: Copy + Send + Sync>(
    values: &'static [T],
    name_of: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(values.iter().copied().map(name_of)).try_map(move |name| {
        values.iter().copied().find(|&value| name_of(value) == name).ok_or("no such value")
    })
}

/// The event on stdin.
pub(super) fn read_event() -> anyhow::Result<Event> {
    let mut json = Vec::new();
    io::stdin().take(MAX_EVENT_BYTES + 1).read_to_end(&mut json).context("cannot read stdin")?;
    ensure!(json.len() as u64 <= MAX_EVENT_BYTES, "the event has over {MAX_EVENT_BYTES} bytes");
    let event = Event::parse(&json)?;
    ensure!(harnesses::is_event(event.name()), "no known harness has the event {:?}", event.name());
    Ok(event)
}
