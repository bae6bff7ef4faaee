//! A plugin that looks for its own script in the user's project.

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "plugin-path", effect: Effect::Crashes, stage: Stage::Start, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let trial = &case.evidence.trials[case.evidence.installed?];
    let message =
        "the plugin looks for its script in the project, where an installed plugin is not";
    Some(
        Draft::new(
            Severity::Error,
            message,
            format!("start the path with {}", case.hook.own_root()),
        )
        .seen_in(trial),
    )
}
