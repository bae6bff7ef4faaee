//! A hook that objects whenever its tool prints anything, even that all is well.

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule = Rule {
    id: "success-taken-for-failure",
    effect: Effect::BlocksWrongly,
    stage: Stage::Input,
    judge,
};

fn judge(case: &Case<'_>) -> Option<Draft> {
    let found = case.evidence.objects_to_success?;
    let (tool, start) = case.evidence.trials[found.faulty].trace.tools().last()?;
    let message = format!(
        "the hook objects when `{}` finds nothing, since that prints a line too",
        tool.title()
    );
    let draft = Draft::new(
        Severity::Error,
        message,
        "test the tool's exit status, and not whether it printed",
    );
    Some(draft.seen_beside(case, found).caused_at(Some(start.location)))
}
