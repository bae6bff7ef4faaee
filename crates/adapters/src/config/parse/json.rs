//! JSON, which harnesses read strictly.

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde_json::Value;

use super::BOM;
use crate::config::ConfigFile;
use crate::config::node::{Content, Member, Node};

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
        let too_deep = strict.as_ref().is_err_and(|error| error.to_string().starts_with(TOO_DEEP));
        let (collect, lenient) =
            (jsonc_parser::CollectOptions::default(), jsonc_parser::ParseOptions::default());
        let parsed =
            (!too_deep).then(|| jsonc_parser::parse_to_ast(body, &collect, &lenient).ok()?.value);
        let root = parsed.flatten().map(|value| from_json(&value, offset));
        if let Err(error) = strict {
            let (at, cause, fix) = diagnose(body, &error);
            let end = at + body[at..].chars().next().map_or(0, char::len_utf8);
            let message = format!("the file is not valid JSON ({cause}), so all of it is dropped");
            self.reject(offset + at..offset + end, message, fix);
        } else if offset > 0 && bom == Bom::Rejected {
            let message = "the file starts with a byte order mark (BOM), so all of it is dropped";
            self.reject(0..offset, message, "save it as UTF-8 without a BOM");
        }
        root
    }
}

/// How the strict parser says that it gives up on deep nesting.
const TOO_DEEP: &str = "recursion limit";

/// Where in `body` the cause of `error` is, what it is, and its fix.
fn diagnose(body: &str, error: &serde_json::Error) -> (usize, String, &'static str) {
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
    } else if cause.starts_with(TOO_DEEP) {
        (at, "it is nested more than 128 levels deep", "flatten it")
    } else {
        (at, cause, "mend the syntax: the file must be strict JSON")
    };
    (at, cause.to_owned(), fix)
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
