//! A hook that counts in a file which is named by its own process id.

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "state-not-kept", effect: Effect::Undelivered, stage: Stage::Logic, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let trial = &case.evidence.trials[case.evidence.forgets?];
    let message = "the hook names its state by a process id, so each event starts it afresh";
    let cause = ["$$", "getpid", "process.pid", "PID", "ppid"]
        .into_iter()
        .find_map(|it| case.code.find(it));
    let draft = Draft::new(Severity::Error, message, "name the file by the id of the session");
    Some(draft.seen_in(trial).caused_at(cause))
}
