//! JSON, TOML and YAML front matter, each parsed into a [`Node`].

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::Spanned;
use toml::de::{DeTable, DeValue};

use super::node::{Content, Member, Node};
use super::{ConfigFile, Fault, FaultKind, Span};

const BOM: char = '\u{feff}';

/// What a harness makes of a byte order mark.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bom {
    Skipped,
    Rejected,
}

impl ConfigFile {
    /// Parses the file as strict JSON. If that fails, it notes the fault and parses what it can,
    /// so that the lost hooks can be named.
    pub(crate) fn parse_json(&mut self, bom: Bom) -> Option<Node> {
        let body = self.text.strip_prefix(BOM).unwrap_or(&self.text);
        let offset = self.text.len() - body.len();
        if body.trim().is_empty() {
            return None;
        }
        let strict = serde_json::from_str::<Value>(body);
        let fault = match &strict {
            Err(error) => Some(json_fault(body, offset, error)),
            Ok(_) if offset > 0 && bom == Bom::Rejected => {
                let message =
                    "the file starts with a byte order mark (BOM), so all of it is dropped";
                Some(Fault::new(
                    FaultKind::Unparsable,
                    0..offset,
                    message,
                    "save it as UTF-8 without a BOM",
                ))
            }
            Ok(_) => None,
        };
        let too_deep = strict.is_err_and(|error| error.to_string().starts_with("recursion limit"));
        let (collect, lenient) =
            (jsonc_parser::CollectOptions::default(), jsonc_parser::ParseOptions::default());
        let parsed =
            (!too_deep).then(|| jsonc_parser::parse_to_ast(body, &collect, &lenient).ok()?.value);
        let root = parsed.flatten().map(|value| from_json(&value, offset));
        self.faults.extend(fault);
        root
    }

    pub(crate) fn parse_toml(&mut self) -> Option<Node> {
        match DeTable::parse(&self.text) {
            Ok(table) => Some(Node::new(table.span(), from_toml_table(table.get_ref()))),
            Err(error) => {
                let message = format!(
                    "the file is not valid TOML ({}), so all of it is dropped",
                    error.message()
                );
                let span = error.span().unwrap_or_default();
                self.faults.push(Fault::new(
                    FaultKind::Unparsable,
                    span,
                    message,
                    "mend the syntax",
                ));
                None
            }
        }
    }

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
                let span = block.start..block.start + "hooks".len();
                self.faults.push(Fault::new(
                    FaultKind::Unparsable,
                    span,
                    message,
                    "mend the syntax",
                ));
                None
            }
        }
    }
}

fn json_fault(body: &str, offset: usize, error: &serde_json::Error) -> Fault {
    let line_start: usize =
        body.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let reached = (line_start + error.column().saturating_sub(1)).min(body.len());
    let at = (0..=reached).rfind(|at| body.is_char_boundary(*at)).unwrap_or_default();
    let described = error.to_string();
    let cause = described.split(" at line ").next().unwrap_or_default();
    let (at, cause, fix) = if body.contains('\0') {
        (0, "it is not UTF-8 text, and may be UTF-16", "save it as UTF-8")
    } else if body[at..].starts_with("//") || body[at..].starts_with("/*") {
        (at, "a comment", "remove the comment: the file must be strict JSON")
    } else if cause == "trailing comma" {
        (
            body[..at].rfind(',').unwrap_or(at),
            "a trailing comma",
            "remove the comma: the file must be strict JSON",
        )
    } else if cause.starts_with("recursion limit") {
        (at, "it is nested more than 128 levels deep", "flatten it")
    } else {
        (at, cause, "mend the syntax: the file must be strict JSON")
    };
    let end = at + body[at..].chars().next().map_or(0, char::len_utf8);
    let message = format!("the file is not valid JSON ({cause}), so all of it is dropped");
    Fault::new(FaultKind::Unparsable, offset + at..offset + end, message, fix)
}

fn from_json(value: &ast::Value<'_>, offset: usize) -> Node {
    let span = |part: &dyn Ranged| offset + part.start()..offset + part.end();
    let member = |property: &ast::ObjectProp<'_>| Member {
        key: property.name.as_str().to_owned(),
        key_span: span(&property.name),
        value: from_json(&property.value, offset),
    };
    let content = match value {
        ast::Value::StringLit(text) => Content::Scalar(text.value.as_ref().into()),
        ast::Value::NumberLit(number) => Content::Scalar(number.value.parse().unwrap_or_default()),
        ast::Value::BooleanLit(flag) => Content::Scalar(flag.value.into()),
        ast::Value::NullKeyword(_) => Content::Scalar(Value::Null),
        ast::Value::Array(array) => {
            Content::Array(array.elements.iter().map(|item| from_json(item, offset)).collect())
        }
        ast::Value::Object(object) => {
            Content::Object(object.properties.iter().map(member).collect())
        }
    };
    Node::new(span(value), content)
}

fn from_toml_table(table: &DeTable<'_>) -> Content {
    let members = table.iter().map(|(key, value)| Member {
        key: key.get_ref().to_string(),
        key_span: key.span(),
        value: from_toml(value),
    });
    let mut members: Vec<_> = members.collect();
    members.sort_by_key(|member| member.key_span.start);
    Content::Object(members)
}

fn from_toml(value: &toml::Spanned<DeValue<'_>>) -> Node {
    let content = match value.get_ref() {
        DeValue::String(text) => Content::Scalar(text.as_ref().into()),
        DeValue::Integer(number) => {
            Content::Scalar(i64::from_str_radix(number.as_str(), number.radix()).ok().into())
        }
        DeValue::Float(number) => Content::Scalar(number.as_str().parse::<f64>().ok().into()),
        DeValue::Boolean(flag) => Content::Scalar((*flag).into()),
        DeValue::Datetime(_) => Content::Scalar(Value::Null),
        DeValue::Array(items) => Content::Array(items.iter().map(from_toml).collect()),
        DeValue::Table(table) => from_toml_table(table),
    };
    Node::new(value.span(), content)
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

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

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
