//! `hookproof dispatch`.

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::{Project, hookproof, tests, text_of, with_stdin};

pub(crate) fn tests() -> Vec<Trial> {
    tests![
        a_bad_line_gets_an_error_and_no_variable_is_inherited,
        one_process_is_one_session,
        text_that_is_cut_inside_an_emoji_still_meets_the_guard,
        an_error_does_not_act_on_the_terminal,
        a_bad_config_is_refused,
        a_harness_answers_as_predict_does,
        a_confined_plugin_keeps_its_state_and_touches_nothing_real,
        what_would_keep_a_hook_from_running_is_warned_of
    ]
}

fn answers(project: &Project, host: &str, lines: &str) -> Vec<Value> {
    let mut command = hookproof(&project.root);
    command
        .args(["dispatch", "--host", host, "--config", "config"])
        .envs([("NAMZU_TURN_ID", "stale"), ("NAMZU_TOOL_PATH", "stale")]);
    let output = with_stdin(&mut command, lines);
    assert!(output.status.success(), "{output:?}");
    text_of(&output.stdout).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn a_bad_line_gets_an_error_and_no_variable_is_inherited() {
    let show = json!([{"command": "echo ${NAMZU_TURN_ID-none} ${NAMZU_TOOL_PATH-none} | tee -a log; exit 2"}]);
    let project = Project::new()
        .with("config", json!({"session_start": show, "pre_tool_use": show}).to_string());
    let line = |event| json!({"event": event, "cwd": ".", "sessionId": "s", "turnId": "t"});
    let answers = answers(
        &project,
        "namzu",
        &format!("{}\nnot json\n{}\r\n", line("session_start"), line("pre_tool_use")),
    );
    assert_eq!(
        [&answers[0], &answers[2]],
        [&json!({"action": "continue"}), &json!({"action": "skip", "reason": "t none"})]
    );
    assert!(answers[1]["error"].as_str().unwrap().starts_with("line 2"));
    assert_eq!(project.read("log"), "none none\nt none\n");
}

fn one_process_is_one_session() {
    let project = Project::new().with(
        "config",
        "hooks:\n  hooks:\n    - {name: a, event: Setup, once: true, command: jq -r .timestamp}\n",
    );
    let answers = answers(&project, "hari-seldon", &"{\"event\": \"Setup\"}\n".repeat(2));
    assert_eq!([&answers[0]["hooksExecuted"], &answers[1]["hooksExecuted"]], [1, 0]);
    assert!(answers[0]["combinedOutput"]["message"].as_str().unwrap().ends_with('Z'));
}

fn a_bad_config_is_refused() {
    let output = Project::new()
        .with("config", r#"{"run_end": []}"#)
        .run(&["dispatch", "--host", "namzu", "--config", "config"]);
    assert!(
        output.status.code() == Some(2) && text_of(&output.stderr).contains("turn_end"),
        "{output:?}"
    );
}

fn what_would_keep_a_hook_from_running_is_warned_of() {
    let project = Project::new().with("config", "Hooks:\n  hooks: []\n");
    let mut command = hookproof(&project.root);
    command.args(["dispatch", "--host", "hari-seldon", "--config", "config"]);
    let lines = "{\"event\": \"PreToolUse\", \"tool_name\": \"Bash\"}\n".repeat(2);
    let output = with_stdin(&mut command, &lines);
    let warnings = "warning: config has no hooks, so nothing will run\n\
                    warning: events have no field `tool_name`; names are in camel case\n";
    assert_eq!(text_of(&output.stderr), warnings);
    assert_eq!(text_of(&output.stdout).matches("hooksExecuted").count(), 2);
}

fn text_that_is_cut_inside_an_emoji_still_meets_the_guard() {
    let guard = json!({"pre_tool_use": [{"command": "jq -r .tool_input.command >&2; exit 2"}]});
    let project = Project::new().with("config", guard.to_string());
    let line = r#"{"event":"pre_tool_use","cwd":".","sessionId":"s","toolName":"bash","toolInput":{"command":"\ud83d\ude00\ud83d"}}"#;
    assert_eq!(
        answers(&project, "namzu", line),
        [json!({"action": "skip", "reason": "😀\u{fffd}"})]
    );
}

fn an_error_does_not_act_on_the_terminal() {
    let project = Project::new().with("config", r#"{"\u001b[2J": []}"#);
    let stderr =
        text_of(&project.run(&["dispatch", "--host", "namzu", "--config", "config"]).stderr);
    assert!(stderr.contains(r"\u{1b}[2J") && !stderr.contains('\x1b'), "{stderr:?}");
}

fn a_harness_answers_as_predict_does() {
    let hook = |command| json!({"type": "command", "command": command});
    let groups = json!([
        {"matcher": "Bash", "hooks": [hook("echo No. >&2; exit 2"), hook("echo Oops. >&2; exit 1")]},
        {"matcher": "Edit", "hooks": [hook("true")]},
    ]);
    let project =
        Project::new().with("config", json!({"hooks": {"PreToolUse": groups}}).to_string());
    let payload = json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {}});
    let hooks = json!([{"exit": 2, "stderr": "No.\n"}, {"exit": 1}, {"matcher": "Edit"}]);
    let scenario = json!({"event": "PreToolUse", "payload": payload, "hooks": hooks}).to_string();
    for host in ["claude-code", "codex"] {
        let predicted =
            with_stdin(hookproof(&project.root).args(["predict", "--harness", host]), &scenario);
        let mut dispatch = hookproof(&project.root);
        dispatch.args(["dispatch", "--host", host, "--config", "config"]);
        let output = with_stdin(&mut dispatch, &format!("{{}}\n{payload}\n"));
        let error = json!({"error": "the event has no `hook_event_name`"});
        assert_eq!(text_of(&output.stdout), format!("{error}\n{}", text_of(&predicted.stdout)));
        assert!(text_of(&output.stderr).ends_with("exited with 1: Oops.\n"), "{output:?}");
    }
}

fn a_confined_plugin_keeps_its_state_and_touches_nothing_real() {
    let script = r#"
        for file in "$CLAUDE_PLUGIN_DATA/n" "$HOME/n" ./n; do echo >>"$file"; wc -l <"$file"; done | xargs
        cat "$HOME/decoy" 2>/dev/null; printf %s "$DECOY_TOKEN""#;
    let hook = json!({"type": "command", "command": r#"sh "$CLAUDE_PLUGIN_ROOT/count.sh""#});
    let hooks = json!({"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}});
    let place = Project::new()
        .with("home/decoy", "secret")
        .with("home/plugin/hooks/hooks.json", hooks.to_string())
        .with("home/plugin/count.sh", script)
        .with("shop/file", "");
    let before = place.state();
    let mut dispatch = hookproof(&place.root.join("shop"));
    dispatch
        .args(["dispatch", "--host", "claude-code", "--config", "../home/plugin", "--confined"])
        .env("HOME", place.root.join("home"))
        .env("DECOY_TOKEN", "secret");
    let event = json!({"hook_event_name": "UserPromptSubmit", "cwd": "/"});
    let output = with_stdin(&mut dispatch, &format!("{event}\n{event}\n"));
    let told = |line| serde_json::from_str::<Value>(line).unwrap()["model_text"].clone();
    let lines = text_of(&output.stdout);
    let told: Vec<_> = lines.lines().map(told).collect();
    assert_eq!(told, [json!(["1 1 1"]), json!(["2 2 1"])], "{output:?}");
    assert_eq!(place.state(), before);
}
