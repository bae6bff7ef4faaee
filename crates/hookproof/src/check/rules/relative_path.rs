//! A hook that works only while the agent stays in the root of the project.

use super::{Case, Draft, Rule};
use crate::check::probe::Deed;
use crate::check::{Effect, Severity};
use crate::project::Hook;

pub(super) const RULE: Rule = Rule { id: "relative-path", effect: Effect::Crashes, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let twin = case.evidence.moved.as_ref()?;
    // A plugin may well take the current directory for the project that it informs about.
    let is_by_design = case.hook.plugin_root().is_some()
        && twin.trial.failure.is_none()
        && twin.ordinary != Some(Deed::Blocks);
    let severity = if is_by_design { Severity::Note } else { Severity::Warning };
    let how = if twin.trial.failure.is_some() { "fails" } else { "does nothing" };
    let fix = format!("start its paths with \"{}\"", project_root(case.hook));
    Some(
        Draft::new(severity, format!("the hook {how} once the agent works in a subdirectory"), fix)
            .seen_in(&twin.trial),
    )
}

/// How a command of this hook can name the root of the project.
pub(super) fn project_root(hook: Hook<'_>) -> String {
    hook.project_variable()
        .map_or_else(|| "$(git rev-parse --show-toplevel)".to_owned(), |name| format!("${name}"))
}
