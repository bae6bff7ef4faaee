//! The encoding of messages and records: JSON inside an envelope that states its version.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::StoreResult;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    version: u32,
    data: T,
}

pub(crate) fn encode(data: &impl Serialize) -> StoreResult<String> {
    Ok(serde_json::to_string(&Envelope { version: VERSION, data })?)
}

pub(crate) fn decode<T: DeserializeOwned>(json: &[u8]) -> StoreResult<T> {
    let damaged = |error| format!("it holds a damaged entry: {error}");
    let envelope: Envelope<&RawValue> = serde_json::from_slice(json).map_err(damaged)?;
    refuse_newer(envelope.version, VERSION)?;
    Ok(serde_json::from_str(envelope.data.get()).map_err(damaged)?)
}

pub(super) fn refuse_newer(found: u32, known: u32) -> StoreResult<()> {
    if found > known {
        let cause =
            format!("its format has version {found}, newer than {known}; upgrade hook-relay");
        return Err(cause.into());
    }
    Ok(())
}
