//! Drives the wake policy: watches the inbox, and pushes when a wake is due.

use std::time::{Duration, Instant};

use hook_delivery::inbox::Handoff;
use hook_delivery::wake::WakePolicy;
use rmcp::model::{CustomNotification, ServerNotification};
use rmcp::{Peer, RoleServer};
use serde_json::{Value, json};

use super::{CHANNEL_CAPABILITY, blocking};
use crate::log;
use crate::message::Message;
use crate::relay::Relay;
use crate::waking::{POLL, notice};

/// A push that a full pipe holds up for this long has failed.
const PUSH_TIMEOUT: Duration = Duration::from_secs(5);

/// Wakes `client`, whose handshake is complete, for as long as the runtime lives.
pub(super) async fn run(relay: Relay, client: Peer<RoleServer>) {
    let epoch = Instant::now();
    let mut policy = WakePolicy::default();
    policy.set_channel_active(true);
    let mut store_is_down = false;
    let mut generation = relay.records.generation();
    loop {
        match blocking(&relay, Relay::look).await {
            Ok(outlook) => {
                let known = std::mem::replace(&mut generation, relay.records.generation());
                if std::mem::take(&mut store_is_down) || known != generation {
                    policy.reconcile();
                }
                policy.observe(outlook.roster.state(outlook.address.as_ref()), outlook.entries());
                if let Some(push) = policy.poll_push(epoch.elapsed()) {
                    let about = outlook.message(push.about());
                    let params = json!({"content": notice(about), "meta": meta(about)});
                    policy.on_push(&push, notify(&client, params).await, epoch.elapsed());
                }
            }
            Err(error) if !std::mem::replace(&mut store_is_down, true) => log(error),
            Err(_) => {}
        }
        tokio::time::sleep(POLL).await;
    }
}

/// What a wake is about, for a program to read.
fn meta(about: Option<&Message>) -> Value {
    let Some(message) = about else { return json!({"kind": "batch"}) };
    let from = message.sender();
    let mut meta = match (message.channel(), message.role()) {
        (Some(channel), _) => json!({"kind": "channel", "from": from, "channel": channel}),
        (None, Some(role)) => json!({"kind": "anycast", "from": from, "to_role": role}),
        (None, None) => json!({"kind": "dm", "from": from}),
    };
    if message.is_mention() {
        meta["mentioned"] = "true".into();
    }
    meta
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
