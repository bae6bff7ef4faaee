//! The tools that the model calls.

use hook_delivery::inbox::Handoff;
use hook_delivery::wake::Attention;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::RequestId;
use rmcp::service::RequestContext;
use rmcp::{RoleServer, tool, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Server, blocking};
use crate::channel::Listening;
use crate::exchange::{Scope, Surfaced};
use crate::frame;
use crate::message::Name;
use crate::relay::Relay;

type Answer = Result<String, String>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SendInput {
    /// The peer to write to. Give this or `channel`.
    to: Option<String>,
    /// The channel to post to. Give this or `to`.
    channel: Option<String>,
    /// The peers whose attention a post needs.
    #[serde(default)]
    mentions: Vec<String>,
    /// The message, of at most 9,000 bytes.
    text: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct InboxInput {
    /// Leave the messages queued.
    #[serde(default)]
    peek: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AttentionInput {
    #[schemars(with = "String", extend("enum" = Attention::ALL))]
    mode: Attention,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct JoinInput {
    channel: String,
    /// `quiet`: posts without a mention wait until you call `inbox`. `muted`: nothing arrives.
    #[serde(default)]
    #[schemars(with = "String", extend("enum" = Listening::ALL))]
    mode: Listening,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LeaveInput {
    channel: String,
}

fn name(field: &str, text: &str) -> Result<Name, String> {
    text.parse().map_err(|error| format!("`{field}`: {error}"))
}

/// What the sender of a message is told.
fn receipt(relay: &Relay, recipients: &[Name]) -> String {
    let listed =
        |names: Vec<&Name>| names.into_iter().map(Name::as_str).collect::<Vec<_>>().join(", ");
    let queued = format!("Queued for {}.", listed(recipients.iter().collect()));
    match relay.never_seen(recipients) {
        unseen if unseen.is_empty() => queued,
        unseen => format!("{queued} No session has run as {} yet; see `peers`.", listed(unseen)),
    }
}

#[tool_router(vis = "pub(super)")]
impl Server {
    /// Send a message to another agent, or post to a channel. It stays queued until they read it.
    #[tool]
    async fn send(&self, Parameters(input): Parameters<SendInput>) -> Answer {
        let SendInput { to, channel, mentions, text } = input;
        let recipients = match (to, channel) {
            (Some(to), None) if mentions.is_empty() => {
                let to = name("to", &to)?;
                blocking(&self.relay, move |relay| relay.send(&to, &text).map(|()| vec![to]))
                    .await?
            }
            (None, Some(channel)) => {
                let channel = name("channel", &channel)?;
                let mentions = mentions.iter().map(|peer| name("mentions", peer));
                let mentions = mentions.collect::<Result<Vec<_>, _>>()?;
                blocking(&self.relay, move |relay| relay.post(&channel, &mentions, &text)).await?
            }
            _ => return Err("give either `to`, or `channel` and any `mentions`".to_owned()),
        };
        blocking(&self.relay, move |relay| Ok(receipt(relay, &recipients))).await
    }

    /// Read your oldest messages, those that your attention mode holds back included.
    #[tool]
    async fn inbox(
        &self,
        Parameters(input): Parameters<InboxInput>,
        context: RequestContext<RoleServer>,
    ) -> Answer {
        let text = if input.peek { self.peek().await? } else { self.take(context.id).await? };
        Ok(text.unwrap_or_else(|| frame::NO_MESSAGES.to_owned()))
    }

    /// List the agents on the relay, and what each is doing.
    #[tool(annotations(read_only_hint = true))]
    async fn peers(&self) -> Answer {
        let peers = blocking(&self.relay, Relay::peers).await?;
        serde_json::to_string(&peers).map_err(|error| error.to_string())
    }

    /// Set how much channel posts disturb you. `open`: they wake you. `dnd`: they wait for your
    /// next turn, and mentions wake you. `focus`: they wait until you call `inbox`, and a mention
    /// wakes you once. Direct messages always arrive.
    #[tool]
    async fn set_attention(&self, Parameters(input): Parameters<AttentionInput>) -> Answer {
        blocking(&self.relay, move |relay| relay.set_attention(input.mode)).await?;
        Ok(format!("Attention is {}.", input.mode.as_str()))
    }

    /// Join a channel, or change how you listen to it.
    #[tool]
    async fn join(&self, Parameters(input): Parameters<JoinInput>) -> Answer {
        let channel = name("channel", &input.channel)?;
        blocking(&self.relay, move |relay| relay.join(&channel, input.mode)).await?;
        Ok("Joined.".to_owned())
    }

    /// Leave a channel.
    #[tool]
    async fn leave(&self, Parameters(input): Parameters<LeaveInput>) -> Answer {
        let channel = name("channel", &input.channel)?;
        let was_member = blocking(&self.relay, move |relay| relay.leave(&channel)).await?;
        Ok(if was_member { "Left." } else { "You were not in that channel." }.to_owned())
    }
}

impl Server {
    /// Surfaces a batch, which is committed once the response to `request` has been written.
    async fn take(&self, request: RequestId) -> Result<Option<String>, String> {
        let surfaced = blocking(&self.relay, |relay| relay.surface(Scope::Everything)).await?;
        Ok(surfaced.map(|Surfaced { batch, text }| {
            self.unsettled.insert(request, batch);
            text
        }))
    }

    /// Surfaces a batch and leaves it queued, so that it is marked as a repeat when it comes again.
    async fn peek(&self) -> Result<Option<String>, String> {
        blocking(&self.relay, |relay| {
            let Some(Surfaced { batch, text }) = relay.surface(Scope::Everything)? else {
                return Ok(None);
            };
            relay.settle(&batch, Handoff::Failed)?;
            Ok(Some(text))
        })
        .await
    }
}
