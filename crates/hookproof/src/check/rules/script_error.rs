//! A hook that dies of an error in its own code.

use super::{Case, Draft, Rule};
use crate::check::probe::Failure;
use crate::check::{Effect, Severity};

pub(super) const RULE: Rule = Rule { id: "script-error", effect: Effect::Crashes, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let mut trials = case.evidence.trials.iter().enumerate();
    trials.find_map(|(index, trial)| {
        let is_plain = index == 0 || trial.provoked.is_none();
        Some(draft(case, trial.failure.as_ref()?, is_plain)?.seen_in(trial))
    })
}

fn draft(case: &Case<'_>, failure: &Failure, is_plain: bool) -> Option<Draft> {
    const MEND: &str = "mend the script; the `hookproof run` line shows all of its output";
    // Our provocations are odd enough to excuse an error about their content, but not these.
    let is_in_code = crate::pattern!(
        r"(Name|Reference|Type|Attribute|Key|UnboundLocal)Error|not defined|compile error",
        r"|control characters|(?i:syntax error)|Cannot index|unbound variable|it catches",
    );
    Some(match failure {
        Failure::ScriptError(error) if is_plain => {
            Draft::new(Severity::Error, format!("the hook dies: {error}"), MEND)
        }
        Failure::ScriptError(error) if is_in_code.is_match(error) => {
            Draft::new(Severity::Warning, format!("the hook dies on some events: {error}"), MEND)
        }
        Failure::MissingFile(path) if path.is_empty() => {
            let fix = "check that the variable or field that names it is set on this event";
            Draft::new(Severity::Warning, "the hook opens a path that is empty", fix)
        }
        Failure::MissingFile(path) if !case.evidence.shows_a_deed() => {
            let fix = "correct the path, or create the file or its directory first";
            Draft::new(Severity::Warning, format!("the hook cannot open {path}"), fix)
        }
        _ => return None,
    })
}
