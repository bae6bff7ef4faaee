//! A parsed document that knows where each part stands, whatever its format.

use serde_json::{Map, Value};

use super::Span;

#[derive(Debug, Clone)]
pub(crate) struct Node {
    pub(crate) span: Span,
    pub(crate) content: Content,
}

#[derive(Debug, Clone)]
pub(crate) enum Content {
    Scalar(Value),
    Array(Vec<Node>),
    /// In the order of the file, repeated keys included.
    Object(Vec<Member>),
}

#[derive(Debug, Clone)]
pub(crate) struct Member {
    pub(crate) key: String,
    pub(crate) key_span: Span,
    pub(crate) value: Node,
}

impl Node {
    /// A node that spans its children as well, which a TOML table's header does not.
    pub(super) fn new(own: Span, content: Content) -> Self {
        let mut node = Self { span: own, content };
        node.span = node.children().fold(node.span.clone(), |all, child| {
            all.start.min(child.span.start)..all.end.max(child.span.end)
        });
        node
    }

    pub(crate) fn members(&self) -> &[Member] {
        if let Content::Object(members) = &self.content { members } else { &[] }
    }

    pub(crate) fn items(&self) -> &[Node] {
        if let Content::Array(items) = &self.content { items } else { &[] }
    }

    /// The items of an array, or the values of an object.
    pub(crate) fn children(&self) -> impl Iterator<Item = &Node> {
        self.items().iter().chain(self.members().iter().map(|member| &member.value))
    }

    pub(crate) fn child_mut(&mut self, index: usize) -> Option<&mut Node> {
        match &mut self.content {
            Content::Scalar(_) => None,
            Content::Array(items) => items.get_mut(index),
            Content::Object(members) => Some(&mut members.get_mut(index)?.value),
        }
    }

    /// Whether it says the same as `other`, in the same order, wherever the parts stand.
    pub(crate) fn has_content_of(&self, other: &Self) -> bool {
        let is_alike = match (&self.content, &other.content) {
            (Content::Scalar(own), Content::Scalar(other)) => own == other,
            (Content::Array(own), Content::Array(other)) => own.len() == other.len(),
            (Content::Object(own), Content::Object(other)) => {
                own.iter().map(|member| &member.key).eq(other.iter().map(|member| &member.key))
            }
            _ => false,
        };
        is_alike && self.children().zip(other.children()).all(|(a, b)| a.has_content_of(b))
    }

    /// The items of an array, or else the node itself.
    pub(crate) fn one_or_many(&self) -> &[Node] {
        if self.is_array() { self.items() } else { std::slice::from_ref(self) }
    }

    pub(crate) fn is_array(&self) -> bool {
        matches!(self.content, Content::Array(_))
    }

    pub(crate) fn is_object(&self) -> bool {
        matches!(self.content, Content::Object(_))
    }

    /// The value of `key`. Of repeated keys the last counts.
    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        self.members().iter().rfind(|member| member.key == key).map(|member| &member.value)
    }

    /// The node without its member `key`.
    pub(crate) fn without(&self, key: &str) -> Self {
        let mut rest = self.clone();
        if let Content::Object(members) = &mut rest.content {
            members.retain(|member| member.key != key);
        }
        rest
    }

    /// The node without any member, at any depth, whose value is `null`.
    pub(crate) fn without_nulls(&self) -> Self {
        let content = match &self.content {
            Content::Scalar(_) => return self.clone(),
            Content::Array(items) => {
                Content::Array(items.iter().map(Self::without_nulls).collect())
            }
            Content::Object(members) => {
                let kept = members.iter().filter(|member| !member.value.is_null());
                let cleaned = kept.map(|member| Member {
                    key: member.key.clone(),
                    key_span: member.key_span.clone(),
                    value: member.value.without_nulls(),
                });
                Content::Object(cleaned.collect())
            }
        };
        Self { span: self.span.clone(), content }
    }

    pub(crate) fn scalar(&self) -> &Value {
        if let Content::Scalar(value) = &self.content { value } else { &Value::Null }
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self.content, Content::Scalar(Value::Null))
    }

    pub(crate) fn text(&self) -> Option<&str> {
        self.scalar().as_str()
    }

    pub(crate) fn text_of(&self, key: &str) -> Option<&str> {
        self.get(key)?.text()
    }

    pub(crate) fn to_map(&self) -> Map<String, Value> {
        self.members().iter().map(|member| (member.key.clone(), member.value.to_value())).collect()
    }

    pub(crate) fn to_value(&self) -> Value {
        match &self.content {
            Content::Scalar(value) => value.clone(),
            Content::Array(items) => items.iter().map(Self::to_value).collect(),
            Content::Object(_) => self.to_map().into(),
        }
    }
}

impl Member {
    pub(crate) fn extent(&self) -> Span {
        self.key_span.start.min(self.value.span.start)..self.value.span.end
    }
}
