//! What the runs of a hook prove, and else why they prove nothing.

use std::path::Path;

use hook_protocol::Quirk;

use crate::code::{Code, Location};
use crate::failure::Failure;
use crate::goals::Goal;
use crate::report::{ReasonCode, shown_path};
use crate::rules::Case;
use crate::source::{Language, Site, SiteKind};
use crate::text::{contains_any, counted, has_any_phrase, is_among};
use crate::tools::Purpose;
use crate::trace::FileUse;
use crate::trial::{Outcome, Trial};
use crate::wording::{Tone, asks_for_setup, json_prose};

/// Why a hook is unverified.
pub(crate) struct Doubt<'a> {
    pub(crate) code: ReasonCode,
    pub(crate) text: String,
    pub(crate) trial: Option<&'a Trial>,
    pub(crate) location: Option<Location>,
}

/// The run in which the hook did the most that its code can do, and what that was.
pub(crate) fn proof<'a>(case: &Case<'a>) -> Option<(&'a Trial, &'static str)> {
    let evidence = case.evidence;
    let demanded = evidence.demanded();
    // What a hook makes of the silence of a program that we do not know proves nothing.
    let telling =
        evidence.sound().filter(|it| it.unknown_stand_in().is_none() || it.failed_tool().is_some());
    // The model learns that such a hook has failed, which is no sign that it works.
    let telling = telling.filter(|it| it.is_success() || !case.hook.has(Quirk::NeedsPathOnStdout));
    let best = telling.filter_map(|trial| Some((trial.outcome()?, trial)));
    let Some((outcome, trial)) = best.min_by_key(|(outcome, _)| *outcome) else {
        return modest_proof(case).filter(|_| demanded.is_none_or(|it| it >= Outcome::Acts));
    };
    if demanded.is_some_and(|demanded| outcome > demanded) {
        return None;
    }
    if only_calls_before_checking(case, trial) {
        return None;
    }
    // A log line or a counter proves only a hook that has nothing else to do.
    if outcome == Outcome::Writes && has_other_work(case) {
        return modest_proof(case);
    }
    Some((trial, trial.describe_outcome()?))
}

/// Whether the most that `trial` did is to call a host, on the way to a checker that it never started.
fn only_calls_before_checking(case: &Case<'_>, trial: &Trial) -> bool {
    trial.outcome() == Some(Outcome::Acts)
        && !trial.run.egress.is_empty()
        && case.evidence.unreached(case.code).any(|goal| goal.starts(Purpose::Checks))
}

fn has_other_work(case: &Case<'_>) -> bool {
    let evidence = case.evidence;
    // A hook that sets a project up has a step for each thing that may be missing.
    let has_installed = evidence.sound().any(Trial::installs);
    let is_more_than_log = |goal: &Goal| {
        (goal.is_beyond_logging() || has_advice(case, goal))
            && !(has_installed && goal.starts(Purpose::Installs))
    };
    evidence.unreached(case.code).any(is_more_than_log)
        || case.only_means_to_tell()
        || evidence
            .real()
            .any(|trial| trial.failure.is_some() || trial.unknown_stand_in().is_some())
}

/// Whether the text at `goal` speaks to a reader, on an event at which that could be the model.
fn has_advice(case: &Case<'_>, goal: &Goal) -> bool {
    let text = json_prose(case.code.line(goal.location()));
    !case.hook.is_only_for_user() && Tone::of(&text).is_addressed() && !asks_for_setup(&text)
}

/// The proof of a hook that only calls a host, or prints for the user.
fn modest_proof<'a>(case: &Case<'a>) -> Option<(&'a Trial, &'static str)> {
    let evidence = case.evidence;
    let is_refused_call = |trial: &&Trial| {
        let is_offline = matches!(&trial.failure, Some(Failure::Obstacle(it)) if it.code == ReasonCode::NeedsNetwork);
        let has_called = trial.action_taken().is_some() && !only_calls_before_checking(case, trial);
        is_offline && has_called && !trial.stderr().contains("Traceback")
    };
    if let Some(trial) = evidence.real().find(is_refused_call) {
        return Some((trial, trial.action_taken()?));
    }
    let is_log = |trial: &&Trial| {
        let text = if trial.json.is_some() { "" } else { trial.stdout() };
        let said = format!("{text}\n{}", trial.stderr());
        let is_skip = contains_any(&said.to_lowercase(), "skip|not ");
        let is_for_user = Tone::of(&said) == Tone::Log || case.hook.is_only_for_user();
        // A log of fields that are never sent records nothing.
        let mut sent = trial.trace.fields.iter().map(|(_, _, is_sent)| *is_sent).peekable();
        let is_blind = sent.peek().is_some() && !sent.any(|is_sent| is_sent);
        trial.is_success() && !said.trim().is_empty() && is_for_user && !is_skip && !is_blind
    };
    let is_taken = |trial: &&Trial| {
        trial.is_success()
            && trial.json.is_none()
            && !trial.stdout().trim().is_empty()
            && trial.losses().next().is_none()
    };
    if let Some(trial) = evidence.sound().find(is_taken).filter(|_| case.hook.row().is_some()) {
        return Some((trial, "the harness takes its text"));
    }
    if let Some(trial) = evidence.sound().find(|trial| is_placeholder(case, trial)) {
        return Some((trial, "it is a placeholder, whose code has nothing to do"));
    }
    // Where no text could reach the model, one line of a log is as good as another.
    let has_advised = evidence.real().any(|trial| Tone::of(trial.stderr()).is_addressed());
    let may_have_message = (has_advised || !case.hook.is_only_for_user())
        && evidence.unreached(case.code).next().is_some();
    let is_all = !may_have_message && !has_other_work(case);
    let trial = evidence.sound().find(is_log).filter(|_| is_all && case.hook.row().is_some())?;
    Some((trial, "it prints a log, and has nothing else to do"))
}

/// Whether `trial` ran all of the hook's code but its handlers of errors, and none of that code is
/// meant to have an effect.
fn is_placeholder(case: &Case<'_>, trial: &Trial) -> bool {
    const SETS_ENVIRONMENT: &str = "export unset source alias chdir putenv environ process.env";
    let code = case.code;
    let is_inert = |script: usize, site: &Site| match &site.kind {
        _ if site.scope.is_handler => true,
        SiteKind::Starts(words) => {
            is_among(&words[0], "true : cat") || (script == Code::COMMAND && code.scripts.len() > 1)
        }
        SiteKind::Calls(_) => trial.trace.has_line(Location { script, line: *site.lines.start() }),
        _ => false,
    };
    let is_all_inert = code.scripts.iter().enumerate().all(|(index, (_, script))| {
        let has_run = trial.trace.has_run(index) && !script.text.trim().is_empty();
        has_run && script.sites.iter().all(|site| is_inert(index, site))
    });
    let is_mute = |trial: &Trial| {
        let text = if trial.json.is_some() { &json_prose(trial.stdout()) } else { trial.stdout() };
        trial.is_success()
            && trial.failure.is_none()
            && !trial.asks_to_halt()
            && text.trim().is_empty()
            && trial.stderr().trim().is_empty()
    };
    let has_only_paths = code.script(Code::COMMAND).sites.len() <= 2;
    is_all_inert
        && has_only_paths
        && !code.mentions_any(SETS_ENVIRONMENT)
        && case.evidence.goals.is_empty()
        && case.evidence.real().all(is_mute)
        && trial.trace.raised.is_empty()
        && trial.trace.tools().next().is_none()
}

pub(crate) fn doubt<'a>(case: &Case<'a>) -> Doubt<'a> {
    let (hook, evidence) = (case.hook, case.evidence);
    let deepest = evidence.real().min_by_key(|trial| std::cmp::Reverse(trial.trace.depth()));
    let Some(trial) = deepest else {
        let text = "no event that we can make gets past its matcher and condition".to_owned();
        return Doubt { code: ReasonCode::NotTriggered, text, trial: None, location: None };
    };
    let hindered = evidence.real().filter_map(|trial| match &trial.failure {
        Some(Failure::Obstacle(obstacle)) => Some((trial, obstacle)),
        _ => None,
    });
    if let Some((trial, obstacle)) = hindered.min_by_key(|(_, obstacle)| obstacle.code) {
        let (code, text) = (obstacle.code, case.mask(&obstacle.text));
        return Doubt { code, text, trial: Some(trial), location: trial.failed_at };
    }
    let (code, text, location) = if hook.row().is_none() {
        let (title, event) = (hook.harness.title, hook.event());
        (
            ReasonCode::Unmeasured,
            format!("what {title} does with the output of {event} was not measured"),
            None,
        )
    } else {
        lack(case, trial)
    };
    Doubt { code, text, trial: Some(trial), location: location.or(trial.trace.last_in_scripts()) }
}

/// Whether the code can leave right after `location`. The last thing that Node.js is seen to look up
/// may lie far from its last line.
fn leaves_at(case: &Case<'_>, location: Location) -> bool {
    let script = case.code.script(location.script);
    let lines: String = (location.line..location.line + 3).map(|line| script.line(line)).collect();
    script.language == Language::Shell
        || (has_any_phrase(&lines, "if|catch|except") && has_any_phrase(&lines, "return|exit"))
}

/// What the hook lacked in `trial`, where it got furthest.
fn lack(case: &Case<'_>, trial: &Trial) -> (ReasonCode, String, Option<Location>) {
    let (evidence, trace) = (case.evidence, &trial.trace);
    let is_last = |location: &Location| {
        trace.last_in_scripts().is_some_and(|last| {
            last.script == location.script
                && last.line.abs_diff(location.line) <= 1
                && leaves_at(case, *location)
        })
    };
    let is_own_output = |file: &FileUse| {
        trial.run.writes.iter().any(|it| case.hook.project.join(&it.path).starts_with(&file.path))
    };
    let home = Path::new(&trial.setup.session.home);
    if let Some(tool) = evidence.real().find_map(Trial::unknown_stand_in) {
        let text = format!(
            "it needs the real `{}`, which is absent or cannot run here",
            case.mask(tool.name())
        );
        (ReasonCode::NeedsProgram, text, None)
    } else if let Some((location, name, _)) = trace.missing.iter().rfind(|it| is_last(&it.0)) {
        (
            ReasonCode::NeedsProgram,
            format!("it needs `{}`, which is not installed here", case.mask(name)),
            Some(*location),
        )
    } else if let Some(file) =
        trace.files.iter().rfind(|it| !it.exists && is_last(&it.location) && !is_own_output(it))
    {
        let path = case.mask(&shown_path(
            file.path.strip_prefix(case.hook.project).unwrap_or(&file.path),
            home,
        ));
        if file.path.starts_with(home) && case.bench.disk.kind(&file.path).is_some() {
            let text = format!("it needs {path}, which confinement hides; pass --expose {path}");
            return (ReasonCode::Confined, text, Some(file.location));
        }
        (
            ReasonCode::NeedsFile,
            format!("it stops because {path} is not there"),
            Some(file.location),
        )
    } else if let Some((location, name)) = trace.unset.iter().rfind(|it| is_last(&it.0)) {
        (
            ReasonCode::NeedsVariable,
            format!("it stops where it reads {name}, which is not set"),
            Some(*location),
        )
    } else if !trial.run.egress.is_empty() {
        (ReasonCode::NeedsNetwork, "it needs the network".to_owned(), None)
    } else if let Some(goal) = evidence
        .unreached(case.code)
        .min_by_key(|it| (it.demands.is_none(), it.demands, !it.is_beyond_logging()))
    {
        let events = counted(evidence.real().count(), "event");
        let line = goal.location().line;
        let place = match case.code.scripts[goal.script].0.file_name() {
            Some(name) => format!("{}:{line}", name.to_string_lossy()),
            None => "the branch".to_owned(),
        };
        (
            ReasonCode::NotTriggered,
            format!("none of {events} brought it to {place}, where it {}", goal.describe()),
            None,
        )
    } else {
        let events = counted(evidence.real().count(), "event");
        (
            ReasonCode::NoEffect,
            format!("on {events} it did nothing that reaches the model, the user or a file"),
            None,
        )
    }
}
