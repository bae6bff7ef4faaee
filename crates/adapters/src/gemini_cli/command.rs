//! The two rewrites that a hook's command goes through before bash reads it.

use crate::vocabulary::shell_word;

pub(super) const EXTENSION_PATH: &str = "extensionPath";
pub(super) const WORKSPACE_PATH: &str = "workspacePath";

/// The variables that any login gives the harness, so that a default beside one is not taken.
const AMBIENT: [&str; 8] = ["HOME", "LANG", "LOGNAME", "PATH", "PWD", "SHELL", "TERM", "USER"];

/// The variables whose unbraced form is replaced by the value, quoted as a word of its own.
const PASTED: [&str; 5] = [
    "GEMINI_PROJECT_DIR",
    "GEMINI_CWD",
    "GEMINI_PLANS_DIR",
    "GEMINI_SESSION_ID",
    "CLAUDE_PROJECT_DIR",
];

/// Replaces each `${NAME:-default}` by its default, since the harness looks the name up in its own
/// environment, where neither a hook's variables nor those of the command are set.
pub(super) fn on_loading(command: &str) -> String {
    let command = command.replace("${/}", "/").replace("${pathSeparator}", "/");
    let mut loaded = String::new();
    let mut rest = command.as_str();
    while let Some((before, after)) = rest.split_once("${")
        && let Some((inside, after)) = after.split_once('}')
    {
        loaded += before;
        match inside.split_once(":-") {
            Some((name, default)) if !AMBIENT.contains(&name) => loaded += default,
            _ => loaded.extend(["${", inside, "}"]),
        }
        rest = after;
    }
    loaded + rest
}

/// Pastes the values of `variables` into `command`, whatever quotes they stand in.
pub(super) fn on_running(command: &str, variables: &[(String, String)]) -> String {
    let mut command = command.to_owned();
    for (name, value) in variables {
        if PASTED.contains(&name.as_str()) {
            command = command.replace(&format!("${name}"), &shell_word(value));
        } else if [EXTENSION_PATH, WORKSPACE_PATH].contains(&name.as_str()) {
            command = command.replace(&format!("${{{name}}}"), value);
        }
    }
    command
}

#[cfg(test)]
mod tests {
    use super::{on_loading, on_running};

    #[test]
    fn a_default_is_taken_unless_any_login_sets_the_variable() {
        assert_eq!(on_loading("${CLAUDE_PROJECT_DIR:-.}/x ${A} ${B:-}"), "./x ${A} ");
        assert_eq!(on_loading("${HOME:-/tmp}${/}x ${"), "${HOME:-/tmp}/x ${");
    }

    #[test]
    fn only_an_unbraced_variable_is_pasted_in_quotes() {
        let variables = [("GEMINI_PROJECT_DIR".to_owned(), "/my app".to_owned())];
        let command = r#""$GEMINI_PROJECT_DIR"/a $GEMINI_PROJECT_DIR/b "${GEMINI_PROJECT_DIR}/c""#;
        assert_eq!(
            on_running(command, &variables),
            r#""'/my app'"/a '/my app'/b "${GEMINI_PROJECT_DIR}/c""#
        );
    }
}
