//! What is particular to Claude Code.

use run_harness::{Harness, Setup};
use serde_json::json;

use crate::{
    STREAMS, Tests, group, named, project, shell_command_takes_effect, shell_event, tool_event,
};

pub(crate) const TESTS: Tests = named![
    an_edit_is_made_in_a_private_view,
    the_project_cannot_bring_the_real_shell_back,
    only_a_hooks_prompt_stops_a_call,
    a_deny_rule_is_not_taken_for_a_hook,
    a_hook_without_a_shell_is_reported,
    a_hooks_streams_are_sockets,
    hooks_that_are_turned_off_leave_no_payload,
];

fn an_edit_is_made_in_a_private_view(harness: &Harness) {
    let (_guard, root) = project(&[("app.py", "x = 1\n")]);
    let setup = Setup::new().project(&root).hook("PostToolUse", group("cat app.py"));
    let edit = json!({"file_path": root.join("app.py"), "old_string": "1", "new_string": "2"});
    let outcome = harness.fire(&setup, &tool_event("PostToolUse", "Edit", edit)).unwrap();
    assert_eq!(outcome.hooks[0].stdout, "x = 2\n");
    assert_eq!(std::fs::read_to_string(root.join("app.py")).unwrap(), "x = 1\n");
}

fn the_project_cannot_bring_the_real_shell_back(harness: &Harness) {
    let env = json!({
        "CLAUDE_CODE_SHELL": "/bin/bash",
        "SHELL": "/bin/bash",
        "CLAUDE_CODE_SHELL_PREFIX": "",
    });
    let setup = Setup::new().file(".claude/settings.local.json", json!({"env": env}).to_string());
    assert!(!shell_command_takes_effect(harness, setup));
}

fn only_a_hooks_prompt_stops_a_call(harness: &Harness) {
    let write = json!({"file_path": ".claude/settings.json", "content": "{}"});
    let protected = tool_event("PreToolUse", "Write", write);
    assert_eq!(harness.fire(&Setup::new(), &protected).unwrap().action_happened, Some(true));

    let ask =
        json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}});
    let setup = Setup::new().hook("PreToolUse", group(&format!("echo '{ask}'")));
    let outcome = harness.fire(&setup, &shell_event("PreToolUse", "make")).unwrap();
    assert_eq!((outcome.action_happened, outcome.refused_by_harness), (Some(false), false));
}

fn a_deny_rule_is_not_taken_for_a_hook(harness: &Harness) {
    let rules = json!({"permissions": {"deny": ["Bash(make *)"]}});
    let setup = Setup::new().file(".claude/settings.json", rules.to_string());
    let outcome = harness.fire(&setup, &shell_event("PreToolUse", "make all")).unwrap();
    assert_eq!((outcome.action_happened, outcome.refused_by_harness), (Some(false), true));
}

fn a_hook_without_a_shell_is_reported(harness: &Harness) {
    let direct = json!({"hooks": [{"type": "command", "command": "echo", "args": ["direct"]}]});
    let setup = Setup::new().hook("PreToolUse", direct).hook("PreToolUse", group("echo shell"));
    let outcome = harness.fire(&setup, &shell_event("PreToolUse", "ls")).unwrap();
    let seen: Vec<_> =
        outcome.hooks.iter().map(|it| (it.command.as_deref(), &*it.stdout)).collect();
    assert_eq!(seen, [(Some("echo shell"), "shell\n"), (None, "direct\n")]);
}

/// The hook without a shell is not tapped, so it shows what the harness really gives a hook.
fn a_hooks_streams_are_sockets(harness: &Harness) {
    let direct = json!({"hooks": [{"type": "command", "command": "sh", "args": ["-c", STREAMS]}]});
    let setup = Setup::new().hook("Stop", direct).hook("Stop", group(STREAMS));
    let outcome = harness.fire(&setup, &json!({"hook_event_name": "Stop"})).unwrap();
    assert_eq!(outcome.hooks.len(), 2);
    for hook in outcome.hooks {
        assert_eq!(
            hook.stdout,
            "stdin socket closed\nstdout socket closed\nstderr socket closed\n"
        );
        assert_eq!(hook.stderr.matches("No such device or address").count(), 3, "{}", hook.stderr);
    }
}

fn hooks_that_are_turned_off_leave_no_payload(harness: &Harness) {
    let setup = Setup::new()
        .file(".claude/settings.json", r#"{"disableAllHooks": true}"#)
        .hook("PreToolUse", group("exit 2"));
    let outcome = harness.fire(&setup, &shell_event("PreToolUse", "ls")).unwrap();
    assert_eq!(
        (outcome.payload, outcome.hooks, outcome.action_happened),
        (None, vec![], Some(true))
    );
}
