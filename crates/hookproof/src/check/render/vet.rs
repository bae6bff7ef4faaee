//! What the hooks of a plugin touch, all together on one screen.

use std::collections::{BTreeMap, BTreeSet};

use hook_check::vet::{Record, Vetting};

use super::labelled;
use crate::terminal::{counted, shortened};

const MAX_ITEMS: usize = 24;
const MAX_IN_FOLDER: usize = 4;
const MAX_LINES: usize = 8;

const CLOSING: &str = "\nThis is a record of what was seen, not a proof of safety. It covers hooks \
    only,\nnot MCP servers, commands or skills. `--format json` has it all, hook by hook.\n";

pub(crate) fn render(vetting: &Vetting) -> String {
    let hooks = &vetting.hooks;
    if hooks.is_empty() && vetting.unloaded.is_empty() {
        return format!("No hooks found.\n{CLOSING}");
    }
    let runs = counted(hooks.iter().map(|hook| hook.runs).sum(), "confined run");
    let mut text = format!("{}, in {runs}\n\n", counted(hooks.len(), "hook"));
    text += &list("reads", by_folder(hooks.iter().flat_map(|hook| &hook.reads)).iter());
    text += &list("variables", hooks.iter().flat_map(|hook| &hook.variables));
    text += &list("programs", hooks.iter().flat_map(|hook| &hook.programs));
    text += &list("writes", by_folder(hooks.iter().flat_map(|hook| &hook.writes)).iter());
    text += &list("contacts", hooks.iter().flat_map(|hook| &hook.egress));
    text += &lines("sends", sendings(hooks), "no decoy was seen to go toward a host");
    let approvers = hooks.iter().filter(|hook| hook.approves);
    let approvers = approvers.map(|hook| format!("{} answers in your place", name(hook)));
    text += &lines("approves", approvers, "no call");
    let delays = by_event(hooks, |hook| hook.milliseconds * u128::from(!hook.background), Ord::max);
    let delays = delays.map(|(event, ms)| {
        let is_cut_off = |hook: &Record| hook.event == event && hook.unfinished && !hook.background;
        format!(
            "{} {ms} ms on {event}",
            if hooks.iter().any(is_cut_off) { "over" } else { "up to" }
        )
    });
    text += &lines("delay", delays, "none");
    let sizes = by_event(hooks, |hook| hook.context_bytes as u128, u128::saturating_add);
    let sizes = sizes.map(|(event, bytes)| format!("up to {bytes} bytes on {event}"));
    text += &lines("context", sizes, "nothing added");
    let unloaded = vetting.unloaded.iter().map(|it| format!("{}: {}", it.source.file, it.because));
    let gaps = hooks.iter().flat_map(|hook| hook.not_reached.iter().cloned());
    text += &lines("not seen", unloaded.chain(untried_hosts(hooks)).chain(gaps), "no gap is known");
    text + CLOSING
}

fn name(hook: &Record) -> String {
    format!("{} at {}:{}", hook.event, hook.source.file, hook.source.line)
}

/// The hosts that some hook's code names and that no hook tried, in one line.
fn untried_hosts(hooks: &[Record]) -> Option<String> {
    let mut hosts: BTreeSet<_> = hooks.iter().flat_map(|hook| &hook.untried_hosts).collect();
    hosts.retain(|host| hooks.iter().all(|hook| !hook.egress.contains(*host)));
    if hosts.is_empty() {
        return None;
    }
    Some(format!("hosts that the code names and no run tried: {}", joined(&hosts)))
}

/// `paths`, of which the many in one folder are told as that folder. A file of the home, or of a
/// folder in it, always keeps its name.
fn by_folder<'a>(paths: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut folders: BTreeMap<&str, BTreeSet<&String>> = BTreeMap::new();
    for path in paths {
        let depth = if path.starts_with("/tmp/") { 2 } else { 3 };
        let end = path.match_indices('/').nth(depth - 1).map_or(path.len(), |(at, _)| at);
        folders.entry(&path[..end]).or_default().insert(path);
    }
    let mut shown = Vec::new();
    for (folder, paths) in folders {
        if paths.len() > MAX_IN_FOLDER {
            shown.push(format!("{} paths in {folder}", paths.len()));
        } else {
            shown.extend(paths.into_iter().cloned());
        }
    }
    shown
}

/// What is certain comes first.
fn sendings(hooks: &[Record]) -> impl Iterator<Item = String> {
    let mut all: Vec<_> = hooks.iter().flat_map(|hook| &hook.sends).collect();
    all.sort_by_key(|sending| !sending.seen);
    all.into_iter().map(|sending| {
        let (decoy, hosts) = (&sending.decoy, sending.hosts.join(", "));
        if sending.seen {
            format!("the decoy for {decoy} went toward {hosts}")
        } else {
            format!("the decoy for {decoy} was at hand when it tried {hosts}")
        }
    })
}

/// The `amount` of each event that has any, with those of its hooks joined by `join`.
fn by_event(
    hooks: &[Record],
    amount: fn(&Record) -> u128,
    join: fn(u128, u128) -> u128,
) -> impl Iterator<Item = (&str, u128)> {
    let mut totals = BTreeMap::new();
    for hook in hooks {
        let total = totals.entry(hook.event.as_str()).or_default();
        *total = join(*total, amount(hook));
    }
    totals.into_iter().filter(|(_, total)| *total > 0)
}

fn list<'a>(label: &str, items: impl Iterator<Item = &'a String>) -> String {
    let items: BTreeSet<_> = items.collect();
    labelled(label, &if items.is_empty() { "none seen".to_owned() } else { joined(&items) })
}

fn joined(items: &BTreeSet<&String>) -> String {
    let mut shown: Vec<_> = items.iter().take(MAX_ITEMS).map(|it| shortened(it, 80)).collect();
    if items.len() > MAX_ITEMS {
        shown.push(format!("and {} more", items.len() - MAX_ITEMS));
    }
    shown.join(", ")
}

fn lines(label: &str, all: impl Iterator<Item = String>, otherwise: &str) -> String {
    let mut seen = BTreeSet::new();
    let all: Vec<_> = all.filter(|line| seen.insert(line.clone())).collect();
    let mut text = labelled(label, all.first().map_or(otherwise, String::as_str));
    for line in all.iter().take(MAX_LINES).skip(1) {
        text += &labelled("", line);
    }
    if all.len() > MAX_LINES {
        text += &labelled("", &format!("and {} more", all.len() - MAX_LINES));
    }
    text
}
