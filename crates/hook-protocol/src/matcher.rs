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
pub struct Matcher(Kind);

#[derive(Debug, Clone)]
enum Kind {
    Everything,
    Names(Vec<String>),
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
        let is_separator = |char| self.separators.contains(char);
        let in_list = |char: char| {
            char.is_ascii_alphanumeric()
                || is_separator(char)
                || self.name_punctuation.contains(char)
        };
        let kind = if matches!(matcher, "" | "*") {
            Kind::Everything
        } else if matcher.chars().all(in_list) {
            let names = matcher.split(is_separator).map(str::trim).filter(|name| !name.is_empty());
            Kind::Names(names.map(str::to_owned).collect())
        } else {
            self.compile(matcher)?
        };
        Ok(Matcher(kind))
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
            RegexDialect::JavaScript => regress::Regex::new(pattern)
                .map(|regex| Kind::JavaScript(regex, pattern.to_owned()))
                .map_err(|error| MatcherError::Invalid(error.text)),
        }
    }
}

impl Matcher {
    /// Whether it admits `subject`.
    ///
    /// # Errors
    ///
    /// Fails if the answer would take a regex too many steps.
    pub fn matches(&self, subject: &str) -> Result<bool, MatcherError> {
        match &self.0 {
            Kind::Everything => Ok(true),
            Kind::Names(names) => Ok(names.iter().any(|name| name == subject)),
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

    /// The names that it lists, if it is a list.
    pub fn names(&self) -> Option<&[String]> {
        match &self.0 {
            Kind::Names(names) => Some(names),
            Kind::Everything | Kind::Linear(_) | Kind::JavaScript(..) => None,
        }
    }

    /// Whether it is the empty matcher or the lone star.
    pub fn is_everything(&self) -> bool {
        matches!(self.0, Kind::Everything)
    }
}

/// Whether backtracking is bounded by a small power of a short subject.
fn backtracks_little(pattern: &str, subject: &str) -> bool {
    let repeats_group = [")*", ")+", "){"].iter().any(|repeat| pattern.contains(repeat));
    let choices = pattern.matches(['*', '+', '?', '{', '(']).count();
    !repeats_group && choices <= 3 && subject.len() <= 128
}
