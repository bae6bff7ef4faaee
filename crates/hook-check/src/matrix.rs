//! One hook on several harnesses.

use std::collections::HashMap;

use adapters::Harness;
use hook_delivery::{how_to_block_on_all, how_to_tell_on_all};
use schemars::JsonSchema;
use serde::Serialize;

use crate::hook::Hook;
use crate::report::{Effect, Finding, HookReport, Source, Status};

/// The rules whose whole fix is to answer in another way.
const ABOUT_THE_ANSWER: [&str; 7] = [
    "block-ignored",
    "halt-does-not-block",
    "json-not-read",
    "plain-stdout-ignored",
    "reason-lost",
    "stderr-at-exit-0",
    "wrong-exit-code",
];

/// How each hook fares on each of the harnesses that were named.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Matrix {
    /// The harnesses.
    pub harnesses: Vec<&'static str>,
    /// The hooks. Entries that run one script at one moment, for different harnesses, share a row.
    pub rows: Vec<MatrixRow>,
}

/// One hook on each harness of a [`Matrix`].
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct MatrixRow {
    /// The event of its first entry.
    pub event: String,
    /// The command of its first entry.
    pub command: String,
    /// Where its first entry is.
    pub source: Source,
    /// Its status on each harness in turn, or `null` where no file that the harness reads has it.
    pub statuses: Vec<Option<Status>>,
}

/// The hooks of a project, in groups that are one hook to their author.
#[derive(Debug)]
pub struct Counterparts<'a> {
    hooks: Vec<Hook<'a>>,
    /// Indices of `hooks`. No group has two of one harness.
    groups: Vec<Vec<usize>>,
    group_of: Vec<usize>,
}

impl<'a> Counterparts<'a> {
    /// Groups `hooks`: the first of each harness with a given moment and script, then the second.
    pub fn of(hooks: Vec<Hook<'a>>) -> Self {
        let (mut groups, mut group_of) = (Vec::<Vec<usize>>::new(), Vec::new());
        let (mut seen, mut places) = (HashMap::new(), HashMap::new());
        for (index, hook) in hooks.iter().enumerate() {
            let identity = identity(*hook);
            let rank = seen.entry((hook.harness.name(), identity.clone())).or_insert(0_usize);
            *rank += 1;
            let group = *places.entry((identity, *rank)).or_insert(groups.len());
            if group == groups.len() {
                groups.push(Vec::new());
            }
            groups[group].push(index);
            group_of.push(group);
        }
        Self { hooks, groups, group_of }
    }

    /// The matrix for `harnesses`, given the report on each hook.
    pub fn matrix(&self, harnesses: &[&'static Harness], reports: &[HookReport]) -> Matrix {
        let harnesses: Vec<_> = harnesses.iter().map(|harness| harness.name()).collect();
        let mut rows = Vec::new();
        for group in &self.groups {
            let first = &reports[group[0]];
            let mut statuses = Vec::new();
            for name in &harnesses {
                let own = group.iter().map(|index| &reports[*index]).find(|it| it.harness == *name);
                statuses.push(own.map(|report| report.status));
            }
            let (event, command) = (first.event.clone(), first.command.clone());
            rows.push(MatrixRow { event, command, source: first.source.clone(), statuses });
        }
        Matrix { harnesses, rows }
    }

    /// Gives `finding`, which is about the hook at `index`, a fix that holds on every harness that
    /// runs the hook, if there is one. Following its own harness's could break it on another.
    pub fn widen_fix(&self, index: usize, finding: &mut Finding) {
        let group: Vec<_> =
            self.groups[self.group_of[index]].iter().map(|it| self.hooks[*it]).collect();
        let hook = self.hooks[index];
        if group.len() < 2
            || hook.config.handler.background
            || !ABOUT_THE_ANSWER.contains(&finding.rule)
        {
            return;
        }
        let events: Vec<_> = group.iter().map(|hook| (hook.event(), hook.facts())).collect();
        let means_to_block =
            finding.effect == Effect::DoesNotBlock || finding.rule == "reason-lost";
        let answer = if means_to_block && hook.guards() {
            how_to_block_on_all(&events)
        } else {
            how_to_tell_on_all(&events)
        };
        if let Some(answer) = answer {
            let titles: Vec<_> = group.iter().map(|hook| hook.harness.title).collect();
            finding.fix = format!("{answer}, which works on each of {}", titles.join(", "));
        }
    }
}

/// What the entries of one hook share, whichever harness they are for: the moment, and the command
/// from its first path on, with each path as it is from the root.
fn identity(hook: Hook<'_>) -> (String, String) {
    let event = adapters::default_harness().event_like(hook.event()).unwrap_or(hook.event());
    let mut command = hook.command().replace(['"', '\''], "");
    for harness in adapters::all() {
        command = command.replace(harness.vocabulary().project_root.trim_matches('"'), ".");
    }
    let first_path = command.split_whitespace().position(|word| word.contains(['/', '.']));
    let words = command.split_whitespace().skip(first_path.unwrap_or(0)).map(from_root);
    (event.to_ascii_lowercase(), words.collect::<Vec<_>>().join(" "))
}

/// `word` without the variable or the dot that names the root at its start.
fn from_root(word: &str) -> &str {
    match word.split_once('/') {
        Some((root, path)) if root == "." || root.starts_with('$') => path,
        _ => word,
    }
}
