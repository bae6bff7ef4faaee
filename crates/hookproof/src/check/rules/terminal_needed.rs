//! A hook that asks or alerts the user on a terminal that it does not have.

use super::{Case, Draft, Rule};
use crate::check::probe::Failure;
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule = Rule { id: "terminal-needed", effect: Effect::Crashes, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let (trial, ()) = case.failed(|failure| (*failure == Failure::NoTerminal).then_some(()))?;
    let reads = crate::pattern!(r#"< */dev/tty|/dev/tty["']\s*(\)|, *["']r)"#);
    let (severity, fix) = if reads.is_match(&case.code.text) {
        (Severity::Error, "let the harness ask the user, or refuse: a hook cannot prompt")
    } else {
        // A hook that carries on has allowed for this.
        let severity = if trial.exit().is_success() { Severity::Note } else { Severity::Warning };
        (severity, "show the text with `systemMessage`, or with a desktop notification")
    };
    let message = "the hook opens /dev/tty, but hooks run without a terminal";
    Some(Draft::new(severity, message, fix).seen_in(trial))
}
