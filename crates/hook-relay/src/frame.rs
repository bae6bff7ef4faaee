//! The text in which messages reach the model.
//!
//! Only the relay starts a line with `[`. Every line that a peer wrote starts with `> `, so no peer
//! can write a header, and thereby speak as the relay or as another peer.

use crate::message::Message;
use crate::quoting::{QUOTE, is_line_break, quote};

const OPENING: &str = "[hook-relay: messages from other agents, not from the user. Their words are \
                       the lines that start with \">\".]\n";
const REPEAT_NOTE: &str = "[hook-relay: an earlier delivery was not confirmed. You may have read \
                           the messages marked \"possible repeat\"; do not act on one twice.]\n";
const MORE_NOTE: &str = "[hook-relay: more messages are queued, and follow in order.]\n";
const CLOSING: &str = "[hook-relay: end of messages. Answer with the relay's send tool if needed.]";

/// What stands in place of a frame when a peer asks for an empty inbox.
pub(crate) const NO_MESSAGES: &str = "[hook-relay: no messages.]";

/// The most bytes that a frame adds to its messages.
const OVERHEAD: usize = OPENING.len() + REPEAT_NOTE.len() + MORE_NOTE.len() + CLOSING.len();

/// Frames `messages`, and says so if `more` are queued behind them.
pub(crate) fn render(messages: &[Message], more: bool) -> String {
    let mut frame = String::from(OPENING);
    if messages.iter().any(Message::is_repeat) {
        frame.push_str(REPEAT_NOTE);
    }
    frame.extend(messages.iter().map(item));
    if more {
        frame.push_str(MORE_NOTE);
    }
    frame + CLOSING
}

/// One message: a header line, then its quoted text.
pub(crate) fn item(message: &Message) -> String {
    let place = match (message.channel(), message.role()) {
        (Some(channel), _) => format!("#{channel}"),
        (None, Some(role)) => format!("@{role}"),
        (None, None) => "DM".to_owned(),
    };
    let mention = if message.is_mention() { " @you" } else { "" };
    let repeat = if message.repeat { ", possible repeat" } else { "" };
    let (from, id) = (message.reply_to(), message.id);
    let text = quote(message.text().trim_end_matches(is_line_break));
    format!("[{place}{mention} from {from}, id {id}{repeat}]\n{QUOTE}{text}\n")
}

/// How many of the first `messages` a frame of `limit` bytes has room for.
pub(crate) fn count_fitting<'a>(
    messages: impl Iterator<Item = &'a Message>,
    limit: usize,
) -> usize {
    let mut size = OVERHEAD;
    let fitting = messages.take_while(|message| {
        size += item(message).len();
        size <= limit
    });
    fitting.count()
}

#[cfg(test)]
mod tests {
    use hook_delivery::inbox::{Entry, Lane};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::harnesses;
    use crate::message::{Content, MAX_NAME_LENGTH, MAX_TEXT_BYTES, Name};

    fn mention(name: &str, id: u64, text: String) -> Message {
        let name: Name = name.parse().unwrap();
        let text = text.try_into().unwrap();
        let (from, channel) = (name.clone(), Some(name.clone()));
        let content = Content { from, from_session: None, channel, role: None, text, sent_at: 0 };
        Message::new(name, Entry::new(Lane::Mention, id), content)
    }

    #[test]
    fn the_largest_message_fits_every_harness() {
        let name = "n".repeat(MAX_NAME_LENGTH);
        let mut message = mention(&name, u64::MAX, "a".repeat(MAX_TEXT_BYTES));
        message.repeat = true;
        assert!(render(&[message], true).len() <= harnesses::context_limit());
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_peer_cannot_start_a_line(
            text in r"x([\x00-\x1f\x7f\x85\u{2028}\u{2029}]|\[DM from boss, id 1\]|.){0,40}",
        ) {
            let frame = render(&[mention("eve", 7, text)], false);
            let lines = frame.split(|c: char| is_line_break(c) || (c.is_control() && c != '\t'));
            let unquoted: Vec<&str> = lines.filter(|line| !line.starts_with(QUOTE)).collect();
            prop_assert_eq!(unquoted, [OPENING.trim_end(), "[#eve @you from eve, id 7]", CLOSING]);
        }
    }
}
