//! The request that an `http` handler makes, as Claude Code builds it.

use serde_json::Value;

use super::ConfiguredHook;

/// A piece of a header's value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Piece<'a> {
    Text(&'a str),
    /// The name in `$NAME` or `${NAME}`. Only names in capitals count.
    Variable(&'a str),
}

pub(crate) fn pieces(value: &str) -> Vec<Piece<'_>> {
    let mut parts = value.split('$');
    let mut pieces = vec![Piece::Text(parts.next().unwrap_or_default())];
    for part in parts {
        match split_name(part) {
            Some((name, rest)) => pieces.extend([Piece::Variable(name), Piece::Text(rest)]),
            None => pieces.extend([Piece::Text("$"), Piece::Text(part)]),
        }
    }
    pieces
}

/// The name of a variable at the start of what follows a `$`, and the text after it.
fn split_name(text: &str) -> Option<(&str, &str)> {
    let is_in_name = |char: char| char.is_ascii_uppercase() || char.is_ascii_digit() || char == '_';
    let (name, rest) = match text.strip_prefix('{') {
        Some(braced) => braced.split_once('}')?,
        None => text.split_at(text.find(|char| !is_in_name(char)).unwrap_or(text.len())),
    };
    let starts_well = name.starts_with(|char: char| !char.is_ascii_digit());
    (starts_well && name.chars().all(is_in_name)).then_some((name, rest))
}

impl ConfiguredHook {
    /// The URL of an `http` handler.
    pub fn url(&self) -> Option<&str> {
        self.options.get("url").filter(|_| self.kind == "http")?.as_str()
    }

    /// Its headers, with each allowed variable replaced by its value and any other by nothing.
    pub fn headers(&self, value_of: impl Fn(&str) -> Option<String>) -> Vec<(String, String)> {
        let mut headers = Vec::new();
        for (name, written) in self.written_headers() {
            let mut value = String::new();
            for piece in pieces(written) {
                match piece {
                    Piece::Text(text) => value += text,
                    Piece::Variable(name) if self.allows_variable(name) => {
                        value.extend(value_of(name));
                    }
                    Piece::Variable(_) => {}
                }
            }
            headers.push((name.to_owned(), value));
        }
        headers
    }

    /// The variables whose values go into its headers.
    pub fn header_variables(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for piece in self.written_headers().flat_map(|(_, value)| pieces(value)) {
            if let Piece::Variable(name) = piece
                && self.allows_variable(name)
            {
                names.push(name);
            }
        }
        names
    }

    pub(crate) fn written_headers(&self) -> impl Iterator<Item = (&str, &str)> {
        let headers = self.options.get("headers").and_then(Value::as_object).into_iter().flatten();
        headers.filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)))
    }

    pub(crate) fn allows_variable(&self, name: &str) -> bool {
        let allowed = self.options.get("allowedEnvVars").and_then(Value::as_array);
        allowed.is_some_and(|allowed| allowed.iter().any(|it| it == name))
    }
}

#[cfg(test)]
mod tests {
    use super::{Piece, pieces};

    #[test]
    fn only_plain_names_in_capitals_are_variables() {
        let found = pieces("$A ${B_1}x ${C:-z} $lower $1 $");
        let names: Vec<_> =
            found.into_iter().filter(|it| matches!(it, Piece::Variable(_))).collect();
        assert_eq!(names, [Piece::Variable("A"), Piece::Variable("B_1")]);
    }
}
