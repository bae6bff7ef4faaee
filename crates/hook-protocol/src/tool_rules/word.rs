//! The value of one shell word, as far as it can be known.

use std::borrow::Cow;
use std::sync::LazyLock;

use brush_parser::ParserOptions;
use brush_parser::word::{WordPiece, WordPieceWithSource};
use fancy_regex::{Captures, Regex};

use super::line::{Doubt, Line, SYNTAX_ERROR};

/// The variables that are taken to be harmless beside other text in double quotes.
const SET_BY_THE_SHELL: &[&str] = &[
    "!",
    "#",
    "$",
    "-",
    "?",
    "BASHPID",
    "BASH_VERSION",
    "EUID",
    "HOSTNAME",
    "LINENO",
    "LOGNAME",
    "OLDPWD",
    "PATH",
    "PPID",
    "PWD",
    "RANDOM",
    "SECONDS",
    "SHELL",
    "SHLVL",
    "TMPDIR",
    "UID",
    "USER",
];

/// Where in a command a word stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Program,
    Argument,
    Assignment,
}

/// A word without its quotes. What cannot be expanded stays as it was written.
#[derive(Debug)]
pub(super) struct Expanded {
    pub(super) text: String,
    pub(super) is_literal: bool,
}

/// The surroundings of one piece of a word.
#[derive(Debug, Clone, Copy)]
struct Site<'a> {
    word: &'a str,
    place: Place,
    is_quoted: bool,
    /// No other piece shares its word, or no literal text its quotes.
    is_alone: bool,
}

impl Line {
    /// Expands `word`, and adds the commands that it substitutes to the line.
    pub(super) fn expand(&mut self, word: &str, place: Place) -> Result<Expanded, Doubt> {
        let mut expanded = Expanded { text: String::new(), is_literal: true };
        let pieces =
            brush_parser::word::parse(word, &ParserOptions::default()).map_err(|_| SYNTAX_ERROR)?;
        if place != Place::Assignment && has_brace_expansion(&pieces) {
            return Err("a brace expansion");
        }
        if word.strip_prefix('=').is_some_and(|rest| rest.starts_with(char::is_alphabetic)) {
            return Err("a word that zsh would expand to a path");
        }
        if word.len() > 1 && word.ends_with('$') && !word.ends_with("$$") && !word.ends_with("\\$")
        {
            return Err("a lone `$`");
        }
        let site = Site { word, place, is_quoted: false, is_alone: pieces.len() == 1 };
        pieces.iter().try_for_each(|piece| self.expand_piece(piece, site, &mut expanded))?;
        if place == Place::Program && !expanded.is_literal {
            return Err("an expansion in the name of a program");
        }
        Ok(expanded)
    }

    fn expand_piece(
        &mut self,
        piece: &WordPieceWithSource,
        site: Site<'_>,
        expanded: &mut Expanded,
    ) -> Result<(), Doubt> {
        let source = site.word.get(piece.start_index..piece.end_index).unwrap_or_default();
        match &piece.piece {
            WordPiece::Text(text) | WordPiece::SingleQuotedText(text) => {
                expanded.text.push_str(text);
            }
            WordPiece::TildeExpansion(_) => expanded.text.push_str(source),
            WordPiece::EscapeSequence(escape) => {
                match escape.strip_prefix('\\').unwrap_or(escape) {
                    "\n" => {}
                    escaped => expanded.text.push_str(escaped),
                }
            }
            WordPiece::AnsiCQuotedText(_) | WordPiece::GettextDoubleQuotedSequence(_) => {
                return Err("a `$'…'` string");
            }
            WordPiece::DoubleQuotedSequence(inner) => {
                let is_literal = |piece: &WordPieceWithSource| {
                    matches!(piece.piece, WordPiece::Text(_) | WordPiece::EscapeSequence(_))
                };
                let site =
                    Site { is_quoted: true, is_alone: !inner.iter().any(is_literal), ..site };
                inner.iter().try_for_each(|piece| self.expand_piece(piece, site, expanded))?;
            }
            WordPiece::ArithmeticExpression(expression) => {
                if source.starts_with("$[") {
                    return Err("arithmetic in `$[ ]`");
                }
                if expression
                    .value
                    .contains(|char: char| char.is_alphabetic() || "$`_".contains(char))
                {
                    return Err("arithmetic on a variable");
                }
                expanded.is_literal = false;
                expanded.text.push_str(source);
            }
            WordPiece::CommandSubstitution(text)
            | WordPiece::BackquotedCommandSubstitution(text) => {
                self.walk_text(text)?;
                self.is_dynamic |=
                    site.place != Place::Assignment && (site.is_alone || !site.is_quoted);
                expanded.is_literal = false;
                expanded.text.push_str(source);
            }
            WordPiece::ParameterExpansion(_) => self.expand_variable(source, site, expanded)?,
        }
        Ok(())
    }

    fn expand_variable(
        &mut self,
        source: &str,
        site: Site<'_>,
        expanded: &mut Expanded,
    ) -> Result<(), Doubt> {
        let name = source.strip_prefix('$').unwrap_or(source);
        let would_split =
            |value: &str| value.is_empty() || value.contains([' ', '\t', '\n', '*', '?', '[']);
        match self.variables.get(name) {
            _ if name.starts_with('{') => return Err("a `${ }` expansion"),
            Some(value) if !site.is_quoted && would_split(value) => {
                return Err("a variable that the shell would split");
            }
            Some(value) => {
                expanded.is_literal &= name != "HOME" || site.place != Place::Program;
                expanded.text.push_str(value);
            }
            None if site.is_quoted && !site.is_alone && SET_BY_THE_SHELL.contains(&name) => {
                expanded.is_literal = false;
                expanded.text.push_str(source);
            }
            None if site.is_alone && !site.is_quoted => {
                self.is_dynamic = true;
                expanded.is_literal = false;
                expanded.text.push_str(source);
            }
            None => return Err("a variable of unknown value"),
        }
        Ok(())
    }
}

/// Whether the unquoted text of a word holds `{a,b}` or `{1..3}`.
fn has_brace_expansion(pieces: &[WordPieceWithSource]) -> bool {
    let unquoted: String = pieces
        .iter()
        .filter_map(|piece| match &piece.piece {
            WordPiece::Text(text) => Some(text.as_str()),
            _ => None,
        })
        .collect();
    let inside = unquoted.split_once('{').and_then(|(_, rest)| rest.rsplit_once('}'));
    inside.is_some_and(|(inside, _)| inside.contains(',') || inside.contains(".."))
}

/// Replaces each `"$(cat <<'END' … END)"` by its text in single quotes.
///
/// The idiom is how agents write a long message. It is a literal, and its text may hold quotes and
/// brackets that are no shell syntax.
pub(super) fn inline_here_documents(line: &str) -> Cow<'_, str> {
    static IDIOM: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)"\$\(cat <<-? ?(['"])(\w+)\1\n(.*?)\n\s*\2\n\s*\)""#)
            .expect("it is valid")
    });
    let quote = |found: &Captures<'_, str>| format!("'{}'", found[3].replace('\'', r"'\''"));
    IDIOM.try_replacen(line, 0, quote).unwrap_or(Cow::Borrowed(line))
}
