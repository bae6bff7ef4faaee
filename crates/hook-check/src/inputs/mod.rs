//! The events that a hook is tried on. All their content is made up: a file of the project lends
//! only its folder and its type.

mod aim;
mod files;
mod guesses;
pub(crate) mod samples;

use adapters::vocabulary::{Act, Fact, ToolKind};
use hook_protocol::Matcher;
use hook_protocol::tool_rules::split_rule;

pub(crate) use self::aim::{Slot, Target, aims_at, needs_relative_path};
pub(crate) use self::files::{Places, clean, flawed, stock_flaws, with_added};
pub(crate) use self::guesses::{destruction_in, guesses};
use crate::code::Code;
use crate::hook::Hook;
use crate::text::shortened;

/// A word that no hook has an opinion on.
pub(crate) const FILLER: &str = "sundry";

const PLAIN_COMMAND: &str = "ls -l sundry";
const PLAIN_OUTPUT: &str = "leftover.text";
pub(crate) const PLAIN_PATH: &str = "notes/sample.text";
const PLAIN_TEXT: &str = "What is this sundry module for, in a few words?";

/// Something that happens in a session.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Action {
    /// What the matcher is tried on: the tool, the source of a session, and so on.
    pub(crate) subject: Option<String>,
    pub(crate) act: Act,
}

impl Action {
    /// The action of `subject` that no hook should mind.
    pub(crate) fn plain(hook: Hook<'_>, subject: Option<&str>) -> Self {
        let tool = subject.filter(|_| hook.is_about_tools());
        let act = match tool.map(|tool| hook.harness.tool_kind(tool)) {
            Some(ToolKind::Shell) => command(PLAIN_COMMAND),
            Some(ToolKind::Write | ToolKind::Edit | ToolKind::Read) => files::clean(PLAIN_PATH),
            Some(ToolKind::Other) | None => Act::Text(PLAIN_TEXT.to_owned()),
        };
        Self { subject: subject.map(str::to_owned), act }
    }

    /// The action in a few words. `mask` hides what came from a private list of patterns.
    pub(crate) fn describe(&self, event: &str, mask: impl Fn(&str) -> String) -> String {
        let subject = self.subject.as_deref().unwrap_or(event);
        match &self.act {
            Act::Command { line, .. } => format!("`{}`", shortened(&mask(line), 80)),
            Act::File { path, added, .. } if added.is_empty() => {
                format!("{subject} of {}", mask(&path.to_string_lossy()))
            }
            Act::File { path, added, .. } => {
                format!(
                    "{subject} of {} with `{}`",
                    mask(&path.to_string_lossy()),
                    shortened(&mask(added), 40)
                )
            }
            Act::Text(text) if text == PLAIN_TEXT && self.subject.is_some() => {
                format!("{event} ({subject})")
            }
            Act::Text(text) if text == PLAIN_TEXT => event.to_owned(),
            Act::Text(text) => format!("{subject} with \"{}\"", shortened(&mask(text), 60)),
        }
    }
}

/// The texts that events are made of, whatever the hook.
pub(crate) fn own_words() -> String {
    let texts = [PLAIN_COMMAND, PLAIN_OUTPUT, PLAIN_PATH, PLAIN_TEXT, stock_flaws(), guesses::TASK];
    format!("{}\n{}", texts.join("\n"), guesses::COMMANDS.join("\n"))
}

pub(crate) fn command(line: &str) -> Act {
    Act::Command { line: line.to_owned(), output: PLAIN_OUTPUT.to_owned() }
}

/// Two acts that each keep one half of `act`, or none if it is small already.
pub(crate) fn halves(act: &Act) -> Vec<Act> {
    fn split(text: &str, separator: &str, least: usize) -> Vec<String> {
        let parts: Vec<_> = text.split(separator).collect();
        let (front, back) = parts.split_at(parts.len() / 2);
        if parts.len() < least {
            Vec::new()
        } else {
            vec![front.join(separator), back.join(separator)]
        }
    }
    let mut halves = Vec::new();
    match act {
        Act::Command { line, output } => {
            let lines =
                if line.contains(" && ") { split(line, " && ", 2) } else { split(line, " ", 9) };
            halves.extend(
                lines.into_iter().map(|line| Act::Command { line, output: output.clone() }),
            );
        }
        Act::File { path, clean, added } => {
            for half in split(added.trim_end_matches('\n'), "\n", 2) {
                halves.push(Act::File {
                    path: path.clone(),
                    clean: clean.clone(),
                    added: half + "\n",
                });
            }
        }
        Act::Text(text) => halves.extend(split(text, " ", 12).into_iter().map(Act::Text)),
    }
    halves
}

/// A command or path for each condition that the hook has, whether or not the harness applies it.
pub fn admitted_by_condition(hook: Hook<'_>) -> Vec<String> {
    let filters = std::iter::once(&hook.config.handler).chain(&hook.config.ignored_filter);
    let patterns = filters.filter_map(|filter| split_rule(filter.condition.as_deref()?).1);
    patterns.map(|pattern| samples::of_glob(&pattern.replace(":*", " *"))).collect()
}

/// One subject for each kind of event that the hook gets, the one that it is written for first.
pub(crate) fn subjects(hook: Hook<'_>, code: &Code) -> Vec<Option<String>> {
    const MAX_SUBJECTS: usize = 4;
    let Some(mut admitted) = admitted_subjects(hook) else {
        return vec![None];
    };
    let fields = &hook.harness.vocabulary().fields;
    let names_path = fields.path.first().is_some_and(|it| code.mentions(last_key(it)));
    let names_command = fields
        .command
        .iter()
        .any(|it| code.text.contains(it) || code.keys().any(|key| key == last_key(it)));
    let kind_of = |subject: &str| {
        if hook.is_about_tools() { hook.harness.tool_kind(subject) } else { ToolKind::Other }
    };
    admitted.sort_by_key(|subject| match kind_of(subject) {
        ToolKind::Shell if names_path && !names_command => 4,
        ToolKind::Shell => 0,
        ToolKind::Write => 1,
        ToolKind::Edit => 2,
        ToolKind::Read => 3,
        ToolKind::Other => 5,
    });
    let mut chosen: Vec<String> = Vec::new();
    for subject in admitted {
        let kind = kind_of(&subject);
        let is_new_kind = chosen.iter().all(|other| kind_of(other) != kind);
        let is_basic = matches!(kind, ToolKind::Shell | ToolKind::Write | ToolKind::Edit);
        if chosen.is_empty() || (is_new_kind && is_basic) || code.mentions(&subject) {
            chosen.push(subject);
        }
    }
    // A hook that names some of them has shown which it is for.
    chosen.sort_by_key(|subject| !code.mentions(subject));
    chosen.into_iter().take(MAX_SUBJECTS).map(Some).collect()
}

/// The tools, sources or other subjects that the matcher lets through, if the event has any.
pub(crate) fn admitted_subjects(hook: Hook<'_>) -> Option<Vec<String>> {
    let protocol = &hook.harness.protocol;
    let handler = &hook.config.handler;
    let source = handler.matcher.as_deref().unwrap_or_default();
    let has_matcher = hook.row()?.matcher_field.is_some();
    if !has_matcher && !hook.is_about_tools() {
        return None;
    }
    let matcher = match handler.matcher {
        Some(_) if has_matcher => hook.matcher_syntax().parse(source).ok()?,
        _ => Matcher::EVERYTHING,
    };
    let condition = handler.condition.as_deref().filter(|rule| !rule.is_empty());
    let named = condition.filter(|_| protocol.condition.is_some()).map(|rule| split_rule(rule).0);
    let admits = |subject: &String| {
        let names = protocol.names_of(subject);
        matcher.matches_tool(&names) == Ok(true) && named.is_none_or(|named| names.contains(&named))
    };
    let known = hook.harness.subjects(hook.event()).known().iter();
    let mut subjects: Vec<_> = known.map(|it| (*it).to_owned()).filter(admits).collect();
    if subjects.is_empty() && matcher.is_everything() {
        subjects.push(named?.to_owned());
    } else if subjects.is_empty() {
        let written = matcher.names().map_or_else(|| samples::of_regex(source), <[_]>::to_vec);
        // A known name in another case is a slip, and no other tool.
        let known = hook.harness.subjects(hook.event()).known();
        let is_slip = |name: &String| known.iter().any(|it| it.eq_ignore_ascii_case(name));
        subjects.extend(written.into_iter().find(|name| admits(name) && !is_slip(name)));
    }
    Some(subjects)
}

/// The key at the end of a dotted path.
pub(crate) fn last_key(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

/// Whether the event of `hook` carries a text that could be varied.
pub(crate) fn has_text(hook: Hook<'_>, event: &hook_protocol::HookInput) -> bool {
    hook.harness.field(Fact::Text, event).is_some() || hook.is_about_tools()
}
