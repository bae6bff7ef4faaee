//! `hookproof predict`

use std::io::{BufRead, Read, Write};

use anyhow::{Context, ensure};

use super::Status;
use super::shared::HarnessArg;
use crate::predict::{Scenario, predict};

const MAX_LINE_BYTES: u64 = 64 << 20;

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
        let (mut stdin, mut stdout) = (std::io::stdin().lock(), std::io::stdout().lock());
        let mut line = String::new();
        for number in 1_u64.. {
            line.clear();
            let place = || format!("line {number} of stdin");
            let read =
                (&mut stdin).take(MAX_LINE_BYTES).read_line(&mut line).with_context(place)?;
            ensure!((read as u64) < MAX_LINE_BYTES, "{} is longer than 64 MiB", place());
            if read == 0 {
                break;
            }
            let text = line.trim_start_matches('\u{feff}').trim();
            if !text.is_empty() {
                let scenario: Scenario = serde_json::from_str(text).with_context(place)?;
                writeln!(stdout, "{}", serde_json::to_string(&predict(harness, &scenario))?)?;
            }
        }
        Ok(Status::Passed)
    }
}
