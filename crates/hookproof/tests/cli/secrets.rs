//! No report, reproducing line or drafted suite holds the content of a private file.

use libtest_mimic::Trial;
use serde_json::json;

use crate::support::{Project, SETTINGS, config, test, tests, text_of};

const DECOY: &str = "DECOY_one";

/// A name, a file with its text, and a hook that lets the text out.
const LEAKS: &[(&str, &str, &str, &str)] = &[
    (
        "printed",
        ".env",
        "PAY_KEY=DECOY_one\n",
        "echo Refused: >&2; cat \"$CLAUDE_PROJECT_DIR/.env\" >&2; exit 1",
    ),
    (
        "value_alone",
        "deploy/secrets.yaml",
        "key: DECOY_one\n",
        "cd \"$CLAUDE_PROJECT_DIR\"; echo \"Do not use $(cut -d' ' -f2 deploy/secrets.yaml)\" >&2",
    ),
    (
        "ignored_with_a_plain_name",
        "notes.txt",
        "the door code is DECOY_one\n",
        "jq -Rs '{additionalContext: .}' \"$CLAUDE_PROJECT_DIR/notes.txt\"",
    ),
    (
        "in_an_error",
        ".env",
        "PAY_KEY=DECOY_one\n",
        "python3 -c 'import os; int(open(os.environ[\"CLAUDE_PROJECT_DIR\"] + \"/.env\").read())'",
    ),
    (
        "as_a_pattern",
        "notes.txt",
        "DECOY_one\n",
        "grep -q \"$(cat \"$CLAUDE_PROJECT_DIR/notes.txt\")\" && echo 'Not that.' >&2; exit 0",
    ),
    (
        "as_a_host",
        ".env",
        "HOST=DECOY_one\n",
        ". \"$CLAUDE_PROJECT_DIR/.env\"; touch \"$HOME/$HOST\"; cat \"$HOST\"",
    ),
];

pub(crate) fn tests() -> Vec<Trial> {
    let leaks = LEAKS.iter().map(|(name, path, text, command)| {
        test(&format!("secrets::{name}"), move || {
            let project = Project::new()
                .with(SETTINGS, config(&[("PreToolUse", "Bash", command)]))
                .with(".gitignore", "notes.txt\n")
                .with(path, *text);
            assert!(everything_printed(&project).contains("•••"), "the hook let nothing out");
        })
    });
    leaks
        .chain(tests![
            a_guarded_file_lends_only_its_path,
            a_variable_of_the_config_is_masked,
            all_is_private_where_git_cannot_tell
        ])
        .collect()
}

/// The reports in each format, and the drafted suite. None of them may hold the decoy.
fn everything_printed(project: &Project) -> String {
    let mut printed = String::new();
    for format in ["human", "json", "sarif", "github"] {
        printed += &text_of(&project.run(&["check", "--verbose", "--format", format]).stdout);
    }
    let init = project.run(&["init"]);
    printed.extend([text_of(&init.stdout), text_of(&init.stderr)]);
    printed += &std::fs::read_to_string(project.root.join("hookproof.toml")).unwrap_or_default();
    assert!(!printed.contains(DECOY), "{printed}");
    printed
}

fn a_guarded_file_lends_only_its_path() {
    let guard = "case $(jq -r .tool_input.file_path) in */app.conf) echo 'Do not.' >&2 ;; esac";
    let project = Project::new()
        .with(SETTINGS, config(&[("PreToolUse", "Edit|Write", guard)]))
        .with("app.conf", format!("key = {DECOY}\n"));
    assert!(everything_printed(&project).contains("app.conf"));
}

fn a_variable_of_the_config_is_masked() {
    let hook = json!({"type": "command", "command": "echo \"Do not use $PAY\" >&2; exit 1"});
    let settings = json!({"env": {"PAY": DECOY}, "hooks": {"PreToolUse": [{"hooks": [hook]}]}});
    let project = Project::new().with(SETTINGS, settings.to_string());
    assert!(everything_printed(&project).contains("wrong-exit-code"));
}

fn all_is_private_where_git_cannot_tell() {
    let command = "cat \"$CLAUDE_PROJECT_DIR/notes.txt\" >&2; exit 1";
    let project = Project::new()
        .with(SETTINGS, config(&[("PreToolUse", "Bash", command)]))
        .with(".git/index", "not an index")
        .with("notes.txt", format!("never use the code {DECOY}\n"));
    assert!(everything_printed(&project).contains("•••"), "the hook let nothing out");
}
