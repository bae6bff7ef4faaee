//! A hook that takes no notice when the tool that it runs fails.

use super::{Case, Draft, Rule, Stage};
use crate::code::Location;
use crate::goals::Goal;
use crate::report::{Effect, Severity};
use crate::source::{Language, SiteKind};
use crate::text::contains_any;
use crate::tools::Purpose;
use crate::trial::Trial;
use crate::world::COMPLAINT_MARK;

pub(super) const RULE: Rule =
    Rule { id: "failure-swallowed", effect: Effect::Undelivered, stage: Stage::Logic, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    if case.works_on_failure() {
        return None;
    }
    case.evidence.sound().filter(|trial| trial.is_idle() && trial.is_success()).find_map(|trial| {
        let (tool, start) = trial.failed_tool()?;
        let control = case.evidence.control_of(trial)?;
        let is_marked = |text: &str| text.contains(COMPLAINT_MARK);
        let is_examined =
            trial.trace.tests.iter().filter_map(|it| it.subject.as_deref()).any(is_marked);
        if !trial.trace.has_path_of(&control.trace)
            && !is_failure_ignored(case, trial, start.location)
        {
            return None;
        }
        let name = tool.title();
        let mut unreached = case.evidence.unreached(case.code);
        let draft = if unreached.any(|goal| waits_for_status(case, goal, start.location))
            && !is_examined
        {
            let message =
                format!("when `{name}` fails, the hook does not take its branch for that");
            Draft::new(Severity::Error, message, how_to_keep_status(case, start.location))
        } else {
            let is_kept = trial.writes().filter_map(|write| write.text.as_deref()).any(is_marked);
            let has_branch =
                case.evidence.goals.iter().any(|it| !matches!(it.site.kind, SiteKind::Starts(_)));
            let is_dropped = tool.purpose() == Purpose::Checks
                && start.is_stand_in
                && trial.responds_as(control);
            if !is_dropped
                || is_kept
                || has_branch
                || trial.outcome().is_some_and(|it| it < crate::trial::Outcome::Acts)
            {
                return None;
            }
            let message = format!("the hook runs `{name}` and throws its result away");
            Draft::new(Severity::Warning, message, format!("when it fails, {}", case.how_to_tell()))
        };
        Some(draft.seen_in(trial).caused_at(Some(start.location)))
    })
}

/// Whether the only other code that ran is a fallback on the tool's own line, as in `|| true`.
fn is_failure_ignored(case: &Case<'_>, trial: &Trial, at: Location) -> bool {
    let control = case.evidence.control_of(trial);
    let mut steps = trial.trace.steps.iter();
    control.is_some_and(|control| {
        !trial.trace.steps.is_empty()
            && steps.all(|step| step.location == at || control.trace.has_line(step.location))
    }) && ["|| true", "|| :"].iter().any(|it| case.code.line(at).contains(it))
}

/// Whether `goal` is a report that depends on the status of the tool which is started `at`.
fn waits_for_status(case: &Case<'_>, goal: &Goal, at: Location) -> bool {
    const MAX_DISTANCE: usize = 25;
    let script = case.code.script(at.script);
    let line = goal.location().line;
    if goal.script != at.script
        || !(at.line..at.line + MAX_DISTANCE).contains(&line)
        || matches!(goal.site.kind, SiteKind::Starts(_))
    {
        return false;
    }
    let own_line = script.line(at.line).trim_start();
    let between: String = (at.line..=line).map(|number| script.line(number)).collect();
    let conditions: String = goal.site.scope.tests().collect();
    if script.language != Language::Shell {
        return contains_any(&conditions, "returncode|.status")
            && !contains_any(&conditions, "stdout|stderr");
    }
    // What a filter makes of a made-up complaint says nothing of what it makes of a real one.
    let is_filtered = own_line.split('|').skip(1).any(|stage| {
        crate::text::is_among(
            stage.split_whitespace().next().unwrap_or_default(),
            "grep jq awk python3 node wc",
        )
    });
    let mut tests = goal.site.scope.tests();
    let is_tested_in_place =
        tests.any(|it| own_line.contains(it.trim_end_matches([';', ' '])) && !it.is_empty());
    let leaves_on_success = contains_any(own_line, "&& exit|&& return");
    !is_filtered && (between.contains("$?") || is_tested_in_place || leaves_on_success)
}

fn how_to_keep_status(case: &Case<'_>, at: Location) -> &'static str {
    let line = case.code.line(at);
    match case.code.script(at.script).language {
        Language::Shell if line.replace("||", "").contains('|') => {
            "a pipe has the status of its last command: add `set -o pipefail`"
        }
        Language::Shell => {
            "read `$?` straight after the tool, with no `|| true` or `local` between"
        }
        Language::Python => {
            "pass `check=True`, or test `returncode`; in a shell line, drop the pipe"
        }
        _ => "test the tool's own status; in a shell line, drop the pipe",
    }
}
