//! Hooks that Claude Code loads, and still does not run as they are meant.

use std::time::Duration;

use adapters::config::FaultKind::{
    self, BadEntry, FileNotWatched, RequestVariable, ToolNotOffered, Unsupported,
};
use serde_json::{Value, json};

use crate::{CLAUDE, Project, SETTINGS, config};

fn command() -> Value {
    json!({"type": "command", "command": "true"})
}

fn faults_of(settings: &Value) -> Vec<FaultKind> {
    Project::of([(SETTINGS, settings.to_string())]).faults(CLAUDE)
}

fn plugin(options: &Value, hooks: &Value) -> Project {
    Project::of([
        (".claude-plugin/plugin.json", json!({"name": "p", "userConfig": options}).to_string()),
        ("hooks/hooks.json", hooks.to_string()),
    ])
}

#[test]
fn a_hook_that_waits_only_for_absent_tools_gets_a_warning() {
    for (event, matcher, is_dead) in [
        ("PreToolUse", "Grep|Glob", true),
        ("PostToolUse", "^Todo.*", true),
        ("TaskCompleted", "", true),
        ("PreToolUse", "Grep|Read", false),
        ("PreToolUse", "Grep|mcp__index__.*", false),
        ("PreToolUse", "", false),
        ("PreToolUse", "NewTool", false),
    ] {
        assert_eq!(
            faults_of(&config(event, matcher, &command())) == [ToolNotOffered],
            is_dead,
            "{matcher}"
        );
    }
    let mut enabled = config("PostToolUse", "TodoWrite", &command());
    enabled["env"] = json!({"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"});
    assert_eq!(faults_of(&enabled), []);
}

#[test]
fn only_literal_names_are_watched() {
    for (matcher, is_dead) in [
        (".env|.envrc", false),
        (".*\\.env$", true),
        ("a.env, b.env", true),
        ("sub/d.env", true),
        ("", true),
    ] {
        assert_eq!(
            faults_of(&config("FileChanged", matcher, &command())) == [FileNotWatched],
            is_dead,
            "{matcher}"
        );
    }
    let mut hooks = config("FileChanged", "\\.env$", &command());
    hooks["hooks"]["SessionStart"] =
        json!([{"hooks": [{"type": "command", "command": "sh watch.sh"}]}]);
    let project = Project::of([
        (SETTINGS, hooks.to_string()),
        ("watch.sh", "jq -n '{watchPaths: []}'".into()),
    ]);
    assert_eq!(project.faults(CLAUDE), []);
}

#[test]
fn without_a_shell_a_command_is_one_program_that_can_start() {
    for (program, script, is_dead) in [
        ("${CLAUDE_PROJECT_DIR}/g.sh", "echo hi\n", true),
        ("./g.sh", "\u{feff}#!/bin/sh\n", true),
        ("sh g.sh", "#!/bin/sh\n", true),
        ("./g.sh", "#!/bin/sh\n", false),
        ("./g.sh", "\u{7f}ELF\0", false),
        ("sh", "echo hi\n", false),
    ] {
        let hooks = config("Stop", "", &json!({"type": "command", "command": program, "args": []}));
        let project = Project::of([(SETTINGS, hooks.to_string()), ("g.sh", script.into())]);
        assert_eq!(project.faults(CLAUDE) == [Unsupported], is_dead, "{program} {script:?}");
    }
}

#[test]
fn a_plugins_options_reach_args_and_variables_but_no_shell_line() {
    let options = json!({
        "mode": {"type": "string", "title": "T", "description": "D", "default": "strict"},
        "token": {"type": "string", "title": "T", "description": "D"},
    });
    let with = |handler: Value| plugin(&options, &config("Stop", "", &handler));
    let with_arg = |arg: &str| with(json!({"type": "command", "command": "echo", "args": [arg]}));

    let file = with_arg("--${user_config.mode}").load(CLAUDE).swap_remove(0);
    assert_eq!(file.hooks[0].args, Some(vec!["--strict".to_owned()]));
    assert_eq!(file.env, [("CLAUDE_PLUGIN_OPTION_MODE".to_owned(), "strict".to_owned())]);
    assert!(with_arg("${user_config.token}").load(CLAUDE)[0].hooks[0].unknowable.is_some());
    assert_eq!(with_arg("${user_config.other}").faults(CLAUDE), [Unsupported]);
    assert_eq!(
        with(json!({"type": "command", "command": "echo '${user_config.mode}'"})).faults(CLAUDE),
        [Unsupported]
    );
}

#[test]
fn only_settings_raise_the_time_at_a_sessions_end() {
    let hooks = |seconds: u32| {
        config("SessionEnd", "", &json!({"type": "command", "command": "true", "timeout": seconds}))
    };
    for (project, milliseconds) in [
        (plugin(&json!({}), &hooks(20)), 1500),
        (Project::of([(SETTINGS, hooks(20).to_string())]), 20_000),
        (Project::of([(SETTINGS, hooks(200).to_string())]), 60_000),
    ] {
        assert_eq!(
            project.load(CLAUDE)[0].hooks[0].handler.timeout,
            Some(Duration::from_millis(milliseconds))
        );
    }
}

#[test]
fn a_request_is_checked_as_the_harness_builds_it() {
    let url = "http://localhost:8080/hook";
    for (handler, faults) in [
        (json!({"url": url, "headers": {"A": "Bearer ${T}"}, "allowedEnvVars": ["T"]}), vec![]),
        (json!({"url": url, "headers": {"A": "Bearer $T"}}), vec![RequestVariable]),
        (
            json!({"url": url, "headers": {"A": "${T:-x}"}, "allowedEnvVars": ["T"]}),
            vec![RequestVariable],
        ),
        (json!({"url": "http://localhost/$T"}), vec![RequestVariable]),
        (json!({"url": url, "headers": {"a b": "c"}}), vec![Unsupported]),
        (json!({"url": "localhost:8080/hook"}), vec![Unsupported]),
        (json!({"url": "${BASE}/hook"}), vec![BadEntry]),
        (json!({"url": "/hook"}), vec![BadEntry]),
    ] {
        let mut handler = handler;
        handler["type"] = "http".into();
        assert_eq!(faults_of(&config("Stop", "", &handler)), faults, "{handler}");
    }
    for (pattern, faults) in [("http://localhost:*", vec![]), ("https://*", vec![Unsupported])] {
        let mut settings = config("Stop", "", &json!({"type": "http", "url": url}));
        settings["allowedHttpHookUrls"] = json!([pattern]);
        assert_eq!(faults_of(&settings), faults);
    }
}
