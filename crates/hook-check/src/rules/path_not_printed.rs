//! A hook that takes the place of the harness's own work, and does not say where the result is.

use hook_protocol::Quirk;

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "path-not-printed", effect: Effect::BlocksWrongly, stage: Stage::Answer, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    if !hook.has(Quirk::NeedsPathOnStdout) {
        return None;
    }
    let mut finished = case.evidence.sound().filter(|trial| trial.is_success()).peekable();
    let first = *finished.peek()?;
    // A program that was not there to run may be the one that prints the path.
    if finished.any(|trial| ends_with_path(&trial.run.stdout) || trial.rests_on_guess()) {
        return None;
    }
    let event = hook.event();
    // Another hook of the event may do the work, while this one only looks on.
    let is_alone = hook.file.hooks.iter().filter(|other| other.event == event).count() == 1;
    if !is_alone && first.run.stdout.trim().is_empty() {
        return None;
    }
    let message =
        format!("a hook on {event} replaces the action, which fails since it prints no path");
    let fix = "make the directory, print its path as the last line, and send all else to stderr";
    Some(Draft::new(Severity::Error, message, fix).seen_in(first))
}

fn ends_with_path(stdout: &str) -> bool {
    let last = stdout.trim().lines().next_back().unwrap_or_default().trim();
    let is_sentence = last.contains(' ') && !last.starts_with(['/', '.']);
    !last.is_empty() && !last.starts_with('{') && !is_sentence
}

#[cfg(test)]
mod tests {
    use super::ends_with_path;

    #[test]
    fn only_the_last_line_counts_and_json_is_no_path() {
        for stdout in ["HEAD is now at 1\n/w/my tree\n\n", "trees/demo"] {
            assert!(ends_with_path(stdout), "{stdout}");
        }
        for stdout in ["", "/w/a\nCreated /w/a", r#"{"worktreePath":"/w/a"}"#] {
            assert!(!ends_with_path(stdout), "{stdout}");
        }
    }
}
