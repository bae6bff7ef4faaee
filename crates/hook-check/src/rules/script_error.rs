//! A hook that dies of an error in its own code.

use std::path::{Path, PathBuf};

use super::{Case, Draft, Rule, Stage};
use crate::failure::{Failure, is_slip};
use crate::report::{Effect, Severity};
use crate::text::{contains_any, shortened};
use crate::trial::Trial;

pub(super) const RULE: Rule =
    Rule { id: "script-error", effect: Effect::Crashes, stage: Stage::Logic, judge };

const MEND: &str = "mend the script; the `hookproof run` line shows all of its output";

fn judge(case: &Case<'_>) -> Option<Draft> {
    let died =
        case.evidence.confirmed().filter_map(|trial| Some(death(case, trial)?.seen_in(trial)));
    Draft::gravest(died).or_else(|| case.evidence.sound().find_map(|trial| caught(case, trial)))
}

fn death(case: &Case<'_>, trial: &Trial) -> Option<Draft> {
    // Our inputs are odd enough to excuse an error about their content, but not these.
    const IN_CODE: &str = "TypeError|AttributeError|KeyError|control characters|Cannot index";
    let works_otherwise = case.evidence.real().any(|it| it.failure.is_none() && it.shows_intent());
    let is_plain = trial.control.is_none() && !works_otherwise;
    Some(match trial.failure.as_ref()? {
        Failure::ScriptError(error) => {
            let mut shown = shortened(&case.mask(error), 200);
            if trial.judged.blocked {
                shown += "; its failure blocks the action";
            }
            if is_plain || (is_slip(error) && !works_otherwise) {
                Draft::new(Severity::Error, format!("the hook dies: {shown}"), MEND)
            } else if is_slip(error) || contains_any(error, IN_CODE) {
                Draft::new(
                    Severity::Warning,
                    format!("the hook dies on some events: {shown}"),
                    MEND,
                )
            } else {
                return None;
            }
        }
        Failure::MissingFile(path) if path.is_empty() => {
            let fix = "check that the variable or field that names it is set on this event";
            Draft::new(Severity::Warning, "the hook opens a path that is empty", fix)
        }
        Failure::MissingFile(path) if is_plain && is_of_another_machine(case, path) => {
            let path = case.mask(path);
            let message = format!("the hook needs {path}, which is a path of another machine");
            Draft::new(Severity::Error, message, format!("start from {}", case.hook.own_root()))
        }
        Failure::MissingFile(path) if case.evidence.best_outcome().is_none() => {
            let fix = "correct the path, or create the file or its directory first";
            Draft::new(Severity::Warning, format!("the hook cannot open {}", case.mask(path)), fix)
        }
        _ => return None,
    })
}

/// Whether the hook spells out `path`, and that lies in a home which is not there.
fn is_of_another_machine(case: &Case<'_>, path: &str) -> bool {
    let home: PathBuf = Path::new(path).iter().take(3).collect();
    ["/Users/", "/home/"].iter().any(|homes| path.starts_with(homes))
        && case.code.text.contains(path)
        && case.bench.disk.kind(&home).is_none()
}

/// A slip in its code that the hook catches, and after which it gives up.
fn caught(case: &Case<'_>, trial: &Trial) -> Option<Draft> {
    if !trial.is_idle()
        || trial.rests_on_guess()
        || trial.trace.starts.iter().any(|it| it.is_stand_in)
    {
        return None;
    }
    let mut raised =
        trial.trace.raised.iter().map(|it| (it, format!("{}: {}", it.class, it.message)));
    let (raised, error) = raised.find(|(raised, error)| {
        // A module may be optional, and code may try a function to learn the version that it is on.
        let is_probe = raised.class == "ModuleNotFoundError"
            || error.contains("module '") && case.evidence.best_outcome().is_some();
        let is_on_nothing = contains_any(error, "has no attribute|Cannot read properties of")
            && raised.class != "ModuleNotFoundError";
        !is_probe && (is_slip(error) || (is_on_nothing && case.evidence.best_outcome().is_none()))
    })?;
    let severity =
        if case.evidence.best_outcome().is_some() { Severity::Warning } else { Severity::Error };
    let message = format!(
        "the hook gives up on an error that it catches: {}",
        shortened(&case.mask(&error), 200)
    );
    Some(Draft::new(severity, message, MEND).seen_in(trial).caused_at(Some(raised.location)))
}
