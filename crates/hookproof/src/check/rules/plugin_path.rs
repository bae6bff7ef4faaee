//! A plugin that looks for its own script in the user's project.

use super::{Case, Draft, Rule};
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule = Rule { id: "plugin-path", effect: Effect::Crashes, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let trial = case.evidence.installed.as_ref()?;
    let message =
        "the plugin looks for its script in the project, where an installed plugin is not";
    Some(
        Draft::new(Severity::Error, message, "start the path with \"${CLAUDE_PLUGIN_ROOT}\"")
            .seen_in(trial),
    )
}
