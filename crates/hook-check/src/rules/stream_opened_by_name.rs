//! A hook that opens `/dev/stdin` or the like, where its streams are sockets.

use hook_protocol::Convention;

use super::{Case, Draft, Rule, Stage};
use crate::failure::Failure;
use crate::report::{Effect, Severity};
use crate::trial::Trial;

pub(super) const RULE: Rule =
    Rule { id: "stream-opened-by-name", effect: Effect::Crashes, stage: Stage::Start, judge };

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
    if case.evidence.best_outcome().is_some() && trial.is_success() {
        return None;
    }
    let message = format!(
        "the hook opens {name}, which fails on Linux because {} gives it a socket there",
        harness.title
    );
    let fix = "use the stream as it is: `>&2`, a plain `cat`, or `readFileSync(0)`";
    let cause = case.code.find_in(&trial.trace, &name);
    Some(Draft::new(Severity::Warning, message, fix).seen_in(trial).caused_at(cause))
}

/// A hook that catches the error shows it only by never reacting to its event.
fn swallowed<'a>(case: &Case<'a>) -> Option<(&'a Trial, String)> {
    let trial = case.evidence.confirmed().last().filter(|_| !case.evidence.reacts())?;
    let trace = &trial.trace;
    let is_opened = trace.raised.iter().any(|raised| raised.message.contains("/dev/stdin"))
        || trace.steps.iter().any(|step| case.code.line(step.location).contains("/dev/stdin"));
    (is_opened
        && trace.stdin_reads.is_empty()
        && trace
            .fields
            .iter()
            .all(|it| case.code.script(it.0.script).language == crate::source::Language::Shell))
    .then(|| (trial, "/dev/stdin".to_owned()))
}
