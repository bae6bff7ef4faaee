//! `hookproof doctor`

use std::fmt;
use std::path::PathBuf;

use anyhow::ensure;
use indicatif::{ParallelProgressIterator, ProgressBar};
use rayon::prelude::*;
use run_harness::Harness;
use run_script::{Confinement, Support};
use serde::Serialize;

use super::Status;
use super::shared::{HumanOrJson, harness_parser, print, print_json};
use crate::doctor::{self, Finding};

/// Show this machine's confinement and harnesses, and whether they match the tables.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hookproof doctor
  hookproof doctor --live
  HOOKPROOF_CODEX=~/bin/codex hookproof doctor --live --harness codex")]
pub(super) struct Args {
    /// Probe each installed harness, offline and confined, and compare it with its table
    #[arg(long)]
    live: bool,
    /// Look at this harness only
    #[arg(long, value_parser = harness_parser())]
    harness: Option<&'static adapters::Harness>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: HumanOrJson,
}

#[derive(Debug, Serialize)]
struct Report {
    version: u32,
    confinement: &'static Support,
    /// Whether a confined command can be let through to a named destination.
    egress_routes: bool,
    harnesses: Vec<Installation>,
}

#[derive(Debug, Default, Serialize)]
struct Installation {
    name: &'static str,
    /// The version that the table was measured on.
    table_version: Option<&'static str>,
    program: Option<PathBuf>,
    /// Known only with `--live`, since nothing else runs the program.
    version: Option<String>,
    /// Why there is no program.
    problem: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    probes: Option<Vec<Finding>>,
}

impl Args {
    pub(super) fn execute(self) -> anyhow::Result<Status> {
        let chosen = self.harness.map_or_else(
            || run_harness::Harness::names().filter_map(adapters::find).collect(),
            |one| vec![one],
        );
        let harnesses: Vec<_> =
            chosen.into_iter().map(|table| self.examine(table)).collect::<Result<_, _>>()?;
        if self.live {
            let problems: Vec<_> =
                harnesses.iter().filter_map(|it| it.problem.as_deref()).collect();
            ensure!(problems.len() < harnesses.len(), "{}", problems.join("\n"));
        }
        let report = Report {
            version: 1,
            confinement: run_script::confinement_support(),
            egress_routes: run_script::egress_routes(),
            harnesses,
        };
        match self.format {
            HumanOrJson::Human => print(&report.to_string())?,
            HumanOrJson::Json => print_json(&report)?,
        }
        let mut findings = report.harnesses.iter().flat_map(|it| it.probes.iter().flatten());
        Ok(if findings.all(|it| it.differences.is_empty()) {
            Status::Passed
        } else {
            Status::Failed
        })
    }

    fn examine(&self, table: &'static adapters::Harness) -> anyhow::Result<Installation> {
        let table_version = table.table.as_ref().map(hook_protocol::CapabilityTable::captured_from);
        let known = Installation { name: table.name(), table_version, ..Installation::default() };
        let binary = match Harness::locate(table.name()) {
            Ok(binary) => binary,
            Err(error) => return Ok(Installation { problem: Some(error.to_string()), ..known }),
        };
        let found = Installation { program: Some(binary.program().to_owned()), ..known };
        if !self.live {
            return Ok(found);
        }
        let version = Some(binary.version()?);
        Ok(Installation { version, probes: Some(probe_all(&binary, table)?), ..found })
    }
}

fn probe_all(
    binary: &Harness,
    table: &adapters::Harness,
) -> Result<Vec<Finding>, run_harness::Error> {
    let probes = doctor::probes();
    let bar = ProgressBar::new(probes.len() as u64);
    probes.par_iter().progress_with(bar).map(|probe| doctor::probe(binary, table, probe)).collect()
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "confinement")?;
        for line in self.confinement.to_string().lines() {
            writeln!(out, "  {line}")?;
        }
        match self.confinement.confinement() {
            Some(Confinement { enforced, recorded, .. }) => {
                writeln!(out, "  enforces: {}", listed(&enforced))?;
                writeln!(out, "  records: {}", listed(&recorded))?;
                if let Some(reason) = &self.confinement.unwatched {
                    writeln!(out, "  cannot record write attempts, egress or programs: {reason}")?;
                }
                let routes = if self.egress_routes { "work" } else { "do not work" };
                writeln!(out, "  allow-listed routes {routes}")?;
            }
            None => writeln!(out, "  no backend works, so hooks run only with --trusted")?,
        }
        self.harnesses.iter().try_for_each(|installation| installation.fmt(out))
    }
}

fn listed(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Installation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", self.name)?;
        if let Some(program) = &self.program {
            let what = self.version.as_ref().map_or("found".into(), |it| format!("version {it}"));
            writeln!(out, "  {} at {}", what.escape_debug(), program.display())?;
        }
        for line in self.problem.iter().flat_map(|problem| problem.lines()) {
            writeln!(out, "  {line}")?;
        }
        if let Some(measured) = self.table_version {
            let unproven = self.program.is_some() && self.probes.is_none();
            let advice =
                if unproven { "; compare them with `hookproof doctor --live`" } else { "" };
            writeln!(out, "  the table was measured on {measured}{advice}")?;
        }
        let Some(probes) = &self.probes else { return Ok(()) };
        for Finding { event, hook, differences } in probes {
            for difference in differences {
                writeln!(out, "  differs: on {event}, when a hook {hook}, {difference}")?;
            }
        }
        let agreeing = probes.iter().filter(|probe| probe.differences.is_empty()).count();
        writeln!(out, "  {agreeing} of {} probes agree with the table", probes.len())
    }
}
