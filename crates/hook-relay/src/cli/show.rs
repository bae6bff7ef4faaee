//! `hook-relay inbox`, `history` and `hook-relay peers`.

use std::fmt::Write;

use serde::Serialize;

use super::identity::{Identity, Roles};
use super::output::{note, note_warnings, print};
use crate::{Name, Peer, clock, frame};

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
    #[command(flatten)]
    roles: Roles,
}

impl InboxArgs {
    pub(super) fn execute(self, identity: &Identity) -> anyhow::Result<()> {
        let relay = self.roles.give_to(identity.open()?)?;
        let if_empty = format!("no message waits for {}", relay.name());
        let messages = relay.inbox()?;
        note_warnings(&relay);
        self.format.print(&messages, frame::item, &if_empty)
    }
}

/// Print the latest posts of a channel, whoever was a member then.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hook-relay history builds")]
pub(super) struct HistoryArgs {
    /// The channel
    channel: Name,
    /// How to print the posts
    #[arg(long, default_value = "human")]
    format: Format,
}

impl HistoryArgs {
    pub(super) fn execute(self, identity: &Identity) -> anyhow::Result<()> {
        let relay = identity.open_as_anyone()?;
        let posts = relay.history(&self.channel)?;
        note_warnings(&relay);
        self.format.print(&posts, frame::item, &format!("#{} has no posts", self.channel))
    }
}

/// Show each session: its status, its attention, when a hook last ran, its address and roles.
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
    let mut row = format!("{name:name_width$}  {status:7}  {attention:5}  {seen:11}");
    let session = peer.session.iter().map(Name::to_string);
    let you = peer.you.then(|| "(you)".to_owned());
    let roles = peer.roles.iter().map(|role| format!("@{role}"));
    for word in session.chain(you).chain(roles).chain(peer.activity.clone()) {
        let _ = write!(row, "  {word}");
    }
    format!("{}\n", row.trim_end())
}
