//! One peer's view of a store.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use hook_delivery::inbox::Lane;
use hook_delivery::wake::Attention;

use crate::channel::{Channel, History, Listening};
use crate::clock;
use crate::error::{Error, Result};
use crate::message::{Content, Message, Name};
use crate::presence::{Peer, Presence};
use crate::records::Records;
use crate::roster::{Caller, Roster};
use crate::store::{Kind, Location, PAGE_LENGTH, Survey};

/// How long a call waits for a store that is locked or does not answer.
const PATIENCE: Duration = Duration::from_secs(10);

/// Which of its name's sessions a relay acts for.
#[derive(Debug, Clone)]
enum Acting {
    Name,
    Session(Name),
    /// It is looked up at each call, since a server may start before its session or outlive it.
    Caller(Arc<Caller>),
}

/// A store, opened as one peer. Clones share the connection.
///
/// Every call blocks, so async code calls it from a blocking thread. See the [crate] docs for an
/// example.
#[derive(Debug, Clone)]
pub struct Relay {
    pub(crate) records: Records,
    name: Name,
    acting: Acting,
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
        Ok(Self { records: Records::open(location, patience)?, name, acting: Acting::Name })
    }

    /// Acts for the session at `address`.
    pub(crate) fn in_session(&self, address: Option<Name>) -> Self {
        Self { acting: address.map_or(Acting::Name, Acting::Session), ..self.clone() }
    }

    /// Acts for the session whose address this relay is named by, or else for any that started
    /// this process.
    pub(crate) fn for_caller(self) -> Self {
        if !matches!(self.acting, Acting::Name) {
            return self;
        }
        if let Some(name) = self.name.without_session()
            && let Ok(roster) = self.records.load::<Roster>(&name)
            && roster.sessions.contains_key(&self.name)
        {
            return Self { records: self.records, name, acting: Acting::Session(self.name) };
        }
        Self { acting: Acting::Caller(Arc::new(Caller::of_this_process())), ..self }
    }

    /// The address of this relay's session, given the `roster` of its name.
    pub(crate) fn address(&self, roster: &Roster) -> Option<Name> {
        match &self.acting {
            Acting::Name => None,
            Acting::Session(address) => Some(address.clone()),
            Acting::Caller(caller) => roster.session_of(caller),
        }
    }

    /// The name of this peer, which its sessions share.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// Queues a direct message, durably, for the session at the address `to`, or for any one
    /// session of that name. The recipient need not have been seen yet.
    ///
    /// # Errors
    ///
    /// If `text` is blank or too large, or the store fails.
    pub fn send(&self, to: &Name, text: &str) -> Result<()> {
        let content = self.content(text)?;
        self.records.call(|store| store.append(&content, &[(to.clone(), Lane::Direct)]))
    }

    /// Queues a message, durably, for whichever holder of `role` reads it first.
    ///
    /// # Errors
    ///
    /// If `text` is blank or too large, or the store fails.
    pub fn send_to_role(&self, role: &Name, text: &str) -> Result<()> {
        let content = Content { role: Some(role.clone()), ..self.content(text)? };
        self.records.call(|store| store.append(&content, &[(role.of_role(), Lane::Direct)]))
    }

    /// Queues a post for the other members of `channel` and for `mentions`, and returns who got it.
    /// Of a member that has several live sessions, each gets it.
    ///
    /// # Errors
    ///
    /// If `text` is blank or too large, nobody would get it, or the store fails.
    pub fn post(&self, channel: &Name, mentions: &[Name], text: &str) -> Result<Vec<Name>> {
        let content = Content { channel: Some(channel.clone()), ..self.content(text)? };
        let recipients = self.audience(channel, mentions, content.from_session.as_ref())?;
        if recipients.is_empty() {
            return Err(Error::NoListeners { channel: channel.clone() });
        }
        self.records.call(|store| store.append(&content, &recipients))?;
        // The post is queued, so an error would only make its sender repeat it.
        let kept = self.records.update(channel, |history: &mut History| history.push(&content));
        if kept.is_err() {
            self.records.warn(format_args!("did not take the post into the history of #{channel}"));
        }
        Ok(recipients.into_iter().map(|(name, _)| name).collect())
    }

    /// The mailboxes that get a post, which are never those of its sender.
    fn audience(
        &self,
        channel: &Name,
        mentions: &[Name],
        sender: Option<&Name>,
    ) -> Result<Vec<(Name, Lane)>> {
        let mut audience = BTreeMap::new();
        for (name, lane) in self.records.load::<Channel>(channel)?.recipients(mentions) {
            let roster = self.records.load::<Roster>(&name)?;
            let mut mailboxes: Vec<Name> = roster.live().map(|(it, _)| it.clone()).collect();
            if name == self.name {
                if sender.is_none() {
                    continue;
                }
            } else if mailboxes.len() < 2 && !mailboxes.iter().any(|it| mentions.contains(it)) {
                mailboxes = vec![name];
            }
            for mailbox in mailboxes {
                let lane = if mentions.contains(&mailbox) { Lane::Mention } else { lane };
                if Some(&mailbox) != sender {
                    audience.entry(mailbox).or_insert(lane);
                }
            }
        }
        Ok(audience.into_iter().collect())
    }

    /// The latest posts of `channel`, oldest first, whoever was a member then. Their ids count the
    /// posts of the channel.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub fn history(&self, channel: &Name) -> Result<Vec<Message>> {
        Ok(self.records.load::<History>(channel)?.into_messages(channel))
    }

    /// Every uncommitted message, held ones included, oldest first. It commits none.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub fn inbox(&self) -> Result<Vec<Message>> {
        let (roster, survey) = (self.records.load::<Roster>(&self.name)?, self.survey()?);
        let address = self.address(&roster);
        let mailboxes = match &address {
            Some(address) => roster.mailboxes(&self.name, Some(address), &survey),
            None => roster.sessions.keys().chain([&self.name]).cloned().collect(),
        };
        let mut messages = self.queued(&roster, &mailboxes, &survey)?;
        for role in roster.roles_of(address.as_ref()) {
            let mailbox = role.of_role();
            messages.extend(self.queued(&self.records.load(&mailbox)?, &[mailbox], &survey)?);
        }
        messages.retain(|message| message.is_for(address.as_ref()));
        messages.sort_by_key(Message::id);
        Ok(messages)
    }

    fn queued(&self, roster: &Roster, mailboxes: &[Name], survey: &Survey) -> Result<Vec<Message>> {
        let (mut messages, mut after) = (Vec::new(), 0);
        loop {
            let page = self
                .records
                .call(|store| store.peek(survey, mailboxes, Lane::ALL, after, PAGE_LENGTH))?;
            for damaged in &page.damaged {
                self.records.warn(format_args!("has {damaged}, which the next hook sets aside"));
            }
            after = page.last;
            for message in page.messages {
                let ledger = roster.ledger(&message.mailbox);
                messages.push(message.labelled_by(ledger));
            }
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
        self.records.update(channel, |channel: &mut Channel| {
            channel.members.insert(self.name.clone(), listening);
        })
    }

    /// Leaves `channel`, and says whether this peer was a member. Posts that are queued stay.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub fn leave(&self, channel: &Name) -> Result<bool> {
        self.records
            .update(channel, |channel: &mut Channel| channel.members.remove(&self.name).is_some())
    }

    /// Takes `role`, and so a share of the messages to it, those that wait already included.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub fn take_role(&self, role: &Name) -> Result<()> {
        self.records.update(&self.name, |roster: &mut Roster| {
            match self.address(roster).and_then(|address| roster.sessions.get_mut(&address)) {
                Some(member) => member.roles.insert(role.clone()),
                None => roster.roles.insert(role.clone()),
            };
        })
    }

    /// Gives up `role`, and says whether this peer had it.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub fn drop_role(&self, role: &Name) -> Result<bool> {
        self.records.update(&self.name, |roster: &mut Roster| {
            let own = self.address(roster);
            let shared = roster.roles.remove(role);
            let mut had = shared;
            for (address, member) in &mut roster.sessions {
                if own.as_ref().is_none_or(|own| own == address) {
                    had |= member.roles.remove(role);
                } else if shared {
                    member.roles.insert(role.clone());
                }
            }
            had
        })
    }

    /// Sets the attention mode of this peer's sessions. A new session starts with it open.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub fn set_attention(&self, attention: Attention) -> Result<()> {
        self.records.update(&self.name, |roster: &mut Roster| {
            roster.set_attention(self.address(roster).as_ref(), attention);
        })
    }

    /// Every live session, and once each name that has none, by name.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub fn peers(&self) -> Result<Vec<Peer>> {
        let mut peers = Vec::new();
        for name in self.records.call(|store| store.names(Kind::Presence))? {
            let (presence, roster) = self.records.both(
                || self.records.load::<Presence>(&name),
                || self.records.load::<Roster>(&name),
            );
            let roster = roster?;
            let own = if name == self.name { self.address(&roster) } else { None };
            peers.extend(presence?.into_peers(&name, &roster, own.as_ref()));
        }
        Ok(peers)
    }

    /// Those of `names` that no session has had, as is so of a misspelt one.
    ///
    /// The answer only serves a hint, so a failure of the store counts as no.
    pub(crate) fn never_seen<'a>(&self, names: &'a [Name]) -> Vec<&'a Name> {
        names.iter().filter(|name| matches!(self.has_seen(name), Ok(false))).collect()
    }

    fn has_seen(&self, name: &Name) -> Result<bool> {
        if let Some(shared) = name.without_session()
            && self.records.load::<Roster>(&shared)?.sessions.contains_key(name)
        {
            return Ok(true);
        }
        Ok(self.records.call(|store| store.load(Kind::Presence, name))?.is_some())
    }

    /// Whether no other live peer has `role`. As above, a failure of the store counts as no.
    pub(crate) fn is_vacant(&self, role: &Name) -> bool {
        self.peers().is_ok_and(|peers| !peers.iter().any(|peer| peer.could_serve(role)))
    }

    pub(crate) fn survey(&self) -> Result<Survey> {
        self.records.call(|store| store.survey())
    }

    fn content(&self, text: &str) -> Result<Content> {
        let text = text.to_owned().try_into()?;
        let from_session = match &self.acting {
            Acting::Name => None,
            _ => self.address(&self.records.load(&self.name)?),
        };
        let (from, sent_at) = (self.name.clone(), clock::now().as_secs());
        Ok(Content { from, from_session, channel: None, role: None, text, sent_at })
    }
}
