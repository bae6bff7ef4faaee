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
        Ok(matcher) => Subject::of(hook, field).judge(source, &matcher)?,
        Err(error @ MatcherError::Invalid(_)) => Draft::new(
            Severity::Error,
            format!("the matcher matches nothing: {error}"),
            cure_for_pattern(source),
        ),
        Err(_) => return None,
    };
    Some(draft.at(hook.config.span_of("matcher")))
}

/// What a matcher is tried on.
struct Subject<'a> {
    hook: Hook<'a>,
    field: &'static str,
    /// The known values, with their other names.
    known: Vec<&'static str>,
    is_closed: bool,
    is_tool: bool,
}

impl<'a> Subject<'a> {
    fn of(hook: Hook<'a>, field: &'static str) -> Self {
        let subjects = hook.harness.subjects(hook.event());
        let known =
            subjects.known().iter().flat_map(|name| hook.harness.protocol.names_of(name)).collect();
        let is_tool = hook.row().is_some_and(|row| row.carries == Carries::Tool);
        Self { hook, field, known, is_closed: matches!(subjects, Subjects::Closed(_)), is_tool }
    }

    fn judge(&self, source: &str, matcher: &Matcher) -> Option<Draft> {
        let meets =
            |matcher: &Matcher| self.known.iter().any(|name| matcher.matches(name) != Ok(false));
        let is_partly_alive = matcher.is_everything() || meets(matcher);
        let severity = if is_partly_alive { Severity::Warning } else { Severity::Error };
        let dead =
            |why: &str, fix: String| Some(Draft::new(severity, format!("the matcher {why}"), fix));
        let names: Vec<_> = matcher.names().map_or_else(
            || source.split('|').collect(),
            |names| names.iter().map(String::as_str).collect(),
        );

        if let Some((stray, plain)) = self.without_strays(source, matcher) {
            let code = u32::from(stray);
            return dead(
                &format!("has `{stray}` (U+{code:04X}), which no tool has in its name"),
                format!("write \"{plain}\""),
            );
        }
        let recased = self.recased(source);
        if recased != source && (!is_partly_alive || matcher.names().is_some()) {
            let repair = Repair::edit(self.hook.file, self.hook.config.span_of("matcher"), |raw| {
                self.recased(raw)
            });
            return dead(
                "has a name in the wrong case, and names are compared exactly",
                format!("write \"{recased}\""),
            )
            .map(|draft| draft.repaired_by(repair));
        }
        if let Some(server) = names.iter().find(|name| {
            matcher.names().is_some() && pattern!(r"^mcp__([^_]|_[^_])*_{0,2}$").is_match(name)
        }) {
            return dead(
                "names an MCP server, and only its tools have events",
                format!("write \"{}__.*\"", server.trim_end_matches('_')),
            );
        }
        let words: Vec<_> = source
            .split([' ', ',', '|', ';', '/', '&'])
            .filter(|word| !word.is_empty() && !matches!(*word, "or" | "OR"))
            .collect();
        let is_missed = |word: &&str| {
            self.known.contains(word)
                && !self
                    .hook
                    .harness
                    .protocol
                    .names_of(word)
                    .iter()
                    .any(|name| matcher.matches(name) == Ok(true))
        };
        if words.iter().all(|word| pattern!(r"^\w+$").is_match(word))
            && words.iter().any(is_missed)
            && (!is_partly_alive
                || self
                    .hook
                    .harness
                    .protocol
                    .tool_aliases
                    .iter()
                    .all(|(_, alias)| !words.contains(alias)))
        {
            return dead(
                "is not split into names as it is written",
                format!("write \"{}\"", words.join("|")),
            );
        }
        if is_partly_alive || source.contains("mcp") {
            return None;
        }
        if let Some(meant) = names.iter().map(|name| self.near(name)).collect::<Option<Vec<_>>>() {
            return dead("has a misspelt name", format!("write \"{}\"", meant.join("|")));
        }
        let is_foreign = |name: &&str| self.is_foreign(name);
        let is_no_name = matcher.names().is_none()
            && self.is_tool
            && pattern!(r"[ /:=(]|[^ -~]|\\\.|^\*|\.\w+\$?$").is_match(source);
        if self.is_closed || is_no_name || names.iter().all(is_foreign) {
            let fix = if is_no_name { cure_for_pattern(source) } else { self.cure_for_names() };
            return dead(
                &format!("is tried on `{}`, and matches no value that it can have", self.field),
                fix,
            );
        }
        None
    }

    /// The first character that no tool's name can hold, and `source` without those, if they are
    /// what keeps a tool out. Pasted text brings quotes, and input methods full-width forms.
    fn without_strays(&self, source: &str, matcher: &Matcher) -> Option<(char, String)> {
        let is_stray = |c: &char| !c.is_ascii() || "\"'`<>".contains(*c);
        // In a class, a lookaround or an optional part, such a character may be meant.
        let is_literal = self.is_tool && !source.contains(['[', '?']);
        let stray = source.chars().find(is_stray).filter(|_| is_literal)?;
        let plain: String = source.chars().map(narrowed).filter(|c| !is_stray(c)).collect();
        let cured = self.hook.harness.protocol.matcher.parse(plain.trim()).ok()?;
        let is_won =
            |name: &&str| cured.matches(name) == Ok(true) && matcher.matches(name) == Ok(false);
        let is_wrapped_mcp = plain.starts_with("mcp__") && !source.starts_with("mcp__");
        let wins = is_wrapped_mcp || self.known.iter().any(is_won);
        (wins && !cured.is_everything()).then(|| (stray, plain.trim().to_owned()))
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
            let is_covered = |name: &&&str| {
                self.hook
                    .config
                    .handler
                    .matcher
                    .iter()
                    .flat_map(|matcher| matcher.split('|'))
                    .any(|listed| listed == **name)
            };
            let meant = self
                .known
                .iter()
                .filter(|name| !is_covered(name))
                .find(|name| name.eq_ignore_ascii_case(&found[0]));
            meant.map_or_else(|| found[0].to_owned(), |name| (*name).to_owned())
        };
        pattern!(r"[\w-]+").replace_all(text, right).into_owned()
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
