//! A Stop hook that never lets the turn end.

use super::{Case, Draft, Rule};
use crate::check::probe::Provoked;
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule = Rule { id: "stop-loop", effect: Effect::BlocksWrongly, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let trial = case
        .evidence
        .unrelenting
        .as_ref()
        .filter(|trial| trial.event.get("stop_hook_active").is_some())?;
    let keeps_count = trial.has_written()
        && crate::pattern!(r"(?i)count|attempt|iteration|max_|retr(y|ies)|limit")
            .is_match(&case.code.text);
    let tries_to_relent = crate::pattern!(r"(?i)stop_?hook_?active").is_match(&case.code.text);
    let severity = match trial.provoked {
        _ if keeps_count => Severity::Note,
        None => Severity::Error,
        // A hook that blocks only while there is a flaw to mend relents once that is done.
        Some(Provoked::Content | Provoked::Words) if !tries_to_relent => Severity::Note,
        Some(Provoked::State) if case.state.can_be_cleared => Severity::Note,
        Some(_) => Severity::Warning,
    };
    let message =
        "the hook blocks again when `stop_hook_active` is true, so the turn cannot end by itself";
    let fix = "exit 0 without output when the event's `stop_hook_active` is true";
    Some(Draft::new(severity, message, fix).seen_in(trial))
}
