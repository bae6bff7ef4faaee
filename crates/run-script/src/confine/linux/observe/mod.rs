//! Seeing what a command tries, through a seccomp filter that holds its file and network calls
//! until we have looked at them.
//!
//! The arguments lie in the command's memory, where another of its threads can change them after we
//! have read them. So what is read here goes into the record, and no protection rests on it, with
//! one exception: `namespaces` refuses a socket in a read-only bind mount by its path.

mod address;
mod attempts;
mod bpf;
mod call;
mod dns;
mod egress;
mod file_calls;
mod lookups;
mod needs;
mod route;
mod rules;
mod sources;
mod trace;

pub(super) use self::address::Address;
pub(super) use self::attempts::Destination;
use self::attempts::{Attempts, Locate};
pub(super) use self::bpf::{Action, Rules, Test};
pub(super) use self::call::{Call, Listener, Reply};
pub(super) use self::egress::Egress;
pub(super) use self::file_calls::{FileCall, RENAMEAT, WRITING};
pub(super) use self::lookups::{Lookup, Purpose, UNWATCHED, watch_lookups};
pub(super) use self::needs::{needs, watch_other_paths};
pub(super) use self::route::Route;
pub(super) use self::rules::common_rules;
use self::sources::SourceLog;
pub(super) use self::trace::{Files, Sight, Trace, exists, sight_of_absent};
use super::oversight::Oversight;
use crate::confine::files::Activity;
use crate::{RunOptions, ScriptResult};

/// The record of one run.
#[derive(Debug)]
pub(super) struct Observations {
    pub(super) attempts: Attempts,
    pub(super) egress: Egress,
    /// `None` unless it was asked for.
    pub(super) trace: Option<Trace>,
    /// `None` unless it was asked for.
    pub(super) sources: Option<SourceLog>,
    oversight: Oversight,
}

impl Observations {
    /// The command's root is `root` to us.
    pub(super) fn new(
        root: &str,
        egress: Egress,
        options: &RunOptions,
        oversight: Oversight,
    ) -> Self {
        let trace = if options.record_calls { Some(Trace::default()) } else { None };
        let sources = if options.record_sources { Some(SourceLog::default()) } else { None };
        Self { attempts: Attempts::new(root), egress, trace, sources, oversight }
    }

    /// What the command may have done to files. This does not depend on its memory.
    pub(super) fn activity(&self) -> Activity {
        match self.oversight {
            Oversight::Watched => self.attempts.activity,
            Oversight::Unwatched => Activity::Writes,
        }
    }

    /// Whether the command may have used an internet address.
    pub(super) fn may_have_used_network(&self) -> bool {
        self.oversight == Oversight::Unwatched || self.egress.used_network()
    }

    pub(super) fn record(&mut self, call: &Call<'_>, locate: Locate<'_>) {
        self.attempts.record(call, locate);
        self.egress.record(call);
    }

    /// Adds the record to a result that has its writes.
    pub(super) fn finish(self, result: &mut ScriptResult) {
        if self.oversight == Oversight::Unwatched {
            return;
        }
        self.attempts.finish(result);
        self.egress.finish(result);
        result.calls = self.trace.map(Trace::finish);
        result.sources = self.sources.and_then(SourceLog::finish);
    }
}
