//! Editing a JSON object.

use serde_json::{Map, Value};

/// Removes a field, and leaves the others in their order.
///
/// `Map::remove` would move the last one, and `Map::shift_remove` only exists with `preserve_order`.
pub(crate) fn take_field(object: &mut Map<String, Value>, name: &str) -> Option<Value> {
    let value = object.get_mut(name)?.take();
    object.retain(|field, _| field != name);
    Some(value)
}
