//! What makes `hookproof check` fail.

use std::path::PathBuf;

use super::Status;
use crate::check::baseline::Baseline;
use crate::check::{self, Live, Report, Severity};
use crate::terminal::{counted, inert};

#[derive(Debug, clap::Args)]
pub(super) struct GateArgs {
    /// Also exit 1 for these; may be repeated
    #[arg(long, value_enum, value_name = "WHAT", value_delimiter = ',')]
    deny: Vec<Denied>,
    /// Count only the findings and unverified hooks that this file does not accept
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Accept today's findings and unverified hooks in this file, and exit 0
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "hook"])]
    write_baseline: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Denied {
    Warnings,
    Unverified,
}

/// The arguments, with the files that they name found fit for use.
#[derive(Debug)]
pub(super) struct Gate<'a> {
    args: &'a GateArgs,
    baseline: Option<Baseline>,
}

impl GateArgs {
    /// Reads the baseline, so that a bad one is refused before any hook runs.
    pub(super) fn open(&self) -> anyhow::Result<Gate<'_>> {
        if let Some(path) = &self.write_baseline {
            Baseline::ensure_replaceable(path)?;
        }
        let baseline = self.baseline.as_deref().map(Baseline::load).transpose()?;
        Ok(Gate { args: self, baseline })
    }
}

impl Gate<'_> {
    /// Sets aside what the baseline accepts. Only a check of all hooks can tell what is stale.
    pub(super) fn apply_baseline(&self, report: &mut Report, is_of_all_hooks: bool) {
        if let Some(baseline) = &self.baseline {
            if is_of_all_hooks && report.not_run_because.is_none() {
                report.notes.extend(baseline.stale_notes(report));
            }
            baseline.set_aside(report);
        }
    }

    /// Writes the baseline if that was asked for, and else judges `report`.
    pub(super) fn conclude(&self, report: &Report) -> anyhow::Result<Status> {
        if let Some(path) = &self.args.write_baseline {
            Baseline::of(report).save(path)?;
            eprintln!("note: wrote the baseline {}", inert(&path.to_string_lossy()));
            return Ok(Status::Passed);
        }
        let warnings = report.findings.iter().filter(|finding| {
            finding.severity == Severity::Warning && finding.live != Some(Live::Refuted)
        });
        let unverified = match &self.baseline {
            Some(baseline) => baseline.count_newly_unverified(report),
            None => report.count(check::Status::Unverified),
        };
        let mut has_failed = report.has_errors();
        for (denied, count, noun) in [
            (Denied::Warnings, warnings.count(), "warning"),
            (Denied::Unverified, unverified, "unverified hook"),
        ] {
            if count > 0 && self.args.deny.contains(&denied) {
                eprintln!("error: --deny refuses {}", counted(count, noun));
                has_failed = true;
            }
        }
        Ok(if has_failed { Status::Failed } else { Status::Passed })
    }
}
