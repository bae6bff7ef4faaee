//! What the commands of a shell script show: its tests, and the fields and files that it reads.

use super::{Access, FileUse, Gate, Mark, Reading, ShellStep, Start, StdinRead, Test};
use crate::code::Location;
use crate::source::{Comparison, Language, UNKNOWN};
use crate::text::{base_name, is_among, is_identifier, is_word_char};

impl Reading<'_> {
    /// Reads one `command` as bash traces it.
    pub(super) fn shell(&mut self, location: Location, flags: &str, command: &str) {
        if !self.trace.has_line(location) {
            self.note_variables(location);
        }
        self.line(location);
        let command = command.trim_end_matches('\n');
        let words = split_words(command);
        let Some(first) = words.first() else {
            return;
        };
        let name = first.split('=').next().unwrap_or(first);
        let step = if name == "exit" { words.join(" ") } else { base_name(name).to_owned() };
        self.trace.marks.insert(Mark::Step(location, step));
        let exits_on_error = flags.contains('e');
        self.trace.steps.push(ShellStep { location, name: name.to_owned(), exits_on_error });
        match (first.as_str(), &words[1..]) {
            ("[[", _) => self.double_brackets(location, command),
            ("[" | "test", operands) => self.brackets(location, operands),
            ("case", _) => self.case(location),
            ("exit", [code]) => self.trace.exits.extend(code.parse().map(|it| (location, it))),
            ("command" | "type" | "which" | "hash", [.., program]) if words.len() <= 3 => {
                let is_query = first != "command" || words[1] == "-v";
                if is_query && !self.has_program(program) {
                    self.add_missing(location, program, false);
                }
            }
            ("read" | "mapfile", _) => self.trace.touches_stdin = true,
            ("local" | "export" | "readonly" | "declare", rest) => self.assign(rest),
            _ if first.contains('=') => self.assign(&words),
            _ => self.program(location, words),
        }
    }

    /// Notes the variables on a line that the run does not set.
    fn note_variables(&mut self, location: Location) {
        let variables = &self.code.script(location.script).variables;
        let on_line = variables.iter().filter(|variable| variable.line == location.line);
        let unset = on_line.filter(|variable| !self.values.contains_key(&variable.name));
        self.trace.unset.extend(unset.map(|variable| (location, variable.name.clone())));
    }

    fn assign(&mut self, words: &[String]) {
        for (name, value) in words.iter().filter_map(|word| word.split_once('=')) {
            self.values.insert(name.to_owned(), value.to_owned());
        }
    }

    fn program(&mut self, location: Location, words: Vec<String>) {
        let name = base_name(&words[0]);
        if is_among(name, "cat head tail wc source . sed awk ls find cd stat rm") {
            let access = if is_among(name, "ls find cd") { Access::Lists } else { Access::Reads };
            let takes_program = is_among(name, "sed awk");
            let operands = words[1..].iter().filter(|word| !word.starts_with('-'));
            let mut files =
                operands.skip(usize::from(takes_program)).filter(|it| it.contains(['/', '.']));
            // `rm -f` does not care whether its file is there.
            if let Some(file) = files.next().filter(|_| name != "rm" || words.len() == 2) {
                self.use_file(location, file, access);
            } else if !is_among(name, "cat source . ls find cd stat rm") {
                self.trace.touches_stdin = true;
            }
        } else if name == "rg" {
            self.ripgrep(location, &words);
        } else if words[0].contains('/') && !self.has_program(&words[0]) {
            return self.add_missing(location, &words[0], true);
        }
        let is_known = crate::tools::is_plumbing(name) || self.has_program(&words[0]);
        if is_known && !is_among(name, "echo printf true false : for set jq grep") {
            self.trace.touches_stdin |= Language::of_interpreter(name) == Some(Language::Other);
            let stderr = String::new();
            self.add_start(Start { location, words, status: None, stderr, is_stand_in: false });
        }
    }

    fn use_file(&mut self, location: Location, file: &str, access: Access) {
        if !file.is_empty() && !file.starts_with("/dev/") && !file.contains('\n') {
            let path = self.cwd.join(file).components().collect::<std::path::PathBuf>();
            let exists = self.exists(&path);
            self.trace.files.push(FileUse { location, path, access, exists });
        }
    }

    fn file_test(&mut self, location: Location, operator: &str, file: &str) {
        let access = match operator {
            "-e" | "-f" | "-r" | "-s" => Access::Seeks,
            "-d" => Access::Lists,
            "-x" => Access::Runs,
            "-z" | "-n" if file.is_empty() || file == "''" => {
                let (subject, turning_value) = (String::new(), "sample".to_owned());
                return self.trace.gates.push(Gate { location, subject, turning_value });
            }
            _ => return,
        };
        self.use_file(location, file, access);
    }

    fn brackets(&mut self, location: Location, operands: &[String]) {
        let operands: Vec<_> =
            operands.iter().map(String::as_str).filter(|it| !matches!(*it, "!" | "]")).collect();
        match operands[..] {
            [operator, file] => self.file_test(location, operator, file),
            [subject, "=" | "==" | "!=", pattern] => self.add_test(Test {
                location,
                comparison: Comparison::Equals,
                subject: Some(subject.to_owned()),
                pattern: pattern.to_owned(),
                holds: subject == pattern,
            }),
            [subject, operator, limit] => self.number_test(location, subject, operator, limit),
            _ => {}
        }
    }

    fn number_test(&mut self, location: Location, subject: &str, operator: &str, limit: &str) {
        if let Some(number) = turning_number(subject, operator, limit) {
            let (subject, turning_value) = (subject.to_owned(), number.to_string());
            self.trace.gates.push(Gate { location, subject, turning_value });
        }
    }

    /// Bash traces each test of `[[` by itself, and without quotes.
    fn double_brackets(&mut self, location: Location, command: &str) {
        let inner = command.trim_start_matches("[[ ").trim_end_matches(" ]]");
        let inner = inner.strip_prefix("! ").unwrap_or(inner);
        let operators = [" =~ ", " == ", " != ", " = "];
        let split = operators.iter().find_map(|it| Some((*it, inner.rsplit_once(it)?)));
        let Some((operator, (subject, pattern))) = split else {
            if let Some((operator, file)) =
                inner.split_once(' ').filter(|it| it.0.len() == 2 && it.0.starts_with('-'))
            {
                self.file_test(location, operator, file);
            } else if let [subject, operator, limit] = inner.split(' ').collect::<Vec<_>>()[..] {
                self.number_test(location, subject, operator, limit);
            }
            return;
        };
        let subject = if subject == "''" { "" } else { subject };
        let (comparison, pattern, holds) = if operator == " =~ " {
            let holds = regex_matches(pattern, subject);
            (Comparison::Regex, pattern.to_owned(), holds)
        } else {
            let pattern = pattern.replace('\\', "");
            let holds = glob_matches(&pattern, subject);
            (Comparison::Glob, pattern, holds)
        };
        let subject = Some(subject.to_owned());
        self.add_test(Test { location, comparison, subject, pattern, holds });
    }

    /// Bash traces neither the value nor the patterns of a `case`, so they come from the source.
    fn case(&mut self, location: Location) {
        let cases = &self.code.script(location.script).cases;
        let on_line: Vec<_> = cases.iter().filter(|it| it.line == location.line).cloned().collect();
        for case in on_line {
            let name = case.subject.trim_matches(['"', '$', '{', '}']);
            let subject = self.values.get(name).cloned();
            for pattern in case.arms.iter().flat_map(|(patterns, _)| patterns) {
                let root = format!("{}/", self.setup.session.project);
                let pattern = pattern.replace(&format!("{UNKNOWN}/"), &root).replace(UNKNOWN, "*");
                if pattern.contains(|it| it != '*') {
                    let holds = subject.as_ref().is_some_and(|it| glob_matches(&pattern, it));
                    let (comparison, subject) = (Comparison::Glob, subject.clone());
                    self.add_test(Test { location, comparison, subject, pattern, holds });
                }
            }
        }
    }

    /// Notes the end of a program that the probe watched.
    pub(super) fn ran(&mut self, start: Start, has_event_input: bool, subject: &str) {
        let location = start.location;
        let name = base_name(&start.words[0]);
        let reads_stdin = if name == "jq" {
            self.jq(location, &start.words[1..])
        } else if name.ends_with("grep") {
            self.grep(&start, subject)
        } else {
            name == "cat" && start.words[1..].iter().all(|word| word == "-")
        };
        if reads_stdin && has_event_input {
            let is_empty = name.ends_with("grep").then_some(subject.is_empty());
            self.trace.stdin_reads.push(StdinRead { location, is_empty });
        }
        self.ended(start);
    }

    /// Notes the fields that a call of jq reads, and returns whether it reads stdin.
    fn jq(&mut self, location: Location, arguments: &[String]) -> bool {
        let (mut operands, mut has_input, mut rest) = (Vec::new(), true, arguments);
        while let Some((word, tail)) = rest.split_first() {
            let takes_two = is_among(word, "--arg --argjson --slurpfile --rawfile");
            rest = if takes_two { tail.get(2..).unwrap_or_default() } else { tail };
            if word == "--null-input" || is_short_option(word, 'n') {
                has_input = false;
            } else if !word.starts_with('-') {
                operands.push(word);
            }
        }
        if let Some(file) = operands.get(1) {
            self.use_file(location, file, Access::Reads);
        } else if let Some(filter) = operands.first().filter(|_| has_input) {
            for path in jq_paths(filter) {
                let mut keys = path.split('.');
                let top = keys.next().and_then(|key| self.setup.event.get(key));
                let value = top.and_then(|top| keys.try_fold(top, |value, key| value.get(key)));
                self.trace.fields.push((location, path, value.is_some()));
            }
        }
        has_input && operands.len() <= 1
    }

    /// Ripgrep chooses its input by the kind of its stdin, so no probe stands between. What it is
    /// tried on, and with which result, stays unknown.
    fn ripgrep(&mut self, location: Location, words: &[String]) {
        let call = Grep::of(words);
        let comparison = if call.dialect == 'F' { Comparison::Contains } else { Comparison::Regex };
        for pattern in call.patterns.iter().filter(|_| call.files.is_empty()) {
            let pattern = (*pattern).to_owned();
            self.add_test(Test { location, comparison, subject: None, pattern, holds: false });
        }
    }

    /// Notes the tests of a call of grep, and returns whether it reads stdin.
    fn grep(&mut self, start: &Start, subject: &str) -> bool {
        let call = Grep::of(&start.words);
        if let Some(file) = call.files.first() {
            self.use_file(start.location, file, Access::Reads);
        }
        let file_text = call.files.first().map(|file| format!("{UNKNOWN}{file}"));
        for pattern in &call.patterns {
            let (comparison, pattern) = match call.dialect {
                'F' => (Comparison::Contains, (*pattern).to_owned()),
                'G' => (Comparison::Regex, extended(pattern)),
                _ => (Comparison::Regex, (*pattern).to_owned()),
            };
            let subject = Some(file_text.clone().unwrap_or_else(|| subject.trim_end().to_owned()));
            let holds = (start.status == Some(0)) != call.is_inverted;
            self.add_test(Test { location: start.location, comparison, subject, pattern, holds });
        }
        call.files.is_empty()
    }
}

/// The arguments of a call of grep.
#[derive(Debug, Default)]
pub(crate) struct Grep<'a> {
    /// The letter of the option that chooses its kind of pattern: `G`, `E`, `F` or `P`.
    pub(crate) dialect: char,
    pub(crate) patterns: Vec<&'a str>,
    files: Vec<&'a str>,
    is_inverted: bool,
    pub(crate) counts: bool,
}

impl<'a> Grep<'a> {
    pub(crate) fn of(words: &'a [String]) -> Self {
        let dialect = match base_name(&words[0]) {
            "egrep" => 'E',
            "fgrep" => 'F',
            _ => 'G',
        };
        let mut call = Self { dialect, ..Self::default() };
        let mut rest = words[1..].iter();
        while let Some(word) = rest.next() {
            if word == "--" {
                call.files.extend(rest.by_ref().map(String::as_str));
            } else if !word.starts_with('-') {
                call.files.push(word);
            } else if let Some(long) = word.strip_prefix("--") {
                let named = [("extended", 'E'), ("fixed", 'F'), ("perl", 'P')];
                let named = named.iter().find(|(name, _)| long.starts_with(name));
                call.dialect = named.map_or(call.dialect, |(_, letter)| *letter);
            } else {
                call.dialect = word.chars().find(|it| "EFP".contains(*it)).unwrap_or(call.dialect);
                call.is_inverted |= word.contains('v');
                call.counts |= word.contains('c');
                if word.ends_with('e') {
                    call.patterns.extend(rest.next().map(String::as_str));
                } else if word.ends_with(['A', 'B', 'C', 'm']) {
                    rest.next();
                }
            }
        }
        if call.patterns.is_empty() && !call.files.is_empty() {
            call.patterns.push(call.files.remove(0));
        }
        call
    }
}

/// The number in place of `subject` with which a test such as `-ge` comes out the other way.
fn turning_number(subject: &str, operator: &str, limit: &str) -> Option<u32> {
    let (subject, limit) = (subject.parse().unwrap_or(0_u32), limit.parse::<u32>().ok()?);
    match operator {
        "-ge" | "-lt" if subject < limit => Some(limit),
        "-ge" | "-lt" => limit.checked_sub(1),
        "-gt" | "-le" if subject <= limit => limit.checked_add(1),
        "-eq" | "-ne" if subject == limit => limit.checked_add(1),
        "-gt" | "-le" | "-eq" | "-ne" => Some(limit),
        _ => None,
    }
}

fn is_short_option(word: &str, letter: char) -> bool {
    word.starts_with('-') && !word.starts_with("--") && word.contains(letter)
}

/// The basic regular expression `pattern` as an extended one.
fn extended(pattern: &str) -> String {
    const SWAPPED: &str = "|(){}+?";
    let (mut result, mut chars) = (String::new(), pattern.chars());
    while let Some(char) = chars.next() {
        if char == '\\' {
            let next = chars.next().unwrap_or('\\');
            if !SWAPPED.contains(next) {
                result.push('\\');
            }
            result.push(next);
        } else {
            if SWAPPED.contains(char) {
                result.push('\\');
            }
            result.push(char);
        }
    }
    result
}

/// Each pattern is tried once, so the engine is the one that is quickest to build.
fn regex_matches(pattern: &str, subject: &str) -> bool {
    use regex_automata::nfa::thompson::{Config, pikevm::PikeVM};

    let config = Config::new().nfa_size_limit(Some(10 << 20));
    let built = PikeVM::builder().thompson(config).build(pattern);
    built.is_ok_and(|regex| regex.is_match(&mut regex.create_cache(), subject))
}

fn glob_matches(pattern: &str, subject: &str) -> bool {
    wildmatch::WildMatch::new(pattern).matches(subject)
}

/// The dotted paths that the jq program `filter` looks up in its input.
pub(crate) fn jq_paths(filter: &str) -> Vec<String> {
    let filter =
        filter.replace(".[\"", ".").replace("[\"", ".").replace("\"]", "").replace("?.", ".");
    let mut paths = Vec::new();
    for (index, part) in filter.split('"').enumerate() {
        let code = if index % 2 == 0 { part } else { part.split_once("\\(").map_or("", |it| it.1) };
        let tokens = code.split(|char| !is_word_char(char) && !".$".contains(char));
        let dotted = tokens.filter_map(|token| token.strip_prefix('.'));
        paths.extend(dotted.filter(|path| path.split('.').all(is_identifier)).map(str::to_owned));
    }
    paths
}

/// The words of a command, which is quoted as bash traces it.
pub(super) fn split_words(command: &str) -> Vec<String> {
    let (mut words, mut word, mut chars) = (Vec::new(), None::<String>, command.chars().peekable());
    while let Some(char) = chars.next() {
        if char.is_ascii_whitespace() {
            words.extend(word.take());
            continue;
        }
        let text = word.get_or_insert_default();
        match char {
            '\'' | '"' => text.extend(chars.by_ref().take_while(|next| *next != char)),
            '\\' => text.extend(chars.next()),
            '$' if chars.next_if_eq(&'\'').is_some() => {
                while let Some(next) = chars.next().filter(|next| *next != '\'') {
                    match if next == '\\' { chars.next() } else { None } {
                        Some('n') => text.push('\n'),
                        Some(escaped) => text.push(escaped),
                        None => text.push(next),
                    }
                }
            }
            _ => text.push(char),
        }
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{extended, jq_paths, split_words};
    use crate::text::shell_word;

    #[test]
    fn the_paths_of_a_filter_are_found_in_each_spelling() {
        let filter = r#".a.b // .["c"]?.d // "x.y \(.e)" | $v.f"#;
        assert_eq!(jq_paths(filter), ["a.b", "c.d", "e"]);
    }

    #[test]
    fn a_basic_pattern_swaps_its_escapes() {
        assert_eq!(extended(r"eval(\|a\.b"), r"eval\(|a\.b");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn quoted_words_are_read_back(words in prop::collection::vec("[a-c'\"\\\\$ \né]{0,6}", 0..5)) {
            let quoted: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
            prop_assert_eq!(split_words(&quoted.join(" ")), words);
        }
    }
}
