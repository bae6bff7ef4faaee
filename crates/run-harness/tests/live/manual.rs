//! The Rust examples of the manual. As doctests they could not be skipped without a harness.

use run_harness::Error;

use crate::Tests;

const PAGE: &str = include_str!("../../../../docs/live.md");

pub(crate) const TESTS: Tests = &[
    ("manual::are_as_on_the_page", |_| assert_examples_are_these()),
    ("manual::fire", |_| fire().unwrap()),
    ("manual::run", |_| run().unwrap()),
];

fn fire() -> Result<(), Error> {
    use run_harness::{Harness, Setup};
    use serde_json::json;

    let guard = "grep -q -- --force || exit 0; echo never force-push >&2; exit 2";
    let group = json!({"matcher": "Bash", "hooks": [{"type": "command", "command": guard}]});
    let setup = Setup::new().hook("PreToolUse", group);
    let force_push = json!({
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": "git push --force"},
    });
    let outcome = Harness::locate("claude-code")?.fire(&setup, &force_push)?;
    assert_eq!(outcome.action_happened, Some(false));
    assert!(outcome.transcript.model_saw("never force-push"));
    Ok(())
}

fn run() -> Result<(), Error> {
    use run_harness::{Harness, Script, Setup};
    use serde_json::json;

    let group = json!({"matcher": "Edit", "hooks": [{"type": "command", "command": "cat app.py"}]});
    let setup = Setup::new().hook("PostToolUse", group).file("app.py", "x = 1\n");
    let script = Script::prompt("Change x")
        .call("Edit", json!({"file_path": "app.py", "old_string": "1", "new_string": "2"}))
        .say("Changed.");
    let transcript = Harness::locate("claude-code")?.run(&setup, &script)?;
    assert!(transcript.tools[0].ran);
    assert_eq!(transcript.hooks[0].stdout, "x = 2\n");
    Ok(())
}

/// Fails unless each Rust example of the page stands in this file, but for white space.
fn assert_examples_are_these() {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let examples: Vec<_> = PAGE.split("```rust\n").skip(1).collect();
    assert_eq!(examples.len(), 2);
    for (example, _) in examples.iter().filter_map(|rest| rest.split_once("```")) {
        assert!(squeezed(include_str!("manual.rs")).contains(&squeezed(example)), "{example}");
    }
}
