//! Drives the wake policy: watches the inbox, and pushes when a wake is due.

use std::time::{Duration, Instant};

use hook_delivery::inbox::{Handoff, Lane};
use hook_delivery::wake::{Session, WakePolicy};
use rmcp::model::{CustomNotification, ServerNotification};
use rmcp::{Peer, RoleServer};
use serde_json::{Value, json};

use super::{CHANNEL_CAPABILITY, blocking};
use crate::error::Result;
use crate::log;
use crate::message::Message;
use crate::relay::{InboxState, Relay};

/// How often the inbox is looked at, and so how late a wake or a retry can be.
const POLL: Duration = Duration::from_millis(200);

/// A push that a full pipe holds up for this long has failed.
const PUSH_TIMEOUT: Duration = Duration::from_secs(5);

/// Wakes `client`, whose handshake is complete, for as long as the runtime lives.
pub(super) async fn run(relay: Relay, client: Peer<RoleServer>) {
    let epoch = Instant::now();
    let mut policy = WakePolicy::default();
    policy.set_channel_active(true);
    let mut store_is_down = false;
    loop {
        match blocking(&relay, look).await {
            Ok((session, newest)) => {
                if std::mem::take(&mut store_is_down) {
                    policy.reconcile();
                }
                policy.observe(session, newest.iter().map(Message::entry));
                if let Some(push) = policy.poll_push(epoch.elapsed()) {
                    let about = newest.iter().find(|message| Some(message.entry()) == push.about());
                    let handoff = notify(&client, notice(about)).await;
                    policy.on_push(&push, handoff, epoch.elapsed());
                }
            }
            Err(error) if !std::mem::replace(&mut store_is_down, true) => log(error),
            Err(_) => {}
        }
        tokio::time::sleep(POLL).await;
    }
}

fn look(relay: &Relay) -> Result<(Session, Vec<Message>)> {
    let session = relay.load::<InboxState>(relay.name())?.session;
    let newest = |lane| relay.store(|store| store.newest(relay.name(), lane)).transpose();
    Ok((session, Lane::ALL.iter().copied().filter_map(newest).collect::<Result<_>>()?))
}

/// What a wake says. It never holds a peer's text, which travels only where delivery is confirmed.
fn notice(about: Option<&Message>) -> Value {
    let (what, meta) = match about.map(|message| (message, message.sender(), message.channel())) {
        None => ("Messages from other agents wait".to_owned(), json!({"kind": "batch"})),
        Some((_, from, None)) => {
            (format!("A message from {from} waits"), json!({"kind": "dm", "from": from}))
        }
        Some((message, from, Some(channel))) => {
            let mut meta = json!({"kind": "channel", "from": from, "channel": channel});
            let mut noun = "post";
            if message.is_mention() {
                (noun, meta["mentioned"]) = ("mention", "true".into());
            }
            (format!("A {noun} from {from} in #{channel} waits"), meta)
        }
    };
    let content = format!("{what}. If no message is shown here, call the inbox tool.");
    json!({"content": content, "meta": meta})
}

async fn notify(client: &Peer<RoleServer>, params: Value) -> Handoff {
    let push = CustomNotification::new(format!("notifications/{CHANNEL_CAPABILITY}"), Some(params));
    let sent = client.send_notification(ServerNotification::CustomNotification(push));
    match tokio::time::timeout(PUSH_TIMEOUT, sent).await {
        Ok(Ok(())) => return Handoff::Delivered,
        Ok(Err(error)) => log(format_args!("a wake failed: {error}")),
        Err(_) => log("a wake failed: the client does not read"),
    }
    Handoff::Failed
}
