//! Runs the recordings' inputs against a real harness, and rewrites those that have changed.

mod progress;
mod recording;
mod report;
mod runner;
#[cfg(test)]
mod tests;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, ensure};
use run_harness::Harness;

use self::progress::Progress;
use self::recording::Recording;
use crate::workspace;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The harness to record [default: each]
    #[arg(long)]
    harness: Option<String>,
    /// Its binary [default: the one in its variable, such as `HOOKPROOF_CODEX`]
    #[arg(long, requires = "harness")]
    binary: Option<PathBuf>,
    /// The recordings [default: the harness's file in tests/fixtures/conformance]
    #[arg(long, requires = "harness")]
    file: Option<PathBuf>,
    /// Run only the recordings whose id has this text in it
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    /// Fail on a change instead of rewriting the recordings
    #[arg(long)]
    check: bool,
    /// Where results are kept until the run is complete [default: target/record]
    #[arg(long, value_name = "DIRECTORY")]
    progress: Option<PathBuf>,
    /// How many sessions to run at once. More than the idle cores upsets the timed recordings
    #[arg(long, value_name = "N", default_value_t = NonZeroUsize::MIN)]
    jobs: NonZeroUsize,
}

impl Args {
    pub(crate) fn execute(self) -> anyhow::Result<()> {
        let names =
            self.harness.as_deref().map_or_else(|| Harness::names().collect(), |it| vec![it]);
        let mut complete = true;
        for name in names {
            complete &= self.record(&installed(name, self.binary.clone())?)?;
        }
        ensure!(complete, "not every recording was confirmed or rewritten");
        Ok(())
    }

    /// Returns whether the file now agrees with the binary on every chosen recording.
    fn record(&self, harness: &Harness) -> anyhow::Result<bool> {
        let (name, version) = (harness.name(), harness.version()?);
        let fixtures = workspace::root().join("tests/fixtures/conformance");
        let file = self.file.clone().unwrap_or_else(|| fixtures.join(format!("{name}.jsonl")));
        let recordings = recording::read(&file)?;
        let chosen: Vec<_> = recordings.iter().filter(|it| self.chooses(it)).collect();
        ensure!(!chosen.is_empty(), "{} has no such recordings", file.display());

        let directory =
            self.progress.clone().unwrap_or_else(|| workspace::root().join("target/record"));
        let progress = Progress::open(directory.join(format!("{name}-{version}.jsonl")))?;
        let start = Instant::now();
        let failures = runner::run(harness, &chosen, &progress, self.jobs.get())?;
        let table = adapters::find(name).with_context(|| format!("{name} has no adapter"))?;
        let changed = report::print_changes(table, &chosen, &progress)?;
        for failure in &failures {
            println!("{}: not run: {}", failure.id, failure.cause);
        }
        println!(
            "{name} {version}: {} recordings, {} the same, {changed} changed or new, {} not run, \
             in {:.0?}",
            chosen.len(),
            chosen.len() - changed - failures.len(),
            failures.len(),
            start.elapsed(),
        );

        if changed > 0 && !self.check {
            let change = |it: &Recording| it.change(&progress).filter(|_| self.chooses(it));
            recording::rewrite(&file, &recordings, change)?;
        }
        let complete = failures.is_empty() && (changed == 0 || !self.check);
        if complete {
            progress.forget(&chosen)?;
        }
        Ok(complete)
    }

    fn chooses(&self, recording: &Recording) -> bool {
        self.only.is_empty() || self.only.iter().any(|text| recording.id.contains(text))
    }
}

/// The `binary` of a harness, or the one that its variable names.
///
/// The PATH is not searched: which version is measured must be a decision.
pub(crate) fn installed(name: &str, binary: Option<PathBuf>) -> anyhow::Result<Harness> {
    let variable =
        Harness::variable(name).with_context(|| format!("no harness is named {name}"))?;
    let binary = binary.or_else(|| std::env::var_os(variable).map(PathBuf::from));
    Ok(Harness::at(
        name,
        binary.with_context(|| format!("set {variable} to the binary of {name}"))?,
    )?)
}
