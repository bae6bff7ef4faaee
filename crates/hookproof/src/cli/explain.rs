//! `hookproof explain`

use super::{Status, shared};
use crate::check::rules;

const LEGEND: &str = "\nLines with - are the broken version, and lines with + the fixed one.\n";

/// Describe a rule of `check`, with a broken and a fixed example
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hookproof explain
  hookproof explain stderr-at-exit-0")]
pub(super) struct Args {
    /// The rule [default: list them all]
    rule: Option<String>,
}

impl Args {
    pub(super) fn execute(self) -> anyhow::Result<Status> {
        let text = if let Some(id) = self.rule {
            let rule = rules::find(&id)?;
            let explanation = rule.explanation();
            let legend = if explanation.contains("```diff") { LEGEND } else { "" };
            format!("{} ({})\n\n{explanation}\n{legend}", rule.id, rule.effect.name())
        } else {
            let line = |rule: rules::Rule| {
                format!("{:24} {:15} {}\n", rule.id, rule.effect.name(), rule.summary())
            };
            rules::all().map(line).collect()
        };
        shared::print(&text)?;
        Ok(Status::Passed)
    }
}
