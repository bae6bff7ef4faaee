//! Small jobs on text.

/// The start of `text`, with an ellipsis if it has more than `max` characters.
pub fn shortened(text: &str, max: usize) -> String {
    let text = text.trim();
    match text.char_indices().nth(max) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// `count` and `noun`, in the plural unless there is one.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `word` quoted so that a POSIX shell takes it as it is. The quotes are always single ones, in
/// which JSON stays legible.
pub fn shell_word(word: &str) -> String {
    let is_plain = word.chars().all(|it| it.is_ascii_alphanumeric() || "_-./:=@,+".contains(it));
    if is_plain && !word.is_empty() {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

pub(crate) fn is_word_char(char: char) -> bool {
    char.is_alphanumeric() || char == '_'
}

/// Whether `text` is a name that a program could give a variable or a field.
pub(crate) fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
}

/// The runs of letters, digits and underscores in `text`.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|char| !is_word_char(char)).filter(|word| !word.is_empty())
}

/// Whether `phrase` stands in `text` as whole words. With a `*` at its end, its last word may go
/// on.
pub(crate) fn has_phrase(text: &str, phrase: &str) -> bool {
    let stem = phrase.strip_suffix('*').unwrap_or(phrase);
    let needs_start = stem.starts_with(is_word_char);
    let needs_end = stem.len() == phrase.len() && stem.ends_with(is_word_char);
    text.match_indices(stem).any(|(at, _)| {
        let is_inside_word = (needs_start && text[..at].ends_with(is_word_char))
            || (needs_end && text[at + stem.len()..].starts_with(is_word_char));
        !is_inside_word
    })
}

/// Whether `text` has one of the `phrases`, which are separated by `|`.
pub(crate) fn has_any_phrase(text: &str, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| has_phrase(text, phrase))
}

/// Whether `text` contains one of the `parts`, which are separated by `|`.
pub(crate) fn contains_any(text: &str, parts: &str) -> bool {
    parts.split('|').any(|part| text.contains(part))
}

/// Whether `word` is in `list`, whose entries are separated by white space.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == word)
}

/// What stands between the first `start` in `text` and the next `end`.
pub(crate) fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

/// The last component of `path`.
pub(crate) fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::has_phrase;

    #[test]
    fn a_phrase_ends_at_a_word_unless_it_has_a_star() {
        assert!(has_phrase("do not push", "do not"));
        assert!(!has_phrase("undo nothing", "do not"));
        assert!(has_phrase("it was refused", "refus*"));
        assert!(!has_phrase("it was refused", "refus"));
        assert!(has_phrase("push --force", "--force"));
    }
}
