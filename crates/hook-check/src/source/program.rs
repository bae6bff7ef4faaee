//! Reading Python, JavaScript and TypeScript, whose trees have much in common.

use tree_sitter::Node;

use super::shell::UNKNOWN;
use super::{Branch, Comparison, MAX_DEPTH, Reader, Scope, Sink, SiteKind, named_children};
use crate::text::{contains_any, is_among, is_identifier};
use crate::wording::names_exemptions;

const EXITS: &str = "sys.exit exit os._exit SystemExit process.exit Deno.exit";
const STDOUT: &str = "print sys.stdout.write console.log console.info process.stdout.write puts";
const STDERR: &str = "sys.stderr.write console.error console.warn process.stderr.write warn";
const SPAWNS: &str = "run call check_call check_output Popen system exec execSync execFile \
    execFileSync spawn spawnSync";

impl Reader<'_> {
    pub(super) fn program(&mut self, node: Node<'_>, scope: &Scope) {
        if self.depth == MAX_DEPTH {
            return;
        }
        self.depth += 1;
        match node.kind() {
            "comment"
            | "type_alias_declaration"
            | "interface_declaration"
            | "type_annotation"
            | "type" => {}
            "expression_statement" if is_docstring(node) => {}
            "function_definition" | "function_declaration" | "method_definition" => {
                self.function(self.field_text(node, "name"), node);
            }
            "if_statement" | "elif_clause" => self.branches(node, scope),
            "switch_case" => {
                let switch = node.parent().unwrap_or(node);
                self.add_branch(node.child_by_field_name("value"), switch);
                self.program_children(node, &scope.under(self.field_text(node, "value")));
            }
            // A table of handlers chooses by its keys, as a `switch` does.
            "pair"
                if node
                    .child_by_field_name("value")
                    .is_some_and(|it| it.kind() == "identifier") =>
            {
                let is_handler = self.script.functions.contains(self.field_text(node, "value"));
                let keyed = scope.under(self.field_text(node, "key"));
                self.program_children(node, if is_handler { &keyed } else { scope });
            }
            "except_clause" | "catch_clause" => self.handler(node, scope),
            "import_statement" | "import_from_statement" | "export_statement" => {
                self.import(node, scope);
            }
            "call" | "call_expression" => self.call(node, scope),
            "assignment" | "assignment_expression" | "variable_declarator" => {
                self.binding(node, scope);
            }
            "return_statement" => {
                let value = node.named_child(0).map_or("", |value| self.text_of(value));
                if let Some(function) = scope.function.clone() {
                    self.add_code(&function, value, node, scope);
                }
                self.program_children(node, scope);
            }
            "comparison_operator" | "binary_expression" => self.comparison(node, scope),
            "string" | "template_string" => self.string(node, scope),
            "regex" => self.add_literal(self.field_text(node, "pattern"), Some(Comparison::Regex)),
            "integer" | "number" => self.add_number(self.text_of(node)),
            "identifier" | "property_identifier" | "shorthand_property_identifier" => {
                self.name(node, scope);
            }
            "shorthand_property_identifier_pattern" => {
                self.script.keys.push(self.text_of(node).to_owned());
            }
            _ => self.program_children(node, scope),
        }
        self.depth -= 1;
    }

    fn program_children(&mut self, node: Node<'_>, scope: &Scope) {
        for child in named_children(node) {
            self.program(child, scope);
        }
    }

    fn function(&mut self, name: &str, node: Node<'_>) {
        self.script.functions.insert(name.to_owned());
        if let Some(body) = node.child_by_field_name("body") {
            // A constructor is called by the name of its class.
            let is_implicit = name.starts_with("__") || name == "constructor";
            let function = if is_implicit { None } else { Some(name.into()) };
            self.program(body, &Scope { function, ..Scope::default() });
        }
    }

    fn branches(&mut self, node: Node<'_>, scope: &Scope) {
        let condition = node.child_by_field_name("condition");
        let test = self.field_text(node, "condition");
        if !scope.function.as_deref().is_some_and(names_exemptions) {
            self.add_branch(condition, node);
        }
        let (inner, mut otherwise) = (scope.under(test), scope.unless(test));
        for child in named_children(node) {
            match child.kind() {
                _ if Some(child) == condition => self.program(child, scope),
                "elif_clause" => {
                    self.program(child, &otherwise);
                    otherwise = otherwise.unless(self.field_text(child, "condition"));
                }
                "else_clause" => self.program(child, &otherwise),
                _ => self.program(child, &inner),
            }
        }
    }

    /// Notes what the `test` of the statement `node` compares with.
    fn add_branch(&mut self, test: Option<Node<'_>>, node: Node<'_>) {
        let (strings, mut names) = test.map(|test| self.operands(test)).unwrap_or_default();
        names.retain(|name| {
            name.starts_with(char::is_uppercase) || self.script.constants.contains_key(name)
        });
        names.retain(|name| !names_exemptions(name));
        self.script.branches.push(Branch { line: self.line_of(node), strings, names });
    }

    /// The first strings and names in an expression, without the keys that it looks up.
    fn operands(&self, expression: Node<'_>) -> (Vec<String>, Vec<String>) {
        const MAX_NODES: usize = 120;
        let (mut strings, mut names) = (Vec::new(), Vec::new());
        let mut pending = vec![expression];
        for _ in 0..MAX_NODES {
            let Some(node) = pending.pop() else {
                break;
            };
            match node.kind() {
                "string" => strings.push(self.string_value(node)),
                "identifier" => names.push(self.text_of(node).to_owned()),
                "subscript" | "subscript_expression" => pending.extend(node.named_child(0)),
                "call" if self.field_text(node, "function").rsplit('.').next() == Some("get") => {
                    pending.extend(node.named_child(0));
                }
                _ => pending.extend(named_children(node).into_iter().take(MAX_NODES).rev()),
            }
        }
        (strings, names)
    }

    /// Notes a test such as `state.get("phase") != "build"`.
    fn comparison(&mut self, node: Node<'_>, scope: &Scope) {
        if let [lookup, value] = named_children(node)[..]
            && value.kind() == "string"
            && let Some(key) = self.key_of(lookup)
        {
            let operator = self.text.get(lookup.end_byte()..value.start_byte()).unwrap_or_default();
            let value = self.string_value(value);
            // A script leaves where the value is not the one that it wants.
            let expected = &mut self.script.expected_fields;
            if operator.contains("!=") || (operator.contains("==") && !expected.contains_key(&key))
            {
                expected.insert(key, value);
            }
        }
        self.program_children(node, scope);
    }

    /// The key that `lookup` takes from an object, in any of the ways to write that.
    fn key_of(&self, lookup: Node<'_>) -> Option<String> {
        let key = match lookup.kind() {
            "member_expression" => return Some(self.field_text(lookup, "property").to_owned()),
            "subscript" | "subscript_expression" => lookup.named_child(1)?,
            "call" => lookup.child_by_field_name("arguments")?.named_child(0)?,
            _ => return None,
        };
        Some(self.string_value(key)).filter(|key| is_identifier(key))
    }

    /// A handler for the failure of a child is a branch on its status, and no sign of bad input.
    fn handler(&mut self, node: Node<'_>, scope: &Scope) {
        let head = self.text_of(node).lines().next().unwrap_or_default();
        let tried = node.parent().map_or("", |parent| self.field_text(parent, "body"));
        let inner = if head.contains("CalledProcessError")
            || tried.contains("Sync(") && tried.contains("exec")
        {
            scope.under("returncode")
        } else {
            Scope { is_handler: true, ..scope.clone() }
        };
        self.program_children(node, &inner);
    }

    fn import(&mut self, node: Node<'_>, scope: &Scope) {
        if let Some(source) = node.child_by_field_name("source") {
            self.script.paths.push(self.string_value(source));
        } else if node.kind() == "export_statement" {
            self.program_children(node, scope);
        } else {
            let module = self.field_text(node, "module_name").trim_start_matches('.');
            let module = module.replace('.', "/");
            for name in node.children_by_field_name("name", &mut node.walk()) {
                let name = self.text_of(name).split(' ').next().unwrap_or_default();
                let path = format!("{module}/{}.py", name.replace('.', "/"));
                self.script.paths.push(path.trim_start_matches('/').to_owned());
            }
            self.script.paths.extend([format!("{module}.py"), format!("{module}/__init__.py")]);
        }
    }

    fn call(&mut self, node: Node<'_>, scope: &Scope) {
        let function = self.field_text(node, "function");
        let method = function.rsplit('.').next().unwrap_or_default();
        let arguments = node.child_by_field_name("arguments");
        let text = arguments.map_or("", |arguments| self.text_of(arguments));
        let first = arguments.and_then(|arguments| arguments.named_child(0));
        if is_among(function, EXITS) {
            self.exit_with(first, node, scope);
        } else if is_among(function, STDERR) || (function == "print" && text.contains("stderr")) {
            self.add_site(SiteKind::Stderr, node, scope);
        } else if is_among(function, STDOUT) {
            let is_data = contains_any(text, "json.dumps|JSON.stringify|file=|'{|\"{}");
            if !is_data && scope.stdout == Sink::Stdout && first.is_some() {
                self.add_site(SiteKind::Stdout, node, scope);
            }
        } else if let Some(first) = first.filter(|_| is_among(method, SPAWNS)) {
            self.spawn(first, node, scope);
        } else if let Some(key) = first.filter(|it| method == "get" && it.kind() == "string") {
            self.script.keys.push(self.string_value(key));
        }

        if let Some(callee) = node.child_by_field_name("function") {
            self.program(callee, scope);
        }
        let handler = Scope { is_handler: true, ..scope.clone() };
        if let Some(arguments) = arguments {
            self.program(arguments, if method == "catch" { &handler } else { scope });
        }
    }

    fn exit_with(&mut self, code: Option<Node<'_>>, node: Node<'_>, scope: &Scope) {
        let Some(code) = code else {
            return;
        };
        if code.kind() == "string" {
            return self.add_site(SiteKind::Exit(1), node, scope);
        }
        for word in crate::text::words(self.text_of(code)) {
            if let Ok(code @ 1..) = word.parse() {
                self.add_site(SiteKind::Exit(code), node, scope);
            } else if word.starts_with(char::is_uppercase) {
                self.add_code(word, self.constant(word), node, scope);
                self.script
                    .sites
                    .extend(self.script.codes.remove(word).and_then(|mut it| it.pop()));
            } else {
                self.script.exit_variables.insert(word.to_owned());
            }
        }
    }

    /// The text that the script assigns to the constant `name`.
    fn constant(&self, name: &str) -> &'static str {
        let value = self.text.split_once(&format!("{name} = ")).map_or("", |(_, rest)| rest);
        ["1", "2"].into_iter().find(|code| value.starts_with(code)).unwrap_or_default()
    }

    fn spawn(&mut self, command: Node<'_>, node: Node<'_>, scope: &Scope) {
        let words: Vec<_> = match command.kind() {
            "list" | "array" => {
                let items = named_children(command).into_iter();
                items.map(|item| self.string_value(item)).collect()
            }
            "string" | "template_string" => {
                self.string_value(command).split_whitespace().map(str::to_owned).collect()
            }
            _ => Vec::new(),
        };
        if !words.is_empty() {
            self.add_site(SiteKind::Starts(words), node, scope);
        }
    }

    fn binding(&mut self, node: Node<'_>, scope: &Scope) {
        let target = node.child_by_field_name("left").or(node.child_by_field_name("name"));
        let value = node.child_by_field_name("right").or(node.child_by_field_name("value"));
        let Some((target, value)) = target.zip(value) else {
            return;
        };
        let name = self.text_of(target);
        if is_among(value.kind(), "arrow_function function_expression") && is_identifier(name) {
            return self.function(name, value);
        }
        // What a hook exports is for its tests, and is not called for that.
        if name == "module.exports" && value.kind() == "object" {
            return;
        }
        if name == "process.exitCode" {
            self.exit_with(Some(value), node, scope);
        } else if !name.starts_with(char::is_uppercase) {
            self.add_code(name, self.text_of(value), node, scope);
        }
        if target.kind() != "identifier" {
            self.program(target, scope);
        } else if is_among(value.kind(), "string list tuple set dictionary array new_expression")
            || self.field_text(value, "function").ends_with("set")
        {
            let (strings, _) = self.operands(value);
            self.script.constants.insert(name.to_owned(), strings);
        }
        self.program(value, scope);
    }

    fn name(&mut self, node: Node<'_>, scope: &Scope) {
        let name = self.text_of(node);
        let parent = node.parent().map_or("", |parent| parent.kind());
        if node.kind() != "identifier" {
            self.add_answer(name, node, scope);
        }
        if node.kind() == "property_identifier" && parent != "pair" {
            self.script.keys.push(name.to_owned());
        }
        self.script.takes_argument |= name == "argv";
        self.add_site(SiteKind::Calls(name.to_owned()), node, scope);
    }

    fn string(&mut self, node: Node<'_>, scope: &Scope) {
        let value = self.string_value(node);
        let parent = node.parent().map_or("", |parent| parent.kind());
        let is_compared = is_among(parent, "comparison_operator binary_expression switch_case");
        if is_among(&value, "deny block ask")
            && !is_compared
            && !is_among(parent, "list tuple set array")
        {
            self.add_site(SiteKind::Refusal, node, scope);
        } else {
            self.add_answer(&value, node, scope);
        }
        if parent.starts_with("subscript") {
            self.script.keys.push(value);
        } else {
            let is_raw = self.text_of(node).starts_with(['r', 'R']);
            self.add_literal(&value, is_raw.then_some(Comparison::Regex));
        }
        for part in named_children(node) {
            if is_among(part.kind(), "interpolation template_substitution") {
                self.program_children(part, scope);
            }
        }
    }

    /// The value of a string, with [`UNKNOWN`] for each interpolation and for any other node.
    fn string_value(&self, node: Node<'_>) -> String {
        if !is_among(node.kind(), "string template_string") {
            return UNKNOWN.to_string();
        }
        let mut value = String::new();
        for part in named_children(node) {
            match part.kind() {
                "string_start" | "string_end" => {}
                "interpolation" | "template_substitution" => value.push(UNKNOWN),
                _ => value.push_str(self.text_of(part)),
            }
        }
        if self.text_of(node).starts_with(['r', 'R']) {
            return value;
        }
        value.replace("\\n", "\n").replace("\\\"", "\"").replace("\\'", "'").replace(r"\\", r"\")
    }
}

fn is_docstring(statement: Node<'_>) -> bool {
    statement.named_child_count() == 1
        && statement.named_child(0).is_some_and(|it| it.kind() == "string")
}
