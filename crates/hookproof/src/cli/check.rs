//! `hookproof check`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;

use super::gate::GateArgs;
use super::{Status, shared};
use crate::check::render::{github, human, sarif};
use crate::check::{CheckOptions, Report, check, repair};
use crate::terminal::inert;
use crate::{project, suite};

/// Run a project's hooks confined, and show which are dead and why
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hookproof check
  hookproof check path/to/plugin --verbose
  hookproof check --fix
  hookproof check --hook lint.sh
  hookproof check --deny warnings --baseline hookproof-baseline.json
  hookproof check --harness claude-code --harness copilot-cli
  HOOKPROOF_CODEX=/opt/codex/bin/codex hookproof check --live
  hookproof check --format sarif > hookproof.sarif")]
#[expect(clippy::struct_excessive_bools, reason = "they are independent flags")]
pub(super) struct Args {
    /// The project, plugin or marketplace
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Judge the project as this harness would load it; may be repeated [default: each file for its
    /// own harness]
    #[arg(long, value_parser = shared::harness_parser())]
    harness: Vec<&'static adapters::Harness>,
    /// Check only the hooks whose command has this text
    #[arg(long, value_name = "TEXT")]
    hook: Option<String>,
    #[command(flatten)]
    gate: GateArgs,
    /// Run every hook, even one whose files and programs are as they were in an earlier check
    #[arg(long)]
    no_cache: bool,
    /// Also check your own hooks, and whether you have trusted the project's in Codex
    #[arg(long)]
    user: bool,
    /// Run the hooks unconfined, with all your rights, in a copy of the project
    #[arg(long)]
    trusted: bool,
    #[command(flatten)]
    expose: shared::ExposeArg,
    /// Replay each finding in the real harness, offline, and mark it confirmed or refuted
    #[arg(long)]
    live: bool,
    /// Send made-up events to the servers of `http` handlers on loopback, and judge their replies
    #[arg(long)]
    send_http: bool,
    /// Make the fixes that are unambiguous and prove harmless, and show the diff
    #[arg(long)]
    fix: bool,
    /// How long to wait for a hook whose own deadline is over 30 seconds
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = shared::seconds)]
    patience: Duration,
    /// List every hook, with what it was seen to do
    #[arg(long, short)]
    verbose: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
    Sarif,
    Github,
}

impl Args {
    pub(super) fn execute(self) -> anyhow::Result<Status> {
        let options = self.options()?;
        let gate = self.gate.open()?;
        let mut report =
            if self.fix { self.repair(&options)? } else { check(&self.path, &options)? };
        // With `--hook` the report does not show which other hooks a case is sent to.
        if self.hook.is_none()
            && let Err(error) =
                suite::vouch(&mut report, &self.path, self.expose.paths(&self.path)?)
        {
            report.notes.push(format!("no case of the suite was taken as proof: {error:#}"));
        }
        gate.apply_baseline(&mut report, self.hook.is_none());
        if let Some(reason) =
            report.not_run_because.as_ref().filter(|_| self.format != Format::Human)
        {
            eprintln!("warning: no hook was run, so only the config was checked: {reason}");
        }
        // Annotations name files from the root of the repository, which is where CI starts us.
        let here = std::env::current_dir()?;
        let from_here = if self.path.is_relative() {
            &self.path
        } else {
            self.path.strip_prefix(&here).unwrap_or("".as_ref())
        };
        match self.format {
            Format::Human => shared::print(&human::render(&report, &self.path, self.verbose))?,
            Format::Json => shared::print_json(&report)?,
            Format::Sarif => shared::print_json(&sarif::render(&report, from_here))?,
            Format::Github => shared::print(&github::render(&report, from_here))?,
        }
        if report.hooks.is_empty()
            && report.findings.is_empty()
            && let Some(root) = project::enclosing(&self.path)
        {
            eprintln!(
                "note: did you mean the project above it, {}?",
                inert(&root.to_string_lossy())
            );
        }
        for note in &report.notes {
            eprintln!("note: {}", inert(note));
        }
        gate.conclude(&report)
    }

    fn repair(&self, options: &CheckOptions) -> anyhow::Result<Report> {
        let repaired = repair::repair(&self.path, options)?;
        if self.format != Format::Human {
            eprint!("{}", repaired.log);
        } else if !repaired.log.is_empty() {
            shared::print(&format!("{}\n", repaired.log))?;
        }
        Ok(repaired.report)
    }

    fn options(&self) -> anyhow::Result<CheckOptions> {
        let mut options = CheckOptions::new()
            .trusted(self.trusted)
            .live(self.live)
            .send_http(self.send_http)
            .patience(self.patience)
            .progress(shared::progress("hooks")?);
        for path in self.expose.paths(&self.path)? {
            options = options.expose(path);
        }
        for harness in &self.harness {
            options = options.judge_for(harness);
        }
        if let Some(part) = &self.hook {
            options = options.only(part);
        }
        // A fix needs the edit for each finding, which the cache does not hold.
        if !self.no_cache
            && !self.fix
            && let Some(folder) = cache_folder()
        {
            options = options.cache(folder);
        }
        if self.user {
            options =
                options.user_home(std::env::home_dir().context("--user needs HOME to be set")?);
        }
        Ok(options)
    }
}

/// Our folder among the user's caches. `HOOKPROOF_CACHE_DIR` names another, or if it is empty none.
fn cache_folder() -> Option<PathBuf> {
    if let Some(folder) = std::env::var_os("HOOKPROOF_CACHE_DIR") {
        return if folder.is_empty() { None } else { Some(folder.into()) };
    }
    let moved = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let usual = std::env::home_dir().map(|home| home.join(".cache"));
    let caches = moved.into_iter().chain(usual).find(|path| path.is_absolute())?;
    Some(caches.join("hookproof"))
}
