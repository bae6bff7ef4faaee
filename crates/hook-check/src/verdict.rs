//! From one configured hook to its status and findings.

use std::collections::BTreeSet;
use std::path::Path;

use crate::code::Code;
use crate::experiment::Bench;
use crate::hook::Hook;
use crate::inputs::Places;
use crate::lab::{Disk, Lab, LabError};
use crate::locate::Locator;
use crate::plan::{self, Evidence, Footprint};
use crate::proof::{Doubt, doubt, proof};
use crate::report::{Finding, HookReport, ReasonCode, Severity, Status, shown_path};
use crate::rules::{self, Case};
use crate::trial::is_litter;

/// Judges the hooks of one project.
pub struct Examiner<'a> {
    disk: &'a dyn Disk,
    locator: &'a Locator<'a>,
    places: Places,
}

impl std::fmt::Debug for Examiner<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Examiner").field("places", &self.places).finish_non_exhaustive()
    }
}

/// What became of one hook.
#[derive(Debug)]
pub struct Assessment {
    /// Its entry in the report, as it is if no finding stands. See [`settle`](Self::settle).
    pub hook: HookReport,
    /// What is wrong with it.
    pub findings: Vec<Finding>,
    /// What it leaves for the hooks that come later in a session.
    pub footprint: Footprint,
    /// Whether it was seen to change what the model does or knows.
    pub(crate) sways_model: bool,
}

impl Assessment {
    /// Sets the hook's status by its findings, once those that are ignored have been taken out.
    pub fn settle(&mut self) {
        let hook = &mut self.hook;
        let is_doubted =
            |it: &&Finding| it.severity == Severity::Warning && !it.detail.is_conditional;
        if self.findings.iter().any(|finding| finding.severity == Severity::Error) {
            hook.status = Status::Broken;
        } else if let Some(doubt) =
            self.findings.iter().find(is_doubted).filter(|_| !self.sways_model)
        {
            hook.status = Status::Unverified;
            hook.reason = Some(format!("the warning {} casts doubt on it", doubt.rule));
            hook.reason_code = Some(ReasonCode::Suspected);
            hook.gave_up_at.clone_from(&doubt.cause);
            hook.try_next = Some(doubt.reproduce.clone());
        }
        if hook.status == Status::Broken {
            (hook.reason, hook.reason_code, hook.gave_up_at, hook.try_next) = Default::default();
        }
        if hook.status != Status::Works {
            hook.witness = None;
        }
    }
}

impl<'a> Examiner<'a> {
    /// An examiner for the project at `project`.
    pub fn new(project: &Path, disk: &'a dyn Disk, locator: &'a Locator<'a>) -> Self {
        Self { disk, locator, places: Places::of(project, disk.files()) }
    }

    /// The same examiner, which from now on asks `disk`.
    pub fn with_disk<'b>(&'b self, disk: &'b dyn Disk) -> Examiner<'b> {
        Examiner { disk, locator: self.locator, places: self.places.clone() }
    }

    /// What it has learned of the project once for all hooks, as a text to compare.
    pub fn premises(&self) -> String {
        self.places.summary()
    }

    /// Judges `hook` by runs in `lab`, or by its config alone if there is an `excuse` for that.
    /// The `neighbours` are the hooks of its file that come earlier in a session.
    ///
    /// # Errors
    ///
    /// A run could not be made.
    pub fn assess(
        &self,
        hook: Hook<'_>,
        lab: &dyn Lab,
        neighbours: &[&Footprint],
        excuse: Option<String>,
    ) -> Result<Assessment, LabError> {
        let bench = Bench { hook, lab, disk: self.disk };
        let home = lab.session(None).home;
        let mut code = Code::of(hook, self.disk, home.as_ref());
        let evidence = match excuse {
            None => plan::gather(bench, &mut code, &self.places, neighbours)?,
            Some(_) => Evidence::default(),
        };
        let case = Case { hook, bench, code: &code, evidence: &evidence, neighbours };
        let findings = rules::about_hook(&case, self.locator);
        let mut report = self.entry(&case, home.as_ref());
        let verdict = match excuse {
            Some(text) => {
                Err(Doubt { code: ReasonCode::NotRun, text, trial: None, location: None })
            }
            None => proof(&case).ok_or_else(|| doubt(&case)),
        };
        let basis = match verdict {
            Ok((trial, reason)) => {
                (report.status, report.reason) = (Status::Works, Some(reason.to_owned()));
                report.witness = trial.witness().and_then(|witness| case.masked_witness(witness));
                Some(trial)
            }
            Err(Doubt { code, text, trial, location }) => {
                (report.reason, report.reason_code) = (Some(text), Some(code));
                report.gave_up_at = location.and_then(|it| case.source_of(it, self.locator));
                report.try_next = trial.map(|trial| crate::reproduce::command_line(&case, trial));
                trial
            }
        };
        let basis = basis.or(evidence.confirmed().last());
        report.assumed =
            basis.map(|it| it.experiment.world.describe(home.as_ref())).unwrap_or_default();
        for assumed in &mut report.assumed {
            *assumed = case.mask(assumed);
        }
        if hook.config.dropped.is_some() {
            report.status = Status::Broken;
        }
        let footprint = Footprint::of(&code, &evidence);
        Ok(Assessment { hook: report, findings, footprint, sways_model: evidence.sways_model() })
    }

    fn entry(&self, case: &Case<'_>, home: &Path) -> HookReport {
        const MAX_LISTED: usize = 20;
        let (hook, trials) = (case.hook, &case.evidence.trials);
        let (mut written, mut hosts) = (BTreeSet::new(), BTreeSet::new());
        for run in trials.iter().map(|trial| &trial.run) {
            let paths = run.writes.iter().map(|write| &write.path).chain(&run.refused_writes);
            let outside = paths.filter(|path| path.is_absolute() && !is_litter(path));
            written.extend(outside.take(MAX_LISTED).map(|path| shown_path(path, home)));
            hosts.extend(run.egress.iter().cloned());
        }
        let is_command = hook.config.kind == "command";
        HookReport {
            harness: hook.harness.name(),
            event: hook.event().to_owned(),
            command: if is_command {
                hook.command().to_owned()
            } else {
                format!("({})", hook.config.kind)
            },
            source: self.locator.source_of(hook),
            status: Status::Unverified,
            reason: None,
            reason_code: None,
            gave_up_at: None,
            try_next: None,
            assumed: Vec::new(),
            writes_outside: written.iter().take(MAX_LISTED).map(|it| case.mask(it)).collect(),
            egress: hosts.iter().map(|host| case.mask(host)).collect(),
            witness: None,
            runs: case.evidence.runs,
            cached: false,
            trace_cut: trials.iter().any(|trial| trial.trace.is_cut),
        }
    }
}
