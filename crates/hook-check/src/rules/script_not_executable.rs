//! A script that is started directly and lacks its run bit.

use super::{Case, Draft, Rule, Stage};
use crate::failure::Failure;
use crate::report::{Effect, Severity};
use adapters::config::Repair;

pub(super) const RULE: Rule =
    Rule { id: "script-not-executable", effect: Effect::Crashes, stage: Stage::Start, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let (trial, path) = case.failed(|failure| {
        if let Failure::NotExecutable(path) = failure { Some(path.clone()) } else { None }
    })?;
    let inner = path.strip_prefix(case.hook.project).ok();
    let shown = inner.unwrap_or(&path).display();
    let blocks = if trial.judged.blocked { ", and that failure blocks the action" } else { "" };
    let draft = Draft::new(
        Severity::Error,
        format!("{shown} is not executable{blocks}"),
        format!("run `chmod +x {shown}`, and commit the mode"),
    );
    Some(draft.seen_in(trial).repaired_by(inner.map(|_| Repair::MakeExecutable(path.clone()))))
}
