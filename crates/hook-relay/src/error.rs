//! What can go wrong.

use crate::message::{MAX_NAME_LENGTH, MAX_TEXT_BYTES, Name};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// An error from a library below us, kept opaque so that it is no part of the API.
pub(crate) type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why the relay could not do what it was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is no name of a peer or a channel.
    #[error(
        "a name has 1 to {MAX_NAME_LENGTH} ASCII letters, digits, `-` and `_`, and starts with a \
         letter or a digit"
    )]
    #[non_exhaustive]
    BadName,
    /// The message is blank.
    #[error("the message is empty")]
    EmptyText,
    /// The message would not fit in one injection.
    #[error(
        "the message is too large: the limit is {MAX_TEXT_BYTES} bytes, and each line break counts \
         as 3; send the path of a file instead"
    )]
    #[non_exhaustive]
    TextTooLarge,
    /// Nobody would read a post to this channel.
    #[error("nobody else listens in #{channel}; peers enter it with `hook-relay join {channel}`")]
    #[non_exhaustive]
    NoListeners {
        /// The channel.
        channel: Name,
    },
    /// The text names no store.
    #[error("{reason}; a store is the path of a SQLite file, or a nats:// or tls:// URL")]
    #[non_exhaustive]
    BadLocation {
        /// What is wrong with it.
        reason: String,
    },
    /// The hook's input is not an event.
    #[error("the input is not a hook event: {reason}")]
    #[non_exhaustive]
    BadEvent {
        /// What is wrong with it.
        reason: String,
    },
    /// Other readers kept the inbox for longer than we could wait.
    #[error("the inbox of {peer} is busy; try again")]
    #[non_exhaustive]
    Busy {
        /// Whose inbox it is.
        peer: Name,
    },
    /// The AG-UI event stream cannot be written.
    #[error("cannot write the event stream: {cause}")]
    #[non_exhaustive]
    Events {
        /// What failed.
        cause: std::io::Error,
    },
    /// The store holds something that cannot be read, and the rest was delivered without it.
    #[error("{what}")]
    #[non_exhaustive]
    Damaged {
        /// What it is, and what became of it.
        what: String,
    },
    /// The store is down, damaged, or from a newer release.
    #[error("cannot use the store {location}: {cause}")]
    #[non_exhaustive]
    Store {
        /// The store, without credentials.
        location: String,
        /// What failed.
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
}
