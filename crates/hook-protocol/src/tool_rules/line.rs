//! The simple commands of a shell command line.

use std::collections::HashMap;

use brush_parser::ast::{
    self, AndOr, CommandPrefixOrSuffixItem as Item, CompoundCommand, ExtendedTestExpr,
    IoFileRedirectKind, IoFileRedirectTarget, IoRedirect, SeparatorOperator,
};

use super::command::SimpleCommand;
use super::parse::{MAX_NESTING, TOO_DEEP, parse_program};
use super::word::Place;
use super::wrapper::{Wrapper, program_name};

/// What makes a line impossible to judge without running it.
pub(super) type Doubt = &'static str;

pub(super) const SYNTAX_ERROR: Doubt = "a syntax error";

/// The longest line that is parsed.
const MAX_LINE_BYTES: usize = 10_000;

/// The value of `$HOME` where the real one is not known.
const SOME_HOME: &str = "/home/user";

/// Builtins whose arguments are assignments.
const DECLARATIONS: [&str; 4] = ["declare", "export", "readonly", "typeset"];

/// Programs whose arguments may be code.
const EVALUATORS: [&str; 5] = ["sh", "bash", "eval", "[", "[["];

/// What can be known of a command line without running it.
#[derive(Debug, Default)]
pub(super) struct Line {
    pub(super) commands: Vec<SimpleCommand>,
    /// Some word has a value that only a run would tell.
    pub(super) is_dynamic: bool,
    /// There is more to the line than one command and substitutions of one command each.
    has_structure: bool,
    /// The variables whose value is known at this point.
    pub(super) variables: HashMap<String, String>,
    depth: usize,
}

impl Line {
    pub(super) fn parse(text: &str, home: Option<&str>) -> Result<Self, Doubt> {
        if text.len() > MAX_LINE_BYTES {
            return Err("too much text to parse");
        }
        if text.contains("\\ ") || text.contains("\\\t") {
            return Err("an escaped space");
        }
        if text.contains(|char: char| char.is_whitespace() && !char.is_ascii()) {
            return Err("a space that is not ASCII");
        }
        let mut line = Self { has_structure: text.contains('\''), ..Self::default() };
        line.variables.insert("HOME".to_owned(), home.unwrap_or(SOME_HOME).to_owned());
        line.walk_text(&super::word::inline_here_documents(text))?;
        Ok(line)
    }

    /// Whether no word of the line could turn into the name of another program.
    pub(super) fn is_plain(&self, wrappers: &[Wrapper]) -> bool {
        let mut programs = self.commands.iter().filter_map(|command| command.arguments.first());
        !self.has_structure
            && !programs.any(|program| {
                EVALUATORS.contains(&program_name(program))
                    || Wrapper::of(program, wrappers).is_some()
            })
    }

    /// Adds the commands of `text`, which runs in a shell of its own.
    pub(super) fn walk_text(&mut self, text: &str) -> Result<(), Doubt> {
        let program = parse_program(text)?;
        self.has_structure |= program.complete_commands.len() > 1;
        self.in_subshell(|line| {
            program.complete_commands.iter().try_for_each(|l| line.walk_list(l))
        })
    }

    fn in_subshell(
        &mut self,
        walk: impl FnOnce(&mut Self) -> Result<(), Doubt>,
    ) -> Result<(), Doubt> {
        if self.depth > MAX_NESTING {
            return Err(TOO_DEEP);
        }
        let outer = self.variables.clone();
        self.depth += 1;
        walk(self)?;
        self.depth -= 1;
        self.variables = outer;
        Ok(())
    }

    fn walk_list(&mut self, list: &ast::CompoundList) -> Result<(), Doubt> {
        self.has_structure |= list.0.len() > 1;
        list.0.iter().try_for_each(|ast::CompoundListItem(chain, separator)| match separator {
            SeparatorOperator::Async => self.perhaps(|line| line.walk_chain(chain)),
            SeparatorOperator::Sequence => self.walk_chain(chain),
        })
    }

    fn walk_chain(&mut self, chain: &ast::AndOrList) -> Result<(), Doubt> {
        self.has_structure |= !chain.additional.is_empty();
        let before = self.variables.clone();
        self.walk_pipeline(&chain.first)?;
        self.perhaps(|line| {
            chain.additional.iter().try_for_each(|link| match link {
                AndOr::And(pipeline) => line.walk_pipeline(pipeline),
                AndOr::Or(pipeline) => {
                    line.forget_changes_since(&before);
                    line.walk_pipeline(pipeline)
                }
            })
        })
    }

    /// Walks commands that may not run in this shell, so that what they assign is unknown after.
    fn perhaps(&mut self, walk: impl FnOnce(&mut Self) -> Result<(), Doubt>) -> Result<(), Doubt> {
        let before = self.variables.clone();
        walk(self)?;
        self.forget_changes_since(&before);
        Ok(())
    }

    fn forget_changes_since(&mut self, before: &HashMap<String, String>) {
        self.variables.retain(|name, value| before.get(name) == Some(value));
    }

    fn walk_pipeline(&mut self, pipeline: &ast::Pipeline) -> Result<(), Doubt> {
        self.has_structure |= pipeline.bang || pipeline.seq.len() > 1;
        for (index, command) in pipeline.seq.iter().enumerate() {
            let keyword = (pipeline.timed.is_some() && index == 0).then_some("time");
            let redirects = match command {
                ast::Command::Simple(simple) if pipeline.seq.len() == 1 => {
                    return self.walk_simple(simple, keyword);
                }
                ast::Command::Simple(simple) => {
                    if index + 1 < pipeline.seq.len() && has_here_document(simple) {
                        return Err("a here-document before a pipe");
                    }
                    self.perhaps(|line| line.walk_simple(simple, keyword))?;
                    continue;
                }
                ast::Command::Compound(_, Some(_)) => return Err("a redirected compound command"),
                ast::Command::Compound(compound, None) => {
                    self.perhaps(|line| line.walk_compound(compound))?;
                    &None
                }
                ast::Command::ExtendedTest(test, redirects) => {
                    self.walk_test(&test.expr)?;
                    let written = vec!["[[".to_owned(), test.expr.to_string(), "]]".to_owned()];
                    let arguments = written.iter().map(|it| it.replace(['"', '\''], "")).collect();
                    self.commands.push(SimpleCommand {
                        written,
                        arguments,
                        ..SimpleCommand::default()
                    });
                    redirects
                }
                ast::Command::Function(_) => return Err("a function"),
            };
            self.has_structure = true;
            redirects.iter().flat_map(|list| &list.0).try_for_each(|r| self.walk_redirect(r))?;
        }
        Ok(())
    }

    fn walk_compound(&mut self, compound: &CompoundCommand) -> Result<(), Doubt> {
        match compound {
            CompoundCommand::Subshell(subshell) => {
                self.in_subshell(|l| l.walk_list(&subshell.list))
            }
            CompoundCommand::ForClause(clause) => {
                for value in clause.values.iter().flatten() {
                    self.expand(&value.value, Place::Argument)?;
                }
                self.variables.remove(&clause.variable_name);
                self.walk_list(&clause.body.list)
            }
            CompoundCommand::IfClause(clause) => {
                let branches = clause.elses.iter().flatten();
                [&clause.condition, &clause.then]
                    .into_iter()
                    .chain(
                        branches.flat_map(|branch| branch.condition.iter().chain([&branch.body])),
                    )
                    .try_for_each(|list| self.walk_list(list))
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.walk_list(&clause.0)?;
                self.walk_list(&clause.1.list)
            }
            CompoundCommand::BraceGroup(_) => Err("a `{ }` group"),
            CompoundCommand::CaseClause(_) => Err("a `case`"),
            CompoundCommand::Coprocess(coprocess) => match &*coprocess.body {
                ast::Command::Simple(simple) => self.walk_simple(simple, Some("coproc")),
                _ => Err("a compound coprocess"),
            },
            CompoundCommand::Arithmetic(_) | CompoundCommand::ArithmeticForClause(_) => {
                Err("an arithmetic command")
            }
        }
    }

    fn walk_test(&mut self, test: &ExtendedTestExpr) -> Result<(), Doubt> {
        match test {
            ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                self.walk_test(left)?;
                self.walk_test(right)
            }
            ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => {
                self.walk_test(inner)
            }
            ExtendedTestExpr::UnaryTest(_, word) => {
                self.expand(&word.value, Place::Argument).map(drop)
            }
            ExtendedTestExpr::BinaryTest(_, left, right) => {
                self.expand(&left.value, Place::Argument)?;
                self.expand(&right.value, Place::Argument).map(drop)
            }
        }
    }

    /// A `keyword` before the command counts as its program.
    fn walk_simple(
        &mut self,
        simple: &ast::SimpleCommand,
        keyword: Option<&str>,
    ) -> Result<(), Doubt> {
        let mut command = SimpleCommand::default();
        command.written.extend(keyword.map(str::to_owned));
        command.arguments.extend(keyword.map(str::to_owned));
        let name = simple.word_or_name.as_ref();
        let declares = name.is_none_or(|name| DECLARATIONS.contains(&name.value.as_str()));
        for item in simple.prefix.iter().flat_map(|prefix| &prefix.0) {
            self.has_structure = true;
            self.walk_item(item, declares, &mut command)?;
        }
        let Some(name) = name else {
            return Ok(());
        };
        command.assignments = if keyword.is_some() { 0 } else { command.written.len() };
        command.add_written(name);
        command.arguments.push(self.expand(&name.value, Place::Program)?.text);
        for item in simple.suffix.iter().flat_map(|suffix| &suffix.0) {
            let argument = self.walk_item(item, declares, &mut command)?;
            command.arguments.extend(argument);
        }
        if name.value == "local" && command.arguments.iter().any(|word| word.contains('=')) {
            return Err("an assignment with `local`");
        }
        self.commands.push(command);
        Ok(())
    }

    /// Notes how `item` was written, and returns the word that it stands for.
    fn walk_item(
        &mut self,
        item: &Item,
        declares: bool,
        command: &mut SimpleCommand,
    ) -> Result<Option<String>, Doubt> {
        let (word, place) = match item {
            Item::IoRedirect(redirect) => {
                command.end = None;
                return self.walk_redirect(redirect).map(|()| None);
            }
            Item::ProcessSubstitution(..) => return Err(PROCESS_SUBSTITUTION),
            Item::AssignmentWord(assignment, _)
                if matches!(assignment.value, ast::AssignmentValue::Array(_)) =>
            {
                return Err("an array");
            }
            Item::AssignmentWord(_, word) if declares || command.arguments.is_empty() => {
                (word, Place::Assignment)
            }
            Item::AssignmentWord(_, word) | Item::Word(word) => (word, Place::Argument),
        };
        let expanded = self.expand(&word.value, place)?;
        if declares && let Some((name, value)) = expanded.text.split_once('=') {
            self.has_structure = true;
            if name == "IFS" {
                return Err("an assignment to IFS");
            }
            // An earlier command may have changed what an assignment does.
            let is_certain = expanded.is_literal && self.commands.is_empty();
            if is_certain && self.variables.get(name).is_none_or(|earlier| earlier == value) {
                self.variables.insert(name.to_owned(), value.to_owned());
            } else {
                self.variables.remove(name);
            }
        }
        command.add_written(word);
        Ok(Some(expanded.text))
    }

    fn walk_redirect(&mut self, redirect: &IoRedirect) -> Result<(), Doubt> {
        self.has_structure = true;
        match redirect {
            IoRedirect::File(_, _, IoFileRedirectTarget::ProcessSubstitution(..)) => {
                Err(PROCESS_SUBSTITUTION)
            }
            IoRedirect::File(_, IoFileRedirectKind::ReadAndWrite, _) => Err("a `<>` redirection"),
            IoRedirect::File(_, _, IoFileRedirectTarget::Duplicate(word)) if word.value == "-" => {
                Err("a redirection that closes a descriptor")
            }
            IoRedirect::HereDocument(_, document) if document.requires_expansion => {
                Err("an unquoted here-document")
            }
            IoRedirect::HereDocument(..) | IoRedirect::File(_, _, IoFileRedirectTarget::Fd(_)) => {
                Ok(())
            }
            IoRedirect::File(
                _,
                _,
                IoFileRedirectTarget::Filename(word) | IoFileRedirectTarget::Duplicate(word),
            )
            | IoRedirect::HereString(_, word)
            | IoRedirect::OutputAndError(word, _) => {
                self.expand(&word.value, Place::Argument).map(drop)
            }
        }
    }
}

const PROCESS_SUBSTITUTION: Doubt = "a process substitution";

fn has_here_document(simple: &ast::SimpleCommand) -> bool {
    let mut items = simple.suffix.iter().flat_map(|suffix| &suffix.0);
    items.any(|item| matches!(item, Item::IoRedirect(IoRedirect::HereDocument(..))))
}
