//! A pattern that its own tool rejects, or reads otherwise than it is meant.

use super::{Case, Draft, Rule, Stage};
use crate::code::Location;
use crate::report::{Effect, Severity};
use crate::source::{Comparison, Language};
use crate::text::{contains_any, shortened};
use crate::trace::Grep;
use crate::trial::Trial;

pub(super) const RULE: Rule =
    Rule { id: "pattern-rejected", effect: Effect::Crashes, stage: Stage::Start, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    case.evidence.confirmed().find_map(|trial| {
        let (location, mut draft) = rejected_by_grep(case, trial)
            .or_else(|| rejected_by_library(case, trial))
            .or_else(|| in_other_dialect(case, trial))?;
        // One pattern of several may be dead in a hook that otherwise does its job.
        if case.evidence.sways_model() {
            draft.severity = Severity::Warning;
        }
        Some(draft.seen_in(trial).caused_at(Some(location)))
    })
}

fn rejected_by_grep(case: &Case<'_>, trial: &Trial) -> Option<(Location, Draft)> {
    const COMPLAINTS: &str = "nrecognized option|nvalid |Unmatched|Usage:|railing backslash|\
        is ambiguous|character class syntax|quantifier|lookbehind|missing |does not support";
    let mut greps = trial
        .trace
        .starts
        .iter()
        .filter(|it| it.words[0].ends_with("grep") && it.status == Some(2));
    let start = greps.find(|start| contains_any(&start.stderr, COMPLAINTS))?;
    let complaint = case.mask(start.stderr.lines().next().unwrap_or_default());
    let message =
        format!("grep rejects a pattern, which so never matches: {}", shortened(&complaint, 120));
    let is_option = contains_any(&complaint, "option|Usage");
    let fix = if is_option { "put `--` or `-e` before the pattern" } else { "mend the pattern" };
    Some((start.location, Draft::new(Severity::Error, message, fix)))
}

fn rejected_by_library(case: &Case<'_>, trial: &Trial) -> Option<(Location, Draft)> {
    let raised = trial.trace.raised.iter().find(|raised| {
        raised.message.starts_with("Invalid regular expression")
            || (matches!(raised.class.as_str(), "error" | "PatternError")
                && contains_any(&raised.message, "at position|look-behind"))
    })?;
    let message = format!(
        "a pattern does not compile, and so never matches: {}",
        shortened(&case.mask(&raised.message), 120)
    );
    Some((raised.location, Draft::new(Severity::Error, message, "mend the pattern")))
}

/// Perl's syntax in a POSIX pattern.
fn in_other_dialect(case: &Case<'_>, trial: &Trial) -> Option<(Location, Draft)> {
    let mut patterns = Vec::new();
    for start in trial.trace.starts.iter().filter(|start| start.words[0].ends_with("grep")) {
        let call = Grep::of(&start.words);
        if call.dialect == 'E' {
            patterns.extend(call.patterns.into_iter().map(|it| (start.location, it)));
        }
    }
    for test in trial.trace.tests.iter().filter(|test| test.comparison == Comparison::Regex) {
        let is_shell = case.code.script(test.location.script).language == Language::Shell;
        if is_shell
            && case.code.line(test.location).contains("=~")
            && !case.code.line(test.location).contains("grep")
        {
            patterns.push((test.location, &test.pattern));
        }
    }
    patterns.into_iter().find_map(|(location, pattern)| {
        let bare = pattern.replace(r"\\", "").replace(r"\(", "");
        let syntax =
            ["(?!", "(?=", "(?<", "(?i)", r"\d"].into_iter().find(|it| bare.contains(it))?;
        let message =
            format!("a POSIX pattern has `{syntax}`, which is Perl's and does not match as meant");
        let fix = "write it in POSIX terms, such as `[0-9]` for a digit, or as two tests";
        Some((location, Draft::new(Severity::Warning, message, fix)))
    })
}
