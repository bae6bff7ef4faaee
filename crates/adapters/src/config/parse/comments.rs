//! JSON that may have comments, and is strict in all else.

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use super::{BOM, Bom};
use crate::config::ConfigFile;
use crate::config::node::Node;

impl ConfigFile {
    /// As [`parse_json`](Self::parse_json), with comments taken for white space.
    pub(crate) fn parse_json_with_comments(&mut self, bom: Bom) -> Option<Node> {
        let blanked = without_comments(&self.text);
        let original = std::mem::replace(&mut self.text, blanked);
        let root = self.parse_json(bom);
        self.text = original;
        root
    }
}

/// `text` with a space for each byte of its comments, so that all else keeps its place.
fn without_comments(text: &str) -> String {
    let body = text.strip_prefix(BOM).unwrap_or(text);
    let mut blanked = text[..text.len() - body.len()].to_owned();
    let mut scanner = Scanner::new(body, &ScannerOptions::default());
    let mut copied = 0;
    while let Ok(Some(token)) = scanner.scan() {
        if matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)) {
            blanked += &body[copied..scanner.token_start()];
            blanked += &" ".repeat(scanner.token_end() - scanner.token_start());
            copied = scanner.token_end();
        }
    }
    blanked + &body[copied..]
}

#[cfg(test)]
mod tests {
    use super::without_comments;

    #[test]
    fn comments_are_blanked_and_strings_are_not() {
        let text = "\u{feff}{ // é\r\n\"a\": \"http://b\" /* c */}";
        let blanked = without_comments(text);
        assert_eq!(blanked.len(), text.len());
        let words: Vec<_> = blanked.split_whitespace().collect();
        assert_eq!(words, ["\u{feff}{", "\"a\":", "\"http://b\"", "}"]);
    }
}
