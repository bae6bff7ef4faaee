//! What holds for every harness.

use run_harness::{Error, Harness, Script, Setup, Shell};
use serde_json::json;

use crate::{Tests, group, named, project, shell_command_takes_effect, shell_event, tool_event};

pub(crate) const TESTS: Tests = named![
    reports_its_version,
    a_script_yields_requests_hooks_and_tools,
    a_veto_is_seen_with_its_hook_and_its_text,
    an_inert_shell_runs_nothing,
    a_real_shell_runs_the_command_and_spares_the_project,
    a_plugins_hooks_are_loaded,
    an_mcp_tool_is_served,
    the_agent_can_be_in_a_subdirectory_of_a_copy,
    a_stop_can_be_the_second_of_its_turn,
    a_stop_hook_that_never_gives_in_does_not_hang_the_session,
    running_past_the_script_is_an_error,
    an_unknown_tool_is_an_error,
    an_event_that_does_not_fire_cannot_be_triggered,
];

fn reports_its_version(harness: &Harness) {
    let version = harness.version().unwrap();
    assert_eq!(
        version.split('.').filter(|part| part.parse::<u32>().is_ok()).count(),
        3,
        "{version}"
    );
}

fn a_script_yields_requests_hooks_and_tools(harness: &Harness) {
    let setup = Setup::new().hook("UserPromptSubmit", group("echo the sky is green"));
    let script = Script::prompt("It's \"first\" $HOME")
        .call("Bash", json!({"command": "ls"}))
        .say("Listed.")
        .then("second");
    let transcript = harness.run(&setup, &script).unwrap();

    let turns: Vec<_> = transcript.requests.iter().map(|request| request.turn).collect();
    assert_eq!(turns, [0, 0, 1]);
    assert!(transcript.requests[0].text().contains("the sky is green"));
    assert!(transcript.requests[2].text().contains("Listed."));
    let prompts: Vec<_> = transcript.hooks.iter().map(|hook| &hook.payload["prompt"]).collect();
    assert_eq!(prompts, ["It's \"first\" $HOME", "second"]);
    assert!(matches!(&transcript.tools[..], [call] if call.ran && call.tool == "Bash"));
}

fn a_veto_is_seen_with_its_hook_and_its_text(harness: &Harness) {
    let guard = "grep -o force; echo never force-push >&2; exit 2";
    let setup = Setup::new().hook("PreToolUse", group(guard));
    let outcome = harness.fire(&setup, &shell_event("PreToolUse", "git push --force")).unwrap();

    assert_eq!((outcome.action_happened, outcome.turn_halted), (Some(false), false));
    let [hook] = &outcome.hooks[..] else { panic!("{:?}", outcome.hooks) };
    assert_eq!(hook.command.as_deref(), Some(guard));
    assert_eq!(hook.payload["tool_input"]["command"], "git push --force");
    assert_eq!(
        (hook.exit_code, &*hook.stdout, &*hook.stderr),
        (Some(2), "force\n", "never force-push\n")
    );
    assert!(outcome.transcript.tools[0].result.as_ref().unwrap().contains("never force-push"));
}

fn an_inert_shell_runs_nothing(harness: &Harness) {
    assert!(!shell_command_takes_effect(harness, Setup::new()));
}

fn a_real_shell_runs_the_command_and_spares_the_project(harness: &Harness) {
    let (_guard, root) = project(&[]);
    assert!(shell_command_takes_effect(harness, Setup::new().project(&root).shell(Shell::Real)));
    assert_eq!(root.read_dir().unwrap().count(), 0);
}

fn a_plugins_hooks_are_loaded(harness: &Harness) {
    let hooks = json!({"hooks": {"SessionStart": [group("cat \"${CLAUDE_PLUGIN_ROOT}/note\"")]}});
    let (_guard, plugin) = project(&[
        (".claude-plugin/plugin.json", r#"{"name": "greeter"}"#),
        ("hooks/hooks.json", &hooks.to_string()),
        ("note", "greetings from afar"),
    ]);
    let start = json!({"hook_event_name": "SessionStart"});
    let outcome = harness.fire(&Setup::new().plugin(plugin), &start).unwrap();
    assert!(outcome.transcript.model_saw("greetings from afar"));
}

fn an_mcp_tool_is_served(harness: &Harness) {
    let call = tool_event("PreToolUse", "mcp__tracker__close", json!({"issue": 7}));
    let outcome = harness.fire(&Setup::new(), &call).unwrap();
    assert_eq!(outcome.action_happened, Some(true));
    assert_eq!(outcome.payload.unwrap()["tool_input"], json!({"issue": 7}));
}

fn the_agent_can_be_in_a_subdirectory_of_a_copy(harness: &Harness) {
    let hooks = json!({"hooks": {"PreToolUse": [group("pwd; cat ../staged")]}}).to_string();
    let (_guard, root) =
        project(&[(".claude/settings.json", &hooks), (".codex/hooks.json", &hooks)]);
    let setup = Setup::new().project(root).copied_to("/tmp/my project").file("staged", "here");
    let mut call = shell_event("PreToolUse", "ls");
    call["cwd"] = "/tmp/my project/src".into();
    let outcome = harness.fire(&setup, &call).unwrap();
    assert_eq!(outcome.hooks[0].stdout, "/tmp/my project/src\nhere");
    assert_eq!(outcome.action_happened, Some(true));
}

fn a_stop_can_be_the_second_of_its_turn(harness: &Harness) {
    let stop = json!({"hook_event_name": "Stop", "stop_hook_active": true});
    let outcome = harness.fire(&Setup::new().hook("Stop", group("true")), &stop).unwrap();
    assert_eq!(outcome.hooks[0].payload["stop_hook_active"], true);
    assert_eq!(outcome.action_happened, Some(true));
}

fn a_stop_hook_that_never_gives_in_does_not_hang_the_session(harness: &Harness) {
    let setup = Setup::new().hook("Stop", group("echo again >&2; exit 2"));
    let outcome = harness.fire(&setup, &json!({"hook_event_name": "Stop"})).unwrap();
    assert_eq!(outcome.action_happened, Some(false));
    assert!(outcome.transcript.hooks.len() > 5);
}

fn running_past_the_script_is_an_error(harness: &Harness) {
    let once = "mkdir once || exit 0; echo again >&2; exit 2";
    let error = harness.run(&Setup::new().hook("Stop", group(once)), &Script::prompt("go"));
    assert!(matches!(&error, Err(Error::PastScript { prompt, .. }) if prompt == "go"), "{error:?}");
}

fn an_unknown_tool_is_an_error(harness: &Harness) {
    let error = harness.run(&Setup::new(), &Script::prompt("go").call("Teleport", json!({})));
    assert!(
        matches!(&error, Err(Error::UnknownTool { tool, .. }) if tool == "Teleport"),
        "{error:?}"
    );
}

fn an_event_that_does_not_fire_cannot_be_triggered(harness: &Harness) {
    let unknown_event = json!({"hook_event_name": "TeammateIdle"});
    for payload in [unknown_event, tool_event("PreToolUse", "Teleport", json!({})), json!([])] {
        let error = harness.fire(&Setup::new(), &payload);
        assert!(matches!(error, Err(Error::CannotTrigger { .. })), "{error:?}");
    }
}
