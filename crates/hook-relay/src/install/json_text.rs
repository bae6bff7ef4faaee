//! Making a JSON text say something else, and leaving all that still holds as it was written.

use std::collections::HashSet;

use anyhow::{Context, bail};
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde_json::{Map, Value};

/// `text` after `edit`. A blank text counts as an empty object.
pub(super) fn edit(
    text: &str,
    edit: impl FnOnce(&mut Map<String, Value>) -> anyhow::Result<()>,
) -> anyhow::Result<String> {
    let is_blank = text.trim().is_empty();
    let before: Map<_, _> = if is_blank { Map::new() } else { serde_json::from_str(text)? };
    let options = ParseOptions::default();
    let tree = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options)?.value;
    if let Some(key) = tree.as_ref().and_then(repeated_key) {
        bail!("the key {key:?} stands twice in one object; merge the two");
    }
    let mut after = before.clone();
    edit(&mut after)?;
    if after == before {
        return Ok(text.to_owned());
    }
    if is_blank {
        return Ok(serde_json::to_string_pretty(&after)? + "\n");
    }
    let root = CstRootNode::parse(text, &options)?;
    change_object(&root.object_value().context("it is not an object")?, &before, &after);
    let text = root.to_string();
    if serde_json::from_str::<Map<_, _>>(&text).ok() != Some(after) {
        bail!("it cannot be edited in place");
    }
    Ok(text)
}

/// A key of which a harness would read only one value.
fn repeated_key<'a>(value: &'a ast::Value<'_>) -> Option<&'a str> {
    match value {
        ast::Value::Array(array) => array.elements.iter().find_map(repeated_key),
        ast::Value::Object(object) => {
            let mut seen = HashSet::new();
            object.properties.iter().find_map(|member| {
                let key = member.name.as_str();
                if seen.insert(key) { repeated_key(&member.value) } else { Some(key) }
            })
        }
        _ => None,
    }
}

/// Changes `node` from within, and says whether it could.
fn change(node: &CstNode, before: &Value, after: &Value) -> bool {
    match (before, after, node.as_object(), node.as_array()) {
        _ if before == after => {}
        (Value::Object(before), Value::Object(after), Some(object), _) => {
            change_object(&object, before, after);
        }
        (Value::Array(before), Value::Array(after), _, Some(array)) => {
            change_array(&array, before, after);
        }
        _ => return false,
    }
    true
}

fn change_object(object: &CstObject, before: &Map<String, Value>, after: &Map<String, Value>) {
    for property in object.properties() {
        let key = property.decoded_name().unwrap_or_default();
        match (property.value(), before.get(&key), after.get(&key)) {
            (Some(node), Some(old), Some(new)) if change(&node, old, new) => {}
            (_, _, Some(new)) => property.set_value(input(new)),
            (_, _, None) => property.remove(),
        }
    }
    for (key, value) in after {
        if !before.contains_key(key) {
            object.append(key, input(value));
        }
    }
}

fn change_array(array: &CstArray, before: &[Value], after: &[Value]) {
    let mut surplus = before.len().saturating_sub(after.len());
    let mut next = 0;
    for (node, old) in array.elements().into_iter().zip(before) {
        match after.get(next) {
            Some(new) if old == new || surplus == 0 => {
                if !change(&node, old, new) {
                    node.remove();
                    array.insert(next, input(new));
                }
                next += 1;
            }
            _ => {
                node.remove();
                surplus = surplus.saturating_sub(1);
            }
        }
    }
    for new in &after[next..] {
        array.append(input(new));
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(elements) => CstInputValue::Array(elements.iter().map(input).collect()),
        Value::Object(members) => CstInputValue::Object(
            members.iter().map(|(key, it)| (key.clone(), input(it))).collect(),
        ),
    }
}
