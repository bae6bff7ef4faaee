//! What a command printed.

use std::borrow::Cow;
use std::fmt;

/// What a command printed on one stream, up to the cap.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Output {
    pub(crate) kept: Vec<u8>,
    pub(crate) dropped: u64,
}

impl Output {
    /// What was kept.
    pub fn bytes(&self) -> &[u8] {
        &self.kept
    }

    /// What was kept, with invalid UTF-8 replaced by U+FFFD.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.kept)
    }

    /// The number of bytes past the cap.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    /// Whether the command printed more than the cap.
    pub fn is_truncated(&self) -> bool {
        self.dropped > 0
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Output")
            .field("text", &self.text())
            .field("dropped", &self.dropped)
            .finish_non_exhaustive()
    }
}
