//! A hook that asks or alerts the user on a terminal that it does not have.

use hook_protocol::Quirk;

use super::{Case, Draft, Rule, Stage};
use crate::failure::Failure;
use crate::hook::Hook;
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "terminal-needed", effect: Effect::Crashes, stage: Stage::Start, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let (trial, ()) = case.failed(|failure| (*failure == Failure::NoTerminal).then_some(()))?;
    let bare: String = case.code.text.chars().filter(|char| !" \"'".contains(*char)).collect();
    let reads = crate::text::contains_any(&bare, "</dev/tty|/dev/tty)|/dev/tty,r");
    let (severity, fix) = if reads {
        (Severity::Error, "let the harness ask the user, or refuse: a hook cannot prompt")
    } else {
        // A hook that carries on has allowed for this.
        let severity = if trial.is_success() { Severity::Note } else { Severity::Warning };
        (severity, how_to_alert(case.hook))
    };
    let message = "the hook opens /dev/tty, but hooks run without a terminal";
    Some(Draft::new(severity, message, fix).seen_in(trial))
}

/// How a hook of this event gets something to the user.
pub(super) fn how_to_alert(hook: Hook<'_>) -> &'static str {
    if hook.has(Quirk::DiscardsUserMessage) {
        "return an escape sequence as `terminalSequence`, or send a desktop notification"
    } else {
        "show the text with `systemMessage`, or with a desktop notification"
    }
}
