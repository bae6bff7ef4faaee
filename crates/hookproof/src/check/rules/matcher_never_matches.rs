//! A matcher, or a name in it, that no event can meet.

use adapters::Subjects;
use hook_protocol::{Carries, Matcher, MatcherError};

use super::{Case, Draft, Rule};
use crate::check::repair::Repair;
use crate::check::{Effect, Severity};
use crate::pattern;
use crate::project::Hook;

pub(super) const RULE: Rule =
    Rule { id: "matcher-never-matches", effect: Effect::NeverRuns, judge };

fn judge(case: &Case<'_>) -> Option<Draft> {
    let hook = case.hook;
    let field = hook.row()?.matcher_field?;
    let source = hook.config.handler.matcher.as_deref()?;
    let draft = match hook.harness.protocol.matcher.parse(source) {
        Ok(matcher) => Suspect::of(hook, field, source, matcher).judge()?,
        Err(error @ MatcherError::Invalid(_)) => Draft::new(
            Severity::Error,
            format!("the matcher matches nothing: {error}"),
            cure_for_pattern(source),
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
        let known: Vec<_> =
            subjects.known().iter().flat_map(|name| hook.harness.protocol.names_of(name)).collect();
        let is_tool = hook.row().is_some_and(|row| row.carries == Carries::Tool);
        let is_closed = matches!(subjects, Subjects::Closed(_));
        let is_partly_alive =
            matcher.is_everything() || known.iter().any(|name| matcher.matches(name) != Ok(false));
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
        let cured = self.hook.harness.protocol.matcher.parse(plain).ok()?;
        let is_won = |name: &&str| {
            cured.matches(name) == Ok(true) && self.matcher.matches(name) == Ok(false)
        };
        let is_wrapped_mcp = plain.starts_with("mcp__") && !self.source.starts_with("mcp__");
        (!cured.is_everything() && (is_wrapped_mcp || self.known.iter().any(is_won))).then(|| {
            let code = u32::from(stray);
            let why = format!("has `{stray}` (U+{code:04X}), which no tool has in its name");
            self.dead(&why, format!("write \"{plain}\""))
        })
    }

    fn wrong_case(&self) -> Option<Draft> {
        let recased = self.recased(self.source);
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
        let is_server = |name: &&String| pattern!(r"^mcp__([^_]|_[^_])*_{0,2}$").is_match(name);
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
        let is_unsplit = words.iter().all(|word| pattern!(r"^\w+$").is_match(word))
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
        let every_tool = pattern!(r"(?i)^(all|any|every(thing)?)([ _-]?tools?)?$");
        if self.is_tool && every_tool.is_match(source) {
            let fix = "write \"*\" for every tool".to_owned();
            return Some(self.dead("is read as the name of a tool", fix));
        }
        if source.starts_with('!') {
            return Some(self.dead("cannot leave a name out with `!`", self.cure_for_names()));
        }
        if let Some(meant) = names.iter().map(|name| self.near(name)).collect::<Option<Vec<_>>>() {
            return Some(
                self.dead("has a misspelt name", format!("write \"{}\"", meant.join("|"))),
            );
        }
        let is_no_name = self.matcher.names().is_none()
            && self.is_tool
            && pattern!(r"[ /:=(]|[^ -~]|\\\.|^\*|\.\w+\$?$").is_match(source);
        (self.is_closed || is_no_name || names.iter().all(|name| self.is_foreign(name))).then(
            || {
                let fix = if is_no_name { cure_for_pattern(source) } else { self.cure_for_names() };
                let why =
                    format!("is tried on `{}`, and matches no value that it can have", self.field);
                self.dead(&why, fix)
            },
        )
    }

    /// Whether `name` is that of another agent's tool, of a program or of a slash command.
    fn is_foreign(&self, name: &str) -> bool {
        let tool_like = pattern!(
            r"^(MultiEdit|Task|LS|[sS]hell|[a-z]+_[a-z_]+|(Write|Edit)[A-Z]\w+",
            r"|\w+(File|Tool|Command)|Terminal|Create|Update|git|npm)$",
        );
        name.starts_with('/')
            || adapters::all().any(|other| other.subjects("PreToolUse").known().contains(&name))
            || (self.is_tool && tool_like.is_match(name))
    }

    /// The known name that `name` is one slip away from or, unless it is a tool's, the start of.
    fn near(&self, name: &str) -> Option<&'static str> {
        let is_near = |known: &&str| {
            strsim::damerau_levenshtein(name, known) == 1
                || (!self.is_tool && known.starts_with(&format!("{name}_")))
        };
        self.known.iter().copied().find(is_near)
    }

    /// `text` with each known name in its right case.
    fn recased(&self, text: &str) -> String {
        let right = |found: &regex_lite::Captures<'_>| {
            let is_covered = |name: &&&str| self.source.split('|').any(|listed| listed == **name);
            let meant = self
                .known
                .iter()
                .filter(|name| !is_covered(name))
                .find(|name| name.eq_ignore_ascii_case(&found[0]) && self.is_won(name, found));
            meant.map_or_else(|| found[0].to_owned(), |name| (*name).to_owned())
        };
        pattern!(r"[\w-]+").replace_all(text, right).into_owned()
    }

    /// Whether writing `name` in place of the word `found` makes the matcher admit `name`. In
    /// `mcp__notes__(read|write)` the words are parts of other names.
    fn is_won(&self, name: &str, found: &regex_lite::Captures<'_>) -> bool {
        let mut recased = self.source.to_owned();
        recased.replace_range(found.get(0).map_or(0..0, |word| word.range()), name);
        let matcher = self.hook.harness.protocol.matcher.parse(&recased);
        matcher.is_ok_and(|matcher| matcher.matches(name) == Ok(true))
    }

    fn cure_for_names(&self) -> String {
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

fn cure_for_pattern(source: &str) -> String {
    match pattern!(r"^(\w+)\(.+\)$").captures(source) {
        Some(rule) => format!(
            "a matcher sees only the tool's name: write \"{}\", \
             and test its input with `if` or in the script",
            &rule[1]
        ),
        None => "a matcher is a list of tool names such as \"Edit|Write\", or a regex for them; \
                 test files and commands in the script"
            .to_owned(),
    }
}
