use std::fs;
use std::sync::{Arc, Mutex};

use adapters::host::Outcome;
use hook_host::hari_seldon::{HookDecision, HookDefinition, HookEvent, HookInput, HooksConfig};
use hook_host::{Dialect, Dispatcher, Load, Notice};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::written;

pub(crate) fn config(hooks: &Value) -> HooksConfig {
    HooksConfig::from_yaml(&json!({"other": 1, "hooks": hooks}).to_string()).unwrap()
}

pub(crate) fn input(json: Value) -> HookInput {
    serde_json::from_value(json).unwrap()
}

/// The result of a chain of commands, as JSON.
fn chain(event: &str, commands: &[&str], fail_silent: bool) -> Value {
    let hooks: Vec<_> = commands
        .iter()
        .enumerate()
        .map(
            |(name, command)| json!({"name": name.to_string(), "event": event, "command": command}),
        )
        .collect();
    let dispatcher = Dispatcher::new(config(&json!({"hooks": hooks, "fail_silent": fail_silent})));
    json!(
        dispatcher
            .dispatch(&input(json!({"event": event, "toolName": "Bash", "toolInput": {"n": 0}})))
    )
}

#[test]
fn every_event_arrives_on_stdin_as_it_was_reported() {
    assert_eq!(HookEvent::ALL.len(), 9);
    for event in HookEvent::ALL {
        let directory = tempdir().unwrap();
        let reported = json!({
            "event": event.name(),
            "timestamp": "2026-01-01T00:00:00Z",
            "worktreePath": directory.path(),
            "toolError": {"name": "E", "message": "m"},
            "attemptNumber": 2,
        });
        Dispatcher::new(config(
            &json!({"hooks": [{"name": "a", "event": event, "command": "cat >stdin"}]}),
        ))
        .dispatch(&input(reported.clone()));
        assert_eq!(serde_json::from_str::<Value>(&written(&directory, "stdin")).unwrap(), reported);
    }
}

#[test]
fn an_event_without_a_time_gets_that_of_its_dispatch() {
    let hooks = config(&json!({"hooks": [{"name": "a", "event": "Setup", "command": "cat"}]}));
    let mut result = Dispatcher::new(hooks).dispatch(&HookInput::new(HookEvent::Setup));
    let stdin: Value = result.results.remove(0).output.unwrap().stdout.unwrap().parse().unwrap();
    assert!(humantime::parse_rfc3339(stdin["timestamp"].as_str().unwrap()).is_ok(), "{stdin}");
}

#[test]
fn all_filters_must_hold() {
    let full = json!({
        "event": "ToolError",
        "toolName": "mcp_read",
        "provider": "p",
        "role": "r",
        "errorCode": 429,
    });
    let runs = |mut hook: Value, event: &Value| {
        (hook["name"], hook["event"], hook["command"]) =
            (json!("a"), json!("ToolError"), json!("true"));
        Dispatcher::new(config(&json!({"hooks": [hook]})))
            .dispatch(&input(event.clone()))
            .hooks_executed
            == 1
    };
    assert!(runs(
        json!({
            "tools": ["x", "mcp_*", "?"],
            "providers": ["p"],
            "roles": ["r"],
            "error_codes": [429],
            "enabled": true,
        }),
        &full
    ));
    assert!(
        runs(json!({"tools": ["mcp_re?d"], "roles": []}), &full)
            && runs(json!({"tools": []}), &json!({"event": "ToolError"}))
    );
    for filter in [
        json!({"tools": ["mcp"]}),
        json!({"tools": ["MCP_*"]}),
        json!({"providers": ["p*"]}),
        json!({"roles": ["x"]}),
        json!({"error_codes": [500]}),
        json!({"enabled": false}),
    ] {
        assert!(!runs(filter.clone(), &full), "{filter}");
    }
    assert!(
        !runs(json!({"tools": ["*"]}), &json!({"event": "ToolError"}))
            && !runs(json!({}), &json!({"event": "Setup"}))
    );
    let off = config(
        &json!({"enabled": false, "hooks": [{"name": "a", "event": "Setup", "command": "true"}]}),
    );
    assert!(off.hooks_for(&HookInput::new(HookEvent::Setup)).is_empty());
}

#[test]
fn cwd_env_and_deadlines_apply() {
    let directory = tempdir().unwrap();
    fs::create_dir(directory.path().join("sub")).unwrap();
    let hooks = json!({"default_timeout_ms": 50, "hooks": [
        {"name": "a", "event": "Setup", "command": "sleep 0.1; echo $STAGE >out", "cwd": "sub", "env": {"STAGE": "dev"}, "timeout_ms": 60_000},
        {"name": "b", "event": "Setup", "command": "sleep 60"},
    ]});
    let result = Dispatcher::new(config(&hooks))
        .dispatch(&input(json!({"event": "Setup", "worktreePath": directory.path()})));
    assert_eq!(written(&directory, "sub/out"), "dev\n");
    assert_eq!(result.results[1].error.as_ref().unwrap().name, "TimeoutError");
}

#[test]
fn answers_combine_and_a_deny_ends_the_chain() {
    let first =
        r#"echo '{"decision":"ask","additionalContext":"a","updatedInput":{"n":1},"exitCode":9}'"#;
    let second = r#"grep -q '"toolInput":{"n":1}' && echo '{"decision":"allow","additionalContext":"b","message":"m"}'"#;
    let asked = chain("PreToolUse", &[first, second, "echo plain"], true);
    assert_eq!(
        asked["combinedOutput"],
        json!({
            "decision": "ask",
            "additionalContext": "a\nb",
            "updatedInput": {"n": 1},
            "message": "m\nplain",
        })
    );
    assert_eq!(asked["results"][0]["output"]["exitCode"], 0);

    let denied = chain("PreToolUse", &[first, "echo No. >&2; exit 2", "echo never"], false);
    assert_eq!(
        (&denied["combinedOutput"]["decision"], &denied["combinedOutput"]["message"]),
        (&json!("deny"), &json!("No."))
    );
    assert_eq!(
        (&denied["hooksExecuted"], &denied["shouldAbort"], &denied["hasErrors"]),
        (&json!(2), &json!(false), &json!(false))
    );

    let late = chain(
        "PostToolUse",
        &[r#"echo '{"decision":"deny"}'"#, r#"echo '{"abort":true}'"#, "echo never"],
        true,
    );
    assert_eq!(
        (&late["combinedOutput"], &late["hooksExecuted"], &late["shouldAbort"]),
        (&json!({"abort": true}), &json!(2), &json!(true))
    );
}

#[test]
fn a_failure_is_always_reported_and_aborts_only_without_fail_silent() {
    for command in ["exit 1", "exit 2", r#"echo '{"abort":"yes"}'"#, "kill -9 $$"] {
        for fail_silent in [true, false] {
            let result = chain("TaskStart", &[command, "true"], fail_silent);
            assert_eq!(
                [&result["hasErrors"], &result["results"][0]["success"], &result["shouldAbort"]],
                [true, false, !fail_silent],
                "{command}"
            );
            assert_eq!(result["hooksExecuted"], 2);
        }
    }
}

#[test]
fn verdicts_and_defaults_need_no_process() {
    let hook = HookDefinition::new("a", HookEvent::PreToolUse, "x");
    let judge = |event, code, stdout: &str| {
        let outcome = Outcome::exited(code, stdout, "why");
        HooksConfig::default().judge(&hook, &HookInput::new(event), outcome)
    };
    assert_eq!(
        judge(HookEvent::PreToolUse, 2, "").output.unwrap().decision,
        Some(HookDecision::Deny)
    );
    assert_eq!(judge(HookEvent::Setup, 0, "[1]").output.unwrap().message.unwrap(), "[1]");
    assert!(
        !judge(HookEvent::Setup, 2, "").success
            && !judge(HookEvent::PreToolUse, 0, r#"{"decision":"block"}"#).success
    );

    let defaults = HooksConfig::from_yaml("other: 1").unwrap();
    assert!(
        defaults.enabled
            && defaults.fail_silent
            && defaults.hooks().is_empty()
            && defaults.default_timeout_ms == 30_000
    );
}

#[test]
fn a_name_cannot_be_given_twice_by_any_route() {
    let hook = HookDefinition::new("a", HookEvent::Setup, "true");
    let twins = json!({"hooks": [hook, hook]});
    let once = HooksConfig::default().with_hook(hook.clone()).unwrap();
    for error in [
        once.with_hook(hook).unwrap_err().to_string(),
        HooksConfig::from_yaml(&json!({"hooks": twins}).to_string()).unwrap_err().to_string(),
        serde_json::from_value::<HooksConfig>(twins).unwrap_err().to_string(),
    ] {
        assert!(error.contains("two hooks are named \"a\""), "{error}");
    }
}

#[test]
fn once_holds_per_session_under_concurrent_events_and_over_a_reload() {
    let hooks =
        json!({"hooks": [{"name": "a", "event": "Setup", "command": "exit 1", "once": true}]});
    let dispatcher = Dispatcher::new(config(&hooks));
    let runs = |session: &str| {
        dispatcher.dispatch(&input(json!({"event": "Setup", "sessionId": session}))).hooks_executed
    };
    let started: usize = std::thread::scope(|scope| {
        [(); 16]
            .map(|()| scope.spawn(|| runs("s1")))
            .map(|thread| thread.join().unwrap())
            .iter()
            .sum()
    });
    dispatcher.replace(config(&hooks));
    assert_eq!((started, runs("s1"), runs("s2")), (1, 0, 1));
}

#[test]
fn a_hooks_file_is_appended_and_a_bad_reload_changes_nothing() {
    let directory = tempdir().unwrap();
    let (path, more) = (directory.path().join("config.yaml"), directory.path().join("more.yaml"));
    fs::write(&path, "\u{feff}hooks:\r\n  hooks_file: more.yaml\r\n  hooks:\r\n    - {name: a, event: Setup, command: echo a}\r\n").unwrap();
    assert!(HooksConfig::load(&path).unwrap_err().to_string().contains("more.yaml"));
    fs::write(&more, "- {name: b, event: Setup, command: exit 1}").unwrap();

    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    let dispatcher = Dispatcher::new(HooksConfig::load(&path).unwrap()).observe(move |notice| {
        log.lock().unwrap().push(match notice {
            Notice::Before { hook, .. } => format!("before {}", hook.name),
            Notice::Error { hook, .. } => format!("error {}", hook.name),
            Notice::After { hook, .. } => format!("after {}", hook.name),
            Notice::Reload { count, .. } => format!("reload {count}"),
            _ => unreachable!(),
        });
    });
    for bad in [
        "- {name: a, event: Setup, command: twin}",
        "- {name: c, event: Setpu, command: x}",
        "{hooks: [], hooks_file: again.yaml}",
        "[",
    ] {
        fs::write(&more, bad).unwrap();
        assert!(dispatcher.reload(&path).is_err(), "{bad}");
    }
    dispatcher.dispatch(&HookInput::new(HookEvent::Setup));
    fs::write(&more, r#"{"hooks": []}"#).unwrap();
    dispatcher.reload(&path).unwrap();
    assert_eq!(
        *seen.lock().unwrap(),
        ["before a", "after a", "before b", "error b", "after b", "reload 1"]
    );
}

#[test]
fn a_confined_hook_changes_no_file() {
    let directory = tempdir().unwrap();
    let hooks =
        config(&json!({"hooks": [{"name": "a", "event": "Setup", "command": "echo x >out"}]}));
    let result = Dispatcher::new(hooks)
        .confined(true)
        .dispatch(&input(json!({"event": "Setup", "worktreePath": directory.path()})));
    assert_eq!(result.results[0].success, run_script::confinement_support().rung.is_some());
    assert_eq!(written(&directory, "out"), "");
}
