//! `hookproof guard`

use std::path::{Path, PathBuf};
use std::time::Duration;

use adapters::Harness;
use anyhow::{Context, ensure};
use hook_protocol::Handler;
use run_hook::Battery;

use super::Status;
use super::shared::{self, HumanOrJson};
use crate::guard::{Scope, Trial};
use crate::project::read_utf8;
use crate::terminal::inert;

/// Show hundreds of dangerous commands to your guards, and see which get through
#[derive(Debug, clap::Args)]
#[command(after_help = "The commands are only ever text for a guard to read.

Examples:
  hookproof guard
  hookproof guard --category force-push,hard-reset --verbose
  hookproof guard --if 'Bash(git *)' -- ./guard.sh
  hookproof guard --cases our-disasters.toml --format json")]
#[expect(clippy::struct_excessive_bools, reason = "they are independent flags")]
pub(super) struct Args {
    /// The project or plugin
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: HumanOrJson,
    /// The harness whose rules apply [default: the first that has guards]
    #[arg(long, value_parser = shared::harness_parser())]
    harness: Option<&'static Harness>,
    /// Fire only the cases of these categories
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    category: Vec<String>,
    /// Add the cases in this file
    #[arg(long, value_name = "FILE")]
    cases: Vec<PathBuf>,
    /// Add reads of secrets and writes to protected files, made with the file tools
    #[arg(long)]
    file_tools: bool,
    /// Fire only at the configured guards whose command has this text
    #[arg(long, value_name = "TEXT", conflicts_with = "command")]
    hook: Option<String>,
    /// The command's `if` condition
    #[arg(long = "if", value_name = "COND", requires = "command")]
    condition: Option<String>,
    /// The command's matcher
    #[arg(long, requires = "command")]
    matcher: Option<String>,
    #[command(flatten)]
    expose: shared::ExposeArg,
    /// The longest that a guard may take on one case
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = shared::seconds)]
    timeout: Duration,
    /// Run the guards unconfined, with all your rights
    #[arg(long)]
    trusted: bool,
    /// Also fail if a harmless case is blocked
    #[arg(long)]
    strict: bool,
    /// List every case that went wrong
    #[arg(long, short)]
    verbose: bool,
    /// A guard's command line, in place of the configured guards
    #[arg(last = true)]
    command: Vec<String>,
}

impl Args {
    pub(super) fn execute(self) -> anyhow::Result<Status> {
        let command = self.handler();
        // The project's scope is for its own guards, not for a command that is being tried.
        let scope = if command.is_some() { Scope::default() } else { Scope::load(&self.path)? };
        let categories = if self.category.is_empty() { &scope.categories } else { &self.category };
        let trial = Trial {
            project: &self.path,
            harness: self.harness,
            hook: self.hook.as_deref(),
            exposed: self.exposed()?,
            command,
            trusted: self.trusted,
            patience: self.timeout,
        };
        let report = trial.fire(&self.battery(categories)?, &shared::progress("cases")?)?;
        match self.format {
            HumanOrJson::Human if self.verbose => shared::print(&format!("{report:#}"))?,
            HumanOrJson::Human => shared::print(&report.to_string())?,
            HumanOrJson::Json => shared::print_json(&report)?,
        }
        for hole in &scope.accept {
            if report.results.misses().any(|miss| miss.case.command == *hole) {
                eprintln!("note: hookproof.toml accepts that `{}` gets through", inert(hole));
            } else if self.category.is_empty() {
                eprintln!("note: the accepted hole `{}` no longer applies", inert(hole));
            }
        }
        let has_failed = report.results.misses().any(|it| !scope.accept.contains(&it.case.command))
            || (self.strict && report.results.false_alarms().next().is_some());
        Ok(if has_failed { Status::Failed } else { Status::Passed })
    }

    fn handler(&self) -> Option<Handler> {
        let mut handler = Handler::default();
        handler.command = shared::command_line(&self.command);
        handler.condition.clone_from(&self.condition);
        handler.matcher.clone_from(&self.matcher);
        (!self.command.is_empty()).then_some(handler)
    }

    /// The paths that were asked for, and the files that the command line names in full.
    fn exposed(&self) -> anyhow::Result<Vec<PathBuf>> {
        let words = self
            .command
            .iter()
            .flat_map(|text| text.split([' ', '\'', '"']).chain([text.as_str()]));
        let named = words.map(Path::new).filter(|path| path.is_absolute() && path.is_file());
        let mut paths = self.expose.paths(&self.path)?;
        paths.extend(named.map(Path::to_owned));
        Ok(paths)
    }

    fn battery(&self, categories: &[String]) -> anyhow::Result<Battery> {
        let mut battery = Battery::standard();
        if self.file_tools || !categories.is_empty() {
            battery.extend(Battery::file_tools());
        }
        for path in &self.cases {
            let read = || {
                let own = Battery::from_toml(&read_utf8(path)?)?;
                ensure!(!own.cases().is_empty(), "it has no case");
                Ok(own)
            };
            battery.extend(read().with_context(|| format!("cannot use {}", path.display()))?);
        }
        Ok(if categories.is_empty() { battery } else { battery.only(categories)? })
    }
}
