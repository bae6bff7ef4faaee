//! `hookproof test`

use std::num::NonZero;
use std::path::PathBuf;

use anyhow::ensure;

use super::{Status, shared};
use crate::suite::{self, Runner, Suite, Verdict, render};
use crate::terminal::counted;

/// Run the expectations in hookproof.toml
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hookproof test
  hookproof test --filter force-push
  hookproof test --format junit > hookproof.xml
  hookproof test --live")]
pub(super) struct Args {
    /// The suite; its directory is the project
    #[arg(default_value = suite::FILE_NAME)]
    file: PathBuf,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Run only the cases whose name has this text
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    filter: String,
    /// Run the cases for this harness only; may be repeated
    #[arg(long, value_parser = shared::harness_parser())]
    harness: Vec<&'static adapters::Harness>,
    /// Run each case in the real harness, against a scripted model
    #[arg(long)]
    live: bool,
    /// Run hooks unconfined, except in cases that need files staged or effects recorded
    #[arg(long, conflicts_with = "live")]
    trusted: bool,
    #[command(flatten)]
    expose: shared::ExposeArg,
    /// How many cases run at once [default: the number of cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
    Junit,
}

impl Args {
    pub(super) fn execute(self) -> anyhow::Result<Status> {
        let file = if self.file.is_dir() { self.file.join(suite::FILE_NAME) } else { self.file };
        ensure!(
            file.exists(),
            "there is no {}; `hookproof init` writes a first suite",
            file.display()
        );
        let mut suite = Suite::load(&file)?;
        ensure!(
            !suite.cases.is_empty(),
            "{} has no [[case]]; `hookproof init` adds some",
            file.display()
        );
        suite.cases.retain(|case| case.name.contains(&self.filter));
        ensure!(!suite.cases.is_empty(), "no case has {:?} in its name", self.filter);
        if !self.harness.is_empty() {
            let names: Vec<_> = self.harness.iter().map(|harness| harness.name()).collect();
            suite.cases.retain(|case| names.contains(&case.harness().name()));
            let names = names.join(" or ");
            ensure!(
                !suite.cases.is_empty(),
                "no case is for {names}; add it to `harness` in the suite"
            );
        }

        let project = file.with_file_name(".");
        let mut runner = if self.live {
            Runner::live(&project, &suite)?
        } else {
            Runner::new(&project, self.trusted)?
        };
        runner.expose(self.expose.paths(&project)?);
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.jobs.map_or(0, NonZero::get))
            .build()?;
        let progress = shared::progress("cases")?;
        let report = pool.install(|| runner.run(&suite, &progress));
        let shown = file.to_string_lossy();
        match self.format {
            Format::Human => shared::print(&render::human(&report, &shown))?,
            Format::Json => shared::print_json(&report)?,
            Format::Junit => shared::print(&render::junit(&report, &shown)?)?,
        }
        let errors = report.count(Verdict::Error);
        ensure!(errors == 0, "{} could not be run", counted(errors, "case"));
        ensure!(report.count(Verdict::Skipped) < report.cases.len(), "every case was skipped");
        Ok(if report.count(Verdict::Failed) == 0 { Status::Passed } else { Status::Failed })
    }
}
