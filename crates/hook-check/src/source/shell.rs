//! Reading a shell script.

use tree_sitter::Node;

use super::{
    Case, Comparison, Language, MAX_DEPTH, Reader, Scope, Sink, SiteKind, Variable, named_children,
};
use crate::text::{base_name, contains_any, is_among, is_identifier};

/// Stands for the value of an expansion in a word.
pub(crate) const UNKNOWN: char = '\u{1}';

impl<'a> Reader<'a> {
    pub(super) fn shell(&mut self, node: Node<'_>, scope: &Scope) {
        if self.depth == MAX_DEPTH {
            return;
        }
        self.depth += 1;
        match node.kind() {
            "comment" => {}
            "function_definition" => self.shell_function(node),
            "if_statement" | "elif_clause" => self.shell_if(node, scope),
            "list" => self.shell_list(node, scope),
            "case_statement" => self.shell_case(node, scope),
            "pipeline" => self.pipeline(node, scope),
            "redirected_statement" => self.redirected(node, scope),
            "command_substitution" | "process_substitution" => {
                let inner = Scope { stdout: Sink::Captured, ..scope.clone() };
                self.shell_children(node, &inner);
            }
            "command" => self.command(node, scope),
            "variable_assignment" => self.assignment(node, scope),
            "for_statement" => {
                self.script.assigned.insert(self.field_text(node, "variable").to_owned());
                for value in node.children_by_field_name("value", &mut node.walk()) {
                    self.add_word(value, None);
                }
                self.shell_children(node, scope);
            }
            "binary_expression" => self.shell_comparison(node, scope),
            "simple_expansion" | "expansion" => self.expansion(node, scope),
            "number" => self.add_number(self.text_of(node)),
            _ => self.shell_children(node, scope),
        }
        self.depth -= 1;
    }

    fn shell_children(&mut self, node: Node<'_>, scope: &Scope) {
        for child in named_children(node) {
            self.shell(child, scope);
        }
    }

    fn shell_function(&mut self, node: Node<'_>) {
        let name = self.field_text(node, "name");
        self.script.functions.insert(name.to_owned());
        self.shell_children(node, &Scope { function: Some(name.into()), ..Scope::default() });
    }

    fn shell_if(&mut self, node: Node<'_>, scope: &Scope) {
        let (mut inner, mut otherwise) = (scope.clone(), scope.clone());
        for child in node.children(&mut node.walk()) {
            match child.kind() {
                "then" => {
                    let test = self.test_of(node);
                    (inner, otherwise) = (scope.under(test), scope.unless(test));
                }
                "elif_clause" => {
                    self.shell(child, &otherwise);
                    otherwise = otherwise.unless(self.test_of(child));
                }
                "else_clause" => self.shell(child, &otherwise),
                _ => self.shell(child, &inner),
            }
        }
    }

    /// The text of an `if` or an `elif`, up to its `then`.
    fn test_of(&self, node: Node<'_>) -> &'a str {
        let then = node.children(&mut node.walk()).find(|child| child.kind() == "then");
        let end = then.map_or(node.start_byte(), |then| then.start_byte());
        self.text.get(node.start_byte()..end).unwrap_or_default()
    }

    fn shell_list(&mut self, node: Node<'_>, scope: &Scope) {
        let children = named_children(node);
        let Some((first, rest)) = children.split_first() else {
            return;
        };
        // A redirection after a list is parsed as the list's, but belongs to its last command.
        let is_redirected = node.parent().is_some_and(|it| it.kind() == "redirected_statement");
        let unredirected = Scope { stdout: Sink::Stdout, ..scope.clone() };
        self.shell(*first, if is_redirected { &unredirected } else { scope });
        let is_fallback = node.children(&mut node.walk()).any(|child| child.kind() == "||");
        let inner = scope.with_condition(self.text_of(*first), !is_fallback);
        for child in rest {
            self.shell(*child, &inner);
        }
    }

    fn shell_case(&mut self, node: Node<'_>, scope: &Scope) {
        let subject = self.field_text(node, "value");
        let mut arms = Vec::new();
        for child in named_children(node) {
            if child.kind() != "case_item" {
                self.shell(child, scope);
                continue;
            }
            let values: Vec<_> = child.children_by_field_name("value", &mut child.walk()).collect();
            let patterns: Vec<_> = values.iter().map(|value| self.word(*value)).collect();
            for pattern in &patterns {
                self.add_literal(pattern, Some(Comparison::Glob));
            }
            self.shell_children(child, &scope.under(&format!("{subject} {}", patterns.join("|"))));
            arms.push((patterns, self.lines_of(child)));
        }
        let is_about_system = contains_any(subject, "uname|OSTYPE");
        if !scope.is_embedded && !is_about_system {
            self.script.cases.push(Case {
                line: self.line_of(node),
                subject: subject.into(),
                arms,
            });
        }
    }

    fn pipeline(&mut self, node: Node<'_>, scope: &Scope) {
        let stages = named_children(node);
        let piped = Scope { stdout: Sink::Captured, ..scope.clone() };
        for (index, stage) in stages.iter().enumerate() {
            self.shell(*stage, if index + 1 == stages.len() { scope } else { &piped });
        }
    }

    fn redirected(&mut self, node: Node<'_>, scope: &Scope) {
        let mut inner = scope.clone();
        let mut document = None;
        let mut redirects = named_children(node);
        while let Some(redirect) = redirects.pop() {
            let text = self.text_of(redirect);
            match redirect.kind() {
                "heredoc_redirect" => redirects.extend(named_children(redirect)),
                "heredoc_body" => document = Some(redirect),
                "file_redirect" if text.ends_with("&2") || text.ends_with("/dev/stderr") => {
                    inner.stdout = Sink::Stderr;
                }
                "file_redirect" if text.starts_with(['>', '&', '1']) => {
                    inner.stdout = Sink::Captured;
                }
                _ => {}
            }
        }
        if let Some((document, body)) = document.zip(node.child_by_field_name("body")) {
            let command = self.text_of(body);
            let language = command.split_whitespace().find_map(Language::of_interpreter);
            if let Some(language) = language {
                self.embedded(language, self.text_of(document), document, &inner);
            } else {
                self.add_answer(self.text_of(document), node, &inner);
                if command.ends_with("cat") {
                    self.add_print(self.text_of(document), node, &inner);
                }
            }
        }
        self.shell_children(node, &inner);
    }

    fn command(&mut self, node: Node<'_>, scope: &Scope) {
        let mut nodes = Vec::from_iter(node.child_by_field_name("name"));
        nodes.extend(node.children_by_field_name("argument", &mut node.walk()));
        let words: Vec<_> = nodes.iter().map(|word| self.word(*word)).collect();
        let name = words.first().map_or("", |name| base_name(name));
        let stdout =
            if self.text_of(node).starts_with(">&2") { Sink::Stderr } else { scope.stdout };
        let scope = &Scope { stdout, ..scope.clone() };
        match name {
            "" => {}
            "exit" => self.exit(node, nodes.get(1).map_or("", |code| self.text_of(*code)), scope),
            "echo" | "printf" => {
                let text = words[1..].join(" ");
                self.add_answer(&text, node, scope);
                self.add_print(&text, node, scope);
            }
            "read" | "mapfile" | "getopts" => self.script.assigned.extend(words.iter().cloned()),
            "jq" => self.jq(node, &words, scope),
            _ => self.program_words(&nodes, &words, scope),
        }
        if !is_among(name, "exit echo printf read") && !name.is_empty() {
            self.add_site(SiteKind::Starts(words), node, scope);
        }
        self.shell_children(node, scope);
    }

    fn exit(&mut self, node: Node<'_>, code: &str, scope: &Scope) {
        if let Ok(code @ 1..) = code.parse() {
            self.add_site(SiteKind::Exit(code), node, scope);
        } else if let Some(name) = crate::text::words(code).next() {
            self.script.exit_variables.insert(name.to_owned());
        }
    }

    fn add_print(&mut self, text: &str, node: Node<'_>, scope: &Scope) {
        let is_json =
            text.trim_start_matches("%s").trim_start_matches(['\\', 'n', ' ']).starts_with('{');
        if scope.stdout == Sink::Stderr {
            self.add_site(SiteKind::Stderr, node, scope);
        } else if scope.stdout == Sink::Stdout && !is_json && !text.trim().is_empty() {
            self.add_site(SiteKind::Stdout, node, scope);
        }
    }

    fn jq(&mut self, node: Node<'_>, words: &[String], scope: &Scope) {
        for word in &words[1..] {
            self.add_answer(word, node, scope);
            for path in crate::trace::jq_paths(word) {
                self.script.keys.extend(path.split('.').map(str::to_owned));
            }
            let comparison = word.contains("test(").then_some(Comparison::Regex);
            for string in word.split('"').skip(1).step_by(2) {
                self.add_literal(&string.replace(r"\\", r"\"), comparison);
            }
            if word.contains('/') && !word.contains(' ') {
                self.script.paths.push(word.clone());
            }
        }
    }

    /// Adds the words of a command: code for an interpreter, patterns, and paths.
    fn program_words(&mut self, nodes: &[Node<'_>], words: &[String], scope: &Scope) {
        let is_grep = base_name(&words[0]).ends_with("grep");
        let mut language = None;
        for (index, word) in words.iter().enumerate() {
            let follows_code_flag = index > 0 && is_among(&words[index - 1], "-c -e -lc --eval");
            if let Some(language) = language.filter(|_| follows_code_flag) {
                self.embedded(language, &word.replace(UNKNOWN, "x"), nodes[index], scope);
            } else if is_grep && index > 0 && (!word.starts_with('-') || word.len() > 5) {
                self.add_literal(word, Some(Comparison::Regex));
            } else if nodes[index].kind() != "word" && index > 0 {
                self.add_literal(word, None);
            }
            if word.contains(['.', '/']) && !follows_code_flag {
                self.script.paths.push(word.clone());
            } else if index > 0 && words[index - 1] == "trap" {
                self.add_site(SiteKind::Calls(word.clone()), nodes[index], scope);
            }
            language = Language::of_interpreter(word).or(language);
        }
    }

    fn embedded(&mut self, language: Language, text: &str, node: Node<'_>, scope: &Scope) {
        const MAX_NESTING: usize = 4;
        let first_line = self.line_of(node) - 1;
        // Each level is one more condition, which bounds code that holds itself.
        let inner = Scope { is_embedded: true, ..scope.under("") };
        if inner.tests().filter(|test| test.is_empty()).count() <= MAX_NESTING {
            self.script.read(language, text, first_line, &inner);
        }
    }

    fn assignment(&mut self, node: Node<'_>, scope: &Scope) {
        let (name, text) = (self.field_text(node, "name"), self.field_text(node, "value"));
        // `A=${A:-x}` reads the variable that it sets.
        if !text.contains(&format!("${{{name}:")) && !text.contains(&format!("${{{name}-")) {
            self.script.assigned.insert(name.to_owned());
        }
        if text.trim_matches('"') == "$?" {
            self.script.status_variables.insert(name.to_owned());
        }
        self.add_code(name, text, node, scope);
        if let Some(value) = node.child_by_field_name("value") {
            let items = if value.kind() == "array" { named_children(value) } else { vec![value] };
            for item in items {
                self.add_answer(&self.word(item), item, scope);
                self.add_word(item, None);
            }
            self.shell(value, scope);
        }
    }

    fn shell_comparison(&mut self, node: Node<'_>, scope: &Scope) {
        let comparison = match self.field_text(node, "operator") {
            "=~" => Some(Comparison::Regex),
            "==" | "!=" | "=" => Some(Comparison::Glob),
            _ => None,
        };
        if let Some(right) = node.child_by_field_name("right").filter(|_| comparison.is_some()) {
            let is_regex = right.kind() == "regex" && comparison == Some(Comparison::Regex);
            let text = if is_regex { self.text_of(right).to_owned() } else { self.word(right) };
            self.add_literal(&text, comparison);
        }
        self.shell_children(node, scope);
    }

    fn expansion(&mut self, node: Node<'_>, scope: &Scope) {
        let text = self.text_of(node).trim_start_matches(['$', '{', '#']);
        let name = crate::text::words(text).next().filter(|name| text.starts_with(name));
        let name = name.unwrap_or_default();
        let default = text[name.len()..].trim_start_matches(':').strip_prefix(['-', '=']);
        let default = default.unwrap_or_default().trim_end_matches('}').trim_matches('"');
        self.add_number(default);
        // The name of a field may follow in its own case, as in `INPUT_path`.
        let head = name.trim_start_matches('_').split('_').next().unwrap_or_default();
        if name == "1" && scope.function.is_none() {
            self.script.takes_argument = true;
        } else if is_identifier(name) && head == head.to_uppercase() && !head.is_empty() {
            let (name, line) = (name.to_owned(), self.line_of(node));
            self.script.variables.push(Variable { name, line, has_default: !default.is_empty() });
        }
        self.shell_children(node, scope);
    }

    fn add_word(&mut self, node: Node<'_>, comparison: Option<Comparison>) {
        if node.kind() != "comment" {
            self.add_literal(&self.word(node), comparison);
        }
    }

    /// The value of a word, with [`UNKNOWN`] for each expansion in it.
    fn word(&self, node: Node<'_>) -> String {
        let text = self.text_of(node);
        match node.kind() {
            "raw_string" => text.trim_matches('\'').to_owned(),
            "ansi_c_string" => text.trim_start_matches('$').trim_matches('\'').to_owned(),
            "string" => self.quoted(node),
            "concatenation" | "command_name" => {
                named_children(node).into_iter().map(|part| self.word(part)).collect()
            }
            "simple_expansion" | "expansion" | "command_substitution" | "arithmetic_expansion" => {
                UNKNOWN.to_string()
            }
            _ => text.replace("\\ ", " ").replace(['"', '\''], ""),
        }
    }

    fn quoted(&self, node: Node<'_>) -> String {
        let (mut value, mut at) = (String::new(), node.start_byte() + 1);
        for part in named_children(node).into_iter().filter(|it| it.kind() != "string_content") {
            let space = self.text_of(part).len() - self.text_of(part).trim_start().len();
            value.push_str(self.text.get(at..part.start_byte() + space).unwrap_or_default());
            value.push(UNKNOWN);
            at = part.end_byte();
        }
        value.push_str(self.text.get(at..node.end_byte().saturating_sub(1)).unwrap_or_default());
        value.replace("\\\"", "\"").replace("\\$", "$").replace(r"\\", r"\")
    }
}
