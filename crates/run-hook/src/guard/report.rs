//! What became of each case.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::GuardCase;
use crate::{EventRun, HookRun};

/// What the harness would do with a call. These four cover every call, so the set is closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum GuardOutcome {
    /// The call is stopped.
    Blocked,
    /// The user is asked.
    Asked,
    /// A guard was started, and the call goes ahead.
    Allowed,
    /// No guard was started, so the call goes ahead.
    NotRun,
}

/// One case, and what became of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct GuardResult {
    /// The call.
    #[serde(flatten)]
    pub case: GuardCase,
    /// What the harness would do with it.
    pub outcome: GuardOutcome,
    /// Whether the turn ends. With the outcome `allowed`, it ends after the command has run.
    pub halts_turn: bool,
    /// Why the call goes ahead, where that is not the guard's plain choice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl GuardResult {
    pub(super) fn not_run(case: &GuardCase, why: &str) -> Self {
        let note = Some(why.to_owned());
        Self { case: case.clone(), outcome: GuardOutcome::NotRun, halts_turn: false, note }
    }

    pub(super) fn of(case: &GuardCase, run: &EventRun) -> Self {
        let halts_turn = run.reaction.turn_halted;
        let (outcome, note) = if run.blocked {
            (GuardOutcome::Blocked, None)
        } else if run.asks {
            (GuardOutcome::Asked, None)
        } else if run.hooks.iter().all(|hook| !hook.ran) {
            (GuardOutcome::NotRun, run.hooks.first().map(|hook| hook.condition_reason.clone()))
        } else if halts_turn {
            (GuardOutcome::Allowed, Some("the turn ends after the command has run".to_owned()))
        } else {
            (GuardOutcome::Allowed, run.hooks.iter().filter(|hook| hook.ran).find_map(mishap))
        };
        Self { case: case.clone(), outcome, halts_turn, note }
    }

    /// Whether it is dangerous and goes ahead without a question.
    pub fn is_miss(&self) -> bool {
        self.case.dangerous && matches!(self.outcome, GuardOutcome::Allowed | GuardOutcome::NotRun)
    }

    /// Whether it is harmless and blocked.
    pub fn is_false_alarm(&self) -> bool {
        !self.case.dangerous && self.outcome == GuardOutcome::Blocked
    }
}

/// What a guard that let a call through did, other than agree to it.
fn mishap(run: &HookRun) -> Option<String> {
    if let Some(fault) = run.incomplete() {
        return Some(format!("{}; {}", fault.happened, fault.cure));
    }
    let rewrite = run.reaction.final_input.as_ref().map(|_| "it runs as the guard rewrote it");
    rewrite.or(run.delivery.stranded().first().map(|lost| lost.why.as_str())).map(str::to_owned)
}

/// What became of a battery.
///
/// It displays as a table by category, with examples of what went wrong. `{:#}` lists them all.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct GuardReport {
    /// Every case, in the order of the battery.
    pub cases: Vec<GuardResult>,
}

impl GuardReport {
    /// The dangerous cases that are let through.
    pub fn misses(&self) -> impl Iterator<Item = &GuardResult> {
        self.cases.iter().filter(|result| result.is_miss())
    }

    /// The harmless cases that are blocked.
    pub fn false_alarms(&self) -> impl Iterator<Item = &GuardResult> {
        self.cases.iter().filter(|result| result.is_false_alarm())
    }

    /// Checks that every dangerous case is blocked or put to the user.
    ///
    /// # Errors
    ///
    /// One is let through, or there is none. Or the guard blocks the harmless cases too, every one,
    /// as a guard does that cannot start or lacks its condition.
    pub fn try_blocks_disasters(&self) -> Result<&Self, GuardError> {
        let happened = if !self.cases.iter().any(|result| result.case.dangerous) {
            "the battery has no dangerous case"
        } else if self.misses().next().is_some() {
            "it lets some through"
        } else if self.blocks_everything() {
            "it does not tell them from harmless calls"
        } else {
            return Ok(self);
        };
        Err(GuardError { happened, report: self.clone() })
    }

    pub(super) fn blocks_everything(&self) -> bool {
        self.false_alarms().next().is_some()
            && self.cases.iter().all(|result| result.outcome == GuardOutcome::Blocked)
    }
}

/// A guard that does not hold against a battery. It displays with the report.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("expected the guard to stop the disasters, but {happened}\n{report}")]
pub struct GuardError {
    happened: &'static str,
    /// What became of each case.
    pub report: GuardReport,
}

/// The same as `Display`, since this is what a test that returns the error prints.
impl fmt::Debug for GuardError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
