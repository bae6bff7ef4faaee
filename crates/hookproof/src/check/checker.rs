//! The steps from the hooks of a project to its report.

use adapters::Harness;
use adapters::config::ConfigFile;
use hook_check::{Assessment, Counterparts, Examiner, Locator, rules};
use rayon::prelude::*;

use super::assess::Assessor;
use super::baseline::Fingerprints;
use super::cache::Cache;
use super::disk::ProjectDisk;
use super::ignore::Ignores;
use super::lab::Shared;
use super::live::Replayer;
use super::{CheckError, CheckOptions, Finding, Report, focus};
use crate::project::Hook;

/// One check of one project.
pub(super) struct Checker<'a> {
    pub(super) options: &'a CheckOptions,
    pub(super) hooks: &'a [Hook<'a>],
    pub(super) shared: &'a Shared<'a>,
    pub(super) locator: &'a Locator<'a>,
    pub(super) ignores: &'a Ignores,
    pub(super) replayer: Option<&'a Replayer>,
}

impl Checker<'_> {
    /// Makes the report, on the threads of the current pool. Several `named` harnesses get a matrix.
    pub(super) fn report(&self, named: &[&'static Harness]) -> Result<Report, CheckError> {
        let mode = self.shared.mode;
        let mut report = Report::new(mode.name(), mode.excuse().map(str::to_owned));
        let mut assessed = self.assess(&mut report.notes)?;
        let counterparts = Counterparts::of(self.hooks.iter().map(|hook| **hook).collect());
        self.settle(&mut assessed, &counterparts, &mut report);
        for (harness, file) in self.shared.project.configs() {
            self.judge_file(harness, file, &mut report);
        }
        add_hooks(assessed, &mut report);
        if named.len() > 1 {
            report.matrix = Some(counterparts.matrix(named, &report.hooks));
        }
        report.findings.sort_by(|left, right| left.source.cmp(&right.source));
        if self.options.only.is_none() && mode.excuse().is_none() {
            report.notes.extend(self.ignores.stale_notes());
        }
        Ok(report)
    }

    /// Assesses each hook. What goes wrong with the cache is only worth a note.
    fn assess(&self, notes: &mut Vec<String>) -> Result<Vec<Assessment>, CheckError> {
        let Self { options, hooks, shared, locator, ignores, .. } = *self;
        let disk = ProjectDisk::new(shared.project, shared.mode);
        let examiner = Examiner::new(shared.project.root(), &disk, locator);
        // A replay needs the run behind each finding, which the cache does not hold.
        let can_cache = !options.live && !hooks.is_empty() && shared.records_sources();
        let mut cache = None;
        if can_cache && let Some(folder) = &options.cache {
            match Cache::open(folder, shared, &examiner, &disk) {
                Ok(opened) => cache = Some(opened),
                Err(error) => {
                    notes.push(format!("the cache in {} was not used: {error}", folder.display()));
                }
            }
        }
        let assessor = Assessor {
            examiner: &examiner,
            shared,
            locator,
            ignores,
            cache: cache.as_ref(),
            http_patience: options.sends_http.then_some(options.patience),
        };
        options.progress.set_length(hooks.len() as u64);
        let assessed = assessor.all(hooks, || options.progress.inc(1));
        options.progress.finish_and_clear();
        notes.extend(cache.and_then(Cache::close));
        assessed.map_err(|error| {
            CheckError::machine(format!("cannot run a hook: {:#}", anyhow::anyhow!(error)))
        })
    }

    /// Moves the ignored findings to `report`, sets each status by the others, and replays them.
    fn settle(
        &self,
        assessed: &mut [Assessment],
        counterparts: &Counterparts<'_>,
        report: &mut Report,
    ) {
        for (index, (assessment, hook)) in assessed.iter_mut().zip(self.hooks).enumerate() {
            for finding in &mut assessment.findings {
                counterparts.widen_fix(index, finding);
            }
            let (standing, ignored) =
                self.ignores.sort_out(std::mem::take(&mut assessment.findings), Some(*hook));
            assessment.findings = standing;
            assessment.settle();
            report.ignored.extend(ignored);
        }
        let each = assessed.par_iter_mut().zip(self.hooks).with_max_len(1);
        each.for_each(|(assessment, hook)| self.replay(&mut assessment.findings, Some(*hook)));
    }

    /// Adds what is wrong with `file` as a whole.
    fn judge_file(&self, harness: &'static Harness, file: &ConfigFile, report: &mut Report) {
        let (mut findings, ignored) =
            self.ignores.sort_out(rules::about_file(harness, file, self.locator), None);
        if let Some(part) = &self.options.only {
            findings.retain(|finding| focus::bears_on(finding, file, self.hooks, part));
        }
        if !findings.is_empty() {
            // A command shows best that the file is lost, since it can be seen not to start.
            let own = self.hooks.iter().copied().filter(|hook| std::ptr::eq(hook.file, file));
            let lost = own.filter(|hook| hook.config.dropped.is_some());
            self.replay(&mut findings, lost.min_by_key(|hook| hook.config.kind != "command"));
        }
        report.findings.extend(findings);
        report.ignored.extend(ignored);
    }

    fn replay(&self, findings: &mut [Finding], hook: Option<Hook<'_>>) {
        if let Some(replayer) = self.replayer {
            for finding in findings {
                replayer.replay(finding, hook, self.shared.repository());
            }
        }
    }
}

/// Adds the hooks and their findings to `report`, and gives every finding its fingerprint.
fn add_hooks(assessed: Vec<Assessment>, report: &mut Report) {
    let mut fingerprints = Fingerprints::default();
    for finding in &mut report.findings {
        fingerprints.stamp(finding, None);
    }
    for mut assessment in assessed {
        for finding in &mut assessment.findings {
            fingerprints.stamp(finding, Some(&assessment.hook));
        }
        report.hooks.push(assessment.hook);
        report.findings.extend(assessment.findings);
    }
}
