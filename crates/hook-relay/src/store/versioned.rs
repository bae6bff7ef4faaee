//! The encoding of messages and records: JSON inside an envelope that states its version.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::error::Cause;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    version: u32,
    data: T,
}

pub(crate) fn encode(data: &impl Serialize) -> Result<String, Cause> {
    Ok(serde_json::to_string(&Envelope { version: VERSION, data })?)
}

/// The data in `json`, or `None` if it is damaged. A newer format is an error, and no damage.
pub(crate) fn decode<T: DeserializeOwned>(json: &[u8]) -> Result<Option<T>, Cause> {
    let Ok(envelope) = serde_json::from_slice::<Envelope<&RawValue>>(json) else { return Ok(None) };
    refuse_newer(envelope.version, VERSION)?;
    Ok(serde_json::from_str(envelope.data.get()).ok())
}

pub(super) fn refuse_newer(found: u32, known: u32) -> Result<(), Cause> {
    if found > known {
        let cause =
            format!("its format has version {found}, newer than {known}; upgrade hook-relay");
        return Err(cause.into());
    }
    Ok(())
}
