//! One simple command, and the spellings of it that a pattern is tried on.

use std::borrow::Cow;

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
}

impl SimpleCommand {
    /// The command as written, with and without its assignments, unquoted, and behind each wrapper.
    pub(super) fn spellings(&self, wrappers: &[Wrapper]) -> impl Iterator<Item = String> {
        let (assignments, words) = self.written.split_at(self.assignments);
        let bare = if words.iter().any(|word| needs_rewriting(word)) {
            self.arguments.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
        } else {
            words.join(" ")
        };
        let whole = (!assignments.is_empty()).then(|| format!("{} {bare}", assignments.join(" ")));
        let unwrapped = std::iter::successors(Some(self.arguments.as_slice()), |words| {
            let (program, arguments) = words.split_first()?;
            Wrapper::of(program, wrappers)?.command_in(arguments)
        });
        whole.into_iter().chain([bare]).chain(unwrapped.map(|words| words.join(" ")))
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
