//! Writing to the person who ran a command.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Context;

use crate::Relay;

/// Tells a person, on stderr, what a command that succeeded would leave them wondering about.
pub(super) fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "note: {text}");
}

/// Writes to stdout. A reader that has seen enough is no error.
pub(super) fn print(output: impl AsRef<[u8]>) -> anyhow::Result<()> {
    match io::stdout().write_all(output.as_ref()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to stdout"),
    }
}

/// Notes what the store of `relay` had to warn of.
pub(super) fn note_warnings(relay: &Relay) {
    relay.records.take_warnings().into_iter().for_each(note);
}
