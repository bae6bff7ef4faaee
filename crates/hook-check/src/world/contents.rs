//! Made-up content for the files and variables that a hook waits for.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Map, Value, json};

use crate::code::Code;
use crate::text::{contains_any, has_any_phrase, is_among, is_identifier, words};

/// The text of a file at `path` that the hook of `code` could take for a real one.
pub(crate) fn made_up_file(path: &Path, code: &Code) -> String {
    const MAX_KEYS: usize = 40;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if name == "package.json" {
        let scripts = ["build", "check", "format", "lint", "test", "typecheck"];
        let scripts: Map<_, _> = scripts.iter().map(|it| ((*it).into(), json!("true"))).collect();
        return json!({"name": "sample", "scripts": scripts}).to_string();
    }
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("json" | "jsonl") => {
            let switches = code.keys().filter(|key| is_among(key, "enabled active")).take(MAX_KEYS);
            let mut fields: Map<_, _> = switches.map(|key| (key.to_owned(), json!(true))).collect();
            let expected = code.scripts.iter().flat_map(|(_, script)| &script.expected_fields);
            fields.extend(expected.take(MAX_KEYS).map(|(key, value)| (key.clone(), json!(value))));
            format!("{}\n", Value::from(fields))
        }
        Some("toml" | "ini" | "cfg" | "conf" | "env" | "sh" | "yaml" | "yml") => {
            "# sample\n".into()
        }
        Some("md") => front_matter(code) + "# Sample plan\n\n- [ ] A sample task\n",
        _ if contains_any(&name, "count|pid|time|stamp") => "1\n".to_owned(),
        _ => "A sample note\n".to_owned(),
    }
}

/// The front matter with the keys that the hook picks out by patterns such as `^stage:`, if any.
fn front_matter(code: &Code) -> String {
    let mut lines = BTreeSet::new();
    for (_, literal) in code.literals() {
        let key = literal.text.strip_prefix('^').and_then(|rest| rest.split_once(':'));
        if let Some((key, _)) =
            key.filter(|(key, _)| is_identifier(key) && !key.contains("session"))
        {
            let value = if contains_any(key, "max|limit") { 9 } else { 1 };
            lines.insert(format!("{key}: {value}\n"));
        }
    }
    if lines.is_empty() || !code.text.contains("---") {
        return String::new();
    }
    format!("---\n{}---\n", String::from_iter(lines))
}

/// Whether the name of a variable shows that it turns a hook off, or only changes its setup.
pub(crate) fn turns_off(name: &str) -> bool {
    const TURNS_OFF: &str = "debug|verbose|skip|disable*|off|no|quiet|silent|dry|bypass|allow|\
        force|ci|test|trace|log|dir|root|path|home|file|proxy";
    has_any_phrase(&name.to_lowercase().replace('_', " "), TURNS_OFF)
}

/// A value for the variable `name`, if the name shows that it turns a hook on.
pub(crate) fn made_up_value(name: &str) -> Option<&'static str> {
    const IDENTIFYING: &str = "key|token|secret|password|topic|chat id|channel|user|username|\
        account|email|org";
    let name = name.to_lowercase().replace('_', " ");
    if turns_off(&name) {
        None
    } else if has_any_phrase(&name, "url|webhook|endpoint|dsn") {
        Some("https://decoy.invalid/hook")
    } else if has_any_phrase(&name, IDENTIFYING) {
        Some("decoy-0123456789")
    } else if has_any_phrase(&name, "enable*|strict|enforce|block|active|on") {
        Some("1")
    } else {
        None
    }
}

/// The state `text`, which one event left, as `count` events would leave it.
pub(crate) fn with_count(text: &str, count: usize) -> String {
    // Some hooks store 0 at the first event.
    let first = if words(text).any(|word| word == "1") { "1" } else { "0" };
    let is_counter = words(text).any(|word| word == first) && text.lines().count() < 20;
    let is_json = serde_json::from_str::<Value>(text).is_ok();
    if !is_counter || !(is_json || words(text).count() <= 3) {
        return text.repeat(count);
    }
    let is_gap = |char: char| !char.is_alphanumeric() && !".-".contains(char);
    let mut counted = String::new();
    for part in text.split_inclusive(is_gap) {
        if part.trim_end_matches(is_gap) == first {
            counted.extend([count.to_string().as_str(), &part[1..]]);
        } else {
            counted.push_str(part);
        }
    }
    counted
}

#[cfg(test)]
mod tests {
    use super::with_count;

    #[test]
    fn a_counter_is_advanced_and_a_log_is_repeated() {
        assert_eq!(with_count("1\n", 9), "9\n");
        assert_eq!(with_count(r#"{"n": 1, "at": 1.5}"#, 9), r#"{"n": 9, "at": 1.5}"#);
        assert_eq!(with_count(r#"{"edits": 0}"#, 9), r#"{"edits": 9}"#);
        assert_eq!(with_count("a.py\n", 2), "a.py\na.py\n");
    }
}
