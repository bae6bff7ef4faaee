//! `hook-relay inbox` and `hook-relay peers`.

use serde::Serialize;

use super::{Identity, note, print};
use crate::{Peer, clock, frame};

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Format {
    Human,
    Json,
}

impl Format {
    fn print<T: Serialize>(
        self,
        items: &[T],
        line: impl Fn(&T) -> String,
        if_empty: &str,
    ) -> anyhow::Result<()> {
        match self {
            Self::Human if items.is_empty() => {
                note(if_empty);
                Ok(())
            }
            Self::Human => print(items.iter().map(line).collect::<String>()),
            Self::Json => print(serde_json::to_string_pretty(items)? + "\n"),
        }
    }
}

/// Print the messages that wait for this peer, and leave them queued.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hook-relay inbox --name api
  hook-relay inbox --name api --format json | jq length")]
pub(super) struct InboxArgs {
    /// How to print the messages
    #[arg(long, default_value = "human")]
    format: Format,
}

impl InboxArgs {
    pub(super) fn execute(self, identity: &Identity) -> anyhow::Result<()> {
        let relay = identity.open()?;
        let if_empty = format!("no message waits for {}", relay.name());
        self.format.print(&relay.inbox()?, frame::item, &if_empty)
    }
}

/// Show each peer's presence: its status, its attention, and when a hook last ran.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hook-relay peers
  hook-relay peers --store nats://localhost --format json")]
pub(super) struct PeersArgs {
    /// How to print the peers
    #[arg(long, default_value = "human")]
    format: Format,
}

impl PeersArgs {
    pub(super) fn execute(self, identity: &Identity) -> anyhow::Result<()> {
        let peers = identity.open_as_anyone()?.peers()?;
        let width = peers.iter().map(|peer| peer.name.as_str().len()).max().unwrap_or_default();
        let if_empty = "no peer yet; start a session in a project after `hook-relay install`";
        self.format.print(&peers, |peer| row(peer, width), if_empty)
    }
}

fn row(peer: &Peer, name_width: usize) -> String {
    let seen = match clock::now().as_secs().saturating_sub(peer.seen_at) / 60 {
        0 => "just now".to_owned(),
        minutes @ ..120 => format!("{minutes} min ago"),
        minutes => format!("{} h ago", minutes / 60),
    };
    let (name, status, attention) = (&peer.name, peer.status.as_str(), peer.attention.as_str());
    let activity = peer.activity.as_deref().unwrap_or_default();
    let row = format!("{name:name_width$}  {status:7}  {attention:5}  {seen:11}  {activity}");
    format!("{}\n", row.trim_end())
}
