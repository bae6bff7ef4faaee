//! `hook-relay mcp`.

use anyhow::Context;

use super::identity::{Identity, Roles};
use super::input::{one_of, unless_empty};
use crate::mcp::{Wake, serve};

/// Serve MCP on stdin and stdout: tools for the model, and wakes for an idle session.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hook-relay mcp --name api
  hook-relay mcp --name api --wake always")]
pub(super) struct Args {
    /// Which clients get wakes. auto: those that declare the capability claude/channel
    #[arg(long, env = unless_empty("HOOK_RELAY_WAKE"), default_value = "auto")]
    #[arg(value_parser = one_of(Wake::ALL, Wake::as_str))]
    wake: Wake,
    #[command(flatten)]
    roles: Roles,
}

impl Args {
    pub(super) fn execute(self, identity: &Identity) -> anyhow::Result<()> {
        serve(self.roles.give_to(identity.open()?)?, self.wake).context("cannot serve MCP")
    }
}
