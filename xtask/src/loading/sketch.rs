//! What is said of a place in a document, and so what is worth trying there.

use adapters::config::form::Class;
use serde_json::{Map, Value};

/// The values that a place is declared to take.
#[derive(Debug, Clone, Default)]
pub(super) struct Sketch {
    pub(super) scalars: Vec<Scalar>,
    pub(super) words: Vec<String>,
    /// The words that its comment quotes, among which may be an alias.
    pub(super) hints: Vec<String>,
    pub(super) items: Option<Box<Sketch>>,
    pub(super) objects: Vec<Object>,
    /// Nothing is declared, so only the harness's complaints tell a wrong type from a wrong sample.
    pub(super) is_guess: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Scalar {
    Boolean,
    Number,
    Text,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Object {
    pub(super) fields: Vec<Field>,
    pub(super) others: Option<Sketch>,
}

#[derive(Debug, Clone)]
pub(super) struct Field {
    pub(super) name: String,
    pub(super) is_required: bool,
    pub(super) sketch: Sketch,
}

/// The string that stands in for any.
pub(super) const WORD: &str = Class::TEXT_SAMPLES[0].1;

impl Sketch {
    pub(super) fn guess() -> Self {
        Self { is_guess: true, ..Self::default() }
    }

    /// Makes it take what `other` takes too.
    pub(super) fn unite(&mut self, other: Self) {
        self.scalars.extend(other.scalars);
        self.words.extend(other.words);
        self.objects.extend(other.objects);
        match (&mut self.items, other.items) {
            (Some(own), Some(items)) => own.unite(*items),
            (own @ None, items) => *own = items,
            (Some(_), None) => {}
        }
    }

    /// The sketch of the key `name`, in the first kind of object that it takes.
    pub(super) fn field(&self, name: &str) -> Option<&Self> {
        let field = self.objects.first()?.fields.iter().find(|field| field.name == name)?;
        Some(&field.sketch)
    }

    /// A value of the declared type, in which each string is `text`.
    pub(super) fn example(&self, text: &str) -> Value {
        match (self.words.first(), self.scalars.first(), &self.items, self.objects.first()) {
            (Some(word), ..) => word.as_str().into(),
            (_, Some(Scalar::Boolean), ..) => false.into(),
            (_, Some(Scalar::Number), ..) => 1.into(),
            (_, None, Some(items), _) => vec![items.example(text)].into(),
            (_, None, _, Some(object)) => object.example(text).into(),
            (_, Some(Scalar::Text) | None, ..) => text.into(),
        }
    }
}

impl Object {
    /// The smallest object of this kind, in which each string is `text`.
    pub(super) fn example(&self, text: &str) -> Map<String, Value> {
        let required = self.fields.iter().filter(|field| field.is_required);
        required.map(|field| (field.name.clone(), field.sketch.example(text))).collect()
    }
}

/// The words that `text` has in quotes of any kind.
pub(super) fn quoted_words(text: &str) -> Vec<String> {
    let is_word = |piece: &&str| {
        !piece.is_empty()
            && piece.chars().all(|char| char.is_ascii_alphanumeric() || "_-".contains(char))
    };
    text.split(['\'', '"', '`']).filter(is_word).map(str::to_owned).collect()
}
