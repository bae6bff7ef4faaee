//! `hookproof predict`

use std::io::{self, Write};

use super::Status;
use super::shared::{self, HarnessArg};
use crate::predict::predict;

/// Say what a harness would do with given hook output, without starting anything
///
/// Reads one scenario per line on stdin and answers each with one line.
#[derive(Debug, clap::Args)]
#[command(after_help = r#"Example:
  echo '{"event":"PostToolUse","hooks":[{"exit":2,"stderr":"2 problems"}]}' | hookproof predict"#)]
pub(super) struct Args {
    #[command(flatten)]
    harness: HarnessArg,
}

impl Args {
    pub(super) fn execute(self) -> anyhow::Result<Status> {
        let harness = self.harness.harness;
        for line in shared::json_lines() {
            let scenario = line?.map_err(anyhow::Error::msg)?;
            let answer = serde_json::to_string(&predict(harness, &scenario))?;
            match writeln!(io::stdout(), "{answer}") {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
                written => written?,
            }
        }
        Ok(Status::Passed)
    }
}
