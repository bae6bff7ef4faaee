//! A hook that opens `/dev/stdin` or the like, where its streams are sockets.

use hook_protocol::Convention;

use super::{Case, Draft, Rule};
use crate::check::probe::{Failure, Trial};
use crate::check::{Effect, Severity};
use crate::pattern;

pub(super) const RULE: Rule = Rule { id: "stream-opened-by-name", effect: Effect::Crashes, judge };

/// It is a warning, since macOS does open a socket by name.
fn judge(case: &Case<'_>) -> Option<Draft> {
    let harness = case.hook.harness;
    if !harness.protocol.has(Convention::StreamsAreSockets) {
        return None;
    }
    let reported = case.failed(|failure| match failure {
        Failure::StreamByName(name) => Some(name.clone()),
        _ => None,
    });
    let (trial, name) = reported.or_else(|| swallowed(case))?;
    // A log that is lost in this way does no harm to a hook that works.
    if case.evidence.shows_a_deed() && trial.exit().is_success() {
        return None;
    }
    let message = format!(
        "the hook opens {name}, which fails on Linux because {} gives it a socket there",
        harness.title
    );
    let fix = "use the stream as it is: `>&2`, a plain `cat`, or `readFileSync(0)`";
    Some(Draft::new(Severity::Warning, message, fix).seen_in(trial))
}

/// A hook that catches the error shows it only by never reacting to its event.
fn swallowed<'a>(case: &Case<'a>) -> Option<(&'a Trial, String)> {
    let (trial, text) = (case.evidence.last_if_deaf()?, &case.code.text);
    let opens = pattern!(r#"(?:< *|\bcat +|(?:Sync|open)\(\\?["'])/dev/stdin\b"#).is_match(text);
    let has_fallback = pattern!(r"Sync\(0|process\.stdin|sys\.stdin").is_match(text);
    (opens && !has_fallback).then(|| (trial, "/dev/stdin".to_owned()))
}
