//! The findings that a project has accepted for now, so that only new ones fail its check.

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Finding, HookReport, IgnoredFinding, Report, Status};
use crate::project::read_utf8;

/// The newest version that this program reads.
const VERSION: u32 = 1;

/// What stands for the rule in the entry of an unverified hook.
const UNVERIFIED: &str = "unverified";

/// A baseline file. It is meant to be committed, so it quotes no command: one may hold a key.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Baseline {
    version: u32,
    accepted: Vec<Entry>,
}

/// Only the fingerprint is compared. The rest is for those who review the file.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    file: String,
    rule: String,
    fingerprint: String,
}

impl Baseline {
    /// The baseline that accepts all of `report`.
    pub(crate) fn of(report: &Report) -> Self {
        let mut accepted = unverified(report);
        accepted.extend(report.findings.iter().map(|finding| Entry {
            file: finding.source.file.clone(),
            rule: finding.rule.to_owned(),
            fingerprint: finding.detail.fingerprint.clone(),
        }));
        accepted.sort();
        Self { version: VERSION, accepted }
    }

    pub(crate) fn load(path: &Path) -> anyhow::Result<Self> {
        let load = || Self::parse(&read_utf8(path)?);
        load().with_context(|| format!("cannot use {} as a baseline", path.display()))
    }

    fn parse(text: &str) -> anyhow::Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let text = text.trim_start_matches('\u{feff}');
        let Versioned { version } = serde_json::from_str(text)?;
        ensure!(version <= VERSION, "it has version {version}, which needs a newer hookproof");
        Ok(serde_json::from_str(text)?)
    }

    /// Fails if writing a baseline to `path` would destroy something else.
    pub(crate) fn ensure_replaceable(path: &Path) -> anyhow::Result<()> {
        if path.metadata().is_ok_and(|metadata| metadata.len() > 0 || !metadata.is_file()) {
            Self::load(path).context("only a baseline is overwritten; remove the file first")?;
        }
        Ok(())
    }

    /// Replaces the file at `path` in one step.
    pub(crate) fn save(&self, path: &Path) -> anyhow::Result<()> {
        let save = || {
            let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let mode = path.metadata().map_or(0o644, |metadata| metadata.permissions().mode());
            let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
            writeln!(draft, "{}", serde_json::to_string_pretty(self)?)?;
            draft.as_file().set_permissions(std::fs::Permissions::from_mode(mode))?;
            draft.persist(&path)?;
            anyhow::Ok(())
        };
        save().with_context(|| format!("cannot write the baseline {}", path.display()))
    }

    /// A note for each entry that `report`, which must be of a whole check, has nothing for.
    pub(crate) fn stale_notes(&self, report: &Report) -> Vec<String> {
        let today = Self::of(report);
        let current = today.fingerprints();
        let stale = self.accepted.iter().filter(|it| !current.contains(it.fingerprint.as_str()));
        let note = |Entry { rule, file, .. }: &Entry| {
            format!("the baseline's {rule} in {file} no longer applies; write the baseline again")
        };
        stale.map(note).collect()
    }

    /// Moves the accepted findings among the ignored ones. A broken hook stays broken.
    pub(crate) fn set_aside(&self, report: &mut Report) {
        let accepted = self.fingerprints();
        let is_accepted = |it: &mut Finding| accepted.contains(it.detail.fingerprint.as_str());
        for finding in report.findings.extract_if(.., is_accepted) {
            report.ignored.push(IgnoredFinding::new(finding, "it is in the baseline".to_owned()));
        }
    }

    /// How many hooks are unverified and not accepted as such.
    pub(crate) fn count_newly_unverified(&self, report: &Report) -> usize {
        let (accepted, hooks) = (self.fingerprints(), unverified(report));
        let known = hooks.iter().filter(|it| accepted.contains(it.fingerprint.as_str()));
        report.count(Status::Unverified) - known.count()
    }

    fn fingerprints(&self) -> HashSet<&str> {
        self.accepted.iter().map(|entry| entry.fingerprint.as_str()).collect()
    }
}

/// The entries of the unverified hooks. A check that ran nothing says nothing of any.
fn unverified(report: &Report) -> Vec<Entry> {
    let (mut fingerprints, mut entries) = (Fingerprints::default(), Vec::new());
    for hook in &report.hooks {
        if hook.status == Status::Unverified && report.not_run_because.is_none() {
            let file = hook.source.file.clone();
            let parts = [UNVERIFIED, &file, hook.harness, &hook.event, &hook.command];
            let fingerprint = fingerprints.next(&parts);
            entries.push(Entry { file, rule: UNVERIFIED.to_owned(), fingerprint });
        }
    }
    entries
}

/// Names findings by what stays the same when lines move or messages are reworded.
///
/// Baselines store these names, so a change to how they are made needs a new [`VERSION`].
#[derive(Debug, Default)]
pub(super) struct Fingerprints {
    /// How often each hash has been given out. Findings that are alike are told apart by number.
    counts: HashMap<u64, usize>,
}

impl Fingerprints {
    /// Gives `finding`, which is about `hook` or else about a file, its fingerprint.
    pub(super) fn stamp(&mut self, finding: &mut Finding, hook: Option<&HookReport>) {
        let severity = serde_json::json!(finding.severity).to_string();
        let cause = finding.cause.as_ref().map_or("", |cause| &cause.file);
        let mut parts = vec![finding.rule, finding.harness, &severity, &finding.source.file, cause];
        if let Some(hook) = hook {
            parts.extend([hook.event.as_str(), &hook.command]);
        } else {
            let excerpt = &finding.detail.excerpt;
            let marked = excerpt.text.get(excerpt.span.clone()).unwrap_or_default();
            parts.push(marked.lines().next().unwrap_or_default().trim());
        }
        finding.detail.fingerprint = self.next(&parts);
    }

    fn next(&mut self, parts: &[&str]) -> String {
        let digest = Sha256::digest(parts.join("\0"));
        let hash = digest.iter().take(8).fold(0, |hash, byte| hash << 8 | u64::from(*byte));
        let count = self.counts.entry(hash).or_default();
        *count += 1;
        format!("{hash:016x}:{count}")
    }
}
