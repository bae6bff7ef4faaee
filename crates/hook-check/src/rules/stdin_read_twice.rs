//! A hook whose event is gone by the time that it reads it.

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};
use crate::trace::StdinRead;

pub(super) const RULE: Rule =
    Rule { id: "stdin-read-twice", effect: Effect::MisreadsEvent, stage: Stage::Input, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    if case.evidence.reacts() {
        return None;
    }
    let trial = case.evidence.confirmed().find(|trial| !trial.trace.stdin_reads.is_empty())?;
    let (first, later) = trial.trace.stdin_reads.split_first()?;
    let is_in_document = case.code.line(first.location).contains("<<")
        && !case.code.line(first.location).contains("<<<");
    let (read, problem, fix) = if first.is_empty == Some(true) && is_in_document {
        (
            first,
            "the here-document takes the place of stdin, so the script never gets the event",
            "put the script in a file, or pass it with `-c`",
        )
    } else {
        // A loop may read on to the end, and a second read may be the fallback of a first.
        let is_second = |read: &&StdinRead| {
            read.is_empty != Some(false)
                && (read.location != first.location
                    || !case.code.line(first.location).contains("||"))
        };
        (
            later.iter().find(is_second).filter(|_| first.is_empty != Some(true))?,
            "the hook reads stdin twice, and the second time it is empty",
            "read the event once into a variable, and use that",
        )
    };
    let severity =
        if case.evidence.demanded().is_some() { Severity::Error } else { Severity::Warning };
    Some(Draft::new(severity, problem, fix).seen_in(trial).caused_at(Some(read.location)))
}
