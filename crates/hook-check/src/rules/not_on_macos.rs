//! A command that only works with the GNU tools.

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};
use crate::trace::Grep;

pub(super) const RULE: Rule =
    Rule { id: "not-on-macos", effect: Effect::Crashes, stage: Stage::Wording, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    if case.code.mentions_any("uname OSTYPE ggrep") {
        return None;
    }
    case.evidence.sound().find_map(|trial| {
        let mut greps = trial.trace.starts.iter().filter(|start| start.words[0].ends_with("grep"));
        let start = greps.find(|start| {
            let fallback =
                case.code.line(start.location).split_once("||").map_or("", |(_, rest)| rest);
            Grep::of(&start.words).dialect == 'P'
                && !crate::text::has_any_phrase(fallback, "grep|sed|awk|perl")
        })?;
        let message = "the hook uses `grep -P`, which fails on macOS";
        let draft = Draft::new(Severity::Warning, message, "use `grep -E` or `sed -E`");
        Some(draft.seen_in(trial).caused_at(Some(start.location)).conditional())
    })
}
