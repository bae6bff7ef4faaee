//! `hook-relay hook`.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::time::Duration;
use std::{process, thread};

use anyhow::{Context, ensure};

use super::Identity;
use crate::hook::EMPTY_REPLY;
use crate::{Event, Handoff, Hook, Name, Relay, harnesses, log};

/// The longest that the relay keeps an agent waiting.
const DEADLINE: Duration = Duration::from_secs(2);

/// Shorter than the deadline, so that a store that hangs is named as the cause.
const STORE_PATIENCE: Duration = Duration::from_millis(1500);

const MAX_EVENT_BYTES: u64 = 64 * 1024 * 1024;

/// Be the hook: read an event on stdin, and reply with the waiting messages on stdout.
///
/// It never blocks the agent, and gives up after 2 s.
#[derive(Debug, clap::Args)]
#[command(after_help = r#"Examples:
  echo '{"hook_event_name": "UserPromptSubmit"}' | hook-relay hook --name api"#)]
pub(super) struct Args {
    /// Append the session's AG-UI events to this file, one per line
    #[arg(long, value_name = "FILE", env = super::unless_empty("HOOK_RELAY_EVENTS"))]
    events: Option<PathBuf>,
}

impl Args {
    pub(super) fn execute(self, identity: &Identity) -> anyhow::Result<()> {
        let name = identity.name()?;
        // Any step may hang, and each is safe to die in.
        thread::Builder::new().spawn(|| {
            thread::sleep(DEADLINE);
            log(format_args!("gave up after {DEADLINE:?}; undelivered messages stay queued"));
            process::exit(0);
        })?;
        match read_event().and_then(|event| Ok((event, self.open(identity, name)?))) {
            Ok((event, hook)) => {
                let reply = hook.handle(event);
                let handoff = hand_off(reply.json());
                hook.on_reply(reply, handoff).into_iter().for_each(log);
            }
            Err(error) => {
                log(format_args!("{error:#}"));
                hand_off(EMPTY_REPLY);
            }
        }
        Ok(())
    }

    fn open(self, identity: &Identity, name: Name) -> anyhow::Result<Hook> {
        let hook = Hook::new(Relay::open_with(identity.location()?, name, STORE_PATIENCE)?);
        let Some(path) = self.events else { return Ok(hook) };
        Ok(hook.with_events(move || {
            OpenOptions::new().append(true).create(true).mode(0o600).open(&path)
        }))
    }
}

fn read_event() -> anyhow::Result<Event> {
    let mut json = Vec::new();
    io::stdin().take(MAX_EVENT_BYTES + 1).read_to_end(&mut json).context("cannot read stdin")?;
    ensure!(json.len() as u64 <= MAX_EVENT_BYTES, "the event has over {MAX_EVENT_BYTES} bytes");
    let event = Event::parse(&json)?;
    ensure!(harnesses::is_event(event.name()), "no known harness has the event {:?}", event.name());
    Ok(event)
}

fn hand_off(reply: &str) -> Handoff {
    // `Stdout` buffers, and reports success for a descriptor that is not open for writing.
    let stdout = io::stdout().as_fd().try_clone_to_owned().map(File::from);
    match stdout.and_then(|mut stdout| stdout.write_all(format!("{reply}\n").as_bytes())) {
        Ok(()) => Handoff::Delivered,
        Err(error) => {
            log(format_args!("cannot write the reply: {error}"));
            Handoff::Failed
        }
    }
}
