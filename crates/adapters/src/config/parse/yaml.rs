//! YAML 1.2, in which a later key hides an earlier one of its name.

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, Location, NonFiniteFloatPolicy, Spanned};

use crate::config::Span;
use crate::config::node::{Content, Member, Node};

/// Where a text is no YAML, and why.
#[derive(Debug)]
pub(super) struct SyntaxError {
    /// The line, counted from 0.
    pub(super) line: usize,
    pub(super) cause: String,
}

/// Parses `text`. `place` turns an offset in it into one in the file.
pub(super) fn parse(text: &str, place: &dyn Fn(usize) -> usize) -> Result<Node, SyntaxError> {
    let options = serde_saphyr::options! {
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        strict_booleans: true,
        strict_indentation: true,
        with_snippet: false,
    };
    match serde_saphyr::from_str_with_options(text, options) {
        Ok(root) => Ok(from_yaml(root, place)),
        Err(error) => {
            let line = error.location().map_or(1, |location| location.line());
            let described = error.to_string();
            let cause = described.split(" at line ").next().unwrap_or_default().to_owned();
            Err(SyntaxError { line: to_usize(Some(line)).saturating_sub(1), cause })
        }
    }
}

enum Yaml {
    Scalar(Value),
    Sequence(Vec<Spanned<Yaml>>),
    Mapping(Vec<(Spanned<Yaml>, Spanned<Yaml>)>),
}

fn from_yaml(yaml: Spanned<Yaml>, place: &dyn Fn(usize) -> usize) -> Node {
    let content = match yaml.value {
        Yaml::Scalar(value) => Content::Scalar(value),
        Yaml::Sequence(items) => {
            Content::Array(items.into_iter().map(|item| from_yaml(item, place)).collect())
        }
        Yaml::Mapping(pairs) => {
            let mut members = Vec::new();
            for (key, value) in pairs {
                let key = from_yaml(key, place);
                let name = key.text().map_or_else(|| key.to_value().to_string(), str::to_owned);
                members.push(Member {
                    key: name,
                    key_span: key.span,
                    value: from_yaml(value, place),
                });
            }
            Content::Object(members)
        }
    };
    Node::new(span_of(yaml.referenced, place), content)
}

fn span_of(location: Location, place: &dyn Fn(usize) -> usize) -> Span {
    let start = to_usize(location.span().byte_offset());
    place(start)..place(start + to_usize(location.span().byte_len()))
}

fn to_usize(count: Option<u64>) -> usize {
    count.and_then(|count| usize::try_from(count).ok()).unwrap_or_default()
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
