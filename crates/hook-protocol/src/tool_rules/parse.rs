//! The shell parser, kept from input that it would hang or panic on.

use std::sync::LazyLock;

use brush_parser::{ParserOptions, Token, TokenizerError, ast};
use regex::Regex;

use super::line::{Doubt, SYNTAX_ERROR};

/// The parser recurses at each level of nesting and can backtrack over it, so the depth is bounded
/// before it starts.
pub(super) const MAX_NESTING: usize = 6;

pub(super) const TOO_DEEP: Doubt = "too much nesting to parse";

pub(super) fn parse_program(text: &str) -> Result<ast::Program, Doubt> {
    static OVERFLOW: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[0-9]{10}[<>]|~[+-]?[0-9]{10}").expect("it is valid"));
    if bracket_depth(text) > MAX_NESTING {
        return Err(TOO_DEEP);
    }
    // The parser panics on a descriptor or a directory index that overflows.
    if OVERFLOW.is_match(&text.replace("\\\n", "")) {
        return Err("a number that is too large to parse");
    }
    let options = ParserOptions::default();
    let tokens = match tokenize(text, &options) {
        Err(TokenizerError::UnterminatedSingleQuote(_)) => tokenize(&format!("{text}'"), &options),
        tokens => tokens,
    }
    .map_err(|_| SYNTAX_ERROR)?;
    if keyword_depth(tokens.iter().map(Token::to_str)) > MAX_NESTING {
        return Err(TOO_DEEP);
    }
    brush_parser::parse_tokens(&tokens, &options).map_err(|_| SYNTAX_ERROR)
}

/// The tokens of `text`, and maybe of some line breaks after it.
fn tokenize(text: &str, options: &ParserOptions) -> Result<Vec<Token>, TokenizerError> {
    // The tokenizer fills all memory if its input ends on the line of a here-document whose tag is
    // empty. The first line break may be escaped.
    let ending = if text.contains("<<") { "\n\n" } else { "" };
    let (text, options) = (format!("{text}{ending}"), options.tokenizer_options());
    // It also panics on some here-documents in a substitution that is never closed. The line is a
    // model's, and must not end the program that hosts its guards.
    std::panic::catch_unwind(|| brush_parser::uncached_tokenize_str(&text, &options))
        .unwrap_or(Err(TokenizerError::UnterminatedExpansion))
}

fn bracket_depth(text: &str) -> usize {
    greatest_depth(text.chars().map(|char| ("([{".contains(char), ")]}".contains(char))))
}

fn keyword_depth<'a>(words: impl Iterator<Item = &'a str>) -> usize {
    const OPENERS: [&str; 8] = ["if", "while", "until", "for", "case", "coproc", "(", "{"];
    const CLOSERS: [&str; 5] = ["fi", "done", "esac", ")", "}"];
    greatest_depth(words.map(|word| (OPENERS.contains(&word), CLOSERS.contains(&word))))
}

/// The deepest level of a sequence whose items say whether they open and whether they close one.
fn greatest_depth(items: impl Iterator<Item = (bool, bool)>) -> usize {
    let levels = items.scan(0_usize, |depth, (opens, closes)| {
        *depth = (*depth + usize::from(opens)).saturating_sub(usize::from(closes));
        Some(*depth)
    });
    levels.max().unwrap_or_default()
}
