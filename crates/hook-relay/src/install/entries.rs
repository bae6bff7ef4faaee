//! The relay's entries in a harness's config: its hooks and its MCP server.

use std::path::Path;

use anyhow::Context;
use hook_protocol::{Carries, Quirk};
use serde_json::{Map, Value, json};
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::target::Harness;
use crate::event::{LIFECYCLE, Moment};
use crate::harnesses;
use crate::names::{IDENTITY_OPTIONS, NAME_VARIABLE, NATS_VARIABLES, SERVER_NAME, STORE_VARIABLE};

/// Far above the hook's own deadline, because a hook that is killed has its output discarded.
const TIMEOUT_SECONDS: u64 = 10;

/// The most that Codex allows on `SessionEnd` and `Interrupt`. Nothing is injected there.
const ENDING_TIMEOUT_SECONDS: u64 = 3;

/// 23 days, which is near the most that a JavaScript timer holds. Each turn starts a new waiter.
const WAITER_TIMEOUT_SECONDS: u64 = 2_000_000;

type Object = Map<String, Value>;

/// How a harness is to start the relay.
#[derive(Debug)]
pub(crate) struct Launch {
    pub(crate) harness: Harness,
    pub(crate) program: String,
    /// What follows the subcommand.
    pub(crate) options: Vec<String>,
}

impl Launch {
    fn arguments<'a>(&'a self, subcommand: &[&'a str]) -> Vec<&'a str> {
        subcommand.iter().copied().chain(self.options.iter().map(String::as_str)).collect()
    }

    fn command(&self, subcommand: &str) -> anyhow::Result<String> {
        let mut words = vec![self.program.as_str()];
        words.extend(self.arguments(&[subcommand]));
        words.extend(["--harness", self.harness.adapter().name()]);
        Ok(shlex::try_join(words)?)
    }

    /// Whether `handler` runs `subcommand` of the relay, from this or another place on disk.
    fn owns(&self, handler: &Value, subcommand: &str) -> bool {
        let words = handler["command"].as_str().and_then(shlex::split).unwrap_or_default();
        matches!(words.as_slice(), [program, second, ..] if second == subcommand
            && Path::new(program).file_name() == Path::new(&self.program).file_name())
    }
}

/// Hooks the relay into each event that it reacts to.
pub(super) fn add_hooks(root: &mut Object, launch: &Launch) -> anyhow::Result<()> {
    let harness = launch.harness.adapter();
    let events = object_at(root, "hooks")?;
    for (event, moment) in LIFECYCLE {
        let row = harness.row(event);
        // Where a crash denies the call, a relay that was moved or removed would stop all work.
        if !harnesses::has_event(harness, event)
            || harness.protocol.unnamed_events.contains(&event)
            || row.is_some_and(|row| row.has(Quirk::FailsClosed))
        {
            continue;
        }
        let groups = events.entry(event).or_insert_with(|| json!([])).as_array_mut();
        let groups = groups.with_context(|| format!("`hooks.{event}` is not an array"))?;
        let is_stop = row.is_some_and(|row| row.carries == Carries::Stop);
        let is_ending = matches!(moment, Moment::TurnEnded | Moment::SessionEnded) && !is_stop;
        let seconds = if is_ending { ENDING_TIMEOUT_SECONDS } else { TIMEOUT_SECONDS };
        add_handler(groups, launch, "hook", seconds, None)?;
        if let Some(option) = launch.harness.waking_option()
            && (is_stop || moment == Moment::SessionStarted)
        {
            add_handler(groups, launch, "wait", WAITER_TIMEOUT_SECONDS, Some(option))?;
        }
    }
    Ok(())
}

fn add_handler(
    groups: &mut Vec<Value>,
    launch: &Launch,
    subcommand: &str,
    seconds: u64,
    option: Option<&str>,
) -> anyhow::Result<()> {
    let command = launch.command(subcommand)?;
    let (timeout_key, unit) = launch.harness.adapter().vocabulary().timeout;
    let timeout = seconds * unit.per_second();
    let handlers = groups.iter_mut().filter_map(|group| group.get_mut("hooks")?.as_array_mut());
    // An earlier entry is changed in place: Codex keys its trust in a hook by position.
    if let Some(earlier) = handlers.flatten().find(|handler| launch.owns(handler, subcommand)) {
        let added = additions(earlier["command"].as_str().unwrap_or_default());
        earlier["command"] = json!(format!("{command} {added}").trim_end());
        if earlier[timeout_key].as_u64().is_some_and(|earlier| earlier < timeout) {
            earlier[timeout_key] = json!(timeout);
        }
        return Ok(());
    }
    let mut handler = json!({"type": "command", "command": command, timeout_key: timeout});
    if let Some(option) = option {
        handler[option] = json!(true);
    }
    groups.push(json!({"hooks": [handler]}));
    Ok(())
}

/// Takes the relay's hooks out, with each group, event and map that held nothing else.
pub(super) fn remove_hooks(root: &mut Object, launch: &Launch) {
    let Some(events) = root.get_mut("hooks").and_then(Value::as_object_mut) else { return };
    let had_events = !events.is_empty();
    events.retain(|_, groups| {
        !is_emptied(groups, |group| {
            group.get_mut("hooks").is_some_and(|handlers| {
                is_emptied(handlers, |it| launch.owns(it, "hook") || launch.owns(it, "wait"))
            })
        })
    });
    if had_events && events.is_empty() {
        root.retain(|key, _| key != "hooks");
    }
}

/// Removes the elements of `array` that `goes` picks, and says whether that took the last.
fn is_emptied(array: &mut Value, mut goes: impl FnMut(&mut Value) -> bool) -> bool {
    let Some(elements) = array.as_array_mut().filter(|it| !it.is_empty()) else { return false };
    elements.retain_mut(|element| !goes(element));
    elements.is_empty()
}

pub(super) fn add_json_server(
    root: &mut Object,
    keys: &[String],
    launch: &Launch,
) -> anyhow::Result<()> {
    let mut servers = root;
    for key in keys {
        servers = object_at(servers, key)?;
    }
    let server = object_at(servers, SERVER_NAME)?;
    let subcommand: &[&str] = match launch.harness {
        // Claude Code takes channel pushes without declaring the capability.
        Harness::ClaudeCode => &["mcp", "--wake", "always"],
        _ => &["mcp"],
    };
    server.insert("command".to_owned(), json!(launch.program));
    server.insert("args".to_owned(), json!(launch.arguments(subcommand)));
    if launch.harness == Harness::CopilotCli {
        server.entry("tools").or_insert_with(|| json!(["*"]));
    }
    Ok(())
}

/// Takes the server out, with each object that held nothing else. Says whether it was there.
pub(super) fn remove_json_server(parent: &mut Object, keys: &[String]) -> bool {
    let Some((key, rest)) = keys.split_first() else {
        let was_there = parent.contains_key(SERVER_NAME);
        parent.retain(|name, _| name != SERVER_NAME);
        return was_there;
    };
    let Some(child) = parent.get_mut(key).and_then(Value::as_object_mut) else { return false };
    let was_there = remove_json_server(child, rest);
    if was_there && child.is_empty() {
        parent.retain(|name, _| name != key);
    }
    was_there
}

const TOML_SERVERS: &str = "mcp_servers";

pub(super) fn add_toml_server(root: &mut DocumentMut, launch: &Launch) -> anyhow::Result<()> {
    let server = table_at(table_at(root.as_table_mut(), TOML_SERVERS)?, SERVER_NAME)?;
    server.insert("command", launch.program.as_str().into());
    server.insert("args", Item::Value(launch.arguments(&["mcp"]).into_iter().collect()));
    // Codex hides its environment from a server but not from a hook, and both must be one peer.
    let variables =
        [NAME_VARIABLE, STORE_VARIABLE, "XDG_DATA_HOME"].into_iter().chain(NATS_VARIABLES);
    server.entry("env_vars").or_insert(Item::Value(variables.collect()));
    Ok(())
}

pub(super) fn remove_toml_server(root: &mut DocumentMut) {
    if let Some(servers) = root.get_mut(TOML_SERVERS).and_then(Item::as_table_like_mut) {
        servers.remove(SERVER_NAME);
    }
}

/// Whether `install` sets `option`, which takes a value.
fn is_ours(option: &str) -> bool {
    option == "--harness" || IDENTITY_OPTIONS.contains(&option)
}

/// What the user has added to the relay's `command`, such as `--events`, as they quoted it.
fn additions(command: &str) -> String {
    let mut words = quoted_words(command).into_iter().skip(2);
    let mut added = Vec::new();
    while let Some(word) = words.next() {
        if is_ours(word) {
            words.next();
        } else if !word.split_once('=').is_some_and(|(flag, _)| is_ours(flag)) {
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

fn object_at<'a>(
    parent: &'a mut Map<String, Value>,
    key: &str,
) -> anyhow::Result<&'a mut Map<String, Value>> {
    let value = parent.entry(key).or_insert_with(|| json!({}));
    value.as_object_mut().with_context(|| format!("`{key}` is not an object"))
}

fn table_at<'a>(parent: &'a mut dyn TableLike, key: &str) -> anyhow::Result<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(key, table.into());
    }
    let table = parent.get_mut(key).and_then(Item::as_table_like_mut);
    table.with_context(|| format!("`{key}` is not a table"))
}
