//! The YAML at the head of a Markdown file.

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::Spanned;

use super::BOM;
use crate::config::node::{Content, Member, Node};
use crate::config::{ConfigFile, Span};

impl ConfigFile {
    /// Parses the `hooks` key of a Markdown file's front matter. The other keys are left alone,
    /// since harnesses accept there what YAML does not.
    pub(crate) fn parse_front_matter_hooks(&mut self) -> Option<Node> {
        let block = hooks_block(&self.text)?;
        match serde_saphyr::from_str::<Spanned<Yaml>>(&self.text[block.clone()]) {
            Ok(root) => {
                from_yaml(root, block.start).get("hooks").filter(|hooks| !hooks.is_null()).cloned()
            }
            Err(error) => {
                let cause = error.without_snippet().to_string();
                let message = format!("`hooks` is not valid YAML ({cause}), so it is dropped");
                self.reject(block.start..block.start + "hooks".len(), message, "mend the syntax");
                None
            }
        }
    }
}

/// The lines of the front matter from `hooks:` up to the next top-level key.
fn hooks_block(text: &str) -> Option<Span> {
    let mut lines = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((*end - line.len(), line))
    });
    let is_fence = |line: &str| line.trim_start_matches(BOM).trim_end() == "---";
    lines.next().filter(|(_, line)| is_fence(line))?;
    let (start, _) = lines
        .find(|(_, line)| line.starts_with("hooks:") || is_fence(line))
        .filter(|(_, line)| !is_fence(line))?;
    let (end, _) = lines.find(|(_, line)| {
        is_fence(line) || line.starts_with(|char: char| char.is_alphanumeric())
    })?;
    Some(start..end)
}

enum Yaml {
    Scalar(Value),
    Sequence(Vec<Spanned<Yaml>>),
    Mapping(Vec<(Spanned<String>, Spanned<Yaml>)>),
}

fn from_yaml(yaml: Spanned<Yaml>, offset: usize) -> Node {
    let span = |location: serde_saphyr::Location| {
        let bytes = |count: Option<u64>| {
            count.and_then(|count| usize::try_from(count).ok()).unwrap_or_default()
        };
        let start = offset + bytes(location.span().byte_offset());
        start..start + bytes(location.span().byte_len())
    };
    let member = |(key, value): (Spanned<String>, _)| Member {
        key_span: span(key.referenced),
        key: key.value,
        value: from_yaml(value, offset),
    };
    let content = match yaml.value {
        Yaml::Scalar(value) => Content::Scalar(value),
        Yaml::Sequence(items) => {
            Content::Array(items.into_iter().map(|item| from_yaml(item, offset)).collect())
        }
        Yaml::Mapping(pairs) => Content::Object(pairs.into_iter().map(member).collect()),
    };
    Node::new(span(yaml.referenced), content)
}

// A derived untagged enum would buffer its content and lose the spans.
impl<'de> Deserialize<'de> for Yaml {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(YamlVisitor)
    }
}

struct YamlVisitor;

macro_rules! visit_scalars {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E>(self, value: $type) -> Result<Yaml, E> {
            Ok(Yaml::Scalar(value.into()))
        }
    )*};
}

impl<'de> Visitor<'de> for YamlVisitor {
    type Value = Yaml;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a YAML value")
    }

    visit_scalars!(visit_bool: bool, visit_str: &str);
    visit_scalars!(visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_unit<E>(self) -> Result<Yaml, E> {
        Ok(Yaml::Scalar(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Yaml, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Yaml::Sequence)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> Result<Yaml, A::Error> {
        std::iter::from_fn(|| pairs.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Yaml::Mapping)
    }
}
