//! Finding the part of a document that its form refuses.

use std::collections::HashSet;

use serde_json::{Number, Value};

use super::{Class, Form, Numbers, Shape, Whole};
use crate::config::Span;
use crate::config::node::{Content, Node};

/// A part of a document that the harness refuses.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Misfit {
    pub(crate) span: Span,
    /// What is wrong, as the start of a sentence. It never quotes a value, which may be a secret.
    pub(crate) problem: String,
    pub(crate) fix: String,
}

impl Form {
    /// Each part of the `document` that this form refuses. `name` is what to call the whole.
    pub(crate) fn misfits(&self, document: &Node, name: &str) -> Vec<Misfit> {
        let mut found = Vec::new();
        self.check(document, "", &mut found);
        for misfit in &mut found {
            if let Some(rest) = misfit.problem.strip_prefix("it ") {
                misfit.problem = format!("{name} {rest}");
            }
        }
        found
    }

    fn check(&self, node: &Node, path: &str, found: &mut Vec<Misfit>) {
        if !self.takes_value(node) {
            let wanted = self.describe();
            let problem = format!("{} is not {wanted}", subject(path));
            found.push(Misfit {
                span: node.span.clone(),
                problem,
                fix: format!("make it {wanted}"),
            });
        } else if node.is_object() {
            self.check_object(node, path, found);
        } else if let Some(items) = &self.items {
            for (index, item) in node.items().iter().enumerate() {
                items.check(item, &format!("{path}[{index}]"), found);
            }
        }
    }

    /// Whether it takes `node`, whatever is inside.
    fn takes_value(&self, node: &Node) -> bool {
        match &node.content {
            Content::Scalar(Value::String(text)) => self.takes_text(text),
            Content::Scalar(Value::Number(number)) => {
                self.takes_class(Class::Number) && self.numbers.is_none_or(|it| it.contains(number))
            }
            Content::Scalar(Value::Bool(true)) => self.takes_class(Class::True),
            Content::Scalar(Value::Bool(false)) => self.takes_class(Class::False),
            Content::Scalar(_) => self.takes_class(Class::Null),
            Content::Array(items) if items.is_empty() => self.takes_class(Class::EmptyArray),
            Content::Array(_) => self.takes_class(Class::Array),
            // A shape can say better what an empty object lacks.
            Content::Object(members)
                if members.is_empty() && self.shapes.iter().all(|it| it.needs.is_empty()) =>
            {
                self.takes_class(Class::EmptyObject)
            }
            Content::Object(_) => self.takes_class(Class::Object),
        }
    }

    pub(super) fn takes_class(&self, class: Class) -> bool {
        self.takes.as_ref().is_none_or(|takes| takes.contains(&class))
    }

    fn takes_text(&self, text: &str) -> bool {
        self.takes_class(Class::Text)
            || self.takes_class(Class::FilledText) && !text.is_empty()
            || self.takes_class(Class::of_text(text))
            || self.words.iter().any(|word| word == text)
    }

    /// Reports the misfits of the shape that the object was most likely meant to have.
    fn check_object(&self, object: &Node, path: &str, found: &mut Vec<Misfit>) {
        let judged = self
            .shapes
            .iter()
            .map(|shape| (shape.is_ruled_out(object), shape.misfits(object, path)));
        let closest = judged.min_by_key(|(is_ruled_out, misfits)| (*is_ruled_out, misfits.len()));
        found.extend(closest.into_iter().flat_map(|(_, misfits)| misfits));
    }
}

impl Shape {
    /// Whether a key that can have only one value here, such as `type`, has another.
    fn is_ruled_out(&self, object: &Node) -> bool {
        self.fields.iter().any(|(key, form)| {
            form.words.len() == 1 && object.get(key).is_some_and(|value| !form.takes_value(value))
        })
    }

    fn misfits(&self, object: &Node, path: &str) -> Vec<Misfit> {
        let mut found = Vec::new();
        for key in self.needs.iter().filter(|key| object.get(key).is_none()) {
            let wanted = self.fields.get(key).unwrap_or(&Form::ANY).describe();
            found.push(Misfit {
                span: object.span.clone(),
                problem: format!("{} has no `{key}`", subject(path)),
                fix: format!("give it a `{key}` that is {wanted}"),
            });
        }
        // Of repeated keys the last counts.
        let mut seen = HashSet::new();
        for member in object.members().iter().rev().filter(|member| seen.insert(&member.key)) {
            let key = &member.key;
            let inner = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
            let about_key = |problem, fix| Misfit { span: member.key_span.clone(), problem, fix };
            if let Some(form) = self.fields.get(key) {
                form.check(&member.value, &inner, &mut found);
            } else if let Some(keys) = self.keys.as_ref().filter(|keys| !keys.takes_text(key)) {
                let problem = format!("`{inner}` has a name that is not allowed");
                found.push(about_key(problem, format!("make the name {}", keys.describe())));
            } else if self.others.as_ref().is_some_and(|others| others.takes_nothing()) {
                let known: Vec<_> = self.fields.keys().map(String::as_str).collect();
                let fix = format!("remove it; the known keys are {}", known.join(", "));
                found.push(about_key(format!("`{inner}` is not a known key"), fix));
            } else if let Some(others) = &self.others {
                others.check(&member.value, &inner, &mut found);
            }
        }
        found.sort_by_key(|misfit| misfit.span.start);
        found
    }
}

impl Numbers {
    fn contains(self, number: &Number) -> bool {
        let value = number.as_f64().unwrap_or_default();
        let is_whole_enough = match self.whole {
            None => true,
            Some(Whole::InValue) => value.fract() == 0.0,
            Some(Whole::AsWritten) => !number.is_f64(),
        };
        is_whole_enough
            && self.least.is_none_or(|least| value >= least)
            && self.above.is_none_or(|above| value > above)
            && self.most.is_none_or(|most| value <= most)
    }
}

fn subject(path: &str) -> String {
    if path.is_empty() { "it".to_owned() } else { format!("`{path}`") }
}
