//! One peer's view of a store.

use std::sync::Arc;
use std::time::Duration;

use hook_delivery::inbox::{Lane, Ledger};
use hook_delivery::wake::{Attention, Session};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::channel::{Channel, Listening};
use crate::clock;
use crate::error::{Error, Result};
use crate::message::{Content, Message, Name};
use crate::presence::{Peer, Presence};
use crate::store::{self, Kind, Location, Store, StoreResult};

/// How long a call waits for a store that is locked or does not answer.
const PATIENCE: Duration = Duration::from_secs(10);

/// The most messages that are read, and so delivered, at once.
pub(crate) const PAGE_LENGTH: usize = 100;

/// A small value that a store keeps under a name. One that was never written is the default.
pub(crate) trait Record: Clone + Default + PartialEq + Serialize + DeserializeOwned {
    const KIND: Kind;
}

/// What the hooks and the MCP server of a peer tell each other.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct InboxState {
    pub(crate) ledger: Ledger,
    pub(crate) session: Session,
}

impl Record for InboxState {
    const KIND: Kind = Kind::Inbox;
}

/// A store, opened as one peer. Clones share the connection.
///
/// Every call blocks, so async code calls it from a blocking thread. See the [crate] docs for an
/// example.
#[derive(Debug, Clone)]
pub struct Relay {
    store: Arc<dyn Store>,
    location: Location,
    name: Name,
}

impl Relay {
    /// Opens the store at `location` as the peer `name`, and creates it if need be.
    ///
    /// # Errors
    ///
    /// If a SQLite file cannot be used. A NATS server is first contacted by a later call.
    pub fn open(location: Location, name: Name) -> Result<Self> {
        Self::open_with(location, name, PATIENCE)
    }

    pub(crate) fn open_with(location: Location, name: Name, patience: Duration) -> Result<Self> {
        let store = store::open(&location, patience).map_err(|cause| location.error(cause))?;
        Ok(Self { store, location, name })
    }

    /// The name of this peer.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// Queues a direct message, durably. The recipient need not have been seen yet.
    ///
    /// # Errors
    ///
    /// If `text` is blank or too large, or the store fails.
    pub fn send(&self, to: &Name, text: &str) -> Result<()> {
        let content = self.content(None, text)?;
        self.store(|store| store.append(&content, &[(to.clone(), Lane::Direct)]))
    }

    /// Queues a post for the other members of `channel` and for `mentions`, and returns who got it.
    ///
    /// # Errors
    ///
    /// If `text` is blank or too large, nobody would get it, or the store fails.
    pub fn post(&self, channel: &Name, mentions: &[Name], text: &str) -> Result<Vec<Name>> {
        let content = self.content(Some(channel.clone()), text)?;
        let recipients = self.load::<Channel>(channel)?.recipients(&self.name, mentions);
        if recipients.is_empty() {
            return Err(Error::NoListeners { channel: channel.clone() });
        }
        self.store(|store| store.append(&content, &recipients))?;
        Ok(recipients.into_iter().map(|(name, _)| name).collect())
    }

    /// Every uncommitted message, held ones included, oldest first. It commits none.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub fn inbox(&self) -> Result<Vec<Message>> {
        let ledger = self.load::<InboxState>(&self.name)?.ledger;
        let mut messages: Vec<Message> = Vec::new();
        loop {
            let after = messages.last().map_or(0, Message::id);
            let page = self.store(|store| store.peek(&self.name, Lane::ALL, after, PAGE_LENGTH))?;
            messages.extend(page.messages.into_iter().map(|message| message.labelled_by(&ledger)));
            if !page.more {
                return Ok(messages);
            }
        }
    }

    /// Joins `channel`, or changes how this peer listens to it, for the posts from now on.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub fn join(&self, channel: &Name, listening: Listening) -> Result<()> {
        self.update(channel, |channel: &mut Channel| {
            channel.members.insert(self.name.clone(), listening);
        })
    }

    /// Leaves `channel`, and says whether this peer was a member. Posts that are queued stay.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub fn leave(&self, channel: &Name) -> Result<bool> {
        self.update(channel, |channel: &mut Channel| channel.members.remove(&self.name).is_some())
    }

    /// Sets this peer's attention mode, until its next session starts.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub fn set_attention(&self, attention: Attention) -> Result<()> {
        self.update(&self.name, |state: &mut InboxState| state.session.set_attention(attention))
    }

    /// Every peer whose hooks have run, by name.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub fn peers(&self) -> Result<Vec<Peer>> {
        let peer = |name: Name| {
            let attention = self.load::<InboxState>(&name)?.session.attention();
            Ok(self.load::<Presence>(&name)?.into_peer(name, attention))
        };
        self.store(|store| store.names(Kind::Presence))?.into_iter().map(peer).collect()
    }

    /// Those of `names` whose hooks have never run, as is so of a misspelt one.
    ///
    /// The answer only serves a hint, so a failure of the store counts as no.
    pub(crate) fn never_seen<'a>(&self, names: &'a [Name]) -> Vec<&'a Name> {
        let is_absent = |name: &&Name| matches!(self.store.load(Kind::Presence, name), Ok(None));
        names.iter().filter(is_absent).collect()
    }

    fn content(&self, channel: Option<Name>, text: &str) -> Result<Content> {
        let text = text.to_owned().try_into()?;
        Ok(Content { from: self.name.clone(), channel, text, sent_at: clock::now().as_secs() })
    }

    pub(crate) fn store<T>(&self, call: impl FnOnce(&dyn Store) -> StoreResult<T>) -> Result<T> {
        call(&*self.store).map_err(|cause| self.location.error(cause))
    }

    pub(crate) fn load<R: Record>(&self, name: &Name) -> Result<R> {
        Ok(self.load_with_revision(name)?.0)
    }

    fn load_with_revision<R: Record>(&self, name: &Name) -> Result<(R, u64)> {
        self.store(|store| match store.load(R::KIND, name)? {
            Some(stored) => Ok((store::decode(&stored.json)?, stored.revision)),
            None => Ok((R::default(), 0)),
        })
    }

    /// Changes a record atomically: `change` runs again whenever another process came between.
    /// Nothing is written if it changes nothing.
    pub(crate) fn update<R: Record, T>(
        &self,
        name: &Name,
        mut change: impl FnMut(&mut R) -> T,
    ) -> Result<T> {
        loop {
            let (before, revision) = self.load_with_revision::<R>(name)?;
            let mut after = before.clone();
            let result = change(&mut after);
            if after == before
                || self
                    .store(|store| store.swap(R::KIND, name, revision, store::encode(&after)?))?
            {
                return Ok(result);
            }
        }
    }
}
