//! Bash syntax where the harness starts `/bin/sh`.

use super::{Case, Draft, Rule, Stage};
use crate::failure::Failure;
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "bashism", effect: Effect::Crashes, stage: Stage::Start, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let (trial, ()) = case.failed(|failure| matches!(failure, Failure::Bashism).then_some(()))?;
    let message = "the hook uses bash syntax, but is run by /bin/sh, which is not bash here";
    let fix = "put it in a script that starts with `#!/usr/bin/env bash`, \
               and start that without `sh`";
    Some(Draft::new(Severity::Error, message, fix).seen_in(trial))
}
