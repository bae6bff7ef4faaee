//! A form in words.

use super::{Class, Form, Numbers};

impl Form {
    pub(super) fn takes_nothing(&self) -> bool {
        self.words.is_empty()
            && self.takes.as_ref().is_some_and(|takes| takes.iter().all(|it| *it == Class::Null))
    }

    /// What it takes, as it follows the words "make it".
    pub(super) fn describe(&self) -> String {
        let mut choices: Vec<_> = self.words.iter().map(|word| format!("\"{word}\"")).collect();
        for (class, name) in [(Class::True, "`true`"), (Class::False, "`false`")] {
            if self.takes_class(class) {
                choices.push(name.to_owned());
            }
        }
        if self.takes_class(Class::Number) {
            choices.push(self.numbers.unwrap_or_default().describe());
        }
        choices.extend(self.describe_text().into_iter().map(str::to_owned));
        if self.takes_class(Class::Array) {
            let is_filled = !self.takes_class(Class::EmptyArray);
            choices.push(if is_filled { "an array with items" } else { "an array" }.to_owned());
        }
        // Beside a list of words, an object is only another way to write one of them.
        if self.takes_class(Class::Object) && self.words.is_empty() {
            choices.push("an object".to_owned());
        }
        match choices.split_last() {
            None => "absent".to_owned(),
            Some((only, [])) => only.clone(),
            Some((last, others)) => format!("{} or {last}", others.join(", ")),
        }
    }

    fn describe_text(&self) -> Vec<&'static str> {
        let takes = |class| self.takes_class(class);
        if takes(Class::Text) {
            return vec!["a string"];
        } else if takes(Class::FilledText) {
            return vec!["a string that is not empty"];
        } else if takes(Class::Word) && takes(Class::Phrase) {
            return vec!["a string of the form that the manual gives"];
        } else if takes(Class::Word) && takes(Class::Dashed) {
            return vec!["a name without spaces"];
        } else if takes(Class::Word) {
            return vec!["a name of letters, digits and `_`"];
        }
        let mut kinds = Vec::new();
        if takes(Class::DotFolder) {
            kinds.push("a path that starts with \"./\"");
        } else if takes(Class::DotJson) {
            kinds.push("a path of the form ./….json");
        } else if takes(Class::DotMarkdown) {
            kinds.push("a path of the form ./….md");
        }
        for (class, name) in [
            (Class::Relative, "a relative path"),
            (Class::Absolute, "an absolute path"),
            (Class::Url, "a URL"),
        ] {
            if takes(class) {
                kinds.push(name);
            }
        }
        kinds
    }
}

impl Numbers {
    fn describe(self) -> String {
        let kind = if self.whole.is_some() { "a whole number" } else { "a number" };
        let limits = [("above", self.above), ("from", self.least), ("up to", self.most)];
        let limits =
            limits.iter().filter_map(|(words, limit)| Some(format!(" {words} {}", (*limit)?)));
        std::iter::once(kind.to_owned()).chain(limits).collect()
    }
}
