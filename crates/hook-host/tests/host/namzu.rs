use std::sync::{Arc, Mutex};
use std::time::Duration;

use adapters::host::Outcome;
use hook_host::namzu::{
    HookResult, ShellHookEntry, ShellHookEvent, ShellHookInput, ShellHooksConfig,
    shell_hook_matches, shell_hook_verdict,
};
use hook_host::{
    CancelToken, Dispatcher, LifecycleManager, Notice, ShellHook, ShellHookOptions,
    attach_shell_hooks,
};
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::written;

fn config(json: &Value) -> ShellHooksConfig {
    ShellHooksConfig::from_json(&json.to_string()).unwrap()
}

fn input(event: &str, directory: &TempDir, mut details: Value) -> ShellHookInput {
    (details["event"], details["cwd"], details["sessionId"]) =
        (json!(event), json!(directory.path()), json!("s1"));
    serde_json::from_value(details).unwrap()
}

/// The answer of one hook, and the failures that were reported.
fn dispatch(event: &str, entry: &Value) -> (HookResult, Vec<String>) {
    let failures = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&failures);
    let dispatcher = Dispatcher::new(config(&json!({event: [entry]}))).observe(move |notice| {
        if let Notice::Error { error, .. } = notice {
            log.lock().unwrap().push(error.to_owned());
        }
    });
    let answer = dispatcher.dispatch(&input(
        event,
        &tempdir().unwrap(),
        json!({"toolName": "bash", "prompt": "x".repeat(1 << 20)}),
    ));
    (answer, std::mem::take(&mut failures.lock().unwrap()))
}

#[test]
fn every_event_gets_its_facts_on_stdin_and_in_variables() {
    assert_eq!(ShellHookEvent::ALL.len(), 10);
    for event in ShellHookEvent::ALL.iter().map(|event| event.name()) {
        let directory = tempdir().unwrap();
        let details = json!({
            "turnId": "t1",
            "parentSessionId": "s0",
            "parentTurnId": "t0",
            "toolName": "edit",
            "toolInput": {"path": "", "filePath": "a b"},
            "toolResult": {"success": true, "output": "ok"},
        });
        let command = r#"cat >stdin; echo "$NAMZU_HOOK_EVENT $NAMZU_SESSION_ID ${NAMZU_TURN_ID-none} $NAMZU_TOOL_NAME $NAMZU_TOOL_PATH" >variables"#;
        Dispatcher::new(config(&json!({event: [{"command": command}]})))
            .dispatch(&input(event, &directory, details));

        let mut expected = json!({"event": event, "cwd": directory.path(), "session_id": "s1", "parent_session_id": "s0", "parent_turn_id": "t0",
            "tool_name": "edit", "tool_input": {"path": "", "filePath": "a b"}, "tool_result": {"success": true, "output": "ok"}});
        let turn = if event.starts_with("session_") { "none" } else { "t1" };
        if turn != "none" {
            expected["turn_id"] = json!(turn);
        }
        assert_eq!(serde_json::from_str::<Value>(&written(&directory, "stdin")).unwrap(), expected);
        assert_eq!(written(&directory, "variables"), format!("{event} s1 {turn} edit a b\n"));
    }
}

#[test]
fn exit_2_skips_a_call_and_nothing_else() {
    let reasons = [
        ("echo out; echo ' No. ' >&2; exit 2", "No."),
        ("echo out; exit 2", "out"),
        ("exit 2", "blocked by hook `exit 2`"),
        ("sleep 5 & echo No. >&2; exit 2", "No."),
    ];
    for (command, reason) in reasons {
        assert_eq!(
            dispatch("pre_tool_use", &json!({"command": command, "timeoutMs": 4000})),
            (HookResult::skip(reason), Vec::new())
        );
    }
    for event in ShellHookEvent::ALL.iter().filter(|event| **event != ShellHookEvent::PreToolUse) {
        let (answer, failures) =
            dispatch(event.name(), &json!({"command": "echo No. >&2; exit 2"}));
        assert!(answer == HookResult::Continue && failures[0].ends_with("No."), "{failures:?}");
    }
}

#[test]
fn a_failure_is_reported_and_never_blocks() {
    let failing = [
        ("echo oops >&2; exit 1", "exited 1: oops"),
        ("no-such-program", "exited 127"),
        ("kill -9 $$", "signal"),
        ("nul\0", "could not be started"),
    ];
    for (command, reported) in failing {
        let (answer, failures) = dispatch("pre_tool_use", &json!({"command": command}));
        assert!(answer == HookResult::Continue && failures[0].contains(reported), "{failures:?}");
    }
    let late = dispatch("pre_tool_use", &json!({"command": "sleep 60; exit 2", "timeoutMs": 50}));
    assert_eq!(late, (HookResult::Continue, vec!["shell hook timed out".to_owned()]));
}

#[test]
fn json_on_stdout_modifies_and_replaces_nothing() {
    let command = r#"echo '{"action": "skip", "modify": {}, "decision": "block"}'"#;
    assert_eq!(
        dispatch("pre_tool_use", &json!({"command": command})),
        (HookResult::Continue, Vec::new())
    );
}

#[test]
fn capture_is_bounded_in_characters_and_marked() {
    let (answer, _) = dispatch(
        "pre_tool_use",
        &json!({"command": "yes é | head -n 900000 | tr -d '\\n' >&2; exit 2"}),
    );
    assert!(answer == HookResult::skip(format!("{}… [truncated]", "é".repeat(65_536))));
}

#[test]
fn hooks_run_in_file_order_or_reversed_until_one_skips() {
    let directory = tempdir().unwrap();
    let chain = json!([
        {"command": "printf a >>log"},
        {"command": "printf x >>log", "matcher": "other"},
        {"command": "printf b >>log; exit 2"},
        {"command": "printf c >>log"},
    ]);
    let dispatcher =
        Dispatcher::new(config(&json!({"pre_tool_use": chain, "post_tool_use": chain})));
    for event in ["pre_tool_use", "post_tool_use"] {
        dispatcher.dispatch(&input(event, &directory, json!({"toolName": "bash"})));
    }
    assert_eq!(written(&directory, "log"), "abcba");
}

#[test]
fn cancelling_kills_the_hook_and_starts_no_more() {
    let (directory, cancel) = (tempdir().unwrap(), CancelToken::new());
    let dispatcher = Dispatcher::new(config(
        &json!({"pre_tool_use": [{"command": "echo >started; sleep 25; exit 2"}, {"command": "echo >second"}]}),
    ));
    std::thread::scope(|scope| {
        let answer = scope.spawn(|| {
            dispatcher.dispatch_cancellable(&input("pre_tool_use", &directory, json!({})), &cancel)
        });
        while written(&directory, "started").is_empty() {
            std::thread::sleep(Duration::from_millis(5));
        }
        cancel.cancel();
        assert_eq!(answer.join().unwrap(), HookResult::Continue);
    });
    assert_eq!(written(&directory, "second"), "");
}

#[test]
fn attaching_registers_in_file_order_and_counts() {
    struct Manager(Vec<(String, ShellHook)>);
    impl LifecycleManager for Manager {
        fn register_hook(&mut self, plugin_id: &str, hook: ShellHook) {
            self.0.push((plugin_id.to_owned(), hook));
        }
    }
    let (directory, elsewhere, mut manager) =
        (tempdir().unwrap(), tempdir().unwrap(), Manager(Vec::new()));
    let hooks = config(&json!({
        "post_tool_use": [{"command": "printf a >>log"}, {"command": "printf b >>log"}],
        "turn_end": [{"command": "printf c >>log"}],
    }));
    assert_eq!(
        attach_shell_hooks(
            &mut manager,
            &hooks,
            &ShellHookOptions::new(directory.path().to_str().unwrap())
        ),
        3
    );
    for (plugin_id, hook) in &manager.0 {
        assert_eq!(plugin_id, "shell-hooks");
        hook.call(&input(hook.event().name(), &elsewhere, json!({})), &CancelToken::new());
    }
    assert_eq!(written(&directory, "log"), "abc");
}

#[test]
fn a_renamed_event_is_refused_by_naming_its_successor() {
    for (old, new) in [
        ("run_start", "`turn_start`"),
        ("run_end", "`turn_end`"),
        ("run_interrupt", "`turn_interrupt`"),
    ] {
        let error = ShellHooksConfig::from_json(
            &json!({"turn_start": [{"command": "true"}], old: []}).to_string(),
        )
        .unwrap_err();
        assert!(error.to_string().contains(new), "{error}");
    }
}

#[test]
fn a_misspelt_key_is_refused_and_a_file_from_windows_is_read() {
    let misspelt = r#"{"pre_tool_use": [{"command": "exit 2", "Matcher": "bash"}]}"#;
    let error = ShellHooksConfig::from_json(misspelt).unwrap_err().to_string();
    assert!(error.contains("unknown field `Matcher`") && error.contains("line 1"), "{error}");

    let saved = "\u{feff}{\r\n\r\n\"turn_end\": [{\"command\": \"true\"}]}\r\n";
    let clean = config(&json!({"turn_end": [{"command": "true"}]}));
    assert_eq!(ShellHooksConfig::from_json(saved).unwrap(), clean);
}

#[test]
fn matchers_deadlines_and_verdicts_need_no_process() {
    let matches = |matcher, tool| shell_hook_matches(Some(matcher), tool);
    assert!(
        matches("read | wri*", Some("write"))
            && matches("*", None)
            && matches(" ", Some("a"))
            && shell_hook_matches(None, None)
    );
    assert!(
        !matches("Write", Some("write"))
            && !matches("writ", Some("write"))
            && !matches("a|*", None)
            && !matches("w.*", Some("write"))
    );

    let mut entry = ShellHookEntry::new("guard");
    for (asked, millis) in
        [(None, 30_000), (Some(-5.0), 1), (Some(250.0), 250), (Some(1e300), 600_000)]
    {
        entry.timeout_ms = asked;
        assert_eq!(entry.timeout(), Duration::from_millis(millis));
    }

    let mut late = Outcome::exited(2, "", "No.");
    let verdict =
        |outcome: &Outcome| shell_hook_verdict(ShellHookEvent::PreToolUse, &entry, outcome);
    assert_eq!(verdict(&late).result, HookResult::skip("No."));
    late.timed_out = true;
    assert_eq!(verdict(&late).result, HookResult::Continue);
    assert_eq!(verdict(&Outcome::exited(0, "", "noise")).warning, None);
    assert!(verdict(&Outcome::exited(3, "", "x".repeat(9000))).warning.unwrap().len() < 600);
}
