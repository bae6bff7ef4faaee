//! Text from hooks and config files, made safe to show.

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

/// The start of `text`, with an ellipsis if it has more than `max` characters.
pub(crate) fn shortened(text: &str, max: usize) -> String {
    let text = text.trim();
    match text.char_indices().nth(max) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// `count` and `noun`, in the plural unless there is one.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `word` quoted so that a POSIX shell takes it as it is. The quotes are always single ones, in
/// which JSON stays legible.
pub(crate) fn shell_word(word: &str) -> String {
    let is_plain = |char: char| char.is_ascii_alphanumeric() || "_-./:=@,+".contains(char);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
