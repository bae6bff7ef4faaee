//! `hookproof init`

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::{Status, shared};
use crate::check::{CheckOptions, check};
use crate::project::read_utf8;
use crate::suite::{self, Runner, Suite, draft};
use crate::terminal::{counted, inert, shell_word, shortened};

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
        let file = file.strip_prefix(".").unwrap_or(&file);
        let existing = file.exists().then(|| Suite::load(file)).transpose()?;
        let support = run_script::confinement_support();
        ensure!(
            support.rung.is_some(),
            "cannot confine hooks here; write the cases yourself, and run them with \
             `hookproof test --trusted`\n{support}"
        );
        let runner = Runner::new(&self.path, false)?;
        let report = check(&self.path, &CheckOptions::new().progress(shared::progress("hooks")?))?;
        let draft = draft::from_check(&report, &runner, existing.as_ref());
        for (command, why) in &draft.passed_over {
            eprintln!("no case for `{}`: {}", inert(&shortened(command, 80)), inert(why));
        }
        if draft.cases.is_empty() {
            let why = match (report.hooks.is_empty(), draft.passed_over.is_empty()) {
                (true, _) => "no hook is configured here. `hookproof check` shows what is loaded",
                (false, true) => "every hook has a case already",
                (false, false) => "mend the hooks above, or write their cases yourself",
            };
            eprintln!("Nothing was written: {why}.");
            return Ok(Status::Passed);
        }

        let header = if existing.is_none() { draft::HEADER } else { "" };
        let text = format!("{header}\n{}", draft.cases.join("\n"));
        if self.print {
            shared::print(&text)?;
            return Ok(Status::Passed);
        }
        append(file, &text).with_context(|| format!("cannot add to {}", file.display()))?;
        let (added, shown) = (counted(draft.cases.len(), "case"), file.to_string_lossy());
        let argument = if shown == suite::FILE_NAME {
            String::new()
        } else {
            format!(" {}", shell_word(&shown))
        };
        shared::print(&format!("Added {added} to {shown}. Next: hookproof test{argument}\n"))?;
        Ok(Status::Passed)
    }
}

/// Appends `text` to the suite in `file`, unless the two together are no suite.
fn append(file: &Path, text: &str) -> anyhow::Result<()> {
    let before = if file.exists() { read_utf8(file)? } else { String::new() };
    Suite::parse(&(before + text))
        .context("it cannot take more [[case]] entries; see them with --print")?;
    Ok(File::options().create(true).append(true).open(file)?.write_all(text.as_bytes())?)
}
