//! What a session would be woken for, as the MCP server and the waiter both see it.

use std::collections::BTreeMap;
use std::time::Duration;

use hook_delivery::inbox::{Entry, Lane};

use crate::error::Result;
use crate::message::{Message, Name};
use crate::names::MARK;
use crate::relay::Relay;
use crate::roster::Roster;
use crate::store::{PAGE_LENGTH, Survey};

/// How often the inbox is looked at, and so how late a wake or a retry can be.
pub(crate) const POLL: Duration = Duration::from_millis(200);

/// A session's inbox at one time.
#[derive(Debug)]
pub(crate) struct Outlook {
    pub(crate) roster: Roster,
    pub(crate) address: Option<Name>,
    /// The newest message for the session in each lane of each mailbox that it reads.
    pub(crate) newest: Vec<Message>,
}

impl Outlook {
    /// The newest entry of each lane.
    pub(crate) fn entries(&self) -> Vec<Entry> {
        let mut ids = BTreeMap::new();
        for message in &self.newest {
            let id = ids.entry(message.lane).or_insert(message.id);
            *id = message.id.max(*id);
        }
        ids.into_iter().map(|(lane, id)| Entry::new(lane, id)).collect()
    }

    pub(crate) fn message(&self, entry: Option<Entry>) -> Option<&Message> {
        self.newest.iter().find(|message| Some(message.entry()) == entry)
    }
}

impl Relay {
    pub(crate) fn look(&self) -> Result<Outlook> {
        let (roster, survey) = (self.records.load::<Roster>(self.name())?, self.survey()?);
        let address = self.address(&roster);
        let mut mailboxes = roster.mailboxes(self.name(), address.as_ref(), &survey);
        mailboxes.extend(roster.roles_of(address.as_ref()).iter().map(Name::of_role));
        let mut newest = Vec::new();
        for mailbox in mailboxes {
            for &lane in Lane::ALL {
                if survey.depth(&mailbox, lane) > 0 {
                    newest.extend(self.newest_for(address.as_ref(), &mailbox, lane, &survey)?);
                }
            }
        }
        Ok(Outlook { roster, address, newest })
    }

    fn newest_for(
        &self,
        reader: Option<&Name>,
        mailbox: &Name,
        lane: Lane,
        survey: &Survey,
    ) -> Result<Option<Message>> {
        let newest = self.records.call(|store| store.newest(mailbox, lane))?;
        if newest.as_ref().is_some_and(|message| message.is_for(reader)) {
            return Ok(newest);
        }
        // The last is damaged or the reader's own, and another may wait before it.
        let mailboxes = std::slice::from_ref(mailbox);
        let page =
            self.records.call(|store| store.peek(survey, mailboxes, &[lane], 0, PAGE_LENGTH))?;
        Ok(page.messages.into_iter().rfind(|message| message.is_for(reader)))
    }
}

/// What a wake says. It never holds a peer's text, which travels only where delivery is confirmed.
pub(crate) fn notice(about: Option<&Message>) -> String {
    let what = match about.map(|message| (message, message.reply_to(), message.channel())) {
        None => "Messages from other agents wait".to_owned(),
        Some((_, from, None)) => format!("A message from {from} waits"),
        Some((message, from, Some(channel))) => {
            let noun = if message.is_mention() { "mention" } else { "post" };
            format!("A {noun} from {from} in #{channel} waits")
        }
    };
    format!("{MARK} {what}. If no message is shown here, call the inbox tool.]")
}
