//! What stands in for the grammar of `if` while the feature `shell-parser` is off.

use hook_protocol::{ConditionGrammar, HookInput, HookProtocol, Roots, Selection};

#[derive(Debug)]
pub(super) struct SwitchedOff;

pub(super) fn grammar() -> SwitchedOff {
    SwitchedOff
}

impl ConditionGrammar for SwitchedOff {
    fn select(&self, condition: &str, _: &HookInput, _: &HookProtocol, _: &Roots) -> Selection {
        let reason = format!("`{condition}` was not evaluated: the feature `shell-parser` is off");
        tracing::warn!("{reason}");
        Selection::guess(reason)
    }
}
