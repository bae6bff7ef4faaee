//! `hook-relay send`.

use std::io::{self, Read};

use anyhow::{Context, ensure};

use super::identity::Identity;
use super::output::{note, note_warnings};
use crate::message::MAX_TEXT_BYTES;
use crate::{Error, Name};

/// Queue a message. Exit status 0 means that it is durable.
#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("recipient").required(true))]
#[command(after_help = "Examples:
  hook-relay send --name web --to api 'The login form now posts JSON.'
  hook-relay send --name ci --channel builds --mention api 'main is red'
  git log -1 | hook-relay send --to api -")]
pub(super) struct Args {
    /// The session to write to, or a name for any one of its sessions
    #[arg(long, value_name = "NAME", group = "recipient")]
    to: Option<Name>,
    /// The role to write to. One session that has it gets the message
    #[arg(long, visible_alias = "to-role", value_name = "NAME", group = "recipient")]
    role: Option<Name>,
    /// The channel to post to
    #[arg(long, value_name = "NAME", group = "recipient")]
    channel: Option<Name>,
    /// A peer whose attention the post needs; may be repeated
    #[arg(long, value_name = "NAME", conflicts_with_all = ["to", "role"])]
    mention: Vec<Name>,
    /// The message as one argument, of at most 9,000 bytes, or - to read it from stdin
    #[arg(allow_hyphen_values = true)]
    text: String,
}

impl Args {
    pub(super) fn execute(self, identity: &Identity) -> anyhow::Result<()> {
        let text = if self.text == "-" { read_stdin()? } else { self.text };
        let relay = identity.open_as_anyone()?;
        let mut recipients = Vec::new();
        if let Some(to) = self.to {
            relay.send(&to, &text)?;
            recipients.push(to);
        }
        if let Some(channel) = &self.channel {
            let posted = relay.post(channel, &self.mention, &text);
            note_warnings(&relay);
            recipients = posted?;
        }
        if let Some(role) = &self.role {
            relay.send_to_role(role, &text)?;
            if relay.is_vacant(role) {
                note(format_args!(
                    "no live session has the role {role}; the message waits for one"
                ));
            }
        }
        for name in relay.never_seen(&recipients) {
            note(format_args!("no session has run as {name} yet; the message waits for one"));
        }
        Ok(())
    }
}

fn read_stdin() -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    let mut stdin = io::stdin().take(MAX_TEXT_BYTES as u64 + 1);
    stdin.read_to_end(&mut bytes).context("cannot read stdin")?;
    ensure!(bytes.len() <= MAX_TEXT_BYTES, Error::TextTooLarge);
    String::from_utf8(bytes).context("stdin is not UTF-8")
}
