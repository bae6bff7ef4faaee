//! `hookproof completions`

use super::{Status, shared};

/// Print a completion script for a shell
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hookproof completions bash > ~/.local/share/bash-completion/completions/hookproof
  hookproof completions fish > ~/.config/fish/completions/hookproof.fish")]
pub(super) struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

impl Args {
    pub(super) fn execute(self) -> anyhow::Result<Status> {
        // The generator panics if a write fails, as it does when the reader has seen enough.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::command(), "hookproof", &mut script);
        shared::print(&String::from_utf8(script)?)?;
        Ok(Status::Passed)
    }
}
