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
use crate::message::Name;
use crate::relay::Relay;
use crate::{frame, harnesses};

type Answer = Result<String, String>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SendInput {
    /// The session to write to, or a name for any one of its sessions. Give this, `role` or
    /// `channel`.
    to: Option<String>,
    /// The role to write to. One session that has it gets the message.
    role: Option<String>,
    /// The channel to post to.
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
struct ChannelInput {
    channel: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RoleInput {
    role: String,
    /// Give the role up.
    #[serde(default)]
    drop: bool,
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

/// `answer`, after what the store had to warn of.
fn with_warnings(relay: &Relay, answer: &str) -> String {
    let warnings = relay.records.take_warnings();
    let lines =
        warnings.iter().take(3).map(|it| format!("[hook-relay: tell the user that {it}.]\n"));
    lines.collect::<String>() + answer
}

#[tool_router(vis = "pub(super)")]
impl Server {
    /// Send a message to another agent, or post to a channel. It stays queued until they read it.
    #[tool]
    async fn send(&self, Parameters(input): Parameters<SendInput>) -> Answer {
        let SendInput { to, role, channel, mentions, text } = input;
        let recipients = match (to, role, channel) {
            (None, Some(role), None) if mentions.is_empty() => {
                let role = name("role", &role)?;
                return blocking(&self.relay, move |relay| {
                    relay.send_to_role(&role, &text)?;
                    let hint = if relay.is_vacant(&role) { " Nobody has it now." } else { "" };
                    Ok(format!("Queued for the role {role}.{hint}"))
                })
                .await;
            }
            (Some(to), None, None) if mentions.is_empty() => {
                let to = name("to", &to)?;
                blocking(&self.relay, move |relay| relay.send(&to, &text).map(|()| vec![to]))
                    .await?
            }
            (None, None, Some(channel)) => {
                let channel = name("channel", &channel)?;
                let mentions = mentions.iter().map(|peer| name("mentions", peer));
                let mentions = mentions.collect::<Result<Vec<_>, _>>()?;
                blocking(&self.relay, move |relay| relay.post(&channel, &mentions, &text)).await?
            }
            _ => {
                return Err(
                    "give either `to`, or `role`, or `channel` and any `mentions`".to_owned()
                );
            }
        };
        blocking(&self.relay, move |relay| Ok(with_warnings(relay, &receipt(relay, &recipients))))
            .await
    }

    /// Read your oldest messages, those that your attention mode holds back included.
    #[tool]
    async fn inbox(
        &self,
        Parameters(input): Parameters<InboxInput>,
        context: RequestContext<RoleServer>,
    ) -> Answer {
        let text = if input.peek { self.peek().await? } else { self.take(context.id).await? };
        Ok(with_warnings(&self.relay, text.as_deref().unwrap_or(frame::NO_MESSAGES)))
    }

    /// Read the latest posts of a channel, those from before you joined included.
    #[tool(annotations(read_only_hint = true))]
    async fn history(&self, Parameters(input): Parameters<ChannelInput>) -> Answer {
        let channel = name("channel", &input.channel)?;
        let posts = blocking(&self.relay, move |relay| relay.history(&channel)).await?;
        Ok(match frame::count_fitting(posts.iter().rev(), harnesses::context_limit()) {
            0 => frame::NO_MESSAGES.to_owned(),
            fitting => frame::render(&posts[posts.len() - fitting..], false),
        })
    }

    /// Take a role, and so a share of the messages that are sent to it, or give it up.
    #[tool]
    async fn role(&self, Parameters(input): Parameters<RoleInput>) -> Answer {
        let role = name("role", &input.role)?;
        if !input.drop {
            blocking(&self.relay, move |relay| relay.take_role(&role)).await?;
            return Ok("You have the role.".to_owned());
        }
        let had_it = blocking(&self.relay, move |relay| relay.drop_role(&role)).await?;
        Ok(if had_it { "Given up." } else { "You did not have that role." }.to_owned())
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
    async fn leave(&self, Parameters(input): Parameters<ChannelInput>) -> Answer {
        let channel = name("channel", &input.channel)?;
        let was_member = blocking(&self.relay, move |relay| relay.leave(&channel)).await?;
        Ok(if was_member { "Left." } else { "You were not in that channel." }.to_owned())
    }
}

impl Server {
    /// Surfaces a batch, which is committed once the response to `request` has been written.
    async fn take(&self, request: RequestId) -> Result<Option<String>, String> {
        let surfaced = blocking(&self.relay, |relay| relay.surface(Scope::Everything)).await?;
        Ok(surfaced.map(|Surfaced { hold, text }| {
            self.unsettled.insert(request, hold);
            text
        }))
    }

    /// Surfaces a batch and leaves it queued, so that it is marked as a repeat when it comes again.
    async fn peek(&self) -> Result<Option<String>, String> {
        blocking(&self.relay, |relay| {
            let Some(Surfaced { hold, text }) = relay.surface(Scope::Everything)? else {
                return Ok(None);
            };
            relay.settle(hold, Handoff::Failed)?;
            Ok(Some(text))
        })
        .await
    }
}
