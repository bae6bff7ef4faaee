//! Which words of a simple command a shell goes on to read as code.

const SHELLS: [&str; 6] = ["sh", "ash", "bash", "dash", "ksh", "zsh"];

/// The words that can come before the name of a builtin.
const PRELUDES: [&str; 11] =
    ["!", "{", "if", "then", "elif", "else", "while", "until", "do", "command", "time"];

/// What the next word of a simple command is.
#[derive(Debug, Clone, Copy, Default)]
pub(super) enum Role {
    #[default]
    Program,
    /// It may still name a shell, as after `env` or `timeout 5`.
    Argument,
    /// An option of a shell, or else its first operand, which is code after `-c`.
    ShellOption { has_c: bool },
    /// The value of a shell's `-o`.
    OptionValue { has_c: bool },
    /// An argument of `eval`.
    Evaluated,
}

impl Role {
    /// Moves past `word`, and returns whether that is code.
    pub(super) fn take(&mut self, word: &str) -> bool {
        let is_shell = word.rsplit('/').next().is_some_and(|name| SHELLS.contains(&name));
        let (next, is_code) = match *self {
            Self::Program if word == "eval" => (Self::Evaluated, false),
            Self::Program if PRELUDES.contains(&word) || word.contains('=') => (*self, false),
            Self::Program | Self::Argument if is_shell => {
                (Self::ShellOption { has_c: false }, false)
            }
            Self::Program | Self::Argument => (Self::Argument, false),
            Self::ShellOption { .. } if word.starts_with("--") => (*self, false),
            Self::ShellOption { has_c } if word.starts_with(['-', '+']) => {
                let has_c = has_c || word.contains('c');
                if word.contains(['o', 'O']) {
                    (Self::OptionValue { has_c }, false)
                } else {
                    (Self::ShellOption { has_c }, false)
                }
            }
            Self::ShellOption { has_c } => (Self::Argument, has_c),
            Self::OptionValue { has_c } => (Self::ShellOption { has_c }, false),
            Self::Evaluated => (*self, true),
        };
        *self = next;
        is_code
    }
}
