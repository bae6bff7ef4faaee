//! `hook-relay join`, `leave` and `attention`.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::Identity;
use crate::{Attention, Listening, Name};

/// Join a channel, or change how this peer listens to it.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hook-relay join --name api builds
  hook-relay join --name api chatter --mode quiet")]
pub(super) struct JoinArgs {
    /// The channel
    channel: Name,
    /// How to listen
    #[arg(long, default_value = "normal")]
    mode: Listening,
}

impl JoinArgs {
    pub(super) fn execute(self, identity: &Identity) -> anyhow::Result<()> {
        Ok(identity.open()?.join(&self.channel, self.mode)?)
    }
}

/// Leave a channel.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hook-relay leave --name api builds")]
pub(super) struct LeaveArgs {
    /// The channel
    channel: Name,
}

impl LeaveArgs {
    pub(super) fn execute(self, identity: &Identity) -> anyhow::Result<()> {
        Ok(identity.open()?.leave(&self.channel)?)
    }
}

/// Set how much channel posts disturb this peer, until its next session starts.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hook-relay attention --name api focus")]
pub(super) struct AttentionArgs {
    /// open: posts wake the session; dnd: they wait for its next turn; focus: until it asks
    #[arg(value_parser = attention())]
    mode: Attention,
}

fn attention() -> impl TypedValueParser<Value = Attention> {
    PossibleValuesParser::new(Attention::ALL.iter().map(|mode| mode.as_str()))
        .try_map(|mode| serde_json::from_value(mode.into()))
}

impl AttentionArgs {
    pub(super) fn execute(self, identity: &Identity) -> anyhow::Result<()> {
        Ok(identity.open()?.set_attention(self.mode)?)
    }
}
