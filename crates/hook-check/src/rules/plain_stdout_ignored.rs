//! A message as plain stdout, on an event that reads only JSON.

use hook_protocol::LossCause;

use super::{Case, Draft, Rule, Stage};
use crate::report::Effect;

pub(super) const RULE: Rule =
    Rule { id: "plain-stdout-ignored", effect: Effect::Undelivered, stage: Stage::Wording, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let message = format!(
        "the hook prints its message as plain text, which {} does not pass to the model",
        case.hook.event()
    );
    super::lost_text::judge(case, LossCause::PlainStdoutIgnored, &message)
}
