//! The schemas against which harnesses validate a hook's JSON.

use serde_json::{Map, Value};

/// The form that a harness demands of a JSON value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Anything.
    Any,
    /// `true` or `false`.
    Bool,
    /// A string.
    Text,
    /// One of these strings.
    OneOf(&'static [&'static str]),
    /// An object with these fields.
    Object(&'static [Field]),
}

/// A field of a [`Shape::Object`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Field {
    name: &'static str,
    shape: Shape,
    required: bool,
}

/// How a harness treats what a shape does not speak of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Strictness {
    /// Unknown keys pass, and `null` is a value of the wrong type.
    IgnoreUnknownKeys,
    /// Unknown keys fail, and `null` stands for an absent field unless that is a boolean.
    RejectUnknownKeys,
}

/// Where a value departs from its shape. It reads as an instruction.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum ShapeError {
    /// A required field is absent.
    #[error("add `{0}`")]
    Missing(String),
    /// A key is not known.
    #[error("remove `{0}`, which is not a known field here")]
    Unknown(String),
    /// A value has the wrong type or is not among those allowed.
    #[error("make `{path}` {expected}, not {found}")]
    Wrong {
        /// The keys that lead to the value, joined by dots.
        path: String,
        /// What it should be.
        expected: String,
        /// What it is.
        found: String,
    },
}

impl Field {
    /// A field that may be absent.
    pub(crate) const fn optional(name: &'static str, shape: Shape) -> Self {
        Self { name, shape, required: false }
    }

    /// A field that must be there.
    pub(crate) const fn required(name: &'static str, shape: Shape) -> Self {
        Self { name, shape, required: true }
    }

    /// The key of the field.
    pub(crate) fn name(&self) -> &'static str {
        self.name
    }
}

impl Strictness {
    /// Checks `object`, which lies at the dotted `path`, against the fields in `groups`.
    ///
    /// # Errors
    ///
    /// Returns the first departure.
    pub(crate) fn check(
        self,
        object: &Map<String, Value>,
        path: &str,
        groups: &[&[Field]],
    ) -> Result<(), ShapeError> {
        let strict = self == Self::RejectUnknownKeys;
        let fields = || groups.iter().copied().flatten();
        let path_to =
            |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
        if strict && let Some(key) = object.keys().find(|key| fields().all(|f| f.name != *key)) {
            return Err(ShapeError::Unknown(path_to(key)));
        }
        for field in fields() {
            let counts =
                |value: &&Value| !(strict && value.is_null() && field.shape != Shape::Bool);
            match (object.get(field.name).filter(counts), field.shape) {
                (None, _) if field.required => {
                    return Err(ShapeError::Missing(path_to(field.name)));
                }
                (None, _)
                | (_, Shape::Any)
                | (Some(Value::Bool(_)), Shape::Bool)
                | (Some(Value::String(_)), Shape::Text) => {}
                (Some(Value::String(word)), Shape::OneOf(words)) if words.contains(&&**word) => {}
                (Some(Value::Object(inner)), Shape::Object(fields)) => {
                    self.check(inner, &path_to(field.name), &[fields])?;
                }
                (Some(value), shape) => {
                    let (path, expected) = (path_to(field.name), shape.describe());
                    return Err(ShapeError::Wrong { path, expected, found: describe(value) });
                }
            }
        }
        Ok(())
    }
}

impl Shape {
    fn describe(self) -> String {
        match self {
            Self::Any => "any value".to_owned(),
            Self::Bool => "`true` or `false`".to_owned(),
            Self::Text => "a string".to_owned(),
            Self::OneOf(words) => format!("\"{}\"", words.join("\" or \"")),
            Self::Object(_) => "an object".to_owned(),
        }
    }
}

fn describe(value: &Value) -> String {
    const LONGEST_QUOTED: usize = 40;
    match value {
        Value::Array(_) => "an array".to_owned(),
        Value::Object(_) => "an object".to_owned(),
        Value::String(text) if text.len() > LONGEST_QUOTED => "a long string".to_owned(),
        scalar => scalar.to_string(),
    }
}
