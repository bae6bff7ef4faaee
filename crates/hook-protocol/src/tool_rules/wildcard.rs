//! Patterns for one simple command.

/// Literal parts with a star between each two.
#[derive(Debug)]
pub(super) struct Wildcard(Vec<String>);

impl Wildcard {
    pub(super) fn new(pattern: &str) -> Self {
        let mut parts = Vec::new();
        let mut part = String::new();
        let mut chars = pattern.chars().peekable();
        while let Some(char) = chars.next() {
            match char {
                '*' => parts.push(std::mem::take(&mut part)),
                '\\' => part.push(chars.next_if(|next| "*()\\".contains(*next)).unwrap_or('\\')),
                _ => part.push(char),
            }
        }
        parts.push(part);
        Self(parts)
    }

    /// Taking the earliest place for each part is enough, so nothing backtracks.
    pub(super) fn matches(&self, text: &str) -> bool {
        let [first, middle @ .., last] = self.0.as_slice() else {
            return self.0.iter().any(|only| only == text);
        };
        let Some(inner) = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last)) else {
            return false;
        };
        middle.iter().try_fold(inner, |rest, part| Some(rest.split_once(part)?.1)).is_some()
    }
}

/// The pattern of a shell tool's rule.
#[derive(Debug)]
pub(super) enum CommandPattern {
    /// These words, alone or before a space.
    Prefix(String),
    /// This command, without a star.
    Exact(String),
    Wildcard(Wildcard),
}

impl CommandPattern {
    pub(super) fn new(pattern: &str) -> Self {
        if let Some(prefix) = pattern.strip_suffix(":*") {
            return Self::Prefix(single_spaced(prefix).replace("\\(", "(").replace("\\)", ")"));
        }
        if let Ok([only]) = <[String; 1]>::try_from(Wildcard::new(pattern.trim()).0) {
            return Self::Exact(only);
        }
        let wildcard = Wildcard::new(&single_spaced(pattern.trim()));
        match wildcard.0.as_slice() {
            [head, tail] if tail.is_empty() && head.ends_with(' ') => {
                Self::Prefix(head.trim_end_matches(' ').to_owned())
            }
            _ => Self::Wildcard(wildcard),
        }
    }

    /// An exact pattern is compared with a command as written space for space.
    pub(super) fn matches_written(&self, command: &str) -> bool {
        match self {
            Self::Exact(exact) => exact == command,
            Self::Prefix(_) | Self::Wildcard(_) => self.matches(command),
        }
    }

    pub(super) fn matches(&self, command: &str) -> bool {
        let command = &single_spaced(command);
        match self {
            Self::Prefix(prefix) => command
                .strip_prefix(prefix)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(' ')),
            Self::Exact(exact) => single_spaced(exact) == *command,
            Self::Wildcard(wildcard) => wildcard.matches(command),
        }
    }

    /// Whether the name of the program alone decides the match.
    pub(super) fn tests_program_only(&self) -> bool {
        let head = match self {
            Self::Prefix(prefix) => prefix,
            Self::Exact(_) => return false,
            Self::Wildcard(Wildcard(parts)) => match parts.as_slice() {
                [head, tail] if tail.is_empty() => head,
                _ => return false,
            },
        };
        !head.is_empty() && !head.contains([' ', '*'])
    }
}

/// `text` with one space for each run of spaces and tabs.
fn single_spaced(text: &str) -> String {
    let mut chars: Vec<_> = text.replace('\t', " ").chars().collect();
    chars.dedup_by(|next, last| *next == ' ' && *last == ' ');
    chars.into_iter().collect()
}
