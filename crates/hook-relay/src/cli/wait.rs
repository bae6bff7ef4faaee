//! `hook-relay wait`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;

use super::identity::{Identity, Roles};
use super::input::read_event;
use crate::install::Harness;
use crate::{Relay, waiter};

/// The status with which a background hook wakes its session.
const WAKE: u8 = 2;

/// Be the waiter: read an event on stdin, and exit 2 when mail should wake its idle session.
///
/// It exits 0 when the session is over or has a later waiter.
#[derive(Debug, clap::Args)]
#[command(after_help = r#"Examples:
  echo '{"hook_event_name": "Stop", "session_id": "s1"}' | hook-relay wait --name api"#)]
pub(super) struct Args {
    /// The harness that runs it. It exits at once in a session that cannot be woken
    #[arg(long)]
    harness: Option<Harness>,
    #[command(flatten)]
    roles: Roles,
}

impl Args {
    pub(super) fn execute(self, identity: Identity) -> anyhow::Result<ExitCode> {
        let event = read_event()?;
        let harness = Harness::sender_of(&event, self.harness);
        if event.moment().is_none() || harness.is_some_and(|harness| !harness.can_be_woken()) {
            return Ok(ExitCode::SUCCESS);
        }
        let identity = identity.or_installed(harness);
        let id = event.session_id().context("the event has no `session_id`")?;
        let relay = self.roles.give_to(Relay::open(identity.location()?, identity.name()?)?)?;
        let Some(notice) = waiter::wait(&relay, &id, harness.is_some()) else {
            return Ok(ExitCode::SUCCESS);
        };
        writeln!(io::stderr(), "{notice}")?;
        Ok(ExitCode::from(WAKE))
    }
}
