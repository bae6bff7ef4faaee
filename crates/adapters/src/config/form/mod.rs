//! The values that a harness takes in its config, as `cargo xtask record-loading` measured them.
//!
//! Published types are stricter than the harnesses, which put up with many wrong values. So a form
//! refuses only what the real binary was seen to refuse, and takes whatever was not tried.

mod class;
mod describe;
mod judge;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use self::class::Class;

/// The forms of one harness's documents, such as its settings and its plugin manifest.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Forms {
    /// The version of the harness that was measured.
    pub version: String,
    /// Each form, by the name of its document.
    pub documents: BTreeMap<String, Form>,
}

impl Forms {
    /// Reads a recording that is part of this crate.
    pub(crate) fn recorded(json: &str) -> Self {
        serde_json::from_str(json).expect("the recorder wrote the file from this type")
    }

    /// The form of `document`. One that was not recorded takes anything.
    pub(crate) fn of(&self, document: &str) -> &Form {
        static ANY: Form = Form::ANY;
        self.documents.get(document).unwrap_or(&ANY)
    }
}

/// The values that do not cost the hooks when they stand at one place in a document.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Form {
    /// The classes of values that it takes, or `None` for all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub takes: Option<BTreeSet<Class>>,
    /// The strings that it takes although it refuses their class.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<String>,
    /// The numbers that it takes, if not all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub numbers: Option<Numbers>,
    /// The form of an array's items.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub items: Option<Box<Form>>,
    /// An object must fit one of these, if there are any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shapes: Vec<Shape>,
}

impl Form {
    /// The form that takes anything.
    pub const ANY: Self =
        Self { takes: None, words: Vec::new(), numbers: None, items: None, shapes: Vec::new() };
}

/// Limits on a number.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Numbers {
    /// The least that is taken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub least: Option<f64>,
    /// The greatest that is refused, where fractions above it are taken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub above: Option<f64>,
    /// The most that is taken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub most: Option<f64>,
    /// What is refused of numbers with a decimal point.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub whole: Option<Whole>,
}

/// In what sense a number must be whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Whole {
    /// `5.0` will do.
    InValue,
    /// It must be written `5`.
    AsWritten,
}

/// One kind of object.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Shape {
    /// The keys that it must have.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<String>,
    /// The forms of its known keys.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, Form>,
    /// The form of the names of other keys.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keys: Option<Box<Form>>,
    /// The form of their values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub others: Option<Box<Form>>,
}
