//! One short name for a list of texts.

use sha2::{Digest as _, Sha256};

#[derive(Debug, Clone)]
pub(super) struct Digest(Sha256);

impl Digest {
    pub(super) fn new() -> Self {
        Self(Sha256::new())
    }

    pub(super) fn of(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
        let mut digest = Self::new();
        for part in parts {
            digest.add(part);
        }
        digest.finish()
    }

    pub(super) fn add(&mut self, part: impl AsRef<[u8]>) {
        // With its length, a part cannot run into the next.
        self.0.update(part.as_ref().len().to_le_bytes());
        self.0.update(part);
    }

    pub(super) fn finish(self) -> String {
        format!("{:x}", self.0.finalize())
    }
}
