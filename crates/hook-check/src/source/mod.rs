//! What the text of a script shows: where it can speak, and what it compares its input with.
//!
//! A trace shows only the lines that ran, and misses some tests, such as the patterns of a `case`.

mod program;
mod shell;
mod untyped;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use tree_sitter::{Node, Parser, Tree};

pub(crate) use self::shell::UNKNOWN;
pub(crate) use self::untyped::without_types;
use crate::text::{base_name, contains_any, is_identifier};
use crate::wording::json_refuses;

/// A longer script is read up to here. The largest real bundles have about half of it.
pub const MAX_SCRIPT_BYTES: usize = 4 << 20;

/// Deeper code is passed over, so that the walk cannot overflow the stack.
const MAX_DEPTH: usize = 150;

const MAX_LITERAL_BYTES: usize = 1000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Language {
    #[default]
    Shell,
    Python,
    JavaScript,
    TypeScript,
    /// It has no probe. Its strings are found with the grammar of JavaScript.
    Other,
}

impl Language {
    /// The language that the name of a file shows.
    pub(crate) fn of_path(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()? {
            "sh" | "bash" | "zsh" => Self::Shell,
            "py" => Self::Python,
            "js" | "mjs" | "cjs" => Self::JavaScript,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "rb" | "pl" | "php" | "lua" => Self::Other,
            _ => return None,
        })
    }

    /// The language that a program of this name runs.
    pub(crate) fn of_interpreter(name: &str) -> Option<Self> {
        Some(
            match base_name(name).trim_end_matches(|last: char| last.is_numeric() || last == '.') {
                "sh" | "bash" | "dash" | "zsh" | "ksh" => Self::Shell,
                "python" | "uv" => Self::Python,
                "node" | "nodejs" => Self::JavaScript,
                "bun" | "deno" | "tsx" | "ts-node" => Self::TypeScript,
                "ruby" | "perl" | "php" | "lua" => Self::Other,
                _ => return None,
            },
        )
    }

    fn parse(self, text: &str) -> Option<Tree> {
        let grammar = match self {
            Self::Shell => tree_sitter_bash::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::JavaScript | Self::Other => tree_sitter_javascript::LANGUAGE,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        };
        let mut parser = Parser::new();
        parser.set_language(&grammar.into()).ok()?;
        parser.parse(text, None)
    }
}

/// How a test compares its subject with its pattern.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Comparison {
    Equals,
    Contains,
    Starts,
    Ends,
    Regex,
    Glob,
}

/// A string or a pattern in a script.
#[derive(Debug, Clone)]
pub(crate) struct Literal {
    pub(crate) text: String,
    /// How it is used, if its place shows that.
    pub(crate) comparison: Option<Comparison>,
}

/// What a script can do at a site.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum SiteKind {
    /// It ends with this code, which is not 0.
    Exit(i32),
    /// It makes JSON that refuses or asks.
    Refusal,
    /// It makes JSON with context.
    Context,
    /// It makes JSON with another input for the tool.
    Rewrite,
    /// It makes JSON with a message for the user.
    UserMessage,
    /// It prints text on stdout.
    Stdout,
    /// It prints text on stderr.
    Stderr,
    /// It starts the program with these words.
    Starts(Vec<String>),
    /// It calls or names this function.
    Calls(String),
}

/// A place at which a script can do something.
#[derive(Debug, Clone)]
pub(crate) struct Site {
    pub(crate) kind: SiteKind,
    pub(crate) lines: RangeInclusive<usize>,
    pub(crate) scope: Scope,
}

/// Where the stdout of a piece of code goes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Sink {
    #[default]
    Stdout,
    Stderr,
    /// To a variable, a pipe or a file.
    Captured,
}

/// A test on which a piece of code depends.
#[derive(Debug, Clone)]
pub(crate) struct Condition {
    pub(crate) text: Arc<str>,
    /// Whether the code runs if the test holds, or else if it fails.
    pub(crate) must_hold: bool,
}

/// An `if` or a `switch` of Python or JavaScript. No probe sees all that it compares with.
#[derive(Debug, Clone)]
pub(crate) struct Branch {
    pub(crate) line: usize,
    /// The strings in its condition.
    pub(crate) strings: Vec<String>,
    /// The names in its condition, which may be constants of any script.
    pub(crate) names: Vec<String>,
}

/// What must hold for a piece of code to run.
#[derive(Debug, Clone, Default)]
pub(crate) struct Scope {
    /// The function that holds it.
    pub(crate) function: Option<Arc<str>>,
    /// The conditions around it, the innermost last.
    pub(crate) conditions: Vec<Condition>,
    /// Whether it handles an error.
    pub(crate) is_handler: bool,
    pub(crate) stdout: Sink,
    /// Whether it is code in a string, whose lines no trace shows.
    pub(crate) is_embedded: bool,
}

impl Scope {
    /// The scope of the code that runs if `test` holds.
    fn under(&self, test: &str) -> Self {
        self.with_condition(test, true)
    }

    /// The scope of the code that runs if `test` fails.
    fn unless(&self, test: &str) -> Self {
        self.with_condition(test, false)
    }

    fn with_condition(&self, test: &str, must_hold: bool) -> Self {
        const MAX_CONDITIONS: usize = 16;
        let mut scope = self.clone();
        if scope.conditions.len() == MAX_CONDITIONS {
            scope.conditions.remove(MAX_CONDITIONS / 2);
        }
        let text = crate::text::shortened(test, 300).into();
        scope.conditions.push(Condition { text, must_hold });
        scope
    }

    /// The texts of its conditions, the innermost last.
    pub(crate) fn tests(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.conditions.iter().map(|condition| &*condition.text)
    }
}

/// A use of a variable that the script does not set itself.
#[derive(Debug, Clone)]
pub(crate) struct Variable {
    pub(crate) name: String,
    pub(crate) line: usize,
    /// Whether the script has a value of its own for when it is not set.
    pub(crate) has_default: bool,
}

/// A `case` of a shell script.
#[derive(Debug, Clone)]
pub(crate) struct Case {
    pub(crate) line: usize,
    /// The word that is tested, as written.
    pub(crate) subject: String,
    /// The patterns of each arm, and its lines.
    pub(crate) arms: Vec<(Vec<String>, RangeInclusive<usize>)>,
}

/// What the text of one script shows.
#[derive(Debug, Default)]
pub struct Script {
    pub(crate) language: Language,
    pub(crate) text: String,
    pub(crate) literals: Vec<Literal>,
    pub(crate) sites: Vec<Site>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) cases: Vec<Case>,
    pub(crate) branches: Vec<Branch>,
    /// The strings in the value of each constant.
    pub(crate) constants: HashMap<String, Vec<String>>,
    /// The keys whose value it compares with a string, each with that string.
    pub(crate) expected_fields: BTreeMap<String, String>,
    /// The keys and properties that it looks up in some object.
    pub(crate) keys: Vec<String>,
    /// The numbers that it may compare a size or a count with.
    pub(crate) numbers: Vec<usize>,
    /// The paths and modules that it names, which may be other scripts.
    pub(crate) paths: Vec<String>,
    /// The variables that hold the status of a program.
    pub(crate) status_variables: HashSet<String>,
    /// Whether it reads its first argument.
    pub(crate) takes_argument: bool,
    assigned: HashSet<String>,
    functions: HashSet<String>,
    /// For each variable, the sites at which it is set to a small number.
    codes: HashMap<String, Vec<Site>>,
    exit_variables: HashSet<String>,
}

impl Script {
    /// Reads the script at `path`, which has this `text`. It is `None` for any other kind of file.
    pub fn parse(path: &Path, text: &str) -> Option<Self> {
        let named = interpreter_of(text).and_then(Language::of_interpreter);
        let language = match Language::of_path(path) {
            Some(Language::Shell) | None if named.is_some() => named?,
            None if text.starts_with("#!") => Language::Other,
            language => language?,
        };
        Some(Self::of(language, text))
    }

    pub(crate) fn of(language: Language, text: &str) -> Self {
        let end = (0..=MAX_SCRIPT_BYTES.min(text.len())).rfind(|at| text.is_char_boundary(*at));
        let text = &text[..end.unwrap_or(0)];
        let mut script = Self { language, text: text.to_owned(), ..Self::default() };
        script.read(language, text, 0, &Scope::default());
        script.settle();
        script
    }

    /// Adds the code `text`, which starts `first_line` lines into the script.
    fn read(&mut self, language: Language, text: &str, first_line: usize, scope: &Scope) {
        let Some(tree) = language.parse(text) else {
            return;
        };
        let mut reader = Reader { script: self, text, first_line, depth: 0 };
        match language {
            Language::Shell => reader.shell(tree.root_node(), scope),
            _ => reader.program(tree.root_node(), scope),
        }
    }

    fn settle(&mut self) {
        let assigned = std::mem::take(&mut self.assigned);
        self.variables.retain(|variable| !assigned.contains(&variable.name));
        let mut codes = std::mem::take(&mut self.codes);
        let mut names: Vec<_> = self.exit_variables.drain().collect();
        names.sort();
        for name in names {
            self.sites.extend(codes.remove(&name).unwrap_or_default());
        }
        // A shell calls a function as it starts a program.
        for site in &mut self.sites {
            if let SiteKind::Starts(words) = &site.kind
                && self.functions.contains(&words[0])
            {
                site.kind = SiteKind::Calls(words[0].clone());
            }
        }
    }

    /// The text of a line, counted from 1.
    pub(crate) fn line(&self, number: usize) -> &str {
        self.text.lines().nth(number.saturating_sub(1)).unwrap_or_default()
    }

    /// The first line that holds `part`, outside a comment.
    pub(crate) fn line_with(&self, part: &str) -> Option<usize> {
        let mut lines = self.text.lines().map(str::trim_start);
        let is_comment = |line: &str| line.starts_with('#') || line.starts_with("//");
        Some(lines.position(|line| line.contains(part) && !is_comment(line))? + 1)
    }
}

/// The program that the first line of a script names.
pub(crate) fn interpreter_of(text: &str) -> Option<&str> {
    let mut words = text.strip_prefix("#!")?.lines().next()?.split_whitespace();
    words.find(|word| base_name(word) != "env" && !word.starts_with('-'))
}

/// One walk over a tree.
struct Reader<'a> {
    script: &'a mut Script,
    text: &'a str,
    first_line: usize,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn text_of(&self, node: Node<'_>) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn field_text(&self, node: Node<'_>, field: &str) -> &'a str {
        node.child_by_field_name(field).map_or("", |child| self.text_of(child))
    }

    fn line_of(&self, node: Node<'_>) -> usize {
        self.first_line + node.start_position().row + 1
    }

    fn lines_of(&self, node: Node<'_>) -> RangeInclusive<usize> {
        self.line_of(node)..=self.first_line + node.end_position().row + 1
    }

    fn add_site(&mut self, kind: SiteKind, node: Node<'_>, scope: &Scope) {
        self.script.sites.push(Site { kind, lines: self.lines_of(node), scope: scope.clone() });
    }

    /// Notes that the variable `name` gets the `value`, which may become the exit code.
    fn add_code(&mut self, name: &str, value: &str, node: Node<'_>, scope: &Scope) {
        if let Ok(code @ 1..=9) = value.parse() {
            let (kind, lines) = (SiteKind::Exit(code), self.lines_of(node));
            let site = Site { kind, lines, scope: scope.clone() };
            self.script.codes.entry(name.to_owned()).or_default().push(site);
        }
    }

    fn add_number(&mut self, text: &str) {
        if let Ok(number @ 2..) = text.replace('_', "").parse() {
            self.script.numbers.push(number);
        }
    }

    fn add_literal(&mut self, text: &str, comparison: Option<Comparison>) {
        if text.len() > MAX_LITERAL_BYTES || text.trim().is_empty() {
            return;
        }
        if comparison.is_none() && text.contains(['.', '/']) && !text.contains('\n') {
            self.script.paths.push(text.to_owned());
        }
        self.script.literals.push(Literal { text: text.to_owned(), comparison });
    }

    /// Adds the sites of the answer that `text`, a string or a key, is a part of.
    fn add_answer(&mut self, text: &str, node: Node<'_>, scope: &Scope) {
        if text.contains(':') && !is_identifier(text) && json_refuses(text) {
            self.add_site(SiteKind::Refusal, node, scope);
        } else if contains_any(text, "additionalContext|additional_context") {
            self.add_site(SiteKind::Context, node, scope);
        } else if contains_any(text, "updatedInput|modifiedArgs") {
            self.add_site(SiteKind::Rewrite, node, scope);
        } else if text.contains("systemMessage") {
            self.add_site(SiteKind::UserMessage, node, scope);
        }
    }
}

fn named_children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{Language, Script, SiteKind};

    fn kinds(language: Language, text: &str) -> Vec<(usize, SiteKind)> {
        let sites = Script::of(language, text).sites.into_iter();
        let spoken =
            sites.filter(|it| !matches!(it.kind, SiteKind::Starts(_) | SiteKind::Calls(_)));
        spoken.map(|site| (*site.lines.start(), site.kind)).collect()
    }

    #[test]
    fn one_guard_has_the_same_sites_in_each_language() {
        let guards = [
            (Language::Shell, "if grep -q push; then\n echo No. >&2\n exit 2\nfi"),
            (Language::Python, "if 'push' in text:\n print('No.', file=sys.stderr)\n sys.exit(2)"),
            (
                Language::JavaScript,
                "if (/push/.test(t)) {\n console.error('No.')\n process.exit(2) }",
            ),
            (
                Language::TypeScript,
                "if (t as boolean) {\n console.error('No.')\n process.exitCode = 2 }",
            ),
        ];
        for (language, text) in guards {
            assert_eq!(kinds(language, text), [(2, SiteKind::Stderr), (3, SiteKind::Exit(2))]);
        }
    }

    #[test]
    fn text_that_goes_to_a_pipe_or_a_file_is_not_spoken() {
        let text = "x=$(echo a)\necho b | wc\necho c >>log\n{ echo d; } >/dev/null\necho e";
        assert_eq!(kinds(Language::Shell, text), [(5, SiteKind::Stdout)]);
    }

    #[test]
    fn an_exit_code_in_a_variable_is_a_site_where_it_is_set() {
        assert_eq!(kinds(Language::Shell, "a=1\nb=2\nexit $b"), [(2, SiteKind::Exit(2))]);
        let python = "def main():\n return 2\nsys.exit(main())";
        assert_eq!(kinds(Language::Python, python), [(2, SiteKind::Exit(2))]);
    }

    #[test]
    fn code_in_a_string_is_read_in_its_own_language() {
        let text = "true\npython3 -c 'import sys\nsys.exit(2)'";
        assert_eq!(kinds(Language::Shell, text), [(3, SiteKind::Exit(2))]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn every_site_lies_in_the_text(
            text in r#"(exit 2|echo |case x in|if |sh -c |print\(|[a-c(){}|$"'`é<>&;=\n ]){0,60}"#,
        ) {
            for language in [Language::Shell, Language::Python, Language::TypeScript] {
                let lines = text.split('\n').count();
                for site in Script::of(language, &text).sites {
                    prop_assert!((1..=lines).contains(site.lines.start()));
                }
            }
        }
    }
}
