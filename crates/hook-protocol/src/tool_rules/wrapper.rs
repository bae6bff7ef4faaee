//! Programs that run another command.

/// A program whose arguments end in the command that it runs, such as `sudo` or `timeout`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Wrapper {
    name: &'static str,
    options_with_value: &'static [&'static str],
    query_options: &'static [&'static str],
    operands: usize,
}

impl Wrapper {
    /// A wrapper, with those of its options that take the next word as their value.
    pub const fn new(name: &'static str, options_with_value: &'static [&'static str]) -> Self {
        Self { name, options_with_value, query_options: &[], operands: 0 }
    }

    /// Sets how many operands come before the command.
    pub const fn after_operands(self, operands: usize) -> Self {
        Self { operands, ..self }
    }

    /// Sets the options with which it runs nothing.
    pub const fn unless(self, query_options: &'static [&'static str]) -> Self {
        Self { query_options, ..self }
    }

    pub(super) fn of<'a>(program: &str, wrappers: &'a [Self]) -> Option<&'a Self> {
        wrappers.iter().find(|wrapper| wrapper.name == program_name(program))
    }

    /// The command that the wrapper runs when it is given `arguments`.
    pub(super) fn command_in<'a>(&self, mut arguments: &'a [String]) -> Option<&'a [String]> {
        while let [option, rest @ ..] = arguments
            && option.starts_with('-')
        {
            if self.query_options.contains(&option.as_str()) {
                return None;
            }
            arguments = rest.get(usize::from(self.takes_value(option))..)?;
            if option == "--" {
                break;
            }
        }
        let command = arguments.get(self.operands..)?;
        let assignments = command.iter().take_while(|word| is_assignment(word)).count();
        Some(&command[assignments..]).filter(|command| !command.is_empty())
    }

    fn takes_value(&self, option: &str) -> bool {
        let is_listed = |option: &str| self.options_with_value.contains(&option);
        if option.starts_with("--") {
            return is_listed(option);
        }
        // In a cluster such as `-Eu`, the first letter with a value takes all that follows it.
        let mut letters =
            option.chars().skip(1).skip_while(|letter| !is_listed(&format!("-{letter}")));
        letters.next().is_some() && letters.next().is_none()
    }
}

/// The last component of a program's path.
pub(super) fn program_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.chars().all(|char| char.is_ascii_alphanumeric() || char == '_')
    })
}
