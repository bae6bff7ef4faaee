//! `hookproof run` and `hookproof predict`.

use std::process::Output;

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::{Project, hookproof, json_of, tests, text_of, with_stdin};

pub(crate) fn tests() -> Vec<Trial> {
    tests![
        stderr_at_exit_0_is_stranded_and_at_exit_2_delivered,
        a_condition_that_does_not_match_is_no_allow,
        a_halt_before_a_tool_blocks_nothing,
        writes_are_recorded_and_not_made,
        unruly_hooks_end_in_a_result,
        an_untrusted_run_is_refused_without_confinement,
        predict_stops_quietly_when_its_reader_has_seen_enough,
        predict_answers_line_by_line_and_names_a_bad_one,
    ]
}

fn run(project: &Project, flags: &[&str], command: &str) -> Value {
    let output = project.run(&[&["run", "--format", "json"], flags, &["--", command]].concat());
    assert!(output.status.success(), "{output:?}");
    json_of(&output)
}

fn stderr_at_exit_0_is_stranded_and_at_exit_2_delivered() {
    let (project, flags) = (Project::new(), ["--event", "PostToolUse", "--tool", "Edit"]);
    let lost = run(&project, &flags, "echo '2 problems' >&2");
    let stranded = &lost["delivery"]["stranded"][0];
    assert_eq!(
        (&lost["delivery"]["kind"], &stranded["stream"], &stranded["bytes"]),
        (&json!("undelivered"), &json!("stderr"), &json!(11))
    );
    assert!(stranded["why"].as_str().unwrap().contains("exit 2"));
    let heard = run(&project, &flags, "echo '2 problems' >&2; exit 2");
    assert_eq!(
        heard["delivery"],
        json!({"kind": "delivered", "via": ["exit-code-feedback"], "stranded": []})
    );
    assert_eq!(heard["blocked"], false);
}

fn a_condition_that_does_not_match_is_no_allow() {
    for (command, ran) in [("git status", false), ("cd a && sudo git push -f", true)] {
        let input = json!({"command": command}).to_string();
        let result = run(
            &Project::new(),
            &[
                "--event",
                "PreToolUse",
                "--tool",
                "Bash",
                "--input",
                &input,
                "--if",
                "Bash(git push *)",
            ],
            "exit 2",
        );
        assert_eq!([&result["ran"], &result["blocked"]], [ran, ran], "{result:#}");
    }
}

fn a_halt_before_a_tool_blocks_nothing() {
    let result = run(&Project::new(), &["--event", "PreToolUse"], r#"echo '{"continue": false}'"#);
    assert_eq!(
        (&result["blocked"], &result["halts_turn"], &result["blocked_by"]),
        (&json!(false), &json!(true), &json!(["halt-field"]))
    );
}

fn writes_are_recorded_and_not_made() {
    let project = Project::new();
    let result = run(&project, &["--event", "Stop"], "mkdir out && echo x >out/log.txt");
    assert_eq!(result["writes"], json!([{"path": "out/log.txt", "change": "created"}]));
    assert!(!project.root.join("out").exists());
}

fn unruly_hooks_end_in_a_result() {
    let project = Project::new().with(
        "big.json",
        json!({"hook_event_name": "UserPromptSubmit", "prompt": "x".repeat(8 << 20)}).to_string(),
    );
    let stop = ["--event", "Stop"];
    let hung = run(&project, &["--event", "Stop", "--timeout", "0.2"], "sleep 600");
    assert_eq!(
        (&hung["timed_out"], &hung["exit_code"], &hung["blocked"]),
        (&json!(true), &Value::Null, &json!(false))
    );
    assert_eq!(run(&project, &stop, "head -c 9000000 /dev/zero | tr '\\0' x")["truncated"], true);
    assert_eq!(run(&project, &stop, "printf 'a\\377'")["stdout"], "a\u{fffd}");
    assert_eq!(
        run(&project, &["--payload", "big.json"], "echo hi")["delivery"]["kind"],
        "delivered"
    );
    assert_eq!(run(&project, &stop, "sleep 600 & echo No. >&2; exit 2")["blocked"], true);
}

fn an_untrusted_run_is_refused_without_confinement() {
    let project = Project::new();
    let output = hookproof(&project.root)
        .env("HOOKPROOF_CONFINEMENT", "none")
        .args(["run", "--event", "Stop", "--", "touch ran"])
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(!project.root.join("ran").exists());
}

fn predict(input: &str) -> Output {
    with_stdin(hookproof(".".as_ref()).arg("predict"), input)
}

fn predict_answers_line_by_line_and_names_a_bad_one() {
    let line = r#"{"id": 7, "event": "PreToolUse", "payload": {"tool_name": "Bash"}, "hooks": [{"exit": 2, "stderr": "No.\n"}]}"#;
    let answer = "{\"ran\":[true],\"model_text\":[\"No.\"],\"action_happened\":false,\"turn_halted\":false,\"final_input\":null}\n";
    assert_eq!(
        text_of(&predict(&format!("\u{feff}{line}\r\n\r\n{line}")).stdout),
        answer.repeat(2)
    );
    let failed = predict(&format!("{line}\n{{\"event\": 1}}\n"));
    assert!(failed.status.code() == Some(2) && text_of(&failed.stderr).contains("line 2 of stdin"));
}

fn predict_stops_quietly_when_its_reader_has_seen_enough() {
    let line = r#"yes '{"event":"Stop","hooks":[]}' | { hookproof predict; echo ended $? >&2; } | head -n 1"#;
    assert_eq!(text_of(&Project::new().shell(line).output().unwrap().stderr), "ended 0\n");
}
