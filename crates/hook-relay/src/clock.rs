//! The clock that the relay's processes share.

use std::time::{Duration, SystemTime};

/// The time since the Unix epoch.
pub(crate) fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
