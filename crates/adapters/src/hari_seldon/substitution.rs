//! `${VAR}` in a command, made a quoted reference to an exported variable.
//!
//! No value is ever put into the text of a command, so none can be parsed as one.

use super::event::VARIABLES;

/// Stands for the `$` of a reference that a nested shell is to expand, not the outer one.
const DEFERRED: &str = "\0";

/// What the text at some point lies in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Context {
    /// Commands, up to this character.
    Commands(char),
    SingleQuotes,
    DoubleQuotes,
}

pub(super) fn as_references(command: &str) -> String {
    if command.contains("${") { rewrite(command, "$") } else { command.to_owned() }
}

fn rewrite(command: &str, dollar: &str) -> String {
    let mut done = String::new();
    let mut contexts = Vec::new();
    let mut rest = command;
    while let Some(char) = rest.chars().next() {
        let context = contexts.last().copied().unwrap_or(Context::Commands('\0'));
        let is_bare = matches!(context, Context::Commands(_));
        let (taken, replacement) = if let Some(name) = reference_at(rest) {
            let [open, close] = match context {
                Context::Commands(_) => ["\"", "\""],
                Context::SingleQuotes => ["'\"", "\"'"],
                Context::DoubleQuotes => ["", ""],
            };
            (name.len() + "${}".len(), Some(format!("{open}{dollar}{{{name}}}{close}")))
        } else if let Some((length, code)) =
            nested_code(&done, rest).filter(|_| is_bare && dollar == "$")
        {
            (length, Some(code))
        } else if let Some(length) = verbatim_length(&done, rest, context) {
            (length, None)
        } else {
            follow(char, done.ends_with('$'), context, &mut contexts);
            (char.len_utf8(), None)
        };
        done.push_str(replacement.as_deref().unwrap_or(&rest[..taken]));
        rest = &rest[taken..];
    }
    done
}

fn reference_at(text: &str) -> Option<&'static str> {
    let inner = text.strip_prefix("${")?;
    VARIABLES
        .iter()
        .map(|(name, _)| *name)
        .find(|name| inner.strip_prefix(name).is_some_and(|rest| rest.starts_with('}')))
}

/// Enters or leaves a context at `char`.
fn follow(char: char, is_after_dollar: bool, context: Context, contexts: &mut Vec<Context>) {
    match (context, char) {
        (Context::SingleQuotes, '\'') | (Context::DoubleQuotes, '"') => drop(contexts.pop()),
        (Context::Commands(end), _) if char == end => drop(contexts.pop()),
        (Context::Commands(_), '\'') => contexts.push(Context::SingleQuotes),
        (Context::Commands(_), '"') => contexts.push(Context::DoubleQuotes),
        (Context::Commands(_), '(') => contexts.push(Context::Commands(')')),
        (Context::DoubleQuotes, '(') if is_after_dollar => contexts.push(Context::Commands(')')),
        (Context::Commands(_) | Context::DoubleQuotes, '`') => {
            contexts.push(Context::Commands('`'));
        }
        _ => {}
    }
}

/// The length of what starts `rest` and must stay as it is: an escape, a comment, arithmetic, or
/// the body of a here-document. Quotes mean nothing in those.
fn verbatim_length(done: &str, rest: &str, context: Context) -> Option<usize> {
    let is_bare = matches!(context, Context::Commands(_));
    let through = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
    if context == Context::SingleQuotes {
        None
    } else if rest.starts_with('\\') {
        Some(rest.chars().take(2).map(char::len_utf8).sum())
    } else if rest.starts_with("$((") {
        Some(through("))"))
    } else if is_bare
        && rest.starts_with('#')
        && (done.is_empty() || done.ends_with(char::is_whitespace))
    {
        Some(rest.find('\n').unwrap_or(rest.len()))
    } else if is_bare && rest.starts_with('\n') {
        let (_, opener) = done.rsplit('\n').next()?.split_once("<<")?;
        let end = opener
            .trim_start_matches(['-', ' ', '\'', '"', '\\'])
            .split(|char: char| !char.is_alphanumeric() && char != '_')
            .next()?;
        let last =
            rest.split_inclusive('\n').position(|line| !end.is_empty() && line.trim() == end)?;
        Some(rest.split_inclusive('\n').take(last + 1).map(str::len).sum())
    } else {
        None
    }
}

/// If `rest` starts with the quoted code of `sh -c` or `eval`, its length and its rewritten form.
/// A value that the outer shell put there would be parsed by the inner one.
fn nested_code(done: &str, rest: &str) -> Option<(usize, String)> {
    let quote =
        rest.chars().next().filter(|quote| matches!(quote, '\'' | '"') && done.ends_with(' '))?;
    let mut words =
        done.rsplit([' ', '\n', ';', '(', '|', '&', '/']).filter(|word| !word.is_empty());
    let last = words.next()?;
    let is_shell = |word: &str| matches!(word, "sh" | "bash" | "dash" | "zsh" | "ksh");
    if last != "eval"
        && !(last.starts_with('-') && last.ends_with('c') && words.take(4).any(is_shell))
    {
        return None;
    }
    let is_end = |(at, _): &(usize, &str)| quote == '\'' || !rest[..*at].ends_with('\\');
    let (end, _) = rest.match_indices(quote).skip(1).find(is_end)?;
    let code = &rest[1..end];
    let rewritten = match quote {
        _ if !code.contains("${") => code.to_owned(),
        '\'' => rewrite(code, DEFERRED).replace(DEFERRED, "$"),
        _ => rewrite(&code.replace("\\\"", "\""), DEFERRED)
            .replace('"', "\\\"")
            .replace(DEFERRED, "\\$"),
    };
    Some((end + 1, format!("{quote}{rewritten}{quote}")))
}
