//! A message on stderr from a hook that succeeds.

use hook_protocol::LossCause;

use super::{Case, Draft, Rule, Stage};
use crate::report::Effect;

pub(super) const RULE: Rule =
    Rule { id: "stderr-at-exit-0", effect: Effect::Undelivered, stage: Stage::Wording, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let message = "the hook writes its message to stderr and exits 0, so the model never sees it";
    super::lost_text::judge(case, LossCause::StderrAtSuccess, message)
}
