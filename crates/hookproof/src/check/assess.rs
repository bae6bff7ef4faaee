//! From one configured hook to its status and findings.

use std::collections::BTreeSet;

use super::code::Code;
use super::ignore::Ignores;
use super::locate::Locator;
use super::probe::{self, Evidence, Failure, Shared, Trial};
use super::rules::{self, Case};
use super::{Finding, HookReport, IgnoredFinding, Severity, Status};
use crate::project::Hook;

pub(super) struct Assessment {
    pub(super) hook: HookReport,
    pub(super) findings: Vec<Finding>,
    pub(super) ignored: Vec<IgnoredFinding>,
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
        let deeds = evidence.sound_trials().filter_map(|trial| Some((trial.deed()?, trial)));
        let (_, trial) =
            deeds.min_by_key(|(deed, trial)| (*deed, trial.event.to_string().len()))?;
        Some(Self {
            event: trial.event.clone(),
            files: trial.files.clone(),
            run: trial.run.clone(),
        })
    }
}

pub(super) fn hook(
    hook: Hook<'_>,
    shared: &Shared<'_>,
    locator: &Locator<'_>,
    ignores: &Ignores,
) -> Assessment {
    let source = locator.source_of(hook);
    let code = Code::of(hook);
    let excuse = excuse(hook, shared)
        .or_else(|| Some(format!("ignored: {}", ignores.skips(hook, &source)?)));
    let evidence = match &excuse {
        None => probe::gather(hook, &code, shared),
        Some(_) => Evidence::default(),
    };
    let case = Case { hook, code: &code, evidence: &evidence };
    let (findings, ignored) = ignores.sort_out(rules::about_hook(&case, locator), Some(hook));

    let is_dropped = hook.config.dropped.is_some();
    let (status, reason) =
        if is_dropped || findings.iter().any(|finding| finding.severity > Severity::Note) {
            (Status::Broken, None)
        } else if let Some(deed) = best_deed(&evidence) {
            (Status::Works, Some(deed.to_owned()))
        } else {
            (Status::Unverified, Some(excuse.unwrap_or_else(|| why_unverified(hook, &evidence))))
        };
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
    Assessment { hook, findings, ignored }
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

fn why_unverified(hook: Hook<'_>, evidence: &Evidence) -> String {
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
        format!("none of {} provoked it", crate::terminal::counted(evidence.trials.len(), "event"))
    }
}
