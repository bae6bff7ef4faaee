//! `check` on a folder of real projects, by itself or beside another build.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;
use serde_json::Value;

use crate::workspace;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A folder that holds a clone of each project
    projects: PathBuf,
    /// Another hookproof, which checks each project right after ours
    #[arg(long, value_name = "PROGRAM")]
    beside: Option<PathBuf>,
}

#[derive(Debug, Default)]
struct Tally {
    /// How many hooks work, are broken and are unverified.
    statuses: [u32; 3],
    runs: f64,
    processor_seconds: f64,
}

impl Args {
    pub(crate) fn execute(self) -> anyhow::Result<()> {
        let ours = workspace::release_binary("hookproof", "hookproof")?;
        let programs: Vec<_> = [ours].into_iter().chain(self.beside).collect();
        let mut tallies: Vec<_> = programs.iter().map(|_| Tally::default()).collect();
        let home = tempfile::tempdir()?;
        for project in fs::read_dir(&self.projects)? {
            let project = project?.path();
            for (program, tally) in programs.iter().zip(&mut tallies) {
                let added = tally.add(program, &project, home.path());
                added.with_context(|| format!("cannot check {}", project.display()))?;
            }
        }
        for (program, Tally { statuses, runs, processor_seconds }) in programs.iter().zip(tallies) {
            let [works, broken, unverified] = statuses;
            let runs = runs / f64::from(statuses.iter().sum::<u32>());
            println!(
                "{}: {works} working, {broken} broken, {unverified} unverified; \
                 {runs:.1} runs a hook; {processor_seconds:.0} processor seconds",
                program.display()
            );
        }
        Ok(())
    }
}

impl Tally {
    /// Checks `project` as on a machine that has none of its tools.
    fn add(&mut self, program: &Path, project: &Path, home: &Path) -> anyhow::Result<()> {
        const TIMED: &str = r#"TIMEFORMAT='%U %S'; time "$0" check --format json "$1" 2>/dev/null"#;
        let mut bash = Command::new("bash");
        bash.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", home).env("LANG", "C.UTF-8");
        let output = bash.args(["-c", TIMED]).arg(program).arg(project).output()?;
        for seconds in String::from_utf8(output.stderr)?.split_whitespace() {
            self.processor_seconds += seconds.parse::<f64>()?;
        }
        let report: Value = serde_json::from_slice(&output.stdout)?;
        for hook in report["hooks"].as_array().context("the report has no hooks")? {
            let statuses = ["works", "broken", "unverified"];
            let index = statuses.iter().position(|status| hook["status"] == *status);
            self.statuses[index.context("a hook has no known status")?] += 1;
            self.runs += hook["runs"].as_f64().unwrap_or_default();
        }
        Ok(())
    }
}
