//! Channels: who listens, and in which lane a post reaches each of them.

use std::collections::BTreeMap;

use hook_delivery::inbox::Lane;
use serde::{Deserialize, Serialize};

use crate::message::Name;
use crate::relay::Record;
use crate::store::Kind;

/// How a peer listens to a channel.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Listening {
    /// Posts arrive as the peer's attention mode says.
    #[default]
    Normal,
    /// Posts wait until the peer reads its inbox. Mentions arrive as usual.
    Quiet,
    /// Nothing arrives, not even a mention.
    Muted,
}

impl Listening {
    pub(crate) const ALL: &[Self] = &[Self::Normal, Self::Quiet, Self::Muted];

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Normal => "normal",
            Self::Quiet => "quiet",
            Self::Muted => "muted",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Channel {
    pub(crate) members: BTreeMap<Name, Listening>,
}

impl Record for Channel {
    const KIND: Kind = Kind::Channel;
}

impl Channel {
    /// Who gets a post by `sender`. A mention also reaches a peer that has not joined.
    pub(crate) fn recipients(&self, sender: &Name, mentions: &[Name]) -> Vec<(Name, Lane)> {
        let mut lanes: BTreeMap<&Name, Lane> =
            mentions.iter().map(|name| (name, Lane::Mention)).collect();
        for (member, listening) in &self.members {
            match listening {
                Listening::Normal => _ = lanes.entry(member).or_insert(Lane::Ambient),
                Listening::Quiet => _ = lanes.entry(member).or_insert(Lane::Quiet),
                Listening::Muted => _ = lanes.remove(member),
            }
        }
        lanes.remove(sender);
        lanes.into_iter().map(|(name, lane)| (name.clone(), lane)).collect()
    }
}
