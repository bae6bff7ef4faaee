//! `hook-relay hook`.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use std::{process, thread};

use serde_json::json;

use super::identity::{Identity, Roles};
use super::input::{read_event, unless_empty};
use crate::hook::{is_time_to_complain, tell_user};
use crate::install::Harness;
use crate::{Handoff, Hook, Name, Relay, log};

/// The longest that the relay keeps an agent waiting for a reply, and then again for a commit.
const DEADLINE: Duration = Duration::from_secs(2);

/// Shorter than the deadline, so that a store that hangs is named as the cause.
const STORE_PATIENCE: Duration = Duration::from_millis(1500);

/// Whether messages were handed off, so that giving up would cost a repeat.
static IS_COMMITTING: AtomicBool = AtomicBool::new(false);

/// Be the hook: read an event on stdin, and reply with the waiting messages on stdout.
///
/// It never refuses a prompt or a tool call, and gives up after 2 s.
#[derive(Debug, clap::Args)]
#[command(after_help = r#"Examples:
  echo '{"hook_event_name": "UserPromptSubmit"}' | hook-relay hook --name api"#)]
pub(super) struct Args {
    /// Append the session's AG-UI events to this file, one per line
    #[arg(long, value_name = "FILE", env = unless_empty("HOOK_RELAY_EVENTS"))]
    events: Option<PathBuf>,
    /// The harness that runs it. With it, mail is also delivered where a turn would end
    #[arg(long)]
    harness: Option<Harness>,
    #[command(flatten)]
    roles: Roles,
}

impl Args {
    pub(super) fn execute(self, identity: Identity) -> anyhow::Result<()> {
        let identity = identity.or_installed(self.harness);
        let name = identity.name()?;
        // Any step may hang, and each is safe to die in.
        thread::Builder::new().spawn(|| {
            thread::sleep(DEADLINE);
            if IS_COMMITTING.load(Relaxed) {
                thread::sleep(DEADLINE);
            }
            log(format_args!("gave up after {DEADLINE:?}; undelivered messages stay queued"));
            process::exit(0);
        })?;
        let event = match read_event() {
            Ok(event) => event,
            Err(error) => {
                log(format_args!("{error:#}"));
                hand_off("{}");
                return Ok(());
            }
        };
        let harness = Harness::sender_of(&event, self.harness);
        let adapter = harness.map(Harness::adapter);
        match self.open(&identity, name) {
            Ok(hook) => {
                let hook = hook.in_harness(adapter, harness.is_some_and(Harness::can_be_woken));
                let reply = hook.handle(event);
                let handoff = hand_off(reply.json());
                IS_COMMITTING.store(reply.has_messages(), Relaxed);
                hook.on_reply(reply, handoff).into_iter().for_each(log);
            }
            Err(error) => {
                let (mut reply, problem) = (json!({}), format!("{error:#}"));
                log(&problem);
                if is_time_to_complain(&event) {
                    tell_user(&mut reply, adapter, &[problem]);
                }
                hand_off(&reply.to_string());
            }
        }
        Ok(())
    }

    fn open(self, identity: &Identity, name: Name) -> anyhow::Result<Hook> {
        let relay = Relay::open_with(identity.location()?, name, STORE_PATIENCE)?;
        let hook = Hook::new(self.roles.give_to(relay)?);
        let Some(path) = self.events else { return Ok(hook) };
        Ok(hook.with_events(move || {
            OpenOptions::new().append(true).create(true).mode(0o600).open(&path)
        }))
    }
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
