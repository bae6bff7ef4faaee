//! Seeing what a command tries, through a seccomp filter that holds its file and network calls
//! until we have looked at them.
//!
//! The arguments lie in the command's memory, where another of its threads can change them after we
//! have read them. So what is read here goes into the record, and no call is let through on the
//! strength of it.

mod attempts;
mod bpf;
mod call;
mod dns;
mod egress;
mod rules;

use std::path::PathBuf;

pub(super) use self::attempts::{Attempts, FileCall};
pub(super) use self::bpf::{Action, Rules, Test};
pub(super) use self::call::{Address, Call, Listener, Reply};
pub(super) use self::egress::{Egress, Route};
pub(super) use self::rules::common_rules;
use crate::ScriptResult;

/// The record of one run.
#[derive(Debug)]
pub(super) struct Observations {
    pub(super) attempts: Attempts,
    pub(super) egress: Egress,
}

impl Observations {
    pub(super) fn record(&mut self, call: &Call<'_>) {
        self.attempts.record(call);
        self.egress.record(call);
    }

    /// Adds the record to a result that has its writes. See [`Attempts::finish`] for `judge`.
    pub(super) fn finish(
        self,
        judge: impl Fn(&attempts::Attempt) -> Option<Verdict>,
        result: &mut ScriptResult,
    ) {
        self.attempts.finish(judge, result);
        self.egress.finish(result);
    }
}

/// What a rung knows about the target of an attempt, after the run.
#[derive(Debug)]
pub(super) struct Verdict {
    /// The target as a result spells it.
    pub(super) path: PathBuf,
    /// Where we can look at it.
    pub(super) place: PathBuf,
    pub(super) writable: bool,
}
