//! How a command names a file of the project.

use hook_protocol::HookInput;

use crate::{Harness, Session};

#[doc(hidden)]
impl Harness {
    /// A shell word for the file at `relative` in the project. On this harness it works from any
    /// directory, and with a space in the project's path.
    ///
    /// ```
    /// let harness = adapters::default_harness();
    /// assert_eq!(harness.project_path("./x.sh"), r#""$CLAUDE_PROJECT_DIR"/x.sh"#);
    /// assert_eq!(harness.project_path("my x.sh"), r#""$CLAUDE_PROJECT_DIR"/'my x.sh'"#);
    /// ```
    pub fn project_path(&self, relative: &str) -> String {
        let root = self.vocabulary().project_root;
        match relative.trim_start_matches("./") {
            "" | "." => root.to_owned(),
            relative => format!("{root}/{}", shell_word(relative)),
        }
    }

    /// `command` with braces around each variable that the harness would otherwise paste in, in
    /// quotes that go wrong inside other quotes.
    pub fn without_pasted_variables(&self, command: &str) -> String {
        let mut braced = command.to_owned();
        for (name, _) in self.variables(&HookInput::default(), &Session::new("/", "/")) {
            let (bare, value) = (format!("${name}"), [(name.to_owned(), String::new())]);
            if self.expand_command(&bare, &value) != bare {
                braced = braced.replace(&bare, &format!("${{{name}}}"));
            }
        }
        braced
    }
}

/// `text` as one word of a POSIX shell, in quotes only if it needs them.
pub(crate) fn shell_word(text: &str) -> String {
    let is_plain = |char: char| char.is_alphanumeric() || "/._-+@:,%".contains(char);
    if text.chars().all(is_plain) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
