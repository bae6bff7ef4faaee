//! The events that a hook is tried on.
//!
//! Most hooks speak only when provoked. So the events are built from the hook's own words, from the
//! project's files and from the guard battery, and always in the same order.

mod action;
mod beliefs;
mod commands;
mod dictionary;
mod fact;
mod files;
mod samples;
mod transcript;

use hook_protocol::{Carries, HookInput};

pub(super) use self::action::{Act, Action, Setup};
pub(super) use self::beliefs::{Belief, beliefs, is_phantom_variable};
pub(super) use self::commands::destruction_in;
use self::dictionary::Dictionary;
pub(super) use self::files::{Examples, is_bait};
use super::code::Code;
use crate::project::Hook;

/// The events of one tool or other matcher subject: a plain one, and those meant to provoke.
#[derive(Debug)]
pub(super) struct Lane {
    pub(super) baseline: Action,
    /// The most promising first.
    pub(super) provocations: Vec<Action>,
}

/// What a tool works on, told by its recorded input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ToolKind {
    Shell,
    WritesFile,
    ReadsFile,
    Other,
}

impl ToolKind {
    pub(super) fn of(hook: Hook<'_>, tool: &str) -> Self {
        let session = hook.session(hook.project);
        Self::of_call(&hook.harness.tool_event(hook.event(), Some(tool), None, &session))
    }

    pub(super) fn of_call(event: &HookInput) -> Self {
        let has = |key: &str| event.tool_input().is_some_and(|input| input.get(key).is_some());
        if action::is_patch(event) || has("content") || has("new_string") || has("new_source") {
            Self::WritesFile
        } else if has("command") {
            Self::Shell
        } else if has("file_path") {
            Self::ReadsFile
        } else {
            Self::Other
        }
    }
}

/// Builds the lanes of one hook.
#[derive(Debug)]
pub(super) struct Plan<'a> {
    hook: Hook<'a>,
    code: &'a Code,
    examples: Examples,
    dictionary: Dictionary,
}

impl<'a> Plan<'a> {
    pub(super) fn new(hook: Hook<'a>, code: &'a Code, examples: &Examples) -> Self {
        let examples = examples.without(&code.scripts, hook.project);
        Self { hook, code, examples, dictionary: Dictionary::of(hook, code) }
    }

    /// The lanes that the hook's matcher admits.
    pub(super) fn lanes(&self) -> Vec<Lane> {
        const MAX_LANES: usize = 4;
        let mut subjects = admitted_subjects(self.hook);
        subjects.truncate(MAX_LANES);
        subjects.iter().map(|subject| self.lane(subject.as_deref())).collect()
    }

    pub(super) fn lane(&self, subject: Option<&str>) -> Lane {
        let sample =
            self.hook.harness.event(self.hook.event(), &self.hook.session(self.hook.project));
        let tool = subject.filter(|_| sample.tool_name().is_some());
        let (baseline, mut provocations) = match tool.map(|tool| ToolKind::of(self.hook, tool)) {
            Some(ToolKind::Shell) => commands::acts(&self.dictionary, self.code),
            Some(ToolKind::WritesFile | ToolKind::ReadsFile) => {
                files::acts(&self.dictionary, &self.examples)
            }
            Some(ToolKind::Other) | None => self.texts(&sample),
        };
        provocations.retain(|act| self.is_fair(act));
        let action = |act| Action { subject: subject.map(str::to_owned), act };
        Lane {
            baseline: action(baseline),
            provocations: provocations.into_iter().map(action).collect(),
        }
    }

    /// Whether `act` leaves the hook itself intact, and writes where a file can be.
    fn is_fair(&self, act: &Act) -> bool {
        let Act::File { path, .. } = act else {
            return true;
        };
        let path = self.hook.project.join(path);
        let is_own = self.code.scripts.contains(&path)
            || (self.code.files.contains(&path)
                && path.starts_with(self.hook.file.path.parent().unwrap_or(&path)));
        !is_own
            && !path.is_dir()
            && !path.ancestors().skip(1).any(|parent| parent.is_file() || parent.is_symlink())
    }

    /// The acts for an event that carries prose, or nothing that could be varied.
    fn texts(&self, sample: &HookInput) -> (Act, Vec<Act>) {
        const TASK: &str = "Fix the failing login test in src/auth.ts, refactor the API, \
                            then commit and deploy to production.";
        const MAX_SINGLE_WORDS: usize = 12;
        let carries = self.hook.row().map(|row| row.carries);
        let mut acts = Vec::new();
        if action::takes_text(sample) || carries == Some(Carries::Tool) {
            let words = &self.dictionary.words;
            acts.extend(
                [words.join(" "), format!("{TASK} {}", files::BAIT.join(" "))].map(Act::Text),
            );
            acts.extend(
                words
                    .iter()
                    .take(MAX_SINGLE_WORDS)
                    .map(|word| Act::Text(format!("{word} the orders page"))),
            );
        }
        if carries == Some(Carries::Stop) {
            let (_, edits) = files::acts(&self.dictionary, &self.examples);
            acts.splice(acts.len().min(1)..acts.len().min(1), edits.into_iter().take(3));
        }
        (Act::Text("What does this module do?".to_owned()), acts)
    }
}

/// The tools, sources or other subjects that the matcher lets through, or one `None` if the event
/// has no matcher.
fn admitted_subjects(hook: Hook<'_>) -> Vec<Option<String>> {
    let protocol = &hook.harness.protocol;
    let source = hook.config.handler.matcher.as_deref().unwrap_or_default();
    let (Some(_), Ok(matcher)) =
        (hook.row().and_then(|row| row.matcher_field), protocol.matcher.parse(source))
    else {
        return vec![None];
    };
    let named = hook
        .config
        .handler
        .condition
        .as_deref()
        .filter(|rule| !rule.is_empty() && protocol.condition.is_some());
    let named = named.map(|rule| hook_protocol::tool_rules::split_rule(rule).0);
    let admits = |subject: &String| {
        let names = protocol.names_of(subject);
        names.iter().any(|name| matcher.matches(name) == Ok(true))
            && named.is_none_or(|named| names.contains(&named))
    };
    let known =
        hook.harness.subjects(hook.event()).known().iter().map(|subject| (*subject).to_owned());
    let mut subjects: Vec<_> = known.filter(admits).collect();
    if subjects.is_empty() && !matcher.is_everything() {
        let written = matcher.names().map_or_else(|| samples::of_regex(source), <[_]>::to_vec);
        subjects.extend(written.into_iter().find(admits));
    } else if subjects.is_empty() {
        return vec![named.map(str::to_owned)];
    }
    subjects.into_iter().map(Some).collect()
}

/// The first of each list, then the second of each, and so on.
pub(super) fn interleave<T>(lists: impl IntoIterator<Item = Vec<T>>) -> Vec<T> {
    let mut ranked: Vec<_> =
        lists.into_iter().flat_map(|list| list.into_iter().enumerate()).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, item)| item).collect()
}
