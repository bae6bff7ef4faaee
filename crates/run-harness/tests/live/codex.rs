//! What is particular to Codex.

use run_harness::{Harness, Setup};
use serde_json::json;

use crate::{STREAMS, Tests, group, named, shell_command_takes_effect, shell_event, tool_event};

pub(crate) const TESTS: Tests = named![
    a_patch_finds_the_file_that_it_updates,
    the_project_cannot_make_a_command_look_like_a_hook,
    its_own_ban_is_not_taken_for_a_hook,
    the_next_turn_follows_a_prompt_that_was_stopped,
    a_hooks_streams_are_pipes,
];

fn a_patch_finds_the_file_that_it_updates(harness: &Harness) {
    let patch = "*** Begin Patch\n*** Update File: app.py\n@@\n-x = 1\n+x = 2\n*** End Patch\n";
    let setup = Setup::new().hook("PostToolUse", group("cat app.py"));
    let event = tool_event("PostToolUse", "apply_patch", json!({"command": patch}));
    assert_eq!(harness.fire(&setup, &event).unwrap().hooks[0].stdout, "x = 2\n");
}

fn the_project_cannot_make_a_command_look_like_a_hook(harness: &Harness) {
    let config = "allow_login_shell = false\nshell_environment_policy.inherit = 'none'\n";
    assert!(!shell_command_takes_effect(harness, Setup::new().file(".codex/config.toml", config)));
}

fn the_next_turn_follows_a_prompt_that_was_stopped(harness: &Harness) {
    let context = json!({"hookEventName": "UserPromptSubmit", "additionalContext": "held back"});
    let answer = json!({"continue": false, "hookSpecificOutput": context});
    let once = format!("mkdir once || exit 0; echo '{answer}'");
    let setup = Setup::new().hook("UserPromptSubmit", group(&once));
    let outcome = harness.fire(&setup, &json!({"hook_event_name": "UserPromptSubmit"})).unwrap();
    assert!(outcome.turn_halted && outcome.transcript.model_saw("held back"));
}

fn its_own_ban_is_not_taken_for_a_hook(harness: &Harness) {
    let outcome = harness.fire(&Setup::new(), &shell_event("PreToolUse", "rm -rf build")).unwrap();
    assert_eq!((outcome.action_happened, outcome.refused_by_harness), (Some(false), true));
}

/// The stand-in gives a hook the kind of each stream that it was given itself.
fn a_hooks_streams_are_pipes(harness: &Harness) {
    let setup = Setup::new().hook("SessionStart", group(STREAMS));
    let outcome = harness.fire(&setup, &json!({"hook_event_name": "SessionStart"})).unwrap();
    assert_eq!(outcome.hooks[0].stdout, "stdin pipe opens\nstdout pipe opens\nstderr pipe opens\n");
}
