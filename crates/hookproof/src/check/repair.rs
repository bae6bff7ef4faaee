//! `--fix`, as a transaction: repairs are tried first, and kept only if they do no harm.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};

pub(crate) use adapters::config::Repair;
use adapters::config::{Edit, apply_edits};
use anyhow::{Context, bail, ensure};

use super::{CheckOptions, Effect, Finding, Live, Report, Severity, Status, check};
use crate::project::{Drafts, read_utf8};
use crate::terminal::inert;

/// One fix can bring the next fault to light, as in a hook that had never run.
const MAX_ROUNDS: usize = 4;

/// What came of repairing a project.
#[derive(Debug)]
pub(crate) struct Repaired {
    /// The report on the project as it is now.
    pub(crate) report: Report,
    /// A diff of the changes, and the reason for each repair that was not made.
    pub(crate) log: String,
}

/// Checks the project at `path`, and makes each repair that proves harmless.
pub(crate) fn repair(path: &Path, options: &CheckOptions) -> anyhow::Result<Repaired> {
    let report = check(path, options)?;
    let root = path.canonicalize()?;
    let mut fixer = Fixer { root, options, report, log: String::new(), refused: Vec::new() };
    for _ in 0..MAX_ROUNDS {
        if !fixer.take_round() {
            break;
        }
    }
    let Fixer { mut report, log, refused, .. } = fixer;
    for finding in &mut report.findings {
        if refused.contains(&Fault::of(finding)) {
            (finding.detail.repair, finding.fixable) = (None, false);
        }
    }
    Ok(Repaired { report, log })
}

/// What tells a finding from others, and stays the same while its file is edited.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Fault {
    rule: &'static str,
    file: String,
    message: String,
    fix: String,
}

impl Fault {
    fn of(finding: &Finding) -> Self {
        Self {
            rule: finding.rule,
            file: finding.source.file.clone(),
            message: finding.message.clone(),
            fix: finding.fix.clone(),
        }
    }
}

struct Fixer<'a> {
    root: PathBuf,
    options: &'a CheckOptions,
    report: Report,
    log: String,
    refused: Vec<Fault>,
}

impl Fixer<'_> {
    /// Tries all repairs at once, and else each by itself. Returns whether any was made.
    fn take_round(&mut self) -> bool {
        let mut faults = Vec::new();
        for finding in &self.report.findings {
            let fault = Fault::of(finding);
            let is_open = finding.fixable && finding.live != Some(Live::Refuted);
            if is_open && !self.refused.contains(&fault) && !faults.contains(&fault) {
                faults.push(fault);
            }
        }
        if faults.len() > 1 && self.attempt(&faults).is_ok() {
            return true;
        }
        let mut has_changed = false;
        for fault in faults {
            match self.attempt(std::slice::from_ref(&fault)) {
                Ok(()) => has_changed = true,
                Err(error) => {
                    let line = format!("not fixed: {} in {}: {error:#}", fault.rule, fault.file);
                    let _ = writeln!(self.log, "{}", inert(&line));
                    self.refused.push(fault);
                }
            }
        }
        has_changed
    }

    /// Repairs all of `faults`, or changes nothing.
    fn attempt(&mut self, faults: &[Fault]) -> anyhow::Result<()> {
        let findings = self.report.findings.iter().filter(|it| faults.contains(&Fault::of(it)));
        let repairs: Vec<_> =
            findings.filter_map(|finding| finding.detail.repair.as_ref()).collect();
        // An earlier repair of this round can have fixed it too.
        if repairs.is_empty() {
            return Ok(());
        }
        let change = Change::plan(&self.root, &repairs)?;
        let trial = CheckOptions { drafts: change.drafts(), ..self.options.clone() };
        ensure!(
            self.loaded_hooks(&trial)? >= self.loaded_hooks(self.options)?,
            "the harness would load fewer hooks"
        );

        // A mode has no draft, since it is the kernel that reads it. It is put back on failure.
        let modes = change.set_modes()?;
        let report = check(&self.root, &trial)?;
        ensure_better(&self.report, &report, faults)?;
        change.write_texts()?;
        modes.keep();

        for line in change.diff(&self.root).lines() {
            let _ = writeln!(self.log, "{}", inert(&line.replace('\t', "    ")));
        }
        self.report = report;
        Ok(())
    }

    fn loaded_hooks(&self, options: &CheckOptions) -> anyhow::Result<usize> {
        let project = options.open(&self.root)?;
        Ok(project.hooks().filter(|hook| hook.config.dropped.is_none()).count())
    }
}

/// Fails unless `faults` are gone `after` their repair, and no hook is worse off than `before`.
fn ensure_better(before: &Report, after: &Report, faults: &[Fault]) -> anyhow::Result<()> {
    let remains = after.findings.iter().any(|finding| faults.contains(&Fault::of(finding)));
    ensure!(!remains, "the finding would remain");
    ensure!(after.hooks.len() == before.hooks.len(), "a hook would be lost");
    for (old, new) in before.hooks.iter().zip(&after.hooks) {
        if health(new.status) < health(old.status) {
            bail!("the hook at {}:{} would be worse off", old.source.file, old.source.line);
        }
    }
    // A dead hook does less harm than one that stops the agent's ordinary work.
    ensure!(wrong_blocks(after) <= wrong_blocks(before), "the hook would then block wrongly");
    Ok(())
}

fn health(status: Status) -> u8 {
    match status {
        Status::Broken => 0,
        Status::Unverified => 1,
        Status::Works => 2,
    }
}

fn wrong_blocks(report: &Report) -> usize {
    let alarms = report.findings.iter().filter(|finding| finding.severity > Severity::Note);
    alarms.filter(|finding| finding.effect == Effect::BlocksWrongly).count()
}

/// The old and the new state of each file that some repairs change, by its real path.
#[derive(Debug, Default)]
struct Change {
    texts: BTreeMap<PathBuf, (String, String)>,
    modes: BTreeMap<PathBuf, (u32, u32)>,
}

impl Change {
    fn plan(root: &Path, repairs: &[&Repair]) -> anyhow::Result<Self> {
        let mut change = Self::default();
        let mut edits: BTreeMap<PathBuf, (&Path, Vec<&Edit>)> = BTreeMap::new();
        for repair in repairs {
            let real = repair.path().canonicalize().context("cannot find the file")?;
            ensure!(real.starts_with(root), "the file lies outside the project");
            match repair {
                Repair::Edit { path, edit } => {
                    edits.entry(real).or_insert((path, Vec::new())).1.push(edit);
                }
                Repair::MakeExecutable(_) => {
                    let old = fs::metadata(&real)?.permissions().mode() & 0o7777;
                    // Whoever may read it may run it.
                    change.modes.insert(real, (old, old | (old & 0o444) >> 2));
                }
            }
        }
        for (real, (path, edits)) in edits {
            let old = read_utf8(&real)?;
            let new = apply_edits(path, &old, &edits)?;
            change.texts.insert(real, (old, new));
        }
        Ok(change)
    }

    fn drafts(&self) -> Drafts {
        self.texts.iter().map(|(path, (_, new))| (path.clone(), new.clone())).collect()
    }

    fn set_modes(&self) -> anyhow::Result<ChangedModes<'_>> {
        let mut changed = ChangedModes(Vec::new());
        for (path, &(old, new)) in &self.modes {
            fs::set_permissions(path, Permissions::from_mode(new))
                .context("cannot set the mode")?;
            changed.0.push((path, old));
        }
        Ok(changed)
    }

    /// Writes every text, or puts back those that it has written.
    fn write_texts(&self) -> anyhow::Result<()> {
        let mut files = Vec::new();
        for (path, (old, new)) in &self.texts {
            ensure!(read_utf8(path)? == *old, "it has changed since it was checked");
            files.push((
                File::options().write(true).open(path).context("cannot write it")?,
                old,
                new,
            ));
        }
        for (index, (file, old, new)) in files.iter().enumerate() {
            if let Err(error) = overwrite(file, old.len(), new) {
                for (file, old, _) in &files[..=index] {
                    overwrite(file, old.len(), old).context("cannot put the old text back")?;
                }
                return Err(error).context("cannot write it");
            }
        }
        Ok(())
    }

    fn diff(&self, root: &Path) -> String {
        let mut diff = String::new();
        for (path, (old, new)) in &self.texts {
            let name = path.strip_prefix(root).unwrap_or(path).display();
            diff += &similar::TextDiff::from_lines(old, new)
                .unified_diff()
                .context_radius(1)
                .header(&format!("a/{name}"), &format!("b/{name}"))
                .to_string();
        }
        for (path, (old, new)) in &self.modes {
            let name = path.strip_prefix(root).unwrap_or(path).display();
            let _ =
                writeln!(diff, "--- a/{name}\n+++ b/{name}\nold mode {old:o}\nnew mode {new:o}");
        }
        diff
    }
}

/// Replaces the content of `file` where it is, which keeps its owner, mode, attributes and links.
fn overwrite(file: &File, old_length: usize, text: &str) -> io::Result<()> {
    // What makes the file longer goes first, so that a full disk shows before a byte is lost.
    let (within, beyond) = text.as_bytes().split_at(old_length.min(text.len()));
    file.write_all_at(beyond, within.len() as u64)?;
    file.write_all_at(within, 0)?;
    file.set_len(text.len() as u64)?;
    file.sync_data()
}

/// Files with their old modes, which they get back unless the new ones are kept.
struct ChangedModes<'a>(Vec<(&'a Path, u32)>);

impl ChangedModes<'_> {
    fn keep(mut self) {
        self.0.clear();
    }
}

impl Drop for ChangedModes<'_> {
    fn drop(&mut self) {
        for (path, old) in &self.0 {
            // We have just set this mode, so only the file's removal can make this fail.
            let _ = fs::set_permissions(path, Permissions::from_mode(*old));
        }
    }
}
