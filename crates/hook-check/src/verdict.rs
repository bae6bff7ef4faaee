//! From one configured hook to its status and findings.

use std::collections::BTreeSet;
use std::path::Path;

use crate::code::{Code, Location};
use crate::experiment::Bench;
use crate::failure::Failure;
use crate::hook::Hook;
use crate::inputs::Places;
use crate::lab::{Disk, Lab, LabError};
use crate::locate::Locator;
use crate::plan::{self, Evidence, Footprint};
use crate::report::{Finding, HookReport, ReasonCode, Severity, Status, shown_path};
use crate::rules::{self, Case};
use crate::text::counted;
use crate::trace::FileUse;
use crate::trial::{Outcome, Trial, is_litter};
use crate::wording::Tone;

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
    sways_model: bool,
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
            hook.reason = Some(format!("it is likely dead; see the warning {}", doubt.rule));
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

/// Why a hook is unverified.
struct Doubt<'a> {
    code: ReasonCode,
    text: String,
    trial: Option<&'a Trial>,
    location: Option<Location>,
}

impl<'a> Examiner<'a> {
    /// An examiner for the project at `project`.
    pub fn new(project: &Path, disk: &'a dyn Disk, locator: &'a Locator<'a>) -> Self {
        Self { disk, locator, places: Places::of(project, disk.files()) }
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
                let quotes_hook = !matches!(
                    code,
                    ReasonCode::NotRun | ReasonCode::NotTriggered | ReasonCode::NoEffect
                );
                let text = if quotes_hook { case.mask(&text) } else { text };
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
            trace_cut: trials.iter().any(|trial| trial.trace.is_cut),
        }
    }
}

/// The run in which the hook did the most that its code can do, and what that was.
fn proof<'a>(case: &Case<'a>) -> Option<(&'a Trial, &'static str)> {
    let evidence = case.evidence;
    let demanded = evidence.demanded();
    // What a hook makes of the silence of a program that we do not know proves nothing.
    let telling =
        evidence.sound().filter(|it| it.unknown_stand_in().is_none() || it.failed_tool().is_some());
    let best = telling.filter_map(|trial| Some((trial.outcome()?, trial)));
    let Some((outcome, trial)) = best.min_by_key(|(outcome, _)| *outcome) else {
        return modest_proof(case).filter(|_| demanded.is_none_or(|it| it >= Outcome::Acts));
    };
    if demanded.is_some_and(|demanded| outcome > demanded) {
        return None;
    }
    // A log line or a counter proves only a hook that has nothing else to do.
    if outcome == Outcome::Writes && has_other_work(case) {
        return modest_proof(case);
    }
    Some((trial, trial.describe_outcome()?))
}

fn has_other_work(case: &Case<'_>) -> bool {
    let evidence = case.evidence;
    evidence.unreached(case.code).any(crate::goals::Goal::is_beyond_logging)
        || evidence
            .real()
            .any(|trial| trial.failure.is_some() || trial.unknown_stand_in().is_some())
}

/// The proof of a hook that only calls a host, or prints for the user.
fn modest_proof<'a>(case: &Case<'a>) -> Option<(&'a Trial, &'static str)> {
    let evidence = case.evidence;
    let is_refused_call = |trial: &&Trial| {
        let is_offline = matches!(&trial.failure, Some(Failure::Obstacle(it)) if it.code == ReasonCode::NeedsNetwork);
        is_offline && trial.action_taken().is_some() && !trial.stderr().contains("Traceback")
    };
    if let Some(trial) = evidence.real().find(is_refused_call) {
        return Some((trial, trial.action_taken()?));
    }
    let is_log = |trial: &&Trial| {
        let said = format!("{}\n{}", trial.stdout(), trial.stderr());
        let is_skip = crate::text::contains_any(&said.to_lowercase(), "skip|not ");
        let is_for_user = Tone::of(&said) == Tone::Log || case.hook.is_only_for_user();
        trial.is_success()
            && trial.json.is_none()
            && !said.trim().is_empty()
            && is_for_user
            && !is_skip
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
    let is_all = evidence.unreached(case.code).next().is_none() && !has_other_work(case);
    let trial = evidence.sound().find(is_log).filter(|_| is_all && case.hook.row().is_some())?;
    Some((trial, "it prints a log, and has nothing else to do"))
}

fn doubt<'a>(case: &Case<'a>) -> Doubt<'a> {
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
        let (code, text) = (obstacle.code, obstacle.text.clone());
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
    Doubt { code, text, trial: Some(trial), location: location.or(trial.trace.last) }
}

/// What the hook lacked in `trial`, where it got furthest.
fn lack(case: &Case<'_>, trial: &Trial) -> (ReasonCode, String, Option<Location>) {
    let (evidence, trace) = (case.evidence, &trial.trace);
    let is_last = |location: &Location| {
        trace.last.is_some_and(|last| {
            last.script == location.script && last.line.abs_diff(location.line) <= 1
        })
    };
    let is_own_output = |file: &FileUse| {
        trial.run.writes.iter().any(|it| case.hook.project.join(&it.path).starts_with(&file.path))
    };
    let home = Path::new(&trial.setup.session.home);
    if let Some(tool) = evidence.real().find_map(Trial::unknown_stand_in) {
        let text =
            format!("it needs the real `{}`, which is absent or cannot run here", tool.name());
        (ReasonCode::NeedsProgram, text, None)
    } else if let Some((location, name, _)) = trace.missing.iter().rfind(|it| is_last(&it.0)) {
        (
            ReasonCode::NeedsProgram,
            format!("it needs `{name}`, which is not installed here"),
            Some(*location),
        )
    } else if let Some(file) =
        trace.files.iter().rfind(|it| !it.exists && is_last(&it.location) && !is_own_output(it))
    {
        let path =
            shown_path(file.path.strip_prefix(case.hook.project).unwrap_or(&file.path), home);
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
    } else if let Some(goal) =
        evidence.unreached(case.code).min_by_key(|it| (it.demands.is_none(), it.demands))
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
