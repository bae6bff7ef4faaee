//! A hook that dies of an error in its own code.

use super::{Case, Draft, Rule};
use crate::check::probe::{Failure, Trial};
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule = Rule { id: "script-error", effect: Effect::Crashes, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let first = case.evidence.trials.first()?;
    let is_plain = |trial: &Trial| trial.provoked.is_none() || std::ptr::eq(trial, first);
    case.evidence.trials.iter().find_map(|trial| {
        let draft = match trial.failure.as_ref()? {
            Failure::ScriptError(error) if is_plain(trial) => Draft::new(Severity::Error, format!("the hook dies: {error}"), "mend the script"),
            // Our provocations are odd enough to excuse an error about their content.
            Failure::ScriptError(error) if crate::pattern!(r"(Name|Reference|Type|Attribute|Key|UnboundLocal)Error|not defined|compile error|control characters|(?i:syntax error)|Cannot index|unbound variable").is_match(error) => {
                Draft::new(Severity::Warning, format!("the hook dies on some events: {error}"), "mend the script")
            }
            Failure::MissingFile(path) if path.is_empty() => {
                Draft::new(Severity::Warning, "the hook opens a path that is empty", "check that the variable or field that names it is set on this event")
            }
            Failure::MissingFile(path) if !case.evidence.sound_trials().any(|other| other.deed().is_some()) => {
                Draft::new(Severity::Warning, format!("the hook cannot open {path}"), "correct the path, or create the file or its directory first")
            }
            _ => return None,
        };
        Some(draft.seen_in(trial))
    })
}
