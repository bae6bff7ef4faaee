//! One event under several spellings, each with a payload of its own form.

use hook_protocol::HookInput;
use serde_json::{Map, Value};

use crate::spelling::folded;
use crate::{Harness, Session};

#[doc(hidden)]
impl Harness {
    /// Whether hooks that are configured for the event `one` and for `other` fire together.
    pub fn is_same_event(&self, one: &str, other: &str) -> bool {
        let mut spellings = self.vocabulary().spellings.iter();
        one == other || spellings.any(|pair| *pair == (one, other) || *pair == (other, one))
    }

    /// The event that `payload` does not name, as far as its fields tell: the one with the most
    /// alike recording, provided that the two differ in fewer fields than they share.
    pub fn recognise(&self, payload: &HookInput) -> Option<&'static str> {
        let mut best = None;
        for event in self.protocol.unnamed_events {
            for recorded in self.payloads(event, &Session::new("/", "/")) {
                let shared =
                    recorded.fields().keys().filter(|key| payload.get(key).is_some()).count();
                let different = recorded.fields().len() + payload.fields().len() - 2 * shared;
                if different < shared && best.is_none_or(|(_, least)| different < least) {
                    best = Some((*event, different));
                }
            }
        }
        best.map(|(event, _)| event)
    }

    /// What a hook that is configured for `event` gets while others get `payload`.
    pub fn respell(&self, payload: &HookInput, event: &str) -> HookInput {
        let given = self.protocol.event_of(payload);
        if given == event || !self.is_same_event(given, event) {
            return payload.clone();
        }
        let fields = &self.vocabulary().fields;
        let mut respelt = self.event(event, &Session::new("/", "/"));
        for (key, value) in payload.fields() {
            let is_call = fields.tool.contains(&&**key) || fields.input.contains(&&**key);
            if !is_call && key != self.protocol.event_field {
                copy_field(key, value, respelt.fields_mut());
            }
        }
        match payload.tool_name().zip(payload.tool_input()) {
            Some((tool, input)) => respelt.with_tool(self.name_on(event, tool), input.clone()),
            None => respelt,
        }
    }
}

/// Sets the field of `target` that is `key` in another case. One of another type keeps its value.
fn copy_field(key: &str, value: &Value, target: &mut Map<String, Value>) {
    let own_key = target.keys().find(|own| folded(own) == folded(key)).cloned();
    match (value, target.entry(own_key.as_deref().unwrap_or(key)).or_insert(Value::Null)) {
        (Value::Object(fields), Value::Object(own)) => {
            for (key, value) in fields {
                copy_field(key, value, own);
            }
        }
        (Value::Number(_), Value::String(_)) | (Value::String(_), Value::Number(_)) => {}
        (_, own) => own.clone_from(value),
    }
}
