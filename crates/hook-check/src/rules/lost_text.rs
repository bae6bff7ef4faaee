//! Whether text that went nowhere was meant for the model. Most such text is a log.
//!
//! Text that carries a checker's complaint is a message. So is text on a branch that the event
//! chose and that does nothing else. Any other text is one only if it is worded as an order.

use hook_delivery::Stream;
use hook_protocol::LossCause;

use super::{Case, Draft};
use crate::goals::Goal;
use crate::report::Severity;
use crate::text::has_any_phrase;
use crate::tools::Purpose;
use crate::trial::{Outcome, Trial, Trigger};
use crate::wording::Tone;
use crate::world::Origin;

/// The finding for a message that the hook loses through `cause`, if it has one.
pub(super) fn judge(case: &Case<'_>, cause: LossCause, message: &str) -> Option<Draft> {
    let mut drafts = Vec::new();
    for trial in
        case.evidence.sound().filter(|it| it.outcome().is_none_or(|it| it >= Outcome::Acts))
    {
        let Some(lost) = trial.lost(&[cause]) else {
            continue;
        };
        let text = if lost.stream == Stream::Stdout { trial.stdout() } else { trial.stderr() };
        let said = new_lines(case, trial, text);
        if let Some(severity) = severity(case, trial, &said) {
            let refuses = case.hook.guards() && Tone::of(&said) == Tone::Refusal;
            drafts.push(Draft::new(severity, message, &lost.why).seen_in(trial).blocking(refuses));
        }
    }
    Draft::gravest(drafts.into_iter())
}

/// The lines of `text` that the trigger of `trial` added to those of its control run.
fn new_lines(case: &Case<'_>, trial: &Trial, text: &str) -> String {
    let control = case
        .evidence
        .control_of(trial)
        .filter(|it| it.trigger.is_none() && trial.trigger.is_some());
    let Some(control) = control else {
        return text.to_owned();
    };
    let usual = format!("{}\n{}", control.stdout(), control.stderr());
    let gone: Vec<_> =
        usual.lines().filter(|line| !text.contains(line)).filter_map(label).collect();
    let has_other_value = |line: &str| label(line).is_some_and(|label| gone.contains(&label));
    let is_new = |line: &&str| !usual.contains(line) && !has_other_value(line);
    text.lines().filter(is_new).collect::<Vec<_>>().join("\n")
}

/// The words before the value in a line such as `Project root: src`.
fn label(line: &str) -> Option<&str> {
    let (label, value) = line.rsplit_once(": ")?;
    (!value.contains(' ')).then_some(label)
}

/// Whether `said` complains that a file of our making is not what the hook expects.
fn rejects_made_up_file(trial: &Trial, said: &str) -> bool {
    const REJECTING: &str = "missing|invalid|malformed|corrupt*|parse|parsing|unreadable";
    let made_up = trial.experiment.world.files.iter().filter(|it| it.origin.is_made_up());
    let names: Vec<_> = made_up.filter_map(|it| it.path.file_name()?.to_str()).collect();
    said.lines().all(|line| {
        names.iter().any(|name| line.contains(name))
            && has_any_phrase(&line.to_lowercase(), REJECTING)
    })
}

fn severity(case: &Case<'_>, trial: &Trial, said: &str) -> Option<Severity> {
    let tone = Tone::of(said);
    if case.hook.is_only_for_user() && !trial.trigger.is_some_and(Trigger::is_of_event) {
        // A script that serves several events may speak to the model on another.
        let is_shared = case.code.mentions(case.hook.harness.protocol.event_field)
            || case.code.scripts.iter().any(|(_, script)| script.takes_argument);
        let is_meant = case.says_it_tells() && !is_shared && trial.outcome().is_none();
        let is_printed = tone != Tone::Log && !trial.stdout().trim().is_empty();
        return (is_meant && is_printed).then_some(Severity::Warning);
    }
    if let Some((tool, _)) = trial.failed_tool() {
        let is_reported = case.evidence.control_of(trial).is_none_or(|it| !trial.responds_as(it));
        let is_lost = tool.purpose() == Purpose::Checks && is_reported && !case.works_on_failure();
        return is_lost.then_some(Severity::Error);
    }
    let does_more = does_other_work(case, trial);
    let has_other_purpose = does_more || case.evidence.sways_model();
    match trial.trigger {
        _ if tone == Tone::Log || rejects_made_up_file(trial, said) => None,
        Some(Trigger::State | Trigger::Default) | None
            if does_more && case.only_means_to_tell() =>
        {
            Some(Severity::Warning)
        }
        Some(trigger) if trigger.is_of_event() && !case.hook.is_only_for_user() => {
            // A hook that knows how to be heard keeps this stream for its own troubles.
            let is_aside = tone == Tone::Neutral && has_other_channel(case, trial);
            if is_aside || (does_more && !tone.is_addressed()) {
                None
            } else if has_other_purpose {
                Some(Severity::Warning)
            } else {
                Some(Severity::Error)
            }
        }
        Some(Trigger::State) if !has_other_purpose => {
            let repeats_file = said.to_lowercase().contains("sample");
            let is_about_content = trial.rests_on_guess() && !repeats_file && !tone.is_addressed();
            let is_guessed =
                trial.rests_on_guess() && !trial.experiment.world.has_files_of(Origin::TestedFor);
            if is_about_content {
                None
            } else if is_guessed || has_other_channel(case, trial) {
                Some(Severity::Warning)
            } else {
                Some(Severity::Error)
            }
        }
        _ => {
            let does_something =
                case.evidence.best_outcome().is_some_and(|it| it < Outcome::Writes)
                    || case
                        .evidence
                        .real()
                        .any(|it| does_other_work(case, it) && it.outcome().is_some());
            let has_purpose = does_something || case.hook.is_only_for_user();
            ((tone.is_addressed() || case.only_means_to_tell())
                && !has_purpose
                && !crate::wording::asks_for_setup(&trial.run.stderr))
            .then_some(Severity::Warning)
        }
    }
}

/// Whether the branch of `trial` starts a tool, calls a host or writes what other branches do not.
fn does_other_work(case: &Case<'_>, trial: &Trial) -> bool {
    let control = case.evidence.control_of(trial);
    let is_usual = |path: &std::path::Path| {
        let is_state = trial.experiment.world.files.iter().any(|file| file.path == path)
            || trial.trace.files.iter().any(|file| file.path == case.hook.project.join(path));
        is_state || control.is_some_and(|it| it.has_written(path))
    };
    trial.action_taken().is_some()
        || trial.trace.tools().next().is_some()
        || trial.writes().any(|write| !is_usual(&write.path))
}

/// Whether the scripts that ran in `trial` have a way to be heard that no run has reached.
fn has_other_channel(case: &Case<'_>, trial: &Trial) -> bool {
    let is_near = |goal: &&Goal| trial.trace.marks.is_empty() || trial.trace.has_run(goal.script);
    case.hook.is_only_for_user()
        || case.evidence.goals.iter().filter(is_near).any(|goal| goal.demands.is_some())
}
