//! The classes into which values fall. The recorder tries one sample for each.

use serde::{Deserialize, Serialize};

/// Values that a harness is taken to treat alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    /// `true`.
    True,
    /// `false`.
    False,
    /// A number.
    Number,
    /// Any string, which stands for all the classes of strings.
    Text,
    /// Any string but the empty one.
    FilledText,
    /// `""`.
    EmptyText,
    /// Letters, digits and `_`.
    Word,
    /// A word with a `-` in it.
    Dashed,
    /// Text with a space in it.
    Phrase,
    /// A URL.
    Url,
    /// A path from `./` without an extension.
    DotFolder,
    /// A path from `./` to a `.json` file.
    DotJson,
    /// A path from `./` to a `.md` file.
    DotMarkdown,
    /// A relative path that lacks the `./`.
    Relative,
    /// A path from `/`.
    Absolute,
    /// A word with a `.` in it, such as a host or a version.
    Dotted,
    /// Text that starts with a variable.
    Variable,
    /// A path from `~/`.
    Home,
    /// A string of none of these classes. It has no sample, so it is taken wherever any class is.
    OtherText,
    /// `[]`.
    EmptyArray,
    /// An array with items.
    Array,
    /// `{}`.
    EmptyObject,
    /// An object with keys.
    Object,
    /// `null`.
    Null,
}

impl Class {
    /// A string of each class that has a sample.
    pub const TEXT_SAMPLES: [(Self, &str); 13] = [
        (Self::Word, "sample"),
        (Self::Dashed, "a-sample"),
        (Self::Phrase, "a sample"),
        (Self::Url, "https://example.invalid/sample"),
        (Self::DotFolder, "./sample"),
        (Self::DotJson, "./sample.json"),
        (Self::DotMarkdown, "./sample.md"),
        (Self::Relative, "a/sample"),
        (Self::Absolute, "/a/sample"),
        (Self::Dotted, "sample.invalid"),
        (Self::Variable, "${SAMPLE}/a"),
        (Self::Home, "~/sample"),
        (Self::EmptyText, ""),
    ];

    /// The class of a string.
    pub fn of_text(text: &str) -> Self {
        let is_in_word = |char: char| char.is_ascii_alphanumeric() || char == '_';
        let name = text.rsplit('/').next().unwrap_or_default();
        let extension = name.rsplit_once('.').map(|(_, extension)| extension);
        if text.is_empty() {
            Self::EmptyText
        } else if text.starts_with("./") {
            match extension {
                None => Self::DotFolder,
                Some("json") => Self::DotJson,
                Some("md") => Self::DotMarkdown,
                Some(_) => Self::OtherText,
            }
        } else if text.starts_with('/') {
            Self::Absolute
        } else if text.starts_with('$') {
            Self::Variable
        } else if text.starts_with("~/") {
            Self::Home
        } else if text.split_once("://").is_some_and(|(scheme, _)| scheme.chars().all(is_in_word)) {
            Self::Url
        } else if text.contains([':', '$', '@', '~']) {
            Self::OtherText
        } else if text.contains('/') || matches!(extension, Some("json" | "md")) {
            Self::Relative
        } else if text.contains(' ') {
            Self::Phrase
        } else if text.chars().all(is_in_word) {
            Self::Word
        } else if text.chars().all(|char| is_in_word(char) || char == '-') {
            Self::Dashed
        } else if !text.starts_with('.')
            && text.chars().all(|char| is_in_word(char) || "-.".contains(char))
        {
            Self::Dotted
        } else {
            Self::OtherText
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Class;

    #[test]
    fn each_sample_is_of_its_class() {
        for (class, sample) in Class::TEXT_SAMPLES {
            assert_eq!(Class::of_text(sample), class);
        }
    }
}
