//! Seeing what a command tries, through a seccomp filter that holds its file and network calls
//! until we have looked at them.
//!
//! The arguments lie in the command's memory, where another of its threads can change them after we
//! have read them. So what is read here goes into the record, and no call is let through on the
//! strength of it.

mod address;
mod attempts;
mod bpf;
mod call;
mod dns;
mod egress;
mod file_calls;
mod route;
mod rules;

pub(super) use self::address::Address;
use self::attempts::Locate;
pub(super) use self::attempts::{Attempts, Destination};
pub(super) use self::bpf::{Action, Rules, Test};
pub(super) use self::call::{Call, Listener, Reply};
pub(super) use self::egress::Egress;
pub(super) use self::file_calls::{FileCall, RENAMEAT, WRITING};
pub(super) use self::route::Route;
pub(super) use self::rules::common_rules;
use crate::ScriptResult;

/// The record of one run.
#[derive(Debug)]
pub(super) struct Observations {
    pub(super) attempts: Attempts,
    pub(super) egress: Egress,
}

impl Observations {
    pub(super) fn record(&mut self, call: &Call<'_>, locate: Locate<'_>) {
        self.attempts.record(call, locate);
        self.egress.record(call);
    }

    /// Adds the record to a result that has its writes.
    pub(super) fn finish(self, result: &mut ScriptResult) {
        self.attempts.finish(result);
        self.egress.finish(result);
    }
}
