//! The call of a file tool, from arguments that may be written in another harness's words.

use hook_protocol::HookInput;
use serde_json::{Map, Value};

use super::names::usual_kind;
use super::{Fact, Fields, ToolKind, patch};
use crate::{Harness, Session};

/// Picks the paths of one part of a call.
type Part = fn(&Fields) -> &'static [&'static str];

const PATH: Part = |fields| fields.path;
const CONTENT: Part = |fields| fields.content;
const REPLACED: Part = |fields| fields.replaced;
const REPLACEMENT: Part = |fields| fields.replacement;

#[doc(hidden)]
impl Harness {
    /// The payload of `event` for a call of `tool` on the file at `path`, spelled as given.
    ///
    /// `tool` and the keys of `arguments` may be those of any harness, and become this one's. The
    /// recording supplies the other arguments.
    pub fn file_call(
        &self,
        event: &str,
        tool: &str,
        path: &str,
        arguments: &Map<String, Value>,
        session: &Session,
    ) -> HookInput {
        let own_tool = self.tool_like(event, tool);
        let mut call = self.tool_event(event, Some(own_tool), None, session);
        if let Some(field) = self.patch_field(&call) {
            let content = argument(CONTENT, arguments);
            let patch = if content.is_some() || usual_kind(tool) == Some(ToolKind::Write) {
                patch::adding(path, content.unwrap_or("new"))
            } else {
                let old = argument(REPLACED, arguments).unwrap_or("old");
                patch::updating(path, old, argument(REPLACEMENT, arguments).unwrap_or("new"))
            };
            super::fields::replace(&mut call, &[field], &patch.into());
            return self.tool_event(event, Some(own_tool), call.tool_input().cloned(), session);
        }

        let mut input = call.tool_input().and_then(Value::as_object).cloned().unwrap_or_default();
        for (key, value) in arguments {
            input.insert(self.own_key(key, &call).to_owned(), value.clone());
        }
        let path_keys = self.own_keys(PATH, &call).into_iter();
        let mut candidates =
            path_keys.clone().filter(|key| input.contains_key(*key)).chain(path_keys);
        if let Some(key) = candidates.next() {
            input.insert(key.to_owned(), path.into());
        }
        self.tool_event(event, Some(own_tool), Some(input.into()), session)
    }

    /// The file that `arguments` name, if they are those of a call of `tool` on a file. Without a
    /// tool, only a key that can mean nothing but a file counts.
    pub fn file_in<'a>(tool: Option<&str>, arguments: &'a Map<String, Value>) -> Option<&'a str> {
        // A search takes a `path` too.
        let is_file_tool = tool.is_some_and(|tool| {
            crate::all().any(|it| !matches!(it.tool_kind(tool), ToolKind::Shell | ToolKind::Other))
        });
        let changes_file = Self::content_in(arguments).or(argument(REPLACEMENT, arguments));
        let takes_any_key = is_file_tool || (tool.is_none() && changes_file.is_some());
        let mut keys = keys_of(PATH).filter(|key| takes_any_key || *key != "path");
        keys.find_map(|key| arguments.get(key)?.as_str())
    }

    /// The whole new text of a file, if `arguments` give one.
    pub fn content_in(arguments: &Map<String, Value>) -> Option<&str> {
        argument(CONTENT, arguments)
    }

    /// The key in `call` for the argument that some harness calls `key`.
    fn own_key<'a>(&self, key: &'a str, call: &HookInput) -> &'a str {
        for part in [PATH, CONTENT, REPLACED, REPLACEMENT] {
            let own = self.own_keys(part, call);
            if !own.contains(&key) && keys_of(part).any(|other| other == key) {
                return own.first().copied().unwrap_or(key);
            }
        }
        key
    }

    /// The keys that the arguments of `call` can have for `part`.
    fn own_keys(&self, part: Part, call: &HookInput) -> Vec<&'static str> {
        let input = self.field(Fact::Input, call).unwrap_or_default();
        let paths = part(&self.vocabulary().fields).iter();
        paths.filter(|path| path.starts_with(input)).map(|path| last_key(path)).collect()
    }
}

/// The keys that the harnesses have for `part`.
fn keys_of(part: Part) -> impl Iterator<Item = &'static str> {
    let paths = crate::all().flat_map(move |harness| part(&harness.vocabulary().fields));
    paths.map(|path| last_key(path))
}

fn argument(part: Part, arguments: &Map<String, Value>) -> Option<&str> {
    keys_of(part).find_map(|key| arguments.get(key)?.as_str())
}

fn last_key(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}
