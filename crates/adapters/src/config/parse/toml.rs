//! TOML.

use serde_json::Value;
use toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;

use crate::config::node::{Content, Member, Node};
use crate::config::{ConfigFile, Span};

impl ConfigFile {
    /// Parses the file as TOML, or notes why it is none.
    pub(crate) fn parse_toml(&mut self) -> Option<Node> {
        let error = match DeTable::parse(&self.text) {
            Ok(table) => return Some(Node::new(table.span(), from_toml_table(table.get_ref()))),
            Err(error) => error,
        };
        let cause = error.message();
        let message = format!("the file is not valid TOML ({cause}), so all of it is dropped");
        self.reject(error.span().unwrap_or_default(), message, "mend the syntax");
        None
    }
}

/// Every place where `key` is written as a key or as a part of one, in headers too.
pub(crate) fn toml_key_spans(text: &str, key: &str) -> Vec<Span> {
    let source = toml_parser::Source::new(text);
    let tokens: Vec<_> = source.lex().filter(|it| it.kind() != TokenKind::Whitespace).collect();
    let mut spans = Vec::new();
    for (token, next) in tokens.iter().zip(tokens.iter().skip(1)) {
        let span = token.span().start()..token.span().end();
        let ends_key = matches!(
            next.kind(),
            TokenKind::Dot | TokenKind::Equals | TokenKind::RightSquareBracket
        );
        if ends_key && text[span.clone()].trim_matches(['"', '\'']) == key {
            spans.push(span);
        }
    }
    spans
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
