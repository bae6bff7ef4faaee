//! What release 54838e7 offered is still there: its Rust items, its flags and its JSON fields.
//!
//! The files beside this one were taken from that release, and never change. They are compared with
//! the snapshots in `api/` and `schemas/`, which other checks hold to the code.

#[rustfmt::skip]
#[allow(warnings, clippy::all, clippy::pedantic, reason = "it is generated, and only compiled")]
mod program;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/release");

fn current(relative: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(relative)).unwrap()
}

/// What a script can rely on in a snapshot of a command line: each argument, with its short form,
/// its default, its variable and each of its values.
fn offers(snapshot: &str) -> BTreeSet<String> {
    let mut offers = BTreeSet::new();
    for line in snapshot.lines() {
        let mut details = line.split(", ");
        let argument = details.next().unwrap_or_default();
        // The name of a value shows only in the help, and an argument may come to repeat.
        let name = match argument.split_once(['<', '[']) {
            Some((before, _)) => format!("{before}VALUE"),
            None => argument.to_owned(),
        };
        for detail in details.filter(|detail| *detail != "required") {
            match detail.strip_prefix("one of ") {
                Some(values) => {
                    offers.extend(values.split('|').map(|it| format!("{name} takes {it}")));
                }
                None => offers.extend([format!("{name}, {detail}")]),
            }
        }
        offers.insert(name);
    }
    offers
}

/// Adds the path of each field that `schema` describes, with each type and word that it may have.
fn fields(schema: &Value, root: &Value, path: &str, found: &mut BTreeSet<String>) {
    // Deep enough for every format, and an end to those that contain themselves.
    const MAX_DEPTH: usize = 8;
    if path.matches(['.', '[']).count() > MAX_DEPTH {
        return;
    }
    found.insert(path.to_owned());
    for key in ["type", "const", "enum"] {
        let values =
            schema[key].as_array().map_or(std::slice::from_ref(&schema[key]), Vec::as_slice);
        found.extend(
            values.iter().filter(|it| !it.is_null()).map(|value| format!("{path}: {value}")),
        );
    }
    if let Some(target) = schema["$ref"].as_str() {
        fields(root.pointer(target.trim_start_matches('#')).unwrap(), root, path, found);
    }
    for key in ["allOf", "anyOf", "oneOf"] {
        for part in schema[key].as_array().into_iter().flatten() {
            fields(part, root, path, found);
        }
    }
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        fields(field, root, &format!("{path}.{name}"), found);
    }
    for key in ["items", "additionalProperties"] {
        if schema[key].is_object() {
            fields(&schema[key], root, &format!("{path}[]"), found);
        }
    }
}

fn fields_in(text: &str) -> BTreeSet<String> {
    let (schema, mut found) = (text.parse().unwrap(), BTreeSet::new());
    fields(&schema, &schema, "", &mut found);
    found
}

#[track_caller]
fn assert_kept(released: &BTreeSet<String>, current: &BTreeSet<String>, what: &str) {
    let gone: Vec<_> = released.difference(current).collect();
    assert!(released.len() > 5 && gone.is_empty(), "{what} has lost {gone:#?}");
}

#[test]
fn every_flag_is_still_there() {
    let snapshots = current("api/hookproof-cli.txt") + &current("api/hook-relay-cli.snap");
    assert_kept(
        &offers(include_str!("command-lines.txt")),
        &offers(&snapshots),
        "the command line",
    );
}

#[test]
fn every_json_field_is_still_there() {
    for entry in fs::read_dir(format!("{HERE}/schemas")).unwrap().map(Result::unwrap) {
        let name = format!("schemas/{}", entry.file_name().display());
        let released = fs::read_to_string(entry.path()).unwrap();
        assert_kept(&fields_in(&released), &fields_in(&current(&name)), &name);
    }
}

#[test]
fn a_lost_value_or_nested_field_would_show() {
    let lost = &offers("a --b <B>, one of x|y") - &offers("a --b <C>, one of x|z");
    assert_eq!(Vec::from_iter(lost), ["a --b VALUE takes y"]);
    let released = include_str!("schemas/check-report.json");
    let lost = &fields_in(released) - &fields_in(&released.replace("\"line\":", "\"row\":"));
    assert!(lost.contains(".findings[].source.line"), "{lost:?}");
}
