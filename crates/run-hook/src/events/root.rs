//! Project roots as text, in the spelling of either POSIX or Windows.

const SEPARATORS: [char; 2] = ['/', '\\'];

/// `root` as an absolute path without a needless separator at its end.
pub(super) fn usable(root: &str) -> String {
    let root = if is_absolute(root) {
        root.to_owned()
    } else {
        let resolved = std::path::absolute(std::path::Path::new(".").join(root));
        resolved.map_or_else(|_| root.to_owned(), |path| path.to_string_lossy().into_owned())
    };
    let trimmed = root.trim_end_matches(SEPARATORS);
    if trimmed.is_empty() || is_drive(trimmed) {
        format!("{trimmed}{}", root[trimmed.len()..].chars().next().unwrap_or('/'))
    } else {
        trimmed.to_owned()
    }
}

/// `path` relative to `root`, and absolute. A path outside `root` has only the latter spelling.
pub(super) fn spellings(root: &str, path: &str) -> [String; 2] {
    let base = root.trim_end_matches(SEPARATORS);
    if is_absolute(path) {
        let inside = path.strip_prefix(base).and_then(|rest| rest.strip_prefix(SEPARATORS));
        return [inside.unwrap_or(path).to_owned(), path.to_owned()];
    }
    let separator = if root.ends_with(SEPARATORS) { "" } else { "/" };
    [path.to_owned(), format!("{root}{separator}{}", path.trim_start_matches("./"))]
}

fn is_absolute(path: &str) -> bool {
    path.starts_with(SEPARATORS) || path.split(SEPARATORS).next().is_some_and(is_drive)
}

fn is_drive(text: &str) -> bool {
    matches!(text.as_bytes(), [letter, b':'] if letter.is_ascii_alphabetic())
}
