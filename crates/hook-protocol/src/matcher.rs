/// The longest matcher that is compiled. Real ones list a few dozen tools at most.
const MAX_MATCHER_BYTES: usize = 8192;

/// The language of a matcher that is not a list of names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum RegexDialect {
    /// JavaScript's `RegExp`, without flags.
    JavaScript,
    /// Rust's `regex` crate.
    Rust,
    /// No regex, but a list in which a name may end in `*`.
    TrailingStars,
    /// No regex and no list: the matcher, trimmed, must equal its subject.
    Literal,
    /// JavaScript's `RegExp` for the trimmed matcher, so that a listed name may be a part of the
    /// subject. One that does not compile must equal its subject.
    JavaScriptOrLiteral,
    /// JavaScript's `RegExp`, which must match the whole of a tool's own name. Neither the empty
    /// matcher nor the lone star is valid.
    WholeJavaScript,
    /// As `WholeJavaScript` for the trimmed matcher, but the lone star matches all, and a list of
    /// names may hold aliases.
    WholeJavaScriptOrAliases,
}

/// How a harness reads a matcher: as a list of exact names if it can, else as an unanchored regex.
///
/// ```
/// use hook_protocol::{MatcherSyntax, RegexDialect};
///
/// let syntax = MatcherSyntax::new("|", "_", RegexDialect::Rust);
/// assert_eq!(syntax.parse("read|write")?.matches("writer"), Ok(false));
/// assert_eq!(syntax.parse("wri.e")?.matches("writer"), Ok(true));
/// # Ok::<(), hook_protocol::MatcherError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MatcherSyntax {
    separators: &'static str,
    name_punctuation: &'static str,
    regex: RegexDialect,
}

/// Why a matcher matches nothing.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MatcherError {
    /// The harness cannot compile it.
    #[error("it is not a valid regular expression ({0})")]
    Invalid(String),
    /// It is too long, or backtracks too much, for us to try.
    #[error("it is too complex to evaluate")]
    TooComplex,
}

/// A compiled matcher.
#[derive(Debug, Clone)]
pub struct Matcher {
    kind: Kind,
    /// Whether it is tried on the other names of a tool too.
    takes_aliases: bool,
}

#[derive(Debug, Clone)]
enum Kind {
    Everything,
    Names(Vec<String>),
    /// Names, of which one must occur in the subject.
    Parts(Vec<String>),
    Linear(regex::Regex),
    JavaScript(regress::Regex, String),
}

impl Default for MatcherSyntax {
    fn default() -> Self {
        Self::new("|", "_", RegexDialect::Rust)
    }
}

impl MatcherSyntax {
    /// A list is split at `separators`, and its names hold letters, digits and `name_punctuation`.
    pub const fn new(
        separators: &'static str,
        name_punctuation: &'static str,
        regex: RegexDialect,
    ) -> Self {
        Self { separators, name_punctuation, regex }
    }

    /// Compiles `matcher`.
    ///
    /// # Errors
    ///
    /// Fails if it is not a valid regex, or is longer than 8 KiB.
    pub fn parse(&self, matcher: &str) -> Result<Matcher, MatcherError> {
        if matcher.len() > MAX_MATCHER_BYTES {
            return Err(MatcherError::TooComplex);
        }
        let matcher = if self.regex.trims() { matcher.trim() } else { matcher };
        let is_whole = self.regex.is_whole();
        if is_whole && matcher.is_empty() {
            return Err(MatcherError::Invalid("it is empty".to_owned()));
        }
        let kind = if matches!(matcher, "" | "*") && self.regex != RegexDialect::WholeJavaScript {
            Kind::Everything
        } else if let Some(list) = self.list(matcher) {
            list
        } else {
            self.compile(matcher)?
        };
        let is_regex = matches!(kind, Kind::JavaScript(..));
        let takes_aliases = self.regex != RegexDialect::WholeJavaScript && !(is_whole && is_regex);
        Ok(Matcher { kind, takes_aliases })
    }

    /// `matcher` as a list of names, if it is one.
    fn list(&self, matcher: &str) -> Option<Kind> {
        let is_plain = matcher.chars().all(|char| {
            char.is_ascii_alphanumeric()
                || self.separators.contains(char)
                || self.name_punctuation.contains(char)
        });
        if !is_plain {
            return None;
        }
        let names = matcher.split(|char| self.separators.contains(char)).map(str::trim);
        let mut names: Vec<_> = names.map(str::to_owned).collect();
        if self.regex == RegexDialect::JavaScriptOrLiteral {
            return Some(Kind::Parts(names));
        }
        names.retain(|name| !name.is_empty());
        Some(Kind::Names(names))
    }

    fn compile(&self, pattern: &str) -> Result<Kind, MatcherError> {
        // The parsers recurse once per group.
        const MAX_GROUPS: usize = 64;
        if pattern.matches('(').count() > MAX_GROUPS {
            return Err(MatcherError::TooComplex);
        }
        match self.regex {
            RegexDialect::Rust => regex::Regex::new(pattern).map(Kind::Linear).map_err(|error| {
                let message = error.to_string();
                let cause = message.lines().last().unwrap_or_default();
                MatcherError::Invalid(cause.trim_start_matches("error: ").to_owned())
            }),
            RegexDialect::TrailingStars => {
                let part = |name: &str| {
                    name.strip_suffix('*').map_or_else(|| regex::escape(name) + "$", regex::escape)
                };
                let names: Vec<_> = pattern
                    .split(|char| self.separators.contains(char))
                    .map(str::trim)
                    .map(part)
                    .collect();
                regex::Regex::new(&format!("^(?:{})", names.join("|")))
                    .map(Kind::Linear)
                    .map_err(|_| MatcherError::TooComplex)
            }
            RegexDialect::JavaScript => javascript(pattern),
            RegexDialect::Literal => Ok(Kind::Names(vec![pattern.to_owned()])),
            RegexDialect::JavaScriptOrLiteral => {
                Ok(javascript(pattern).unwrap_or_else(|_| Kind::Names(vec![pattern.to_owned()])))
            }
            RegexDialect::WholeJavaScript | RegexDialect::WholeJavaScriptOrAliases => {
                javascript(&format!("^(?:{pattern})$"))
            }
        }
    }
}

impl RegexDialect {
    fn trims(self) -> bool {
        matches!(self, Self::Literal | Self::JavaScriptOrLiteral | Self::WholeJavaScriptOrAliases)
    }

    fn is_whole(self) -> bool {
        matches!(self, Self::WholeJavaScript | Self::WholeJavaScriptOrAliases)
    }
}

fn javascript(pattern: &str) -> Result<Kind, MatcherError> {
    regress::Regex::new(pattern)
        .map(|regex| Kind::JavaScript(regex, pattern.to_owned()))
        .map_err(|error| MatcherError::Invalid(error.text))
}

impl Matcher {
    /// What a hook without a matcher has.
    pub const EVERYTHING: Self = Self { kind: Kind::Everything, takes_aliases: true };

    /// Whether it admits `subject`.
    ///
    /// # Errors
    ///
    /// Fails if the answer would take a regex too many steps.
    pub fn matches(&self, subject: &str) -> Result<bool, MatcherError> {
        match &self.kind {
            Kind::Everything => Ok(true),
            Kind::Names(names) => Ok(names.iter().any(|name| name == subject)),
            Kind::Parts(parts) => Ok(parts.iter().any(|part| subject.contains(part))),
            Kind::Linear(regex) => Ok(regex.is_match(subject)),
            Kind::JavaScript(regex, source) if backtracks_little(source, subject) => {
                Ok(regex.find(subject).is_some())
            }
            // The exact engine cannot be interrupted, so one with a step limit stands in for it.
            Kind::JavaScript(_, source) => fancy_regex::Regex::new(source)
                .and_then(|regex| regex.is_match(subject))
                .map_err(|_| MatcherError::TooComplex),
        }
    }

    /// Whether it admits a tool with these `names`: its own, and then its aliases.
    ///
    /// # Errors
    ///
    /// Fails if the answer would take a regex too many steps.
    pub fn matches_tool(&self, names: &[&str]) -> Result<bool, MatcherError> {
        let tried = if self.takes_aliases { names.len() } else { 1 };
        for name in names.iter().take(tried) {
            if self.matches(name)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The names that it lists, if it is a list.
    pub fn names(&self) -> Option<&[String]> {
        match &self.kind {
            Kind::Names(names) | Kind::Parts(names) => Some(names),
            Kind::Everything | Kind::Linear(_) | Kind::JavaScript(..) => None,
        }
    }

    /// Whether it is the empty matcher or the lone star.
    pub fn is_everything(&self) -> bool {
        matches!(self.kind, Kind::Everything)
    }
}

/// Whether backtracking is bounded by a small power of a short subject.
fn backtracks_little(pattern: &str, subject: &str) -> bool {
    let repeats_group = [")*", ")+", "){"].iter().any(|repeat| pattern.contains(repeat));
    let choices = pattern.matches(['*', '+', '?', '{', '(']).count();
    !repeats_group && choices <= 3 && subject.len() <= 128
}
