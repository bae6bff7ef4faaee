//! A hook that counts in a file which is named by its own process id.

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "state-not-kept", effect: Effect::Undelivered, stage: Stage::Logic, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let trial = &case.evidence.trials[case.evidence.forgets?];
    let find = |names: &[&str]| names.iter().find_map(|name| case.code.find(name));
    let own = find(&["$$", "getpid", "process.pid", "BASHPID"]);
    let mut message =
        "the hook names its state by a process id, so each event starts it afresh".to_owned();
    // Bash as `sh` gives its process to a lone command, whose parent is then the harness.
    let severity = if own.is_some() {
        Severity::Error
    } else {
        message.push_str(" where /bin/sh is dash, as on Debian and Ubuntu");
        Severity::Warning
    };
    let draft = Draft::new(severity, message, "name the file by the id of the session");
    Some(draft.seen_in(trial).caused_at(own.or_else(|| find(&["PPID", "ppid"]))))
}
