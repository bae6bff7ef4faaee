//! What the hooks of a plugin touch, all together on one screen.

use std::collections::{BTreeMap, BTreeSet};

use hook_check::vet::{Record, Vetting};

use super::labelled;
use crate::terminal::{counted, shortened};

const MAX_ITEMS: usize = 24;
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
    text += &list("reads", hooks.iter().flat_map(|hook| &hook.reads));
    text += &list("variables", hooks.iter().flat_map(|hook| &hook.variables));
    text += &list("programs", hooks.iter().flat_map(|hook| &hook.programs));
    text += &list("writes", hooks.iter().flat_map(|hook| &hook.writes));
    text += &list("contacts", hooks.iter().flat_map(|hook| &hook.egress));
    text += &lines("sends", sendings(hooks), "no decoy was seen to go toward a host");
    let approvers = hooks.iter().filter(|hook| hook.approves);
    let approvers = approvers.map(|hook| format!("{} answers in your place", name(hook)));
    text += &lines("approves", approvers, "no call");
    let delays = by_event(hooks, |hook| hook.milliseconds * u128::from(!hook.background), Ord::max);
    text += &lines("delay", delays.map(|(event, ms)| format!("up to {ms} ms on {event}")), "none");
    let sizes = by_event(hooks, |hook| hook.context_bytes as u128, u128::saturating_add);
    let sizes = sizes.map(|(event, bytes)| format!("up to {bytes} bytes on {event}"));
    text += &lines("context", sizes, "nothing added");
    let unloaded = vetting.unloaded.iter().map(|it| format!("{}: {}", it.source.file, it.because));
    let gaps = hooks.iter().flat_map(|hook| hook.not_reached.iter().cloned());
    text += &lines("not seen", unloaded.chain(gaps), "no gap is known");
    text + CLOSING
}

fn name(hook: &Record) -> String {
    format!("{} at {}:{}", hook.event, hook.source.file, hook.source.line)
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
    let mut shown: Vec<_> = items.iter().take(MAX_ITEMS).map(|it| shortened(it, 80)).collect();
    if items.len() > MAX_ITEMS {
        shown.push(format!("and {} more", items.len() - MAX_ITEMS));
    }
    labelled(label, &if shown.is_empty() { "none seen".to_owned() } else { shown.join(", ") })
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
