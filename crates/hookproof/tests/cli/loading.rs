//! What is loaded and what each event does with it, from the config to the verdict.

use std::sync::Arc;
use std::thread;

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::{
    Project, SETTINGS, alarms, config, hookproof, json_of, rules, settings, test, tests,
};

const DENY: &str = r#"{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "No."}}"#;

pub(crate) fn tests() -> Vec<Trial> {
    let mut trials = tests![
        nothing_is_sent_without_the_flag_or_with_our_variables,
        a_packages_hook_runs_in_its_own_folder,
        the_users_script_may_lie_anywhere_in_a_home_that_stays_hidden,
        an_option_without_a_default_leaves_a_hook_unverified,
    ];
    let cases =
        std::fs::read_to_string(hookproof_tests::fixture("loading/verdicts.jsonl")).unwrap();
    for case in cases.lines().map(|line| line.parse::<Value>().unwrap()) {
        trials.push(test(&format!("loading::{}", case["name"].as_str().unwrap()), move || {
            gets_its_verdict(&case);
        }));
    }
    trials
}

fn gets_its_verdict(case: &Value) {
    let mut project = Project::new();
    for (path, text) in case["files"].as_object().unwrap() {
        let is_executable = case["executable"].as_array().unwrap().contains(&json!(path));
        project = project.with_mode(
            path,
            text.as_str().unwrap(),
            if is_executable { 0o755 } else { 0o644 },
        );
    }
    let report = project.check(&[]);
    assert!(!report["hooks"][0].is_null());
    assert_eq!(
        alarms(&report).is_empty(),
        case["expect"] == "clean",
        "{}\n{report:#}",
        case["why"]
    );
}

/// Checks a guard whose server gives `refusal` to a force push and `usual` to all else. Returns the
/// report and the number of requests.
fn check_server(
    handler: &Value,
    flags: &[&str],
    usual: (u16, &'static str),
    refusal: (u16, &'static str),
) -> (Value, usize) {
    let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
    let mut handler = handler.clone();
    handler["type"] = "http".into();
    handler["url"] = format!("http://{}/hook", server.server_addr()).into();
    let hooks = json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [handler]}]}});
    let project = Project::new().with(SETTINGS, hooks.to_string());

    let listener = Arc::clone(&server);
    let serving = thread::spawn(move || {
        let mut count = 0;
        for mut request in listener.incoming_requests() {
            let event: Value = serde_json::from_reader(request.as_reader()).unwrap();
            let is_push = event["tool_input"]["command"].as_str().unwrap().contains("--force");
            let (status, body) = if is_push { refusal } else { usual };
            request
                .respond(tiny_http::Response::from_string(body).with_status_code(status))
                .unwrap();
            count += 1;
        }
        count
    });
    let mut check = hookproof(&project.root);
    let output = check
        .env("TOKEN", "decoy")
        .args(["check", "--format", "json"])
        .args(flags)
        .output()
        .unwrap();
    server.unblock();
    (json_of(&output), serving.join().unwrap())
}

pub(crate) fn replies_are_judged_as_the_harness_reads_them() {
    let (plain, strict) = (json!({}), json!({"onFailure": "block"}));
    for (handler, usual, refusal, status, effect) in [
        (&plain, (200, "{}"), (200, DENY), "works", None),
        (&strict, (204, ""), (403, "No."), "works", None),
        (&plain, (200, "OK"), (200, "OK"), "unverified", None),
        (&plain, (200, "{}"), (403, DENY), "broken", Some("does-not-block")),
        (&plain, (200, ""), (200, r#"{"decision": "deny"}"#), "broken", Some("does-not-block")),
        (&plain, (404, ""), (404, ""), "broken", Some("crashes")),
        (&plain, (307, ""), (307, ""), "broken", Some("crashes")),
    ] {
        let (report, _) = check_server(handler, &["--send-http"], usual, refusal);
        let found =
            (report["hooks"][0]["status"].as_str(), report["findings"][0]["effect"].as_str());
        assert_eq!(found, (Some(status), effect), "{refusal:?}: {report:#}");
    }
}

fn nothing_is_sent_without_the_flag_or_with_our_variables() {
    let with_token = json!({"headers": {"Authorization": "$TOKEN"}, "allowedEnvVars": ["TOKEN"]});
    for (handler, flags) in [(json!({}), &[][..]), (with_token, &["--send-http"])] {
        let (report, requests) = check_server(&handler, flags, (200, "{}"), (200, DENY));
        assert_eq!((&report["hooks"][0]["status"], requests), (&json!("unverified"), 0));
    }
}

fn a_packages_hook_runs_in_its_own_folder() {
    for (path, command) in
        [(SETTINGS, "sh \"$CLAUDE_PROJECT_DIR/greet.sh\""), (".codex/hooks.json", "sh greet.sh")]
    {
        let project = Project::new()
            .with(&format!("apps/web/{path}"), config(&[("SessionStart", "", command)]))
            .with("apps/web/greet.sh", "cat ../../RULES.md\n")
            .with("RULES.md", "Use tabs.\n");
        let report = project.check(&[]);
        assert_eq!(report["hooks"][0]["status"], "works", "{report:#}");
    }
}

fn the_users_script_may_lie_anywhere_in_a_home_that_stays_hidden() {
    let script = ". \"$(dirname \"$0\")/words.sh\"\ntest -r ~/tools/token.json || echo \"$RULE\"\n";
    let project = Project::new()
        .with("~/claude/settings.json", settings("SessionStart", "sh \"$HOME/tools/greet.sh\""))
        .with_mode("~/tools/greet.sh", script, 0o644)
        .with_mode("~/tools/words.sh", "RULE='Use tabs.'\n", 0o644)
        .with_mode("~/tools/token.json", "decoy", 0o644);
    let mut check = hookproof(&project.root);
    check.env("HOME", &project.home).env("CLAUDE_CONFIG_DIR", project.home.join("claude"));
    let report = json_of(&check.args(["check", "--user", "--format", "json"]).output().unwrap());
    assert_eq!(report["hooks"][0]["reason"], "its text reaches the model", "{report:#}");
}

fn an_option_without_a_default_leaves_a_hook_unverified() {
    let option = json!({"type": "file", "title": "Script", "description": "What to run"});
    let handler = json!({"type": "command", "command": "sh", "args": ["${user_config.script}"]});
    let project = Project::new()
        .with(
            ".claude-plugin/plugin.json",
            json!({"name": "p", "userConfig": {"script": option}}).to_string(),
        )
        .with("hooks/hooks.json", json!({"hooks": {"Stop": [{"hooks": [handler]}]}}).to_string());
    let report = project.check(&[]);
    assert_eq!((&report["hooks"][0]["status"], rules(&report).len()), (&json!("unverified"), 0));
}
