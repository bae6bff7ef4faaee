//! The relay's entries in a map from events to hooks.

use std::path::Path;

use adapters::Harness;
use anyhow::Context;
use serde_json::{Map, Value, json};

use super::{Launch, object_at};
use crate::cli::IDENTITY_OPTIONS;
use crate::harnesses;
use crate::hook::{LIFECYCLE, Moment};

/// Far above the hook's own deadline, because a hook that is killed has its output discarded.
const TIMEOUT_SECONDS: u64 = 10;

/// The most that Codex allows on `SessionEnd` and `Interrupt`. Nothing is injected at an end.
const ENDING_TIMEOUT_SECONDS: u64 = 3;

/// Hooks the relay into each event of `harness` that it reacts to.
pub(super) fn add(
    root: &mut Map<String, Value>,
    harness: &Harness,
    launch: &Launch,
) -> anyhow::Result<()> {
    let words = std::iter::once(launch.program.as_str()).chain(launch.arguments(&["hook"]));
    let command = shlex::try_join(words)?;
    let events = object_at(root, "hooks")?;
    for (event, moment) in LIFECYCLE {
        if !harnesses::has_event(harness, event) {
            continue;
        }
        let groups = events.entry(event).or_insert_with(|| json!([])).as_array_mut();
        let groups = groups.with_context(|| format!("`hooks.{event}` is not an array"))?;
        // An earlier entry is changed in place: Codex keys its trust in a hook by position.
        if let Some(earlier) = commands(groups).find(|command| is_relay(command, launch)) {
            let added = additions(earlier.as_str().unwrap_or_default());
            *earlier = json!(format!("{command} {added}").trim_end());
            continue;
        }
        let is_ending = matches!(moment, Moment::TurnEnded | Moment::SessionEnded);
        let timeout = if is_ending { ENDING_TIMEOUT_SECONDS } else { TIMEOUT_SECONDS };
        groups
            .push(json!({"hooks": [{"type": "command", "command": command, "timeout": timeout}]}));
    }
    Ok(())
}

fn commands(groups: &mut [Value]) -> impl Iterator<Item = &mut Value> {
    let handlers = groups.iter_mut().filter_map(|group| group.get_mut("hooks")?.as_array_mut());
    handlers.flatten().filter_map(|handler| handler.get_mut("command"))
}

/// Whether `command` is the relay's hook, from this or another place on disk.
fn is_relay(command: &Value, launch: &Launch) -> bool {
    let words = command.as_str().and_then(shlex::split).unwrap_or_default();
    matches!(words.as_slice(), [program, subcommand, ..] if subcommand == "hook"
        && Path::new(program).file_name() == Path::new(&launch.program).file_name())
}

/// What the user has added to the relay's `command`, such as `--events`, as they quoted it.
fn additions(command: &str) -> String {
    let mut words = quoted_words(command).into_iter().skip(2);
    let mut added = Vec::new();
    while let Some(word) = words.next() {
        if IDENTITY_OPTIONS.contains(&word) {
            words.next();
        } else if !word.split_once('=').is_some_and(|(flag, _)| IDENTITY_OPTIONS.contains(&flag)) {
            added.push(word);
        }
    }
    added.join(" ")
}

/// The words of `command`, each with its quotes.
fn quoted_words(command: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut start = 0;
    for end in command.match_indices(' ').map(|(at, _)| at).chain([command.len()]) {
        let word = &command[start..end];
        if shlex::split(word).is_some() {
            words.extend((!word.is_empty()).then_some(word));
            start = end + 1;
        }
    }
    words
}
