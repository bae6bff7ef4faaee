//! Learning the form of a document, by trying values at each place that its sketch names.

use std::collections::BTreeSet;

use adapters::config::form::{Class, Form, Numbers, Shape, Whole};
use run_harness::Ended;
use serde_json::{Map, Value, json};

use super::sketch::{Object, Scalar, Sketch, WORD, quoted_words};

/// The numbers that are tried first. A limit is then found between two of them.
const LADDER: [i64; 8] = [-1, 0, 1, 100, 10_000, 200_000, 1 << 31, 1 << 40];

/// What the harness said to one document.
#[derive(Debug, Clone, Default)]
pub(super) struct Answer {
    pub(super) is_taken: bool,
    pub(super) complaint: String,
}

/// Puts a value at one place of an otherwise sound document, and asks the harness about it.
pub(super) type Probe<'a> = &'a mut dyn FnMut(Value) -> Result<Answer, Ended>;

/// The form of the place that `probe` tries. `has_words_of_others` says that a word which its
/// sketch lacks would only turn the object around it into one of another kind.
pub(super) fn learn(
    probe: Probe<'_>,
    sketch: &Sketch,
    has_words_of_others: bool,
) -> Result<Form, Ended> {
    let mut takes = BTreeSet::new();
    let basics = [
        (Class::Null, Value::Null),
        (Class::True, true.into()),
        (Class::False, false.into()),
        (Class::Number, 1.into()),
        (Class::Text, WORD.into()),
        (Class::EmptyArray, json!([])),
        (Class::EmptyObject, json!({})),
    ];
    let count = basics.len();
    for (class, value) in basics {
        if probe(value)?.is_taken {
            takes.insert(class);
        }
    }
    // A switch that turns the hooks off in one position is no wrong value.
    let is_switch = sketch.is_guess || sketch.scalars.contains(&Scalar::Boolean);
    if is_switch && (takes.contains(&Class::True) || takes.contains(&Class::False)) {
        takes.extend([Class::True, Class::False]);
    }
    let is_lenient = takes.len() == count;

    let mut form = Form::ANY;
    if !is_lenient {
        takes.remove(&Class::Text);
        takes.extend(learn_text(probe, sketch)?);
        if !takes.contains(&Class::Text) {
            form.words = learn_words(probe, sketch, has_words_of_others)?;
        }
        if takes.contains(&Class::Number)
            || sketch.is_guess
            || sketch.scalars.contains(&Scalar::Number)
        {
            form.numbers = learn_numbers(probe, sketch, &mut takes)?;
        }
    }
    if takes.contains(&Class::EmptyArray)
        || sketch.items.is_some()
        || may_take(probe, sketch, json!([WORD]))?
    {
        takes.insert(Class::Array);
        form.items = learn_items(probe, sketch, is_lenient)?.map(Box::new);
    }
    let is_declared_object = !sketch.is_guess && !sketch.objects.is_empty();
    if takes.contains(&Class::EmptyObject)
        || is_declared_object
        || may_take(probe, sketch, json!({}))?
    {
        takes.insert(Class::Object);
        form.shapes = learn_shapes(probe, sketch)?;
        if form.shapes.is_empty() && sketch.is_guess && !takes.contains(&Class::EmptyObject) {
            form.shapes.extend(shape_from_complaint(probe)?);
        }
    }
    if !is_lenient {
        form.takes = Some(takes);
    }
    Ok(form)
}

/// Whether the place takes `sample`, or refuses it for something other than its type.
fn may_take(probe: Probe<'_>, sketch: &Sketch, sample: Value) -> Result<bool, Ended> {
    let is_array = sample.is_array();
    let answer = probe(sample)?;
    // These are the words of serde, in which Codex complains.
    let is_about_type =
        ["invalid type", "unknown variant"].iter().any(|it| answer.complaint.contains(it));
    let is_about_item = answer.complaint.contains(&format!("\"{WORD}\""))
        || answer.complaint.contains(&format!("`{WORD}`"));
    Ok(answer.is_taken || sketch.is_guess && if is_array { is_about_item } else { !is_about_type })
}

fn learn_text(probe: Probe<'_>, sketch: &Sketch) -> Result<Vec<Class>, Ended> {
    let is_expected =
        sketch.scalars.contains(&Scalar::Text) || may_take(probe, sketch, WORD.into())?;
    if !is_expected {
        return Ok(Vec::new());
    }
    let mut classes = Vec::new();
    for (class, sample) in Class::TEXT_SAMPLES {
        if probe(sample.into())?.is_taken {
            classes.push(class);
        }
    }
    // If no sample will do, the place wants a pattern that we do not know, and cannot judge.
    if classes.len() == Class::TEXT_SAMPLES.len()
        || classes.iter().all(|it| *it == Class::EmptyText)
    {
        return Ok(vec![Class::Text]);
    }
    if classes.len() + 1 == Class::TEXT_SAMPLES.len() && !classes.contains(&Class::EmptyText) {
        return Ok(vec![Class::FilledText]);
    }
    classes.push(Class::OtherText);
    Ok(classes)
}

fn learn_words(
    probe: Probe<'_>,
    sketch: &Sketch,
    has_words_of_others: bool,
) -> Result<Vec<String>, Ended> {
    let refusal = probe(WORD.into())?;
    let mut candidates = sketch.words.clone();
    if !refusal.is_taken && !has_words_of_others {
        candidates.extend(quoted_words(&refusal.complaint));
        candidates.extend(sketch.hints.iter().cloned());
    }
    let mut words = Vec::new();
    for word in candidates {
        // A declared word may be refused only for want of another key beside it.
        let is_word = sketch.words.contains(&word) || probe(word.as_str().into())?.is_taken;
        if is_word && !words.contains(&word) {
            words.push(word);
        }
    }
    Ok(words)
}

#[expect(clippy::cast_precision_loss, reason = "the ladder ends far below 2^53")]
fn learn_numbers(
    probe: Probe<'_>,
    sketch: &Sketch,
    takes: &mut BTreeSet<Class>,
) -> Result<Option<Numbers>, Ended> {
    if sketch.is_guess && !may_take(probe, sketch, 1.into())? {
        return Ok(None);
    }
    let mut taken = Vec::new();
    for (step, number) in LADDER.into_iter().enumerate() {
        if probe(number.into())?.is_taken {
            taken.push(step);
        }
    }
    let (Some(&first), Some(&last)) = (taken.first(), taken.last()) else {
        if sketch.scalars.contains(&Scalar::Number) {
            takes.insert(Class::Number);
        }
        return Ok(None);
    };
    takes.insert(Class::Number);

    let mut numbers = Numbers::default();
    // One of these two lies in the range, even if that holds a single whole number.
    let lowest = LADDER[first] as f64;
    if !probe((lowest + 0.5).into())?.is_taken && !probe((lowest - 0.5).into())?.is_taken {
        let takes_point = probe(lowest.into())?.is_taken;
        numbers.whole = Some(if takes_point { Whole::InValue } else { Whole::AsWritten });
    }
    if first > 0 {
        let least = boundary(probe, LADDER[first], LADDER[first - 1])? as f64;
        if probe((least - 0.5).into())?.is_taken {
            numbers.above = Some(least - 1.0);
        } else {
            numbers.least = Some(least);
        }
    }
    if let Some(&refused) = LADDER.get(last + 1) {
        numbers.most = Some(boundary(probe, LADDER[last], refused)? as f64);
    }
    Ok(Some(numbers).filter(|numbers| *numbers != Numbers::default()))
}

/// The last number that is taken on the way from `taken` to `refused`.
fn boundary(probe: Probe<'_>, mut taken: i64, mut refused: i64) -> Result<i64, Ended> {
    while taken.abs_diff(refused) > 1 {
        let middle = i64::midpoint(taken, refused);
        if probe(middle.into())?.is_taken {
            taken = middle;
        } else {
            refused = middle;
        }
    }
    Ok(taken)
}

fn learn_items(probe: Probe<'_>, sketch: &Sketch, is_lenient: bool) -> Result<Option<Form>, Ended> {
    let strings = Sketch { scalars: vec![Scalar::Text], ..Sketch::default() };
    let items = match &sketch.items {
        Some(items) => items,
        None if sketch.is_guess && !is_lenient && probe(json!([WORD, WORD]))?.is_taken => &strings,
        None => return Ok(None),
    };
    Ok(unless_any(learn(&mut |item| probe(json!([item])), items, false)?))
}

fn learn_shapes(probe: Probe<'_>, sketch: &Sketch) -> Result<Vec<Shape>, Ended> {
    let mut shapes = Vec::new();
    for object in &sketch.objects {
        shapes.push(match sound_example(probe, object)? {
            Some(base) => learn_shape(probe, object, &base, sketch.objects.len() > 1)?,
            None if sketch.objects.len() > 1 => tag_alone(object),
            None => Shape::default(),
        });
    }
    // One shape that takes anything makes the others idle.
    if shapes.contains(&Shape::default()) {
        shapes.clear();
    }
    Ok(shapes)
}

/// What the harness's complaint about a made-up key says of an object that has no sketch.
fn shape_from_complaint(probe: Probe<'_>) -> Result<Option<Shape>, Ended> {
    let complaint = probe(json!({WORD: {}}))?.complaint;
    let mut shape = Shape::default();
    if let Some((_, rest)) = complaint.split_once("missing field ") {
        shape.needs.extend(quoted_words(rest).into_iter().take(1));
    } else if let Some((_, rest)) = complaint.split_once(&format!("unknown variant `{WORD}`")) {
        shape.fields.extend(quoted_words(rest).into_iter().map(|key| (key, Form::ANY)));
        shape.others = Some(Box::new(Form { takes: Some(BTreeSet::new()), ..Form::ANY }));
    } else {
        return Ok(None);
    }
    Ok(Some(shape))
}

/// The shape of a kind of object that could not be tried: anything goes that is marked as one.
fn tag_alone(object: &Object) -> Shape {
    let mut shape = Shape::default();
    if let Some(tag) = object.fields.iter().find(|it| it.is_required && !it.sketch.words.is_empty())
    {
        let form =
            Form { takes: Some(BTreeSet::new()), words: tag.sketch.words.clone(), ..Form::ANY };
        shape.needs.push(tag.name.clone());
        shape.fields.insert(tag.name.clone(), form);
    }
    shape
}

/// An object of this kind that the harness takes, if one is found.
fn sound_example(probe: Probe<'_>, object: &Object) -> Result<Option<Map<String, Value>>, Ended> {
    let plain = object.example(WORD);
    let mut candidates = vec![plain.clone()];
    for (_, text) in Class::TEXT_SAMPLES {
        candidates.push(object.example(text));
        for field in object.fields.iter().filter(|field| field.is_required || text == WORD) {
            candidates.push(with(&plain, &field.name, field.sketch.example(text)));
        }
    }
    for candidate in candidates {
        if probe(candidate.clone().into())?.is_taken {
            return Ok(Some(candidate));
        }
    }
    Ok(None)
}

fn learn_shape(
    probe: Probe<'_>,
    object: &Object,
    base: &Map<String, Value>,
    has_siblings: bool,
) -> Result<Shape, Ended> {
    let mut shape = Shape::default();
    for field in &object.fields {
        // In a map, the key that makes the example sound is just one of many that would.
        if field.is_required && !field.name.starts_with('.') {
            let mut without = base.clone();
            without.shift_remove(&field.name);
            if !probe(without.into())?.is_taken {
                shape.needs.push(field.name.clone());
            }
        }
        let mut in_field = |value| probe(with(base, &field.name, value).into());
        let is_tag = has_siblings && field.is_required;
        shape.fields.insert(field.name.clone(), learn(&mut in_field, &field.sketch, is_tag)?);
    }
    learn_others(probe, object, base, &mut shape)?;
    if shape.others.is_none() && shape.keys.is_none() {
        shape.fields.retain(|_, form| *form != Form::ANY);
    }
    Ok(shape)
}

/// Learns what becomes of the keys that the sketch does not name.
fn learn_others(
    probe: Probe<'_>,
    object: &Object,
    base: &Map<String, Value>,
    shape: &mut Shape,
) -> Result<(), Ended> {
    let nothing = Form { takes: Some(BTreeSet::new()), ..Form::ANY };
    let mut in_other = |value| probe(with(base, WORD, value).into());
    let refusal = in_other(true.into())?;
    let Some(others) = &object.others else {
        shape.others = if refusal.is_taken { None } else { Some(Box::new(nothing)) };
        return Ok(());
    };
    if let Some((_, known)) = refusal.complaint.split_once(&format!("unknown field `{WORD}`")) {
        for key in quoted_words(known) {
            shape.fields.entry(key).or_default();
        }
        shape.others = Some(Box::new(nothing));
        return Ok(());
    }
    let mut form = learn(&mut in_other, others, false)?;
    if others.is_guess
        && let Some(takes) = &mut form.takes
    {
        // Among the keys that the harness does not show, some take a table of options.
        takes.extend([Class::EmptyObject, Class::Object]);
    }
    shape.others = unless_any(form).map(Box::new);

    let value = others.example(WORD);
    if !others.is_guess && in_other(value.clone())?.is_taken {
        let strings = Sketch { scalars: vec![Scalar::Text], ..Sketch::default() };
        let mut in_key =
            |key: Value| probe(with(base, key.as_str().unwrap_or(WORD), value.clone()).into());
        let classes = learn_text(&mut in_key, &strings)?;
        if classes != [Class::Text] {
            shape.keys =
                Some(Box::new(Form { takes: Some(classes.into_iter().collect()), ..Form::ANY }));
        }
    }
    Ok(())
}

fn with(object: &Map<String, Value>, key: &str, value: Value) -> Map<String, Value> {
    let mut object = object.clone();
    object.insert(key.to_owned(), value);
    object
}

fn unless_any(form: Form) -> Option<Form> {
    Some(form).filter(|form| *form != Form::ANY)
}

#[cfg(test)]
mod tests {
    use super::super::typescript::interface;
    use super::*;

    /// A harness that minds `days` and `mode`, knows an alias, and puts up with any `theme`.
    fn harness(settings: &Value) -> Answer {
        let days = settings
            .get("days")
            .is_none_or(|it| it.as_u64().is_some_and(|days| (3..=365).contains(&days)));
        let mode = settings.get("mode").is_none_or(|it| it == "on" || it == "legacy");
        Answer { is_taken: settings.is_object() && days && mode, complaint: String::new() }
    }

    #[test]
    fn the_harness_decides_what_is_refused() {
        let types =
            "interface S { days?: number; /** was 'legacy' */ mode?: 'on'; theme?: 'dark' }";
        let form =
            learn(&mut |it| Ok(harness(&it)), &interface(types, "S").unwrap(), false).unwrap();
        let fields = &form.shapes[0].fields;
        let days = fields["days"].numbers.unwrap();
        assert_eq!(
            (days.least, days.most, days.whole),
            (Some(3.0), Some(365.0), Some(Whole::AsWritten))
        );
        assert_eq!(fields["mode"].words, ["on", "legacy"]);
        assert!(!fields.contains_key("theme"));
    }
}
