//! A rewritten command whose status is no longer that of the agent's own.

use adapters::vocabulary::{Act, Fact};

use super::{Case, Draft, Rule, Stage};
use crate::inputs::last_key;
use crate::report::{Effect, Severity};
use crate::source::{Language, Script, Sink, SiteKind};

pub(super) const RULE: Rule =
    Rule { id: "rewrite-hides-status", effect: Effect::Undelivered, stage: Stage::Logic, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    case.evidence.sound().find_map(|trial| {
        let Act::Command { line, .. } = trial.act() else {
            return None;
        };
        let key = last_key(case.hook.harness.field(Fact::Command, trial.event())?);
        let rewritten = trial.judged.reaction.final_input.as_ref()?.get(key)?.as_str()?;
        let program = line.split_whitespace().next()?;
        let is_piped = Script::of(Language::Shell, rewritten).sites.iter().any(|site| {
            matches!(&site.kind, SiteKind::Starts(words) if words[0] == program)
                && site.scope.stdout == Sink::Captured
        });
        let keeps_status = crate::text::contains_any(rewritten, "pipefail|PIPESTATUS|$?");
        if keeps_status || !is_piped || line.contains('|') || !rewritten.contains('|') {
            return None;
        }
        let message = "the hook pipes the command on, so the model sees success when it fails";
        let fix = "start the new command with `set -o pipefail;`";
        Some(Draft::new(Severity::Warning, message, fix).seen_in(trial))
    })
}
