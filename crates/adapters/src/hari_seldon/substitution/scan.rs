//! Reading shell code just far enough to know where each variable stands.
//!
//! The parser that conditions use cannot do this job. It misplaces the words that follow `<<END` on
//! their line, which would leave a value in `eval` unquoted, and it refuses some valid code.

use std::mem::take;

use super::role::Role;
use crate::hari_seldon::event::VARIABLES;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Quoting {
    #[default]
    Bare,
    Single,
    Double,
}

/// One `${VAR}`.
#[derive(Debug)]
pub(super) struct Use<'a> {
    pub(super) at: usize,
    pub(super) text: &'a str,
    pub(super) quoting: Quoting,
}

/// Words without their quotes, and the uses in them, each with its offset in `text`.
#[derive(Debug, Default)]
pub(super) struct Unquoted<'a> {
    pub(super) text: String,
    pub(super) uses: Vec<(usize, Use<'a>)>,
}

/// The uses in some code. None counts in a comment, in arithmetic or in a here-document.
#[derive(Debug, Default)]
pub(super) struct Found<'a> {
    pub(super) as_data: Vec<Use<'a>>,
    /// What is handed to another shell.
    pub(super) as_code: Vec<Unquoted<'a>>,
}

/// The whole code, or a part of it in parentheses or backquotes, with its current simple command.
#[derive(Debug, Default)]
struct Level<'a> {
    closer: Option<char>,
    quoting: Quoting,
    role: Role,
    word: Option<Unquoted<'a>>,
    /// The operator whose target the word is.
    redirection: Option<&'a str>,
    code: Unquoted<'a>,
}

#[derive(Debug, Default)]
struct Scanner<'a> {
    level: Level<'a>,
    outer: Vec<Level<'a>>,
    /// The last lines of the here-documents that start after this line.
    delimiters: Vec<String>,
    found: Found<'a>,
}

pub(super) fn scan(code: &str) -> Found<'_> {
    let mut scanner = Scanner::default();
    let mut at = 0;
    while let Some(char) = code[at..].chars().next() {
        at += scanner.step(at, char, &code[at..]);
    }
    while scanner.leave() {}
    scanner.found
}

impl<'a> Scanner<'a> {
    /// Reads the start of `rest`, which is `char`, and returns how many bytes that was.
    fn step(&mut self, at: usize, char: char, rest: &'a str) -> usize {
        let quoting = self.level.quoting;
        if let Some(text) = variable_at(rest) {
            let word = self.word();
            word.uses.push((word.text.len(), Use { at, text, quoting }));
            word.text.push_str(text);
            return text.len();
        }
        match (quoting, char) {
            (Quoting::Single, '\'') | (Quoting::Double, '"') => self.quote(Quoting::Bare),
            (Quoting::Bare, '\'') => self.quote(Quoting::Single),
            (Quoting::Bare, '"') => self.quote(Quoting::Double),
            (Quoting::Bare | Quoting::Double, '\\') => return 1 + self.escaped(&rest[1..]),
            (Quoting::Bare | Quoting::Double, '$') if rest.starts_with("$((") => {
                self.word();
                return rest.find("))").map_or(rest.len(), |end| end + "))".len());
            }
            (Quoting::Bare | Quoting::Double, '$') if rest.starts_with("$(") => {
                self.enter(')');
                return "$(".len();
            }
            (Quoting::Bare, _) if self.level.closer == Some(char) => drop(self.leave()),
            (Quoting::Bare | Quoting::Double, '`') => self.enter('`'),
            (Quoting::Bare, _) => return self.bare(char, rest),
            _ => self.word().text.push(char),
        }
        char.len_utf8()
    }

    /// As [`Self::step`], for the blanks and operators that only count outside quotes.
    fn bare(&mut self, char: char, rest: &'a str) -> usize {
        match char {
            ' ' | '\t' => self.end_word(),
            ';' | '|' | '&' | ')' => self.end_command(),
            '(' => {
                self.end_command();
                self.outer.push(take(&mut self.level));
                self.level.closer = Some(')');
            }
            '\n' => {
                self.end_command();
                return 1 + self.here_documents(&rest[1..]);
            }
            '#' if self.level.word.is_none() => return rest.find('\n').unwrap_or(rest.len()),
            '<' | '>' => {
                let is_descriptor = |word: &mut Unquoted<'_>| word.text.parse::<u8>().is_ok();
                self.level.word.take_if(is_descriptor);
                self.end_word();
                let mut long = ["<<<", "<<-", "<<", "<&", ">&", ">|"].into_iter();
                let operator = long.find(|long| rest.starts_with(long)).unwrap_or(&rest[..1]);
                self.level.redirection = Some(operator);
                return operator.len();
            }
            _ => self.word().text.push(char),
        }
        char.len_utf8()
    }

    /// Reads what follows a backslash.
    fn escaped(&mut self, rest: &str) -> usize {
        let Some(char) = rest.chars().next() else { return 0 };
        if self.level.quoting == Quoting::Double && !"$`\"\\\n".contains(char) {
            self.word().text.push('\\');
        }
        if char != '\n' {
            self.word().text.push(char);
        }
        char.len_utf8()
    }

    /// The length of the here-documents with which `rest` starts.
    fn here_documents(&mut self, rest: &str) -> usize {
        let mut lines = rest.split_inclusive('\n');
        let mut length = 0;
        for delimiter in take(&mut self.delimiters) {
            for line in lines.by_ref() {
                length += line.len();
                if line.trim() == delimiter {
                    break;
                }
            }
        }
        length
    }

    fn word(&mut self) -> &mut Unquoted<'a> {
        self.level.word.get_or_insert_default()
    }

    fn quote(&mut self, quoting: Quoting) {
        self.word();
        self.level.quoting = quoting;
    }

    /// Starts a command substitution, which is part of a word.
    fn enter(&mut self, closer: char) {
        self.word();
        self.outer.push(take(&mut self.level));
        self.level.closer = Some(closer);
    }

    /// Ends the innermost level, and returns whether there is another.
    fn leave(&mut self) -> bool {
        self.end_command();
        self.outer.pop().map(|outer| self.level = outer).is_some()
    }

    fn end_word(&mut self) {
        let Level { word, role, redirection, code, .. } = &mut self.level;
        let Some(Unquoted { text, uses }) = word.take() else { return };
        match redirection.take() {
            Some("<<" | "<<-") => self.delimiters.push(text),
            None if role.take(&text) => {
                code.uses.extend(uses.into_iter().map(|(at, used)| (code.text.len() + at, used)));
                code.text.extend([&text, " "]);
            }
            _ => self.found.as_data.extend(uses.into_iter().map(|(_, used)| used)),
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        self.found.as_code.push(take(&mut self.level.code));
        (self.level.role, self.level.redirection) = Default::default();
    }
}

/// The `${VAR}` with which `text` starts, if that is one of ours.
fn variable_at(text: &str) -> Option<&str> {
    let inner = text.strip_prefix("${")?;
    let is_named = |name: &str| inner.strip_prefix(name).is_some_and(|rest| rest.starts_with('}'));
    let (name, _) = VARIABLES.iter().find(|(name, _)| is_named(name))?;
    Some(&text[..name.len() + "${}".len()])
}
