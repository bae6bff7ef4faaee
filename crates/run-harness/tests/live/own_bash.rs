//! What holds for the harnesses whose stand-in takes the place of bash itself.

use run_harness::{Error, Harness, Script, Setup, Shell};
use serde_json::json;

use crate::{Tests, group, named, project};

pub(crate) const TESTS: Tests = named![
    reports_its_version,
    a_shell_command_takes_effect_only_in_a_real_shell,
    a_hook_that_starts_bash_is_one_hook,
    a_stop_hook_that_never_gives_in_does_not_hang_the_session,
    a_plugins_hooks_are_loaded,
    an_unknown_tool_is_an_error,
];

/// The names of the events after a tool and at the end of a turn.
fn events(harness: &Harness) -> [&'static str; 2] {
    match harness.name() {
        "gemini-cli" => ["AfterTool", "AfterAgent"],
        _ => ["postToolUse", "agentStop"],
    }
}

fn reports_its_version(harness: &Harness) {
    let version = harness.version().unwrap();
    let parts: Vec<_> = version.split('.').map(|part| part.parse::<u32>().is_ok()).collect();
    assert_eq!(parts, [true; 3], "{version}");
}

fn a_shell_command_takes_effect_only_in_a_real_shell(harness: &Harness) {
    let (_directory, root) = project(&[]);
    let script =
        Script::prompt("Go").call("Bash", json!({"command": "touch ran", "description": "Touch"}));
    for (shell, code) in [(Shell::Inert, 1), (Shell::Real, 0)] {
        let setup = Setup::new().project(&root).hook(events(harness)[0], group("test -e ran"));
        let transcript = harness.run(&setup.shell(shell), &script).unwrap();
        assert!(transcript.tools[0].ran);
        assert_eq!(transcript.hooks[0].exit_code, Some(code), "{shell:?}");
    }
    assert!(!root.join("ran").exists());
}

fn a_hook_that_starts_bash_is_one_hook(harness: &Harness) {
    let command = r#"bash -c 'echo "one $0"' name; /bin/bash -c 'wc -c' | grep -c '[1-9]'"#;
    let setup = Setup::new().hook(events(harness)[1], group(command));
    let transcript = harness.run(&setup, &Script::prompt("Go")).unwrap();
    let [hook] = &transcript.hooks[..] else { panic!("{:?}", transcript.hooks) };
    assert_eq!((&*hook.event, &*hook.stdout), (events(harness)[1], "one name\n1\n"));
}

fn a_stop_hook_that_never_gives_in_does_not_hang_the_session(harness: &Harness) {
    let stop = events(harness)[1];
    let setup = Setup::new().hook(stop, group(r#"echo '{"decision":"block","reason":"Again."}'"#));
    let again = json!({"hook_event_name": stop, "stop_hook_active": true});
    assert_eq!(harness.fire(&setup, &again).unwrap().action_happened, Some(false));
}

fn a_plugins_hooks_are_loaded(harness: &Harness) {
    let stop = events(harness)[1];
    let hooks = json!({"hooks": {stop: [group("cat ${extensionPath}${PLUGIN_ROOT}/note")]}});
    let manifest = r#"{"name": "notes", "version": "1.0.0"}"#;
    let (_directory, root) = project(&[
        ("gemini-extension.json", manifest),
        ("plugin.json", manifest),
        ("hooks/hooks.json", &hooks.to_string()),
        ("note", "from the plugin"),
    ]);
    let transcript = harness.run(&Setup::new().plugin(root), &Script::prompt("Go")).unwrap();
    assert_eq!(transcript.hooks[0].stdout, "from the plugin");
}

fn an_unknown_tool_is_an_error(harness: &Harness) {
    let error = harness.run(&Setup::new(), &Script::prompt("Go").call("no_such", json!({})));
    assert!(matches!(error, Err(Error::UnknownTool { .. })), "{error:?}");
}
