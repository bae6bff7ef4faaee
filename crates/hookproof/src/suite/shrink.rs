//! Shorter forms of a drafted case.
//!
//! `check` packs many guesses into one text, a line each. A hook mostly minds one of them, and the
//! rest would puzzle whoever reads the suite.

use std::collections::HashSet;
use std::convert::Infallible;

use serde_json::Value;

use super::format::Case;
use super::scene::map_strings;

/// Each form costs a run of the hook.
const MOST_FORMS: usize = 40;

/// The shortest form of `case` that `passes`.
pub(super) fn shortest(case: &Case, passes: impl Fn(&Case) -> bool) -> Case {
    let Ok(short) = hook_protocol::shrink(case.clone(), MOST_FORMS, one_line_forms, |form| {
        Ok::<_, Infallible>(passes(&form).then_some(form))
    });
    short
}

/// For each line of the long texts in `case`, a case whose texts keep that line alone.
fn one_line_forms(case: &Case) -> Vec<Case> {
    let values = case.input.values().chain(case.fields.values()).filter_map(Value::as_str);
    let texts = values.chain(case.files.values().map(String::as_str));
    let mut seen = HashSet::new();
    texts
        .filter(|text| guesses(text).nth(1).is_some())
        .flat_map(guesses)
        .filter(move |guess| seen.insert(*guess))
        .take(MOST_FORMS)
        .map(|guess| {
            let cut = |text: &str| cut_to(guess, text);
            Case {
                input: map_strings(&case.input, &cut),
                fields: map_strings(&case.fields, &cut),
                files: case.files.iter().map(|(path, text)| (path.clone(), cut(text))).collect(),
                ..case.clone()
            }
        })
        // A text whose lines are all equal is no shorter for it.
        .filter(|form| {
            (&form.input, &form.fields, &form.files) != (&case.input, &case.fields, &case.files)
        })
        .collect()
}

/// `text` without its other guesses, if it has the guess `kept`.
fn cut_to(kept: &str, text: &str) -> String {
    if !guesses(text).any(|guess| guess == kept) {
        return text.to_owned();
    }
    text.split_inclusive('\n').filter(|line| guesses(line).all(|guess| guess == kept)).collect()
}

/// The lines of `text`, without the frame and the marks of a patch.
fn guesses(text: &str) -> impl Iterator<Item = &str> {
    let is_frame = |line: &str| line.starts_with("*** ") || line.starts_with("@@");
    text.lines().filter(move |line| !is_frame(line)).map(|line| line.trim_start_matches('+'))
}
