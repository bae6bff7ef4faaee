//! A hook that is written for a tool that its matcher does not name.

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "matcher-misses-tool", effect: Effect::NeverRuns, stage: Stage::Input, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let trial = &case.evidence.trials[case.evidence.shut_out?];
    let tool = trial.event().tool_name()?;
    let message =
        format!("the hook reacts to calls of {tool} only, and its matcher shuts those out");
    Some(
        Draft::new(Severity::Warning, message, format!("name {tool} in the matcher"))
            .at(case.hook.config.span_of("matcher"))
            .seen_in(trial),
    )
}
