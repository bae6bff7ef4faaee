//! An assessment in a form that can be stored, and taken up again without a run.
//!
//! It has what a report shows. It lacks all that holds a hook's raw output or the text of a file:
//! the witness, the scenes, the repairs, and the texts of the footprint.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::hook::Hook;
use crate::locate::Locator;
use crate::plan::Footprint;
use crate::report::{Detail, Effect, Finding, HookReport, ReasonCode, Severity, Source, Status};
use crate::rules;
use crate::verdict::Assessment;

/// What became of a command hook in an earlier check.
#[derive(Debug, Serialize, Deserialize)]
pub struct Memo {
    status: Status,
    reason: Option<String>,
    reason_code: Option<ReasonCode>,
    gave_up_at: Option<Source>,
    try_next: Option<String>,
    assumed: Vec<String>,
    writes_outside: Vec<String>,
    egress: Vec<String>,
    trace_cut: bool,
    findings: Vec<FindingMemo>,
    footprint: Footprint,
    sways_model: bool,
}

#[derive(Debug, Serialize, Deserialize)]
struct FindingMemo {
    rule: String,
    effect: Effect,
    severity: Severity,
    source: Source,
    cause: Option<Source>,
    message: String,
    fix: String,
    evidence: Option<String>,
    reproduce: String,
    fixable: bool,
    span: Range<usize>,
    is_conditional: bool,
}

impl Memo {
    /// The memo of `assessment`, which has not been settled.
    pub fn of(assessment: &Assessment) -> Self {
        let hook = assessment.hook.clone();
        Self {
            status: hook.status,
            reason: hook.reason,
            reason_code: hook.reason_code,
            gave_up_at: hook.gave_up_at,
            try_next: hook.try_next,
            assumed: hook.assumed,
            writes_outside: hook.writes_outside,
            egress: hook.egress,
            trace_cut: hook.trace_cut,
            findings: assessment.findings.iter().cloned().map(FindingMemo::of).collect(),
            footprint: assessment.footprint.without_texts(),
            sways_model: assessment.sways_model,
        }
    }

    /// The assessment of `hook`, whose config is as it was. There is none if a rule is unknown.
    pub fn recall(self, hook: Hook<'_>, locator: &Locator<'_>) -> Option<Assessment> {
        let findings = self.findings.into_iter().map(|finding| finding.recall(hook, locator));
        Some(Assessment {
            hook: HookReport {
                harness: hook.harness.name(),
                event: hook.event().to_owned(),
                command: hook.command().to_owned(),
                source: locator.source_of(hook),
                status: self.status,
                reason: self.reason,
                reason_code: self.reason_code,
                gave_up_at: self.gave_up_at,
                try_next: self.try_next,
                assumed: self.assumed,
                writes_outside: self.writes_outside,
                egress: self.egress,
                witness: None,
                runs: 0,
                cached: true,
                trace_cut: self.trace_cut,
            },
            findings: findings.collect::<Option<_>>()?,
            footprint: self.footprint,
            sways_model: self.sways_model,
        })
    }
}

impl FindingMemo {
    fn of(finding: Finding) -> Self {
        Self {
            rule: finding.rule.to_owned(),
            effect: finding.effect,
            severity: finding.severity,
            source: finding.source,
            cause: finding.cause,
            message: finding.message,
            fix: finding.fix,
            evidence: finding.evidence,
            reproduce: finding.reproduce,
            fixable: finding.fixable,
            span: finding.detail.excerpt.span,
            is_conditional: finding.detail.is_conditional,
        }
    }

    fn recall(self, hook: Hook<'_>, locator: &Locator<'_>) -> Option<Finding> {
        Some(Finding {
            rule: rules::find(&self.rule).ok()?.id,
            harness: hook.harness.name(),
            effect: self.effect,
            severity: self.severity,
            source: self.source,
            cause: self.cause,
            message: self.message,
            fix: self.fix,
            evidence: self.evidence,
            reproduce: self.reproduce,
            live: None,
            not_replayed_because: None,
            fixable: self.fixable,
            detail: Detail {
                scene: None,
                excerpt: locator.excerpt(hook.file, self.span),
                repair: None,
                is_conditional: self.is_conditional,
                fingerprint: String::new(),
            },
        })
    }
}
