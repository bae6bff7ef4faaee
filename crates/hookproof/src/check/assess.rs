//! From one configured hook to its status and findings.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::code::Code;
use super::ignore::Ignores;
use super::locate::Locator;
use super::probe::{self, Evidence, Failure, Footprint, Shared, State, Trial};
use super::rules::{self, Case};
use super::{Finding, HookReport, IgnoredFinding, Severity, Status};
use crate::project::Hook;

pub(super) struct Assessment {
    pub(super) hook: HookReport,
    pub(super) findings: Vec<Finding>,
    pub(super) ignored: Vec<IgnoredFinding>,
    /// Nothing provoked it, so it may be waiting for what another hook leaves.
    is_inert: bool,
    footprint: Footprint,
}

/// The smallest run in which a working hook did the most that it was seen to do.
#[derive(Debug, Clone)]
pub(crate) struct Witness {
    pub(crate) event: hook_protocol::HookInput,
    pub(crate) files: Vec<(std::path::PathBuf, String)>,
    pub(crate) run: run_hook::HookRun,
}

impl Witness {
    fn among(evidence: &Evidence) -> Option<Self> {
        let portable = evidence.sound_trials().filter(|trial| trial.is_portable());
        let deeds = portable.filter_map(|trial| Some((trial.deed()?, trial)));
        let (_, trial) =
            deeds.min_by_key(|(deed, trial)| (*deed, trial.event.to_string().len()))?;
        Some(Self {
            event: trial.event.clone(),
            files: trial.files.clone(),
            run: trial.run.clone(),
        })
    }
}

/// What is needed to assess the hooks of one project.
pub(super) struct Assessor<'a> {
    pub(super) shared: &'a Shared<'a>,
    pub(super) locator: &'a Locator<'a>,
    pub(super) ignores: &'a Ignores,
}

impl Assessor<'_> {
    /// Assesses `hooks`, on the threads of the current pool, and calls `on_done` after each.
    pub(super) fn all(&self, hooks: &[Hook<'_>], on_done: impl Fn() + Sync) -> Vec<Assessment> {
        let alone = |hook: &Hook<'_>| self.one(*hook, &Code::of(*hook), &State::default());
        let mut assessed: Vec<_> =
            hooks.par_iter().with_max_len(1).map(alone).inspect(|_| on_done()).collect();
        let in_session = |(hook, first): (&Hook<'_>, &Assessment)| {
            let code = first.is_inert.then(|| Code::of(*hook))?;
            let others = hooks.iter().copied().zip(assessed.iter().map(|other| &other.footprint));
            let neighbours = others.filter(|(other, _)| std::ptr::eq(other.file, hook.file));
            let state = State::awaited_by(*hook, &code, neighbours);
            (!state.files.is_empty()).then(|| self.one(*hook, &code, &state))
        };
        let again: Vec<_> =
            hooks.par_iter().zip(&assessed).with_max_len(1).map(in_session).collect();
        for (first, second) in assessed.iter_mut().zip(again) {
            if let Some(mut second) = second {
                second.hook.runs += first.hook.runs;
                *first = second;
            }
        }
        assessed
    }

    fn one(&self, hook: Hook<'_>, code: &Code, state: &State) -> Assessment {
        let Self { shared, locator, ignores } = self;
        let source = locator.source_of(hook);
        let excuse = excuse(hook, shared)
            .or_else(|| Some(format!("ignored: {}", ignores.skips(hook, &source)?)));
        let evidence = match &excuse {
            None => probe::gather(hook, code, shared, state),
            Some(_) => Evidence::default(),
        };
        let case = Case { hook, code, state, evidence: &evidence };
        let (findings, ignored) = ignores.sort_out(rules::about_hook(&case, locator), Some(hook));

        let is_dropped = hook.config.dropped.is_some();
        let (status, reason) =
            if is_dropped || findings.iter().any(|finding| finding.severity > Severity::Note) {
                (Status::Broken, None)
            } else if let Some(deed) = best_deed(&evidence) {
                (Status::Works, Some(deed.to_owned()))
            } else {
                (
                    Status::Unverified,
                    Some(excuse.unwrap_or_else(|| why_unverified(hook, code, &evidence))),
                )
            };
        let is_inert = status == Status::Unverified && evidence.is_inert();
        let footprint = Footprint::of(code, &evidence);
        let is_command = hook.config.kind == "command";
        let hook = HookReport {
            harness: hook.harness.name(),
            event: hook.event().to_owned(),
            command: if is_command {
                hook.command().to_owned()
            } else {
                format!("({})", hook.config.kind)
            },
            witness: Witness::among(&evidence).filter(|_| status == Status::Works),
            source,
            status,
            reason,
            writes_outside: evidence.tally.writes_outside.into_iter().collect(),
            egress: evidence.tally.egress.into_iter().collect(),
            runs: evidence.tally.runs,
        };
        Assessment { hook, findings, ignored, is_inert, footprint }
    }
}

/// Why the hook is not run, if it is not.
fn excuse(hook: Hook<'_>, shared: &Shared<'_>) -> Option<String> {
    if !hook.is_runnable() {
        Some(format!("its type is `{}`, and only commands are run", hook.config.kind))
    } else if hook.config.options.get("shell").is_some_and(|shell| shell == "powershell") {
        Some("it is written for PowerShell".to_owned())
    } else {
        shared
            .mode
            .excuse()
            .map(|_| "hooks cannot be confined here, so only its config was checked".to_owned())
    }
}

fn best_deed(evidence: &Evidence) -> Option<&'static str> {
    evidence.sound_trials().filter_map(Trial::deed).min().map(probe::Deed::describe)
}

fn why_unverified(hook: Hook<'_>, code: &Code, evidence: &Evidence) -> String {
    let obstacles: BTreeSet<_> = evidence
        .trials
        .iter()
        .filter_map(|trial| match &trial.failure {
            Some(Failure::Environment(obstacle)) => Some(obstacle.as_str()),
            _ => None,
        })
        .chain(evidence.error.as_deref())
        .collect();
    if let Some(obstacle) = obstacles.first() {
        (*obstacle).to_owned()
    } else if evidence.trials.is_empty() {
        "no event that we can make gets past its matcher and condition".to_owned()
    } else if !evidence.tally.egress.is_empty() {
        "it needs the network".to_owned()
    } else if hook.row().is_none() {
        format!(
            "what {} does with the output of {} was not measured",
            hook.harness.title,
            hook.event()
        )
    } else {
        let events = crate::terminal::counted(evidence.trials.len(), "event");
        let lack = |program| format!("; it may need `{program}`, which is not installed here");
        format!(
            "none of {events} provoked it{}",
            code.missing_program().map(lack).unwrap_or_default()
        )
    }
}
