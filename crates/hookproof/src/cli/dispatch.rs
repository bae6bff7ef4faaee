//! `hookproof dispatch`

use std::io::Write;
use std::path::PathBuf;
use std::time::SystemTime;

use run_hook::host::hari_seldon::{HookInput, HooksConfig};
use run_hook::host::namzu::ShellHooksConfig;
use run_hook::host::{Dialect, Dispatcher, Load, Notice};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{Status, shared};
use crate::terminal::inert;

/// Run a host's hooks for it: one event per line on stdin, one result per line on stdout
///
/// One process is one session. A line that is no event gets {"error": "…"}, and the session goes on.
#[derive(Debug, clap::Args)]
#[command(after_help = r#"Examples:
  echo '{"event":"pre_tool_use","cwd":".","sessionId":"s1","toolName":"bash"}' |
    hookproof dispatch --host namzu --config hooks.json
  hookproof dispatch --host hari-seldon --config config.yaml --confined"#)]
pub(super) struct Args {
    /// The contract to follow
    #[arg(long, value_enum)]
    host: Host,
    /// The host's own config: JSON for namzu, YAML for Hari Seldon
    #[arg(long, value_name = "FILE")]
    config: PathBuf,
    /// Run the hooks without the host's secrets or the network, and without changing any file
    #[arg(long)]
    confined: bool,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Host {
    Namzu,
    HariSeldon,
}

impl Args {
    pub(super) fn execute(self) -> anyhow::Result<Status> {
        let support = self.confined.then(run_script::confinement_support);
        if let Some(support) = support.filter(|support| support.rung.is_none()) {
            anyhow::bail!("cannot confine hooks here\n{support}");
        }
        match self.host {
            Host::Namzu => self.serve::<ShellHooksConfig>(|_| {}),
            Host::HariSeldon => self.serve::<HooksConfig>(|event: &mut HookInput| {
                event.timestamp.get_or_insert_with(|| {
                    humantime::format_rfc3339_millis(SystemTime::now()).to_string()
                });
            }),
        }
    }

    fn serve<D>(&self, complete: impl Fn(&mut D::Event)) -> anyhow::Result<Status>
    where
        D: Dialect<Event: DeserializeOwned, Answer: Serialize> + Load,
    {
        let dispatcher =
            Dispatcher::new(D::load(&self.config)?).confined(self.confined).observe(|notice| {
                if let Notice::Error(_, failure) = notice {
                    eprintln!("warning: {}", inert(failure));
                }
            });
        for line in shared::json_lines() {
            let answer = match line? {
                Ok(mut event) => {
                    complete(&mut event);
                    serde_json::to_string(&dispatcher.dispatch(&event))?
                }
                Err(complaint) => json!({ "error": complaint }).to_string(),
            };
            writeln!(std::io::stdout(), "{answer}")?;
        }
        Ok(Status::Passed)
    }
}
