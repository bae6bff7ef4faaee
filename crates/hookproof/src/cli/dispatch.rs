//! `hookproof dispatch`

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;

use run_hook::host::hari_seldon::HooksConfig;
use run_hook::host::namzu::ShellHooksConfig;
use run_hook::host::{Dialect, Dispatcher, Load, Notice};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;

use super::{Status, shared};
use crate::terminal::inert;

/// Run a host's hooks for it: one event per line on stdin, one result per line on stdout
///
/// One process is one session. A line that is no event gets {"error": "…"}, and the session goes
/// on.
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
            Host::Namzu => self.serve::<ShellHooksConfig>(),
            Host::HariSeldon => self.serve::<HooksConfig>(),
        }
    }

    fn serve<D>(&self) -> anyhow::Result<Status>
    where
        D: Dialect<Event: DeserializeOwned, Answer: Serialize> + Load,
    {
        let config = D::load(&self.config)?;
        if config.hook_count() == 0 {
            warn(&format!("{} has no hooks, so nothing will run", self.config.display()));
        }
        let dispatcher = Dispatcher::new(config).confined(self.confined).observe(|notice| {
            if let Notice::Error { error, .. } = notice {
                warn(error);
            }
        });
        let mut warned_of = HashSet::new();
        for line in shared::json_lines::<Line<D::Event>>() {
            let answer = match line? {
                Ok(Line { event, unknown }) => {
                    for field in unknown.iter().filter(|&field| warned_of.insert(field.clone())) {
                        warn(&format!("events have no field `{field}`; names are in camel case"));
                    }
                    serde_json::to_string(&dispatcher.dispatch(&event))?
                }
                Err(complaint) => json!({ "error": complaint }).to_string(),
            };
            writeln!(io::stdout(), "{answer}")?;
        }
        Ok(Status::Passed)
    }
}

/// An event, and those of its fields that the contract lacks.
///
/// To refuse the event for them would skip its guards, and so would a misspelt `toolName`.
struct Line<E> {
    event: E,
    unknown: Vec<String>,
}

impl<'de, E: Deserialize<'de>> Deserialize<'de> for Line<E> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut unknown = Vec::new();
        let event =
            serde_ignored::deserialize(deserializer, |path| unknown.push(path.to_string()))?;
        Ok(Self { event, unknown })
    }
}

fn warn(text: &str) {
    // `eprintln!` would panic if the host has closed its end.
    let _ = writeln!(io::stderr(), "warning: {}", inert(text));
}
