//! `hookproof init`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;

use super::{Status, shared};
use crate::check::{CheckOptions, check};
use crate::suite::{self, Runner, Suite, draft};
use crate::terminal::{counted, inert, shortened};

/// Write a first hookproof.toml from what `check` sees working
#[derive(Debug, clap::Args)]
#[command(
    after_help = "An existing file is kept, and gets cases for the hooks that it does not name yet.

Examples:
  hookproof init && hookproof test
  hookproof init path/to/plugin --print"
)]
pub(super) struct Args {
    /// The project or plugin
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Print what would be added, and change no file
    #[arg(long)]
    print: bool,
}

impl Args {
    pub(super) fn execute(self) -> anyhow::Result<Status> {
        let file = self.path.join(suite::FILE_NAME);
        let existing = file.exists().then(|| Suite::load(&file)).transpose()?;
        let runner = Runner::new(&self.path, false)?;
        let report = check(&self.path, &CheckOptions::new().progress(shared::progress("hooks")?))?;
        let draft = draft::from_check(&report, &runner, existing.as_ref());
        for (command, why) in &draft.passed_over {
            eprintln!("no case for `{}`: {}", inert(&shortened(command, 80)), inert(why));
        }
        if draft.cases.is_empty() {
            eprintln!("There is no working hook to add a case for, so nothing was written.");
            return Ok(Status::Passed);
        }

        let text = format!(
            "{}\n{}",
            if existing.is_none() { draft::HEADER } else { "" },
            draft.cases.join("\n")
        );
        if self.print {
            shared::print(&text)?;
        } else {
            let append = || {
                std::fs::File::options()
                    .create(true)
                    .append(true)
                    .open(&file)?
                    .write_all(text.as_bytes())
            };
            append().with_context(|| format!("cannot write {}", file.display()))?;
            let added = counted(draft.cases.len(), "case");
            shared::print(&format!("Added {added} to {}. Next: hookproof test\n", file.display()))?;
        }
        Ok(Status::Passed)
    }
}
