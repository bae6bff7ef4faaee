//! One simple command, and the spellings of it that a pattern is tried on.

use std::borrow::Cow;

use brush_parser::ast::Word;

use super::wrapper::Wrapper;

/// The characters for which a word is quoted when a command is written anew.
const SPECIAL: &str = "\"'\\ \t\n$`;|&<>(){}*?[]~#";

/// One program with its arguments.
#[derive(Debug, Default)]
pub(super) struct SimpleCommand {
    /// The words as they were typed, with assignments and without redirections.
    pub(super) written: Vec<String>,
    /// How many of them come before the program.
    pub(super) assignments: usize,
    /// The words that the program gets.
    pub(super) arguments: Vec<String>,
    /// The line and the column at which the last word ends, unless a redirection has followed.
    pub(super) end: Option<(usize, usize)>,
}

impl SimpleCommand {
    /// Adds a word as it was typed, with all but one of the spaces before it.
    pub(super) fn add_written(&mut self, word: &Word) {
        let gap = word.loc.as_ref().zip(self.end).and_then(|(place, (line, column))| {
            place.start.column.checked_sub(column + 1).filter(|_| place.start.line == line)
        });
        self.written.push(" ".repeat(gap.unwrap_or_default()) + &word.value);
        self.end = word.loc.as_ref().map(|place| (place.end.line, place.end.column));
    }

    /// The command as written, with and without its assignments.
    pub(super) fn as_written(&self) -> impl Iterator<Item = String> {
        let (assignments, words) = self.written.split_at(self.assignments);
        let bare = if words.iter().any(|word| needs_rewriting(word)) {
            self.arguments.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
        } else {
            words.join(" ").trim_start().to_owned()
        };
        let whole = (!assignments.is_empty()).then(|| format!("{} {bare}", assignments.join(" ")));
        whole.into_iter().chain([bare])
    }

    /// The words that its program gets, and those of the command behind each wrapper.
    pub(super) fn unquoted(&self, wrappers: &[Wrapper]) -> impl Iterator<Item = String> {
        let unwrapped = std::iter::successors(Some(self.arguments.as_slice()), |words| {
            let (program, arguments) = words.split_first()?;
            Wrapper::of(program, wrappers)?.command_in(arguments)
        });
        unwrapped.map(|words| match words {
            // Both kinds of test count as the second, without its end.
            [open, inner @ .., _] if open == "[" || open == "[[" => {
                format!("[[ {}", inner.join(" "))
            }
            _ => words.join(" "),
        })
    }
}

/// Whether a word looks as if it named a variable, or spans lines.
fn needs_rewriting(word: &str) -> bool {
    let starts_name =
        |rest: &str| rest.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_');
    word.contains('\n') || word.split('$').skip(1).any(starts_name)
}

fn quoted(word: &str) -> Cow<'_, str> {
    if word.is_empty() || word.contains(|char| SPECIAL.contains(char)) {
        format!("'{}'", word.replace('\'', r"'\''")).into()
    } else {
        word.into()
    }
}
