//! What a rule has to say.

use adapters::Harness;
use adapters::config::{ConfigFile, Repair, Span};

use super::{Case, Rule};
use crate::assumption::Assumption;
use crate::code::Location;
use crate::inputs::needs_relative_path;
use crate::locate::Locator;
use crate::plan::Pair;
use crate::report::{Detail, Effect, Finding, Severity};
use crate::reproduce;
use crate::trial::Trial;

/// A finding, before it is given its rule and its place.
#[derive(Debug)]
pub(super) struct Draft {
    pub(super) severity: Severity,
    effect: Option<Effect>,
    message: String,
    fix: String,
    /// The run that shows it.
    trial: Option<Trial>,
    /// The run that lacks its cause.
    control: Option<Trial>,
    cause: Option<Location>,
    span: Option<Span>,
    repair: Option<Repair>,
    is_conditional: bool,
}

impl Draft {
    pub(super) fn new(
        severity: Severity,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self {
            severity,
            effect: None,
            message: message.into(),
            fix: fix.into(),
            trial: None,
            control: None,
            cause: None,
            span: None,
            repair: None,
            is_conditional: false,
        }
    }

    /// The first of the most severe.
    pub(super) fn gravest(drafts: impl Iterator<Item = Self>) -> Option<Self> {
        drafts.min_by_key(|draft| std::cmp::Reverse(draft.severity))
    }

    pub(super) fn seen_in(self, trial: &Trial) -> Self {
        Self { trial: Some(trial.clone()), ..self }
    }

    /// Adds both runs of `pair` as evidence.
    pub(super) fn seen_beside(self, case: &Case<'_>, pair: Pair) -> Self {
        let control = &case.evidence.trials[pair.control];
        let keyword = control.experiment.assumptions.iter().find_map(|it| it.keyword());
        let is_about_path = control.experiment.assumptions.contains(&Assumption::RelativePath);
        let mut held = control.trace.tests.iter().filter(|test| test.holds);
        let held = held.rfind(|test| !is_about_path || needs_relative_path(test));
        let cause = match keyword {
            Some(keyword) => {
                case.code.find_in(&control.trace, keyword).or_else(|| case.code.find(keyword))
            }
            None if control.experiment.assumptions.is_empty() => None,
            None => held.map(|test| test.location),
        };
        let draft = Self { control: Some(control.clone()), cause: self.cause.or(cause), ..self };
        draft.seen_in(&case.evidence.trials[pair.faulty])
    }

    /// Names the line of a script that is at fault.
    pub(super) fn caused_at(self, location: Option<Location>) -> Self {
        Self { cause: location.or(self.cause), ..self }
    }

    /// Names the part of the config that is at fault.
    pub(super) fn at(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }

    pub(super) fn repaired_by(self, repair: Option<Repair>) -> Self {
        Self { repair, ..self }
    }

    /// Says that the hook works unless the condition in the message holds.
    pub(super) fn conditional(self) -> Self {
        Self { is_conditional: true, ..self }
    }

    pub(super) fn with_effect(self, effect: Effect) -> Self {
        Self { effect: Some(effect), ..self }
    }

    /// Makes it a finding about a block if the hook `refuses`, and else about text.
    pub(super) fn blocking(self, refuses: bool) -> Self {
        Self {
            effect: Some(if refuses { Effect::DoesNotBlock } else { Effect::Undelivered }),
            ..self
        }
    }

    pub(super) fn about_file(
        self,
        rule: &Rule,
        harness: &'static Harness,
        file: &ConfigFile,
        locator: &Locator<'_>,
    ) -> Finding {
        let span = self.span.clone().unwrap_or_default();
        Finding {
            rule: rule.id,
            harness: harness.name(),
            effect: self.effect.unwrap_or(rule.effect),
            severity: self.severity,
            source: locator.source(file, &span),
            cause: None,
            message: self.message,
            fix: self.fix,
            evidence: None,
            reproduce: "hookproof check".to_owned(),
            live: None,
            not_replayed_because: None,
            fixable: self.repair.is_some(),
            detail: Detail {
                scene: None,
                excerpt: locator.excerpt(file, span),
                repair: self.repair,
                is_conditional: self.is_conditional,
                fingerprint: String::new(),
            },
        }
    }

    pub(super) fn about_hook(
        mut self,
        rule: &Rule,
        case: &Case<'_>,
        locator: &Locator<'_>,
    ) -> Finding {
        let hook = case.hook;
        let is_in_config = self.span.is_some();
        self.span.get_or_insert_with(|| hook.config.span_of("command"));
        let (trial, control, mut cause) = (self.trial.take(), self.control.take(), self.cause);
        let mut finding = self.about_file(rule, hook.harness, hook.file, locator);
        finding.source = locator.source_of(hook);
        if let Some(trial) = &trial {
            let describe = |trial: &Trial| trial.describe(hook.event(), |text| case.mask(text));
            let mut evidence = describe(trial);
            if let Some(control) = &control {
                let has_assumptions = !control.experiment.assumptions.is_empty();
                let lead = if has_assumptions {
                    "\nwith what it expects, "
                } else {
                    "\nin the control run, "
                };
                evidence.extend([lead, &describe(control)]);
            }
            finding.evidence = Some(evidence);
            finding.reproduce = reproduce::command_line(case, trial);
            finding.detail.scene = trial.scene();
            if let Some(scene) = &mut finding.detail.scene {
                scene.control = control.as_ref().map(Trial::ending);
            }
            if !is_in_config && control.is_none() {
                cause = cause.or_else(|| line_at_fault(case, trial));
            }
        }
        finding.cause = cause.and_then(|location| case.source_of(location, locator));
        finding
    }
}

/// The line at which the hook failed, or else the last one at which it spoke.
fn line_at_fault(case: &Case<'_>, trial: &Trial) -> Option<Location> {
    if trial.failure.is_some() {
        return trial.failed_at;
    }
    let control = case.evidence.control_of(trial);
    let reached = case.evidence.goals.iter().filter(|goal| goal.is_reached_in(trial, case.code));
    let own = reached.filter(|goal| control.is_none_or(|it| !goal.is_reached_in(it, case.code)));
    let last_script = trial.trace.last_in_scripts().map(|location| location.script);
    let latest = own.max_by_key(|goal| Some(goal.script) == last_script);
    let failed = trial.failed_tool().map(|(_, start)| start.location);
    latest.map(crate::goals::Goal::location).or(failed)
}
