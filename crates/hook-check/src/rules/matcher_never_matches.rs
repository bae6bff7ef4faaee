//! A matcher, or a name in it, that no event can meet.

use adapters::Subjects;
use adapters::vocabulary::Role;
use hook_protocol::{Carries, Matcher, MatcherError};

use super::{Case, Draft, Rule, Stage, ported_matcher};
use crate::hook::Hook;
use crate::report::{Effect, Severity};
use crate::text::{is_among, is_word_char};
use adapters::config::Repair;

pub(super) const RULE: Rule =
    Rule { id: "matcher-never-matches", effect: Effect::NeverRuns, stage: Stage::Config, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    let field = hook.row()?.matcher_field?;
    let source = hook.config.handler.matcher.as_deref()?;
    let draft = match hook.matcher_syntax().parse(source) {
        Ok(matcher) => ported_matcher::judge(hook, source, &matcher)
            .or_else(|| Suspect::of(hook, field, source, matcher).judge())?,
        Err(error @ MatcherError::Invalid(_)) => Draft::new(
            Severity::Error,
            format!("the matcher matches nothing: {error}"),
            fix_for_pattern(source),
        ),
        Err(_) => return None,
    };
    Some(draft.at(hook.config.span_of("matcher")))
}

/// A matcher, and what it is tried on.
struct Suspect<'a> {
    hook: Hook<'a>,
    source: &'a str,
    matcher: Matcher,
    field: &'static str,
    /// The known values, with their other names.
    known: Vec<&'static str>,
    is_closed: bool,
    is_tool: bool,
    is_partly_alive: bool,
}

impl<'a> Suspect<'a> {
    fn of(hook: Hook<'a>, field: &'static str, source: &'a str, matcher: Matcher) -> Self {
        let subjects = hook.harness.subjects(hook.event());
        let mut known = Vec::new();
        for subject in subjects.known() {
            let names = hook.harness.protocol.names_of(subject);
            // In one dialect a matcher cannot use a tool's other names.
            let counts = |name: &&str| {
                hook.matcher_syntax()
                    .parse(name)
                    .is_ok_and(|it| it.matches_tool(&names) == Ok(true))
            };
            known.extend(names.iter().copied().filter(counts));
        }
        let is_tool = hook.row().is_some_and(|row| row.carries == Carries::Tool);
        let is_closed = matches!(subjects, Subjects::Closed(_));
        let is_partly_alive =
            matcher.is_everything() || ported_matcher::admits_known(hook, &matcher);
        Self { hook, source, matcher, field, known, is_closed, is_tool, is_partly_alive }
    }

    fn judge(&self) -> Option<Draft> {
        self.stray_character()
            .or_else(|| self.wrong_case())
            .or_else(|| self.bare_server())
            .or_else(|| self.wrong_separator())
            .or_else(|| self.no_known_value())
    }

    fn dead(&self, why: &str, fix: String) -> Draft {
        let severity = if self.is_partly_alive { Severity::Warning } else { Severity::Error };
        Draft::new(severity, format!("the matcher {why}"), fix)
    }

    /// The names of a list, or the alternatives of a regex.
    fn names(&self) -> Vec<&str> {
        self.matcher.names().map_or_else(
            || self.source.split('|').collect(),
            |names| names.iter().map(String::as_str).collect(),
        )
    }

    /// Pasted text brings quotes, and input methods full-width forms.
    fn stray_character(&self) -> Option<Draft> {
        let is_stray = |c: &char| !c.is_ascii() || "\"'`<>".contains(*c);
        // In a class, a lookaround or an optional part, such a character may be meant.
        let is_literal = self.is_tool && !self.source.contains(['[', '?']);
        let stray = self.source.chars().find(is_stray).filter(|_| is_literal)?;
        let plain: String = self.source.chars().map(narrowed).filter(|c| !is_stray(c)).collect();
        let plain = plain.trim();
        let fixd = self.hook.matcher_syntax().parse(plain).ok()?;
        let is_won =
            |name: &&str| fixd.matches(name) == Ok(true) && self.matcher.matches(name) == Ok(false);
        let is_wrapped_mcp = plain.starts_with("mcp__") && !self.source.starts_with("mcp__");
        (!fixd.is_everything() && (is_wrapped_mcp || self.known.iter().any(is_won))).then(|| {
            let code = u32::from(stray);
            let why = format!("has `{stray}` (U+{code:04X}), which no tool has in its name");
            self.dead(&why, format!("write \"{plain}\""))
        })
    }

    fn wrong_case(&self) -> Option<Draft> {
        let recased = self.recased();
        let is_meant_as_names = !self.is_partly_alive || self.matcher.names().is_some();
        (recased != self.source && is_meant_as_names).then(|| {
            let why = "has a name in the wrong case, and names are compared exactly";
            self.dead(why, format!("write \"{recased}\"")).repaired_by(Repair::set_option(
                self.hook.file,
                self.hook.config,
                "matcher",
                &recased,
            ))
        })
    }

    fn bare_server(&self) -> Option<Draft> {
        let is_server = |name: &&String| {
            name.strip_prefix("mcp__").is_some_and(|it| !it.trim_end_matches('_').contains("__"))
        };
        let server = self.matcher.names()?.iter().find(is_server)?.trim_end_matches('_');
        let why = "names an MCP server, and only its tools have events";
        Some(self.dead(why, format!("write \"{server}__.*\"")))
    }

    fn wrong_separator(&self) -> Option<Draft> {
        let protocol = &self.hook.harness.protocol;
        let words: Vec<_> = self
            .source
            .split([' ', ',', '|', ';', '/', '&', '+', '{', '}'])
            .map(|word| word.trim_end_matches('\\'))
            .filter(|word| !word.is_empty() && !matches!(*word, "or" | "OR"))
            .collect();
        let is_missed = |word: &&str| {
            self.known.contains(word)
                && protocol.names_of(word).iter().all(|name| self.matcher.matches(name) != Ok(true))
        };
        let has_alias = protocol.tool_aliases.iter().any(|(_, alias)| words.contains(alias));
        let is_unsplit = words.iter().all(|word| word.chars().all(is_word_char))
            && words.iter().any(is_missed)
            && !(has_alias && self.is_partly_alive);
        is_unsplit.then(|| {
            let fix = format!("write \"{}\"", words.join("|"));
            self.dead("is not split into names as it is written", fix)
        })
    }

    /// The list of tools is open, so an unknown name alone is no fault.
    fn no_known_value(&self) -> Option<Draft> {
        let (source, names) = (self.source, self.names());
        if self.is_partly_alive || source.contains("mcp") {
            return None;
        }
        let lower = source.to_lowercase();
        let bare = lower
            .trim_end_matches("tools")
            .trim_end_matches("tool")
            .trim_end_matches([' ', '_', '-']);
        if self.is_tool && is_among(bare, "all any every everything") {
            let fix = "write \"*\" for every tool".to_owned();
            return Some(self.dead("is read as the name of a tool", fix));
        }
        if source.starts_with('!') {
            return Some(self.dead("cannot leave a name out with `!`", self.fix_for_names()));
        }
        if let Some(meant) = names.iter().map(|name| self.near(name)).collect::<Option<Vec<_>>>() {
            return Some(
                self.dead("has a misspelt name", format!("write \"{}\"", meant.join("|"))),
            );
        }
        let is_no_name = self.matcher.names().is_none() && self.is_tool && is_about_input(source);
        (self.is_closed || is_no_name || names.iter().all(|name| self.is_foreign(name))).then(
            || {
                let fix = if is_no_name { fix_for_pattern(source) } else { self.fix_for_names() };
                let why =
                    format!("is tried on `{}`, and matches no value that it can have", self.field);
                self.dead(&why, fix)
            },
        )
    }

    /// Whether `name` is that of another agent's tool, of a program or of a slash command.
    fn is_foreign(&self, name: &str) -> bool {
        let is_snake_case =
            name.contains('_') && name.chars().all(|it| it.is_ascii_lowercase() || it == '_');
        let mut own = self.known.iter();
        let extends_own = own.any(|own| {
            name.strip_prefix(own).is_some_and(|it| it.starts_with(char::is_uppercase))
                && self.hook.harness.tool_kind(own) != adapters::vocabulary::ToolKind::Other
        });
        let has_suffix = ["File", "Tool", "Command"]
            .iter()
            .any(|it| name.len() > it.len() && name.ends_with(it));
        let is_tool_like =
            is_snake_case || extends_own || has_suffix || adapters::is_mistaken_tool(name);
        name.starts_with('/')
            || adapters::all().any(|other| {
                other
                    .event_for(Role::BeforeTool)
                    .is_some_and(|it| other.subjects(it).known().contains(&name))
            })
            || (self.is_tool && is_tool_like)
    }

    /// The known name that `name` is one slip away from or, unless it is a tool's, the start of.
    fn near(&self, name: &str) -> Option<&'static str> {
        let is_near = |known: &&str| {
            strsim::damerau_levenshtein(name, known) == 1
                || (!self.is_tool && known.starts_with(&format!("{name}_")))
        };
        self.known.iter().copied().find(is_near)
    }

    /// The matcher with each known name in its right case.
    fn recased(&self) -> String {
        let is_gap = |char: char| !is_word_char(char) && char != '-';
        let (mut recased, mut start) = (self.source.to_owned(), 0);
        for part in self.source.split_inclusive(is_gap) {
            let word = part.trim_end_matches(is_gap);
            let place = start..start + word.len();
            start += part.len();
            if self.known.contains(&word) {
                continue;
            }
            let mut uncovered =
                self.known.iter().filter(|name| !self.source.split('|').any(|it| it == **name));
            let meant = uncovered
                .find(|name| name.eq_ignore_ascii_case(word) && self.is_won(name, place.clone()));
            if let Some(name) = meant {
                recased.replace_range(place, name);
            }
        }
        recased
    }

    /// Whether writing `name` in `place` makes the matcher admit `name`. In
    /// `mcp__notes__(read|write)` the words are parts of other names.
    fn is_won(&self, name: &str, place: std::ops::Range<usize>) -> bool {
        let mut recased = self.source.to_owned();
        recased.replace_range(place, name);
        let matcher = self.hook.matcher_syntax().parse(&recased);
        matcher.is_ok_and(|matcher| matcher.matches(name) == Ok(true))
    }

    fn fix_for_names(&self) -> String {
        match self.known.as_slice() {
            [] => format!(
                "name a value of `{}` as the event has it, or remove the matcher",
                self.field
            ),
            known => format!(
                "use names such as {}, or remove the matcher",
                known[..known.len().min(6)].join(", ")
            ),
        }
    }
}

/// The ASCII character that `c` is the full-width form of, or else `c`.
fn narrowed(c: char) -> char {
    ('！'..='～').zip('!'..='~').find(|(wide, _)| *wide == c).map_or(c, |(_, narrow)| narrow)
}

fn fix_for_pattern(source: &str) -> String {
    if source == "*" {
        return "remove the matcher, or write \".*\"".to_owned();
    }
    let rule = source.strip_suffix(')').and_then(|rule| rule.split_once('('));
    match rule.filter(|(tool, _)| crate::text::is_identifier(tool)) {
        Some((tool, _)) => format!(
            "a matcher sees only the tool's name: write \"{tool}\", \
             and test its input with `if` or in the script"
        ),
        None => "a matcher is a list of tool names with `|` between them, or a regex for them; \
                 test files and commands in the script"
            .to_owned(),
    }
}

/// Whether `source` describes a file or a command, and so no tool.
fn is_about_input(source: &str) -> bool {
    let extension = source.trim_end_matches('$').rsplit_once('.').map_or("", |(_, end)| end);
    source.contains([' ', '/', ':', '=', '('])
        || !source.is_ascii()
        || source.contains("\\.")
        || source.starts_with('*')
        || (!extension.is_empty() && extension.chars().all(is_word_char))
}
