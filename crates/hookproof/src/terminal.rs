//! Text from hooks and config files, made safe to show.

pub(crate) use hook_check::text::{counted, shell_word, shortened};

/// `text` with its control characters spelled out, so that it cannot move the cursor, recolour the
/// terminal, reorder itself or start a line of its own.
pub(crate) fn inert(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for char in text.chars() {
        if acts_on_terminal(char) {
            shown.extend(char.escape_default());
        } else {
            shown.push(char);
        }
    }
    shown
}

/// As [`inert`], for a text that keeps its line breaks.
pub(crate) fn inert_lines(text: &str) -> String {
    text.lines().map(inert).collect::<Vec<_>>().join("\n")
}

/// Whether `char` does something other than show.
pub(crate) fn acts_on_terminal(char: char) -> bool {
    let is_direction_mark = matches!(char, '\u{61c}' | '\u{200e}' | '\u{200f}');
    char.is_control()
        || is_direction_mark
        || matches!(char, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
