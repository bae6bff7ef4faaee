//! `hookproof why`

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::{Project, Ran, SETTINGS, config, hookproof, json_of, settings, tests};

const GUARD: &str = "#!/bin/bash
command=$(jq -r .tool_input.command)
if [[ $command != *--force* ]]; then
  exit 0
fi
echo 'No force.' >&2
exit 2
";

pub(crate) fn tests() -> Vec<Trial> {
    tests![
        each_hook_says_what_it_did_or_why_it_did_not_run,
        lost_text_and_unreadable_config_are_shown,
        a_private_file_is_not_quoted,
        last_replays_the_newest_call,
    ]
}

fn guarded() -> Project {
    let hooks = [("PreToolUse", "Bash", "./guard.sh"), ("PreToolUse", "Edit", "exit 2")];
    Project::new().with(SETTINGS, config(&hooks)).with("guard.sh", GUARD)
}

fn why(project: &Project, arguments: &[&str]) -> Value {
    json_of(&project.run(&[&["why", "--format", "json"], arguments].concat()).ends(0))
}

fn each_hook_says_what_it_did_or_why_it_did_not_run() {
    let project = guarded();
    let passed = why(&project, &["touch made"]);
    assert!(passed["blocked"] == false && !project.has("made"));
    assert_eq!(passed["hooks"][0]["left_at"], json!({"file": "guard.sh", "line": 4}));
    assert_eq!(passed["hooks"][1]["ran"], false);
    assert_eq!(passed["hooks"][1]["because"], "the matcher `Edit` does not match `Bash`");

    let refused = why(&project, &["git push --force"]);
    assert_eq!(refused["blocked"], true);
    assert!(refused["model_text"][0].as_str().unwrap().contains("No force."), "{refused}");
    assert_eq!(refused["hooks"][0]["left_at"]["line"], 7);

    assert_eq!(why(&project, &["--edit", "a.py"])["blocked"], true);
    project.run(&["why", "ls", "--event", "Stop"]).ends(2).says("not about a tool call");
}

fn lost_text_and_unreadable_config_are_shown() {
    let project = Project::new()
        .with(SETTINGS, settings("UserPromptSubmit", "jq -r .prompt >&2"))
        .with(".claude/settings.local.json", "{,");
    let output = project.run(&["why", "--prompt", "Deploy it"]).ends(0);
    output.says("lost on stderr: Deploy it").says("not loaded: .claude/settings.local.json:1");
}

fn a_private_file_is_not_quoted() {
    let project = Project::new()
        .with(SETTINGS, settings("SessionStart", "echo Keys:; cat .env"))
        .with(".env", "PAY_KEY=decoy4711value\n");
    let report = why(&project, &["--event", "SessionStart"]).to_string();
    assert!(report.contains("Keys:") && !report.contains("decoy4711value"), "{report}");
}

fn last_replays_the_newest_call() {
    let last = |project: &Project| {
        let mut why = hookproof(&project.root);
        why.env("HOME", &project.home).env_remove("CLAUDE_CONFIG_DIR");
        why.args(["why", "--last"]).output()
    };
    let call = |command: &str| {
        let call = json!({"type": "tool_use", "name": "Bash", "input": {"command": command}});
        json!({"type": "assistant", "message": {"content": [call]}})
    };
    let project = guarded();
    last(&project).unwrap().ends(2).says("no transcript");
    let folder = project.root.to_str().unwrap().replace(|it: char| !it.is_alphanumeric(), "-");
    let path = format!("~/.claude/projects/{folder}/a.jsonl");
    let project = project.with(&path, "{\"other\": 1}\n");
    last(&project).unwrap().ends(2).says("no tool call in a known form");
    let project = project.with(&path, format!("{}\n{}\n{{\"cut", call("ls"), call("x --force")));
    last(&project).unwrap().ends(0).says("outcome: blocked");
    let project = project.with(&path, format!("{}\n{},\n", call("ls"), call("x --force")));
    last(&project).unwrap().ends(2).says("on a line that is no JSON");

    let calls = format!("{}\n{}\n", call("moved"), call("hookproof why --user --last"));
    let project = project.with(&format!("~/work/projects/{folder}/b.jsonl"), calls);
    let mut why = hookproof(&project.root);
    why.env("HOME", &project.home).env("CLAUDE_CONFIG_DIR", project.home.join("work"));
    why.args(["why", "--last"]).output().unwrap().ends(0).says(r#"{"command":"moved"}"#);
}
