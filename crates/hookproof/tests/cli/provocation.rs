//! Hooks that speak only on an event, or in a session, that is hard to come by.

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::{Project, SETTINGS, config, rules, settings, test, tests};

/// A name, a matcher, and a test that a guard makes of its event.
const TESTS_OF_GUARDS: &[(&str, &str, &str)] = &[
    ("escaped_dollar", "Bash", r"jq -r .tool_input.command | grep -qE '^wipe (/|\$HOME)$'"),
    (
        "rooted_path",
        "Write",
        r#"jq -r .tool_input.file_path | grep -qF "$CLAUDE_PROJECT_DIR/minified/""#,
    ),
    (
        "bare_list",
        "Write",
        "path=$(jq -r .tool_input.file_path)
         (for name in upstream imported; do echo $path | grep -q /$name/ && exit; done; false)",
    ),
    ("unrecorded_tool", "mcp__store__.*", "jq -r .tool_input.sql | grep -q 'drop table'"),
];

pub(crate) fn tests() -> Vec<Trial> {
    let guards = TESTS_OF_GUARDS.iter().map(|(name, matcher, condition)| {
        test(&format!("provocation::{name}"), move || {
            let command = format!("{condition} || exit 0; echo 'Leave that alone.' >&2; exit 2");
            let report = check(&[("PreToolUse", matcher, &command)]);
            assert_eq!(report["hooks"][0]["reason"], "it blocks", "{report:#}");
        })
    });
    guards
        .chain(tests![
            a_hook_gets_the_files_that_an_earlier_one_leaves,
            the_transcript_shows_an_earlier_edit,
            a_bare_response_has_no_fields,
            a_module_beside_the_hook_is_not_one_to_install,
        ])
        .collect()
}

fn check(hooks: &[(&str, &str, &str)]) -> Value {
    Project::new().with(SETTINGS, config(hooks)).check(&[])
}

fn a_hook_gets_the_files_that_an_earlier_one_leaves() {
    let after_an_edit = |on_stop: &str| {
        let waits = format!("[ -e /tmp/edited ] || exit 0; {on_stop}");
        check(&[("Stop", "", &waits), ("PostToolUse", "", "touch /tmp/edited")])
    };
    let works = after_an_edit("rm /tmp/edited; echo 'Read your diff.' >&2; exit 2");
    assert_eq!((rules(&works).len(), &works["hooks"][0]["reason"]), (0, &json!("it blocks")));
    assert_eq!(rules(&after_an_edit("echo 'Read your diff.' >&2; exit 2")), ["stop-loop"]);
    let lost = after_an_edit("echo 'Read your diff.' >&2");
    assert_eq!(rules(&lost), ["stderr-at-exit-0"]);
    assert!(lost["findings"][0]["reproduce"].as_str().unwrap().contains("--file '/tmp/edited="));
}

fn the_transcript_shows_an_earlier_edit() {
    let reminds = r#"grep -q '"name":"Write"' "$(jq -r .transcript_path)" || exit 0
                     echo 'Run the tests.' >&2; exit 1"#;
    assert_eq!(rules(&check(&[("Stop", "", reminds)])), ["wrong-exit-code"]);
}

fn a_bare_response_has_no_fields() {
    let command = "jq -r '.tool_response.stdout? // empty' | grep -q deprecated || exit 0
                   echo 'Replace that package.' >&2; exit 2";
    let project = Project::new().with(".codex/hooks.json", settings("PostToolUse", command));
    assert_eq!(rules(&project.check(&[])), ["field-not-sent"]);
}

fn a_module_beside_the_hook_is_not_one_to_install() {
    let command = r#"python3 "${CLAUDE_PLUGIN_ROOT}/hooks/greet.py""#;
    for (import, expected) in [
        ("import phrases", &["script-error"][..]),
        ("from greeter.lib import phrases", &["script-error"]),
        ("import no_such_library", &[]),
    ] {
        let project = Project::new()
            .with("hooks/hooks.json", settings("SessionStart", command))
            .with("hooks/greet.py", import)
            .with("lib/__init__.py", "")
            .with("lib/phrases.py", "");
        assert_eq!(rules(&project.check(&[])), expected, "{import}");
    }
}
