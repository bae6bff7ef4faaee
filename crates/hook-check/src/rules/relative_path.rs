//! A hook that works only while the agent stays in the root of the project.

use adapters::config::Repair;

use super::{Case, Draft, Rule, Stage};
use crate::report::{Effect, Severity};
use crate::trial::Outcome;

pub(super) const RULE: Rule =
    Rule { id: "relative-path", effect: Effect::Crashes, stage: Stage::Logic, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let (hook, pair) = (case.hook, case.evidence.moved?);
    let (trial, control) =
        (&case.evidence.trials[pair.faulty], &case.evidence.trials[pair.control]);
    // A plugin may well take the current directory for the project that it informs about.
    let is_by_design = trial.failure.is_none()
        && (hook.plugin_root().is_some() || control.rests_on_guess())
        && control.outcome() != Some(Outcome::Blocks);
    let severity = if is_by_design { Severity::Note } else { Severity::Warning };
    let how = if trial.failure.is_some() { "fails" } else { "does nothing" };
    let message = format!("the hook {how} once the agent works in a subdirectory");
    let anchored = anchored_command(case);
    let fix = match &anchored {
        Some(command) => format!("write {command}"),
        None => format!("start its paths with {}", hook.harness.project_path("")),
    };
    let repair = anchored.and_then(|it| Repair::set_option(hook.file, hook.config, "command", &it));
    Some(
        Draft::new(severity, message, fix)
            .seen_beside(case, pair)
            .conditional()
            .repaired_by(repair),
    )
}

/// The hook's command with the root of the project before each relative path of its scripts.
fn anchored_command(case: &Case<'_>) -> Option<String> {
    let hook = case.hook;
    if hook.config.args.is_some() || hook.plugin_root().is_some() || hook.command().contains("cd ")
    {
        return None;
    }
    let mut command = String::new();
    for part in hook.command().split_inclusive(' ') {
        let word = part.trim_end().trim_matches(['"', '\'']);
        let path = word.trim_start_matches("./");
        if word.contains('/')
            && case.code.paths().any(|script| script == hook.project.join(path))
            && !word.starts_with('/')
        {
            command
                .extend([hook.harness.project_path(path).as_str(), &part[part.trim_end().len()..]]);
        } else {
            command.push_str(part);
        }
    }
    (command != hook.command()).then_some(command)
}
