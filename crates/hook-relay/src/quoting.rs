//! Quoting a text, so that none of its lines can pass for one of ours.

pub(crate) const QUOTE: &str = "> ";

/// Marks each line after the first as quoted, and spells out what could disguise a line.
pub(crate) fn quote(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if is_line_break(c) {
            quoted.push('\n');
            quoted.push_str(QUOTE);
        } else if (c.is_control() && c != '\t') || reorders_text(c) {
            quoted.extend(c.escape_unicode());
        } else {
            quoted.push(c);
        }
    }
    quoted
}

/// The mandatory breaks of Unicode's line breaking algorithm.
pub(crate) fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\u{b}' | '\u{c}' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn reorders_text(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
