//! Names, texts and messages. A value of these types is valid wherever it came from.

use std::fmt;
use std::str::FromStr;

use hook_delivery::inbox::{Entry, Lane, Ledger};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::{fingerprint, quoting};

pub(crate) const MAX_NAME_LENGTH: usize = 64;

/// How many hexadecimal digits tell the sessions of a name apart.
const SESSION_DIGITS: usize = 6;

/// The size of the largest text once it is quoted. It leaves room for the frame in one injection.
pub(crate) const MAX_TEXT_BYTES: usize = 9000;

/// The name of a peer or a channel: ASCII letters, digits, `-` and `_`. Letter case is ignored.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);

impl Name {
    /// The name, in lower case.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The address of the session of this name that its harness calls `id`.
    pub(crate) fn of_session(&self, id: &str) -> Self {
        let hash = fingerprint::of(format!("{id} {self}").as_bytes());
        let digits = format!("{:016x}", hash ^ (hash << 40));
        let room = MAX_NAME_LENGTH - SESSION_DIGITS - 1;
        Self(format!("{self:.room$}-{digits:.SESSION_DIGITS$}"))
    }

    /// The shared name, if this one has the form of a session's address.
    pub(crate) fn without_session(&self) -> Option<Self> {
        let (name, digits) = self.0.rsplit_once('-')?;
        let is_hash =
            digits.len() == SESSION_DIGITS && digits.chars().all(|c| c.is_ascii_hexdigit());
        if is_hash { name.parse().ok() } else { None }
    }

    /// The mailbox of the role of this name. No peer's name starts as it does.
    pub(crate) fn of_role(&self) -> Self {
        Self(format!("_role-{self}"))
    }

    /// The name for a copy of this name's record of `kind`.
    pub(crate) fn of_copy(&self, kind: &str, revision: u64) -> Self {
        Self(format!("{kind}-{self}-{revision}"))
    }
}

impl FromStr for Name {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let valid = name.len() <= MAX_NAME_LENGTH
            && name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
        if valid { Ok(Self(name.to_ascii_lowercase())) } else { Err(Error::BadName) }
    }
}

impl TryFrom<String> for Name {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        name.parse()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// What a peer wrote: not blank, and small enough for any injection.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Text(String);

impl Text {
    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Text {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        if text.len() > MAX_TEXT_BYTES || quoting::quote(&text).len() > MAX_TEXT_BYTES {
            Err(Error::TextTooLarge)
        } else if text.trim().is_empty() {
            Err(Error::EmptyText)
        } else {
            Ok(Self(text))
        }
    }
}

/// A message as its sender made it, and as a store keeps it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Content {
    pub(crate) from: Name,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) from_session: Option<Name>,
    pub(crate) channel: Option<Name>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) role: Option<Name>,
    pub(crate) text: Text,
    /// Seconds since the Unix epoch.
    pub(crate) sent_at: u64,
}

/// A message that waits in an inbox.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Message {
    #[serde(skip)]
    pub(crate) mailbox: Name,
    pub(crate) id: u64,
    #[serde(rename = "kind")]
    pub(crate) lane: Lane,
    #[serde(flatten)]
    pub(crate) content: Content,
    pub(crate) repeat: bool,
}

impl Message {
    pub(crate) fn new(mailbox: Name, entry: Entry, content: Content) -> Self {
        Self { mailbox, id: entry.id, lane: entry.lane, content, repeat: false }
    }

    /// Whether the session at `reader` may take it. It gets its own only if it named its address.
    pub(crate) fn is_for(&self, reader: Option<&Name>) -> bool {
        reader
            .is_none_or(|it| *it == self.mailbox || Some(it) != self.content.from_session.as_ref())
    }

    /// Marks the message as a repeat if `ledger` has surfaced it.
    pub(crate) fn labelled_by(self, ledger: &Ledger) -> Self {
        Self { repeat: ledger.was_surfaced(self.entry()), ..self }
    }

    pub(crate) fn entry(&self) -> Entry {
        Entry::new(self.lane, self.id)
    }

    /// A number that rises in the order of arrival. A repeat keeps it.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// The sender.
    pub fn sender(&self) -> &Name {
        &self.content.from
    }

    /// Where an answer goes: to the session that sent it if that is known, or else to the sender.
    pub fn reply_to(&self) -> &Name {
        self.content.from_session.as_ref().unwrap_or(&self.content.from)
    }

    /// The role that it was sent to, if any.
    pub fn role(&self) -> Option<&Name> {
        self.content.role.as_ref()
    }

    /// The channel that it was posted to, or `None` for a direct message.
    pub fn channel(&self) -> Option<&Name> {
        self.content.channel.as_ref()
    }

    /// The text, exactly as it was sent.
    pub fn text(&self) -> &str {
        self.content.text.as_str()
    }

    /// When it was sent, in seconds since the Unix epoch.
    pub fn sent_at(&self) -> u64 {
        self.content.sent_at
    }

    /// Whether it is a post that names its recipient.
    pub fn is_mention(&self) -> bool {
        self.lane == Lane::Mention
    }

    /// Whether it was surfaced before, so that the model may have read it.
    pub fn is_repeat(&self) -> bool {
        self.repeat
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_hold_frame_or_subject_syntax() {
        let too_long = "a".repeat(MAX_NAME_LENGTH + 1);
        for name in ["", "a b", "a]", "a\nb", "a.b", "*", ">", "-a", "#a", "../a", "é", &too_long]
        {
            assert!(name.parse::<Name>().is_err(), "{name:?}");
        }
        assert_eq!("Build-Bot_2".parse::<Name>().unwrap().as_str(), "build-bot_2");
    }

    #[test]
    fn a_text_is_measured_as_it_is_quoted() {
        assert!(Text::try_from("a".repeat(MAX_TEXT_BYTES)).is_ok());
        for text in ["a".repeat(MAX_TEXT_BYTES + 1), "a\n".repeat(MAX_TEXT_BYTES / 2)] {
            assert!(matches!(Text::try_from(text), Err(Error::TextTooLarge)));
        }
    }
}
