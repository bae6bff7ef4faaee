//! Text from hooks and cases, made fit for a message.

/// `text` on one line, with control characters spelled out and the middle of a long text left out.
pub(crate) fn excerpt(text: &str) -> String {
    const END: usize = 120;
    let text = text.trim();
    let length = text.chars().count();
    let spell = |char: char| match char {
        '"' | '\'' | '\\' => char.to_string(),
        _ => char.escape_debug().to_string(),
    };
    if length <= 3 * END {
        return text.chars().map(spell).collect();
    }
    let head: String = text.chars().take(END).map(spell).collect();
    let tail: String = text.chars().skip(length - END).map(spell).collect();
    format!("{head} … {} more characters … {tail}", length - 2 * END)
}
