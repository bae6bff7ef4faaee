//! The words, paths and patterns in a hook's own text.

use std::collections::HashSet;

use hook_protocol::tool_rules::split_rule;

use super::samples;
use crate::check::code::Code;
use crate::pattern;
use crate::project::Hook;

const MAX_WORDS: usize = 150;

/// The strings that hooks use to talk to a harness, rather than to test an event.
const PROTOCOL_WORDS: &[&str] = &[
    "__main__",
    "allow",
    "approve",
    "ask",
    "block",
    "command",
    "content",
    "continue",
    "cwd",
    "data",
    "decision",
    "deny",
    "empty",
    "end",
    "false",
    "fs",
    "null",
    "os",
    "path",
    "prompt",
    "reason",
    "source",
    "string",
    "true",
    "use strict",
    "utf-8",
    "utf8",
];

#[derive(Debug, Default)]
pub(super) struct Dictionary {
    /// What the hook's literals match, in the order of its text.
    pub(super) words: Vec<String>,
    /// For each line with several literals, those in a row, since a test may want them together.
    pub(super) phrases: Vec<String>,
    /// What the hook's condition matches.
    pub(super) admitted: Vec<String>,
    /// The largest number of lines or characters that the hook may be comparing a size with.
    pub(super) threshold: usize,
}

impl Dictionary {
    pub(super) fn of(hook: Hook<'_>, code: &Code) -> Self {
        let mut dictionary = Self::default();
        let mut seen = HashSet::new();
        let rule_lines = code.data.lines().map(str::trim).filter(|line| !line.starts_with('#'));
        let listed = rule_lines.map(|line| {
            if line.contains('"') { literals(line) } else { vec![line.trim_start_matches("- ")] }
        });
        for line in code.text.lines().map(literals).chain(listed) {
            let matches: Vec<_> = line
                .into_iter()
                .filter(|literal| !is_protocol(literal, hook) && !code.is_named_in(literal))
                .map(matches_of)
                .collect();
            let firsts: Vec<_> =
                matches.iter().filter_map(|found| Some(found.first()?.trim())).collect();
            if firsts.len() > 1 {
                dictionary.phrases.push(firsts.join(" "));
            }
            dictionary
                .words
                .extend(matches.into_iter().flatten().filter(|word| seen.insert(word.clone())));
            if dictionary.words.len() >= MAX_WORDS {
                break;
            }
        }
        dictionary.admitted = admitted_by_condition(hook);
        let sizes = pattern!(r"(?i)(?:-gt|-ge|>=?|(?:max|limit)\w* *=) *(\d{2,4})\b")
            .captures_iter(&code.text);
        dictionary.threshold = sizes
            .filter_map(|found| found[1].parse().ok())
            .filter(|size| *size <= 2000)
            .max()
            .unwrap_or(0);
        dictionary
    }
}

/// A command or path for each condition that the hook has, whether or not the harness applies it.
pub(in crate::check) fn admitted_by_condition(hook: Hook<'_>) -> Vec<String> {
    let filters = std::iter::once(&hook.config.handler).chain(&hook.config.ignored_filter);
    let patterns = filters.filter_map(|filter| split_rule(filter.condition.as_deref()?).1);
    patterns.map(|pattern| samples::of_glob(&pattern.replace(":*", " *"))).collect()
}

/// The quoted strings, regex literals and shell patterns on one line, in their order.
fn literals(line: &str) -> Vec<&str> {
    const MAX_LINE_BYTES: usize = 4000;
    let finders = [
        pattern!(r#""((?:[^"\\]|\\.){2,})"|"[^"]?""#),
        pattern!(r"'([^']{2,})'|'[^']?'"),
        pattern!(
            r"(?:^|[=(\[,:!&|?]|return) *",
            r"/((?:[^/\\\[ *]|\\.|\[[^\]]*\])(?:[^/\\\[]|\\.|\[[^\]]*\])+)/[gimsu]*[.,;)\] ]",
        ),
        pattern!(r"`([^`]{2,})`"),
        pattern!(r"=~ +([^$\x22' ](?:\\ |\S)*) +\]\]"),
        pattern!(r"[=!]= +((?:\\ |[^\s])*\*(?:\\ |[^\s])*) +\]\]"),
        pattern!(r"grep(?: +-[\w-]+)* +([\w.][\w./-]+)"),
    ];
    if line.len() > MAX_LINE_BYTES {
        return Vec::new();
    }
    let mut found: Vec<_> = finders
        .iter()
        .flat_map(|finder| finder.captures_iter(line))
        .filter_map(|found| found.get(1))
        .collect();
    found.sort_by_key(regex_lite::Match::start);
    let arms = pattern!(
        r#"(?:^|\bin |;;)\s*\(?((?:"[^"$]*"|'[^']*'|\\ |[\w*./?=-]|\s*\|\s*)+)\)(?:\s|$)"#
    )
    .captures_iter(line);
    let alternatives =
        arms.filter_map(|arm| arm.get(1)).flat_map(|arm| arm.as_str().split('|')).map(str::trim);
    let list = pattern!(r"\w=\(([\w ./*-]+)\)|\bfor \w+ in ([\w ./*-]+)(?:;|$)").captures(line);
    let listed = list.and_then(|list| list.get(1).or(list.get(2))).map_or("", |list| list.as_str());
    let quoted = found.into_iter().map(|literal| without_root(literal.as_str()));
    alternatives.chain(listed.split_whitespace()).chain(quoted).collect()
}

/// The rest of a folder's path that starts with a variable. A file's is left, since it is more
/// likely one that the hook keeps than one that it guards.
fn without_root(literal: &str) -> &str {
    let rooted = pattern!(r"^(?:\$\w+|\$?\{[^}]+\})/([\w./-]+/\*?)$").captures(literal);
    rooted.and_then(|found| found.get(1)).map_or(literal, |rest| rest.as_str())
}

fn is_protocol(literal: &str, hook: Hook<'_>) -> bool {
    let is_code = pattern!(
        r"(^|[^\\])\$[{(A-Za-z_]|%s|\{[a-z_.]*\}|^[\W\d]*$|^\\n$",
        r"|^\.?(tool_|hook_?[eES]|session_id|transcript_|stop_?[hR]|file_path|(new|old)_string",
        r"|additionalC|permissionD|systemM|updatedI|last_assis|node:|CLAUDE_|\.?prompt )",
    );
    let is_message =
        literal.split(' ').count() > 5 && !pattern!(r"\\[^n\x22']|[|*^]").is_match(literal);
    is_message
        || literal.len() > 300
        || is_code.is_match(literal)
        || PROTOCOL_WORDS.contains(&literal.trim_start_matches('.'))
        || hook.harness.events().any(|event| event == literal)
        || hook.harness.subjects(hook.event()).known().contains(&literal)
}

/// The strings that a test against `literal` would accept, whether it is a regex, a glob or plain.
fn matches_of(literal: &str) -> Vec<String> {
    let is_regex =
        pattern!(r"\\[^ nt]|^\^|\$$|\.[*+]|\[.+\]|\w\|\w|\(.*\|.*\)|[ )]\+|\)\?").is_match(literal);
    let samples = if is_regex { samples::of_regex(literal) } else { Vec::new() };
    if !samples.is_empty() {
        samples
    } else if literal.contains('*') {
        vec![samples::of_glob(&literal.replace("\\ ", " "))]
    } else {
        vec![literal.replace(['"', '\''], "")]
    }
    .into_iter()
    .filter(|word| !word.trim().is_empty() && !word.contains(['\0', '\n']))
    .collect()
}
