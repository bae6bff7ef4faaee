//! A hook that takes its event from a variable that no harness sets.

use super::{Case, Draft, Rule, Stage};
use crate::assumption::{Assumption, Sought};
use crate::code::Code;
use crate::report::{Effect, Severity};

pub(super) const RULE: Rule =
    Rule { id: "variable-not-set", effect: Effect::MisreadsEvent, stage: Stage::Input, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    shown(case).or_else(|| inferred(case))
}

fn shown(case: &Case<'_>) -> Option<Draft> {
    let found = case.evidence.misreading?;
    let assumptions = &case.evidence.trials[found.control].experiment.assumptions;
    let Assumption::Variable(sought, name) = assumptions.first()? else {
        return None;
    };
    let is_certain = *sought != Sought::Untold && !case.works_on_some_event();
    let draft =
        draft(case, name, *sought, if is_certain { Severity::Error } else { Severity::Warning });
    Some(draft.seen_beside(case, found))
}

/// This needs no run, so it also finds the fault where nothing can stand in for the program.
fn inferred(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    let reads_stdin = case.code.mentions_any("jq stdin read")
        || case.evidence.real().any(|it| it.trace.reads_event());
    if reads_stdin || case.works_on_some_event() {
        return None;
    }
    let event = hook.harness.event(hook.event(), &case.bench.lab.session(None));
    case.code.script(Code::COMMAND).variables.iter().find_map(|variable| {
        let sought = Sought::in_variable(&variable.name, hook.is_about_tools())?;
        let is_about_place = sought == Sought::Fact(adapters::vocabulary::Fact::Cwd);
        let is_set = variable.has_default || case.bench.lab.sets_variable(&variable.name, &event);
        (!is_set && !is_about_place).then(|| draft(case, &variable.name, sought, Severity::Warning))
    })
}

fn draft(case: &Case<'_>, name: &str, sought: Sought, severity: Severity) -> Draft {
    let hook = case.hook;
    let message = format!("the hook uses ${name}, which {} does not set", hook.harness.title);
    let trial = case.evidence.real().next();
    let fix = match trial.and_then(|trial| sought.place_in(hook.harness, trial.event())) {
        Some(place) => format!("read {place} from the JSON on stdin"),
        None => "use what the JSON on stdin tells, which is all that a hook learns".to_owned(),
    };
    Draft::new(severity, message, fix).caused_at(case.code.find(name))
}
