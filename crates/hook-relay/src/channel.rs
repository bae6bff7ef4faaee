//! Channels: who listens, in which lane a post reaches each of them, and what was posted.

use std::collections::{BTreeMap, VecDeque};

use hook_delivery::inbox::{Entry, Lane};
use serde::{Deserialize, Serialize};

use crate::message::{Content, Message, Name};
use crate::store::{Kind, Record};

/// A history keeps at most this many posts, and this many bytes of their texts.
const HISTORY_POSTS: usize = 50;
const HISTORY_BYTES: usize = 32 * 1024;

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
    /// Who gets a post. A mention also reaches a peer that has not joined.
    pub(crate) fn recipients(&self, mentions: &[Name]) -> Vec<(Name, Lane)> {
        let mut lanes: BTreeMap<&Name, Lane> =
            mentions.iter().map(|name| (name, Lane::Mention)).collect();
        for (member, listening) in &self.members {
            match listening {
                Listening::Normal => _ = lanes.entry(member).or_insert(Lane::Ambient),
                Listening::Quiet => _ = lanes.entry(member).or_insert(Lane::Quiet),
                Listening::Muted => _ = lanes.remove(member),
            }
        }
        lanes.into_iter().map(|(name, lane)| (name.clone(), lane)).collect()
    }
}

/// The latest posts of a channel.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct History {
    /// How many older ones were dropped.
    dropped: u64,
    posts: VecDeque<Content>,
}

impl Record for History {
    const KIND: Kind = Kind::History;
}

impl History {
    pub(crate) fn push(&mut self, post: &Content) {
        self.posts.push_back(post.clone());
        while self.posts.len() > HISTORY_POSTS || self.size() > HISTORY_BYTES {
            self.posts.pop_front();
            self.dropped += 1;
        }
    }

    fn size(&self) -> usize {
        self.posts.iter().map(|post| post.text.as_str().len()).sum()
    }

    pub(crate) fn into_messages(self, channel: &Name) -> Vec<Message> {
        let entries = (self.dropped + 1..).map(|id| Entry::new(Lane::Ambient, id));
        entries.zip(self.posts).map(|(at, post)| Message::new(channel.clone(), at, post)).collect()
    }
}
