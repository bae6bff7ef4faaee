//! Random changes to a document, with other values than those that its form was learnt from.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::sketch::{Object, Sketch};

const TEXTS: &[&str] = &[
    "",
    "true",
    "10",
    "auto",
    "Always",
    "my_value",
    "dark-blue",
    "Two Words",
    "1.2.0",
    "./agents/",
    "./docs/guide.md",
    "./config/servers.json",
    "scripts/run.sh",
    "/opt/tools",
    "~/notes",
    "https://example.invalid/docs",
    "example.invalid",
    "tools@team",
];

const KEYS: &[&str] = &["notes", "API_URL", "my-server", "tools@team", "x"];

/// A document of this `sketch` in which one place, chosen at random, has an odd value.
pub(super) fn mutant(sketch: &Sketch, random: &mut Rng) -> Value {
    let object = &sketch.objects[random.usize(..sketch.objects.len())];
    mutant_object(object, random).into()
}

fn mutant_object(object: &Object, random: &mut Rng) -> Map<String, Value> {
    let mut fields = object.example("other");
    // Most mistakes are in the value of a known key. Some are a key too many, or one too few.
    match random.choice(&object.fields) {
        Some(field) if field.is_required && random.u8(..5) == 0 => {
            fields.shift_remove(&field.name);
        }
        Some(field) if random.u8(..12) > 0 => {
            fields.insert(field.name.clone(), mutant_value(&field.sketch, random));
        }
        _ => {
            let value = mutant_value(object.others.as_ref().unwrap_or(&Sketch::default()), random);
            fields.insert(KEYS[random.usize(..KEYS.len())].to_owned(), value);
        }
    }
    fields
}

fn mutant_value(sketch: &Sketch, random: &mut Rng) -> Value {
    if random.u8(..3) > 0 {
        let objects = sketch.objects.iter().filter(|it| !sketch.is_guess || !it.fields.is_empty());
        if let Some(object) = random.choice(objects.collect::<Vec<_>>()) {
            return mutant_object(object, random).into();
        } else if let Some(items) = &sketch.items {
            return json!([mutant_value(items, random)]);
        }
    }
    let text = TEXTS[random.usize(..TEXTS.len())];
    match random.u8(..12) {
        0 => Value::Null,
        1 => random.bool().into(),
        2 => [-30, 0, 2, 45, 8080, 3_600_000][random.usize(..6)].into(),
        3 => [0.25, 2.5][random.usize(..2)].into(),
        4 => json!([text]),
        5 => json!({"name": text}),
        6 => random.choice(&sketch.words).map_or(json!([]), |word| word.to_uppercase().into()),
        7 | 8 => sketch.example("other"),
        _ => text.into(),
    }
}
