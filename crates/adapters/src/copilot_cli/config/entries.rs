//! The entries of an event: handlers that stand alone, or groups as in Claude Code.

use serde_json::Value;

use super::super::{COMMAND_KEYS, harness, native};
use crate::config::events::{EventRules, OptionType};
use crate::config::node::{Content, Member, Node};
use crate::config::{ConfigFile, ConfiguredHook, Fault, FaultKind, Owner};

/// What a bad entry costs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Strictness {
    OneEntry,
    WholeFile,
}

const OPTION_TYPES: &[OptionType] = &[
    ("timeoutSec", "a number of seconds above 0", is_positive),
    ("timeout", "a number of seconds above 0", is_positive),
    ("cwd", "a string", |value| value.text().is_some()),
    ("env", "an object of strings", |value| {
        value.is_object() && value.members().iter().all(|member| member.value.text().is_some())
    }),
];

/// The keys that hold a command for another system than Linux.
const OTHER_SYSTEMS: [&str; 3] = ["powershell", "windows", "osx"];

fn is_positive(value: &Node) -> bool {
    value.scalar().as_f64().is_some_and(|seconds| seconds > 0.0)
}

/// Loads the `hooks` of `root`.
pub(super) fn load(file: &mut ConfigFile, root: &Node, strictness: Strictness) {
    let rules = EventRules {
        harness: harness(),
        kinds: &[("command", "command"), ("http", "url"), ("prompt", "prompt")],
        option_types: OPTION_TYPES,
        form: None,
        is_strict: if strictness == Strictness::WholeFile { |_| true } else { |_| false },
        is_exacting: true,
        inspect,
    };
    file.load_wrapped(&with_groups(&root.without_nulls()), &rules);
    for event in root.get("hooks").into_iter().flat_map(Node::members) {
        if !event.value.is_array() && harness().events().any(|known| known == event.key) {
            file.faults.retain(|fault| !event.extent().contains(&fault.span.start));
            let message = format!("`{}` is not an array, so the whole file is dropped", event.key);
            let span = event.value.span.clone();
            file.faults.push(Fault::new(FaultKind::BadEntry, span, message, "put it in [ and ]"));
        }
    }
    for hook in &file.hooks {
        let Some(mut fault) = refusal(hook) else { continue };
        if strictness == Strictness::WholeFile {
            fault.message += ", so the whole file is dropped";
        } else {
            fault.message += ", so the entry is dropped";
            fault = fault.within(&hook.span);
        }
        file.faults.push(fault);
    }
}

/// Why the harness rejects `hook`, although it has the right shape.
fn refusal(hook: &ConfiguredHook) -> Option<Fault> {
    let (option, message, fix) = if hook.handler.refused.is_some() {
        ("matcher", "Copilot CLI rejects an empty `matcher`", "leave the matcher out")
    } else if hook.kind == "prompt" && native(&hook.event) != "sessionStart" {
        let message = "Copilot CLI takes a `prompt` handler only at the start of a session";
        ("type", message, "use a `command` handler")
    } else {
        return None;
    };
    Some(Fault::new(FaultKind::BadEntry, hook.span_of(option), message, fix))
}

fn inspect(hook: &mut ConfiguredHook, _: &Owner) -> Vec<Fault> {
    // What the file as a whole suffers for a matcher is a fault of the file.
    hook.handler.spoils_others = false;
    if hook.options.contains_key("exec") {
        let args = hook.options.get("args").and_then(Value::as_array).into_iter().flatten();
        hook.args = Some(args.filter_map(Value::as_str).map(str::to_owned).collect());
        return Vec::new();
    }
    let system = OTHER_SYSTEMS.into_iter().find(|key| hook.span_of(key) == hook.span_of("command"));
    let Some(system) = system.filter(|key| hook.options.contains_key(*key)) else {
        return hook.ignored_options(harness().title, &[("args", "put them in the command")]);
    };
    system.clone_into(&mut hook.kind);
    if native(&hook.event) != "preToolUse" {
        return Vec::new();
    }
    let message =
        format!("the hook has only `{system}`, so on Linux it fails and denies every call");
    vec![hook.unsupported(system, message, "give it a `bash` command too")]
}

/// `root` with the entries of every event in the form that the other harnesses use.
fn with_groups(root: &Node) -> Node {
    let mut root = root.clone();
    if let Content::Object(members) = &mut root.content {
        for member in members {
            member.value = match &member.value.content {
                Content::Object(_) => with_groups(&member.value),
                Content::Array(entries) => array(&member.value, entries.iter().map(group)),
                Content::Scalar(_) => continue,
            };
        }
    }
    root
}

/// `entry` as a group. A handler that stands alone lends the group its matcher.
fn group(entry: &Node) -> Node {
    if !entry.is_object() {
        return entry.clone();
    }
    let (mut members, handlers) = match entry.get("hooks") {
        Some(nested) if !nested.is_array() => return entry.clone(),
        Some(nested) => (
            entry.without("hooks").members().to_vec(),
            nested.items().iter().map(handler).collect(),
        ),
        None => {
            let matcher = entry.members().iter().filter(|member| member.key == "matcher");
            (matcher.cloned().collect(), vec![handler(&entry.without("matcher"))])
        }
    };
    members.push(member("hooks", array(entry, handlers)));
    Node { span: entry.span.clone(), content: Content::Object(members) }
}

/// `entry` with a `type`, and with its command under `command`, whichever key it was given in.
fn handler(entry: &Node) -> Node {
    let mut handler = entry.clone();
    let Content::Object(members) = &mut handler.content else {
        return handler;
    };
    if entry.get("type").is_none() {
        let kind = Node { span: entry.span.clone(), content: Content::Scalar("command".into()) };
        members.push(member("type", kind));
    }
    let command = COMMAND_KEYS.into_iter().chain(OTHER_SYSTEMS).find_map(|key| entry.get(key));
    members.retain(|member| member.key != "command");
    members.extend(command.map(|command| member("command", command.clone())));
    handler
}

fn member(key: &str, value: Node) -> Member {
    Member { key: key.to_owned(), key_span: value.span.clone(), value }
}

fn array(place: &Node, items: impl IntoIterator<Item = Node>) -> Node {
    Node { span: place.span.clone(), content: Content::Array(items.into_iter().collect()) }
}
