//! `hook-relay join`, `leave`, `role` and `attention`.

use super::identity::Identity;
use super::input::one_of;
use super::output::{note, note_warnings};
use crate::{Attention, Listening, Name};

/// Join a channel, or change how this peer listens to it.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hook-relay join --name api builds
  hook-relay join --name api chatter --mode quiet")]
pub(super) struct JoinArgs {
    /// The channel
    channel: Name,
    /// quiet: posts without a mention wait until the peer asks; muted: nothing arrives
    #[arg(long, default_value = "normal", value_parser = one_of(Listening::ALL, Listening::as_str))]
    mode: Listening,
}

impl JoinArgs {
    pub(super) fn execute(self, identity: &Identity) -> anyhow::Result<()> {
        let relay = identity.open()?;
        relay.join(&self.channel, self.mode)?;
        note_warnings(&relay);
        Ok(())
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
        let relay = identity.open()?;
        if !relay.leave(&self.channel)? {
            note(format_args!("{} was not in #{}", relay.name(), self.channel));
        }
        Ok(())
    }
}

/// Take a role, and so a share of the messages that are sent to it.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hook-relay role --name api reviewer
  hook-relay role --name api reviewer --drop")]
pub(super) struct RoleArgs {
    /// The role
    role: Name,
    /// Give the role up
    #[arg(long)]
    drop: bool,
}

impl RoleArgs {
    pub(super) fn execute(self, identity: &Identity) -> anyhow::Result<()> {
        let relay = identity.open()?;
        if !self.drop {
            relay.take_role(&self.role)?;
        } else if !relay.drop_role(&self.role)? {
            note(format_args!("{} did not have the role {}", relay.name(), self.role));
        }
        Ok(())
    }
}

/// Set how much channel posts disturb this peer, until its next session starts.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hook-relay attention --name api focus")]
pub(super) struct AttentionArgs {
    /// open: posts wake the session; dnd: they wait for its next turn; focus: until it asks
    #[arg(value_parser = one_of(Attention::ALL, Attention::as_str))]
    mode: Attention,
}

impl AttentionArgs {
    pub(super) fn execute(self, identity: &Identity) -> anyhow::Result<()> {
        Ok(identity.open()?.set_attention(self.mode)?)
    }
}
