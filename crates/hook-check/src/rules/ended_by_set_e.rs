//! A shell script that `set -e` ends before it gets to its work.

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};
use crate::text::is_among;
use crate::trial::Trial;

pub(super) const RULE: Rule =
    Rule { id: "ended-by-set-e", effect: Effect::Crashes, stage: Stage::Logic, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    case.evidence.sound().filter(|trial| trial.is_idle() && !trial.rests_on_guess()).find_map(
        |trial| {
            let step = trial
                .trace
                .steps
                .last()
                .filter(|step| step.exits_on_error && step.name != "exit")?;
            let location = step.location;
            let culprit = culprit(trial, location)?;
            let mut later =
                case.evidence.goals.iter().filter(|it| {
                    it.script == location.script && it.location().line > location.line
                });
            later.find(|goal| !goal.is_reached_in(trial, case.code) && goal.is_beyond_logging())?;
            let message =
                format!("`set -e` ends the hook when `{culprit}` fails, before it can answer");
            let fix = "add `|| true` to that command, or test it in an `if`";
            let is_partly_alive = case.evidence.sways_model() && trial.failed_tool().is_none();
            let severity = if is_partly_alive { Severity::Warning } else { Severity::Error };
            Some(Draft::new(severity, message, fix).seen_in(trial).caused_at(Some(location)))
        },
    )
}

/// The command at `location` whose everyday failure ended the run.
fn culprit(trial: &Trial, location: crate::code::Location) -> Option<String> {
    let trace = &trial.trace;
    if trial.is_success() || trace.exits.iter().any(|(_, code)| *code != 0) {
        return None;
    }
    if let Some((tool, start)) = trial.failed_tool() {
        let is_checker = tool.purpose() == crate::tools::Purpose::Checks;
        return (is_checker && start.location == location).then(|| tool.title());
    }
    let on_line = trace.starts.iter().filter(|start| start.location == location);
    let mut failed =
        on_line.filter(|start| start.status == Some(1) && start.words[0].ends_with("grep"));
    let last = &trace.steps.last()?.name;
    let is_arithmetic = is_among(last, "(( let");
    failed.next().map(|start| start.words[0].clone()).or(is_arithmetic.then(|| last.clone()))
}
