//! The rules that only name what an adapter found on loading the config.

use adapters::config::{ConfigFile, Fault, FaultKind, Weight};

use super::{Case, Draft, Rule, Stage};
use crate::assumption::Assumption;
use crate::report::{Effect, Severity};

pub(super) const RULES: &[(FaultKind, Rule)] = &[
    (FaultKind::Unparsable, rule("config-unparsable", Effect::NeverRuns)),
    (FaultKind::BadEntry, rule("bad-entry", Effect::NeverRuns)),
    (FaultKind::Unread, rule("hooks-not-read", Effect::NeverRuns)),
    (FaultKind::UnknownEvent, rule("event-unknown", Effect::NeverRuns)),
    (FaultKind::DuplicateKey, rule("duplicate-key", Effect::NeverRuns)),
    (FaultKind::Unsupported, rule("handler-unsupported", Effect::NeverRuns)),
    (FaultKind::Disabled, rule("hooks-disabled", Effect::NeverRuns)),
    (FaultKind::Untrusted, rule("hook-untrusted", Effect::NeverRuns)),
    (FaultKind::IgnoredOption, rule("option-ignored", Effect::Crashes)),
    (FaultKind::PassedOver, rule("config-not-checked", Effect::NeverRuns)),
    (FaultKind::ToolNotOffered, rule("tool-not-offered", Effect::NeverRuns)),
    (FaultKind::FileNotWatched, rule("file-not-watched", Effect::NeverRuns)),
    (FaultKind::RequestVariable, rule("request-variable-unfilled", Effect::Crashes)),
];

const fn rule(id: &'static str, effect: Effect) -> Rule {
    Rule { id, effect, stage: Stage::Config, judge: |_| None }
}

/// The faults that cost the whole file, or that concern no hook.
pub(super) fn about_file(file: &ConfigFile) -> impl Iterator<Item = (&'static Rule, Draft)> {
    let is_own = |fault: &&Fault| {
        fault.is_whole_file() || !file.hooks.iter().any(|hook| fault.concerns(hook))
    };
    file.faults.iter().filter(is_own).filter_map(|fault| {
        draft(fault, if fault.kind.costs_hooks() { Severity::Error } else { Severity::Note })
    })
}

pub(super) fn about_hook<'a>(
    case: &'a Case<'_>,
) -> impl Iterator<Item = (&'static Rule, Draft)> + 'a {
    let hook = case.hook;
    // An ignored option does harm only if the hook does not work without it.
    let works = case.evidence.best_outcome().is_some();
    let is_needed = !works
        && ["args", "env", "cwd"].iter().any(|option| hook.config.options.contains_key(*option));
    let shown = case.misreads(|assumption| *assumption == Assumption::HandlerVariables);
    let severity = move |fault: &Fault| match fault.kind {
        FaultKind::IgnoredOption if is_needed => Severity::Warning,
        FaultKind::IgnoredOption => Severity::Note,
        kind if kind.weight() == Weight::Warning => Severity::Warning,
        _ => Severity::Error,
    };
    let faults = hook
        .file
        .faults
        .iter()
        .filter(move |fault| !fault.is_whole_file() && fault.concerns(hook.config));
    faults.filter_map(move |fault| match shown.filter(|_| fault.kind == FaultKind::IgnoredOption) {
        Some(pair) => {
            let (rule, draft) = draft(fault, Severity::Error)?;
            Some((rule, draft.seen_beside(case, pair).blocking(hook.guards())))
        }
        None => draft(fault, severity(fault)),
    })
}

fn draft(fault: &Fault, severity: Severity) -> Option<(&'static Rule, Draft)> {
    let (_, rule) = RULES.iter().find(|(kind, _)| *kind == fault.kind)?;
    let repair = fault.repair.clone();
    Some((
        rule,
        Draft::new(severity, &fault.message, &fault.fix).at(fault.span.clone()).repaired_by(repair),
    ))
}
