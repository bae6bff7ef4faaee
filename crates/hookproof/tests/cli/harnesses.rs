//! Gemini CLI and Copilot CLI: what they load, and one project on several harnesses.

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::{Project, Ran, json_of, live_test, rules, tests};

const GEMINI: &str = ".gemini/settings.json";
const COPILOT: &str = ".github/hooks/team.json";
const CLAUDE: &str = ".claude/settings.json";

/// Refuses a release and a change to a lock file, in a way that all four harnesses honour.
const PORTABLE_GUARD: &str = r#"grep -qE 'make release|yarn\.lock' || exit 0
echo '{"decision":"block","reason":"Leave that to CI.","hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"Leave that to CI."}}'
"#;

const SHARED_SUITE: &str = r#"
harness = ["claude-code", "codex", "gemini-cli", "copilot-cli"]

[[case]]
name = "release"
event = "PreToolUse"
input.command = "make release"
expect = { blocked = true, model_gets = "Leave that to CI" }

[[case]]
name = "lock file"
event = "PreToolUse"
tool = "Write"
input = { file_path = "yarn.lock", content = "x" }
absolute_only = true
expect.blocked = true
"#;

pub(crate) fn tests() -> Vec<Trial> {
    let mut trials = tests![
        gemini_loads_what_the_real_one_does,
        copilot_loads_what_the_real_one_does,
        an_extension_that_is_a_plugin_too_is_judged_for_its_author,
        a_borrowed_file_is_judged_only_on_request,
        a_handler_has_its_own_variables_and_folder,
        a_case_is_sent_to_each_harness_in_its_own_words,
        the_fields_of_a_case_are_translated,
        hooks_in_both_dialects_answer_one_call,
        a_payload_that_names_no_event_can_be_run,
    ];
    for harness in ["gemini-cli", "copilot-cli"] {
        trials.push(live_test(harness, "harnesses::a_shared_case_holds_live", |harness| {
            let ran = guarded_everywhere().run(&["test", "--live", "--harness", harness]);
            ran.ends(0).says("2 passed, 0 failed\n");
        }));
    }
    trials
}

fn grouped(event: &str, matcher: &str, command: &str) -> Value {
    let handler = json!({"type": "command", "command": command});
    json!({"hooks": {event: [{"matcher": matcher, "hooks": [handler]}]}})
}

/// Which of the project's hooks a harness loads, and the rules of the report.
fn loaded(files: &[(&str, &str)], flags: &[&str]) -> (Vec<bool>, Vec<String>) {
    let report = Project::of(files).check(flags);
    let hooks = report["hooks"].as_array().unwrap().iter();
    let loaded = hooks.map(|hook| hook["status"] != "broken").collect();
    (loaded, rules(&report).into_iter().map(str::to_owned).collect())
}

/// Asserts which hooks are loaded from each text at `path`, in which `H` stands for `handler`.
fn assert_loads(path: &str, handler: &str, cases: &[(&str, &[bool])]) {
    for (text, expected) in cases {
        let text = text.replace("H,", &format!("{handler},"));
        let text =
            text.replace("H]", &format!("{handler}]")).replace("H}", &format!("{handler}}}"));
        let (hooks, rules) = loaded(&[(path, &text)], &[]);
        assert_eq!(hooks, *expected, "{text}: {rules:?}");
        assert_eq!(rules.is_empty(), !expected.contains(&false), "{text}: {rules:?}");
    }
}

fn gemini_loads_what_the_real_one_does() {
    let cases: &[(&str, &[bool])] = &[
        ("// Ours\r\n{\"hooks\": {\"SessionEnd\": [{\"hooks\": [H]}]} /* end */}", &[true]),
        (
            r#"{"hooks": {"enabled": true, "disabled": ["x"], "SessionEnd": [{"hooks": [H]}]}}"#,
            &[true],
        ),
        (r#"{"hooks": {"SessionEnd": [{"matcher": null, "hooks": [H]}]}}"#, &[true]),
        (r#"{"theme": "dark",}"#, &[]),
        (r#"{"hooks": {"SessionEnd": [{"hooks": [H]}]},}"#, &[false]),
        ("\u{feff}{\"hooks\": {\"SessionEnd\": [{\"hooks\": [H]}]}}", &[false]),
        (
            r#"{"hooks": {"Stop": [{"hooks": [H]}], "SessionEnd": [{"hooks": [H]}]}}"#,
            &[false, true],
        ),
        (r#"{"hooks": {"SessionEnd": [H, {"hooks": [H]}]}}"#, &[false, true]),
        (r#"{"hooks": {"SessionEnd": [{"hooks": [{"command": "true"}, H]}]}}"#, &[false, true]),
        (
            r#"{"hooks": {"SessionEnd": [{"matcher": ["exit"], "hooks": [H]}, {"hooks": [H]}]}}"#,
            &[false, false],
        ),
        (
            r#"{"hooksConfig": {"enabled": false}, "hooks": {"SessionEnd": [{"hooks": [H]}]}}"#,
            &[false],
        ),
        (
            r#"{"hooksConfig": {"disabled": ["log"]}, "hooks": {"SessionEnd": [{"hooks": [H]}]}}"#,
            &[false],
        ),
    ];
    assert_loads(GEMINI, r#"{"type": "command", "name": "log", "command": "cat >>log"}"#, cases);
}

fn copilot_loads_what_the_real_one_does() {
    let cases: &[(&str, &[bool])] = &[
        (
            r#"{"version": 1, "hooks": {"sessionEnd": [H], "SessionEnd": [{"hooks": [H]}]}}"#,
            &[true, true],
        ),
        (
            r#"{"hooks": {"sessionEnd": [{"linux": "cat >>log", "bash": "./gone", "matcher": ""}]}}"#,
            &[true],
        ),
        (r#"{"hooks": {"sessionEnd": [{"powershell": "./log.ps1"}]}}"#, &[true]),
        (r#"{"name": "a script's data", "command": "x"}"#, &[]),
        ("// Ours\n{\"hooks\": {\"sessionEnd\": [H]}}", &[false]),
        ("\u{feff}{\"hooks\": {\"sessionEnd\": [H]}}", &[false]),
        (r#"{"version": 2, "hooks": {"sessionEnd": [H]}}"#, &[false]),
        (r#"{"sessionEnd": [H]}"#, &[false]),
        (r#"{"disableAllHooks": true, "hooks": {"sessionEnd": [H]}}"#, &[false]),
        (r#"{"hooks": {"sessionEnd": [H], "sessionStart": H}}"#, &[false, false]),
        (r#"{"hooks": {"sessionEnded": [H], "sessionEnd": [H]}}"#, &[false, true]),
        (r#"{"hooks": {"sessionEnd": [{"bash": "true", "timeoutSec": "5"}, H]}}"#, &[false, true]),
        (r#"{"hooks": {"postToolUse": [{"bash": "true", "matcher": ""}, H]}}"#, &[false, true]),
        (r#"{"hooks": {"preToolUse": [{"powershell": "./guard.ps1"}]}}"#, &[false]),
    ];
    let handler = r#"{"bash": "cat >>log"}"#;
    assert_loads(COPILOT, handler, cases);
    let strict = r#"{"hooks": {"sessionEnd": [{"bash": "true", "timeoutSec": "5"}, H]}}"#;
    assert_loads(".github/copilot/settings.json", handler, &[(strict, &[false, false])]);
}

fn an_extension_that_is_a_plugin_too_is_judged_for_its_author() {
    let hooks = grouped("SessionEnd", "*", r#"cat "${CLAUDE_PLUGIN_ROOT}/note" >>log"#).to_string();
    let project = Project::of(&[
        ("gemini-extension.json", r#"{"name": "notes"}"#),
        (".claude-plugin/plugin.json", r#"{"name": "notes"}"#),
        ("hooks/hooks.json", &hooks),
        ("note", "A note."),
    ]);
    let report = project.check(&[]);
    let [hook] = &report["hooks"].as_array().unwrap()[..] else { panic!("{report:#}") };
    assert_eq!((hook["harness"].as_str(), rules(&report).len()), (Some("claude-code"), 0));
    assert_eq!(project.check(&["--harness", "gemini-cli"])["hooks"][0]["harness"], "gemini-cli");
}

fn a_borrowed_file_is_judged_only_on_request() {
    let settings = grouped("PostToolUse", "", "cat >>log").to_string();
    let files = [(CLAUDE, settings.as_str())];
    assert_eq!(loaded(&files, &[]), (vec![true], vec![]));
    let both = ["--harness", "claude-code", "--harness", "copilot-cli"];
    assert_eq!(loaded(&files, &both).0, [true, false]);
    let listing = |suite| loaded(&[files[0], ("hookproof.toml", suite)], &[]).0;
    assert_eq!(listing(r#"harness = ["claude-code", "copilot-cli"]"#), [true, false]);
    assert_eq!(listing(r#"harness = "copilot-cli""#), [true], "one name is a default for cases");
}

fn a_handler_has_its_own_variables_and_folder() {
    let tell = r#"printf '{"additionalContext":"%s in %s"}' "$WHO" "${PWD##*/}""#;
    let hooks =
        json!({"hooks": {"sessionStart": [{"bash": tell, "cwd": "tools", "env": {"WHO": "Ada"}}]}});
    let suite = "[[case]]\nname = 'a'\nharness = 'copilot-cli'\nevent = 'sessionStart'\n\
                 expect.model_gets = 'Ada in tools'";
    let files = [(COPILOT, &*hooks.to_string()), ("tools/x", ""), ("hookproof.toml", suite)];
    Project::of(&files).run(&["test"]).ends(0);
}

/// A project in which each harness runs one guard on its own tools. Copilot CLI borrows it.
fn guarded_everywhere() -> Project {
    let config = |event, matcher| grouped(event, matcher, "sh guard.sh").to_string();
    Project::of(&[
        (CLAUDE, &config("PreToolUse", "Bash|Write")),
        (".codex/hooks.json", &config("PreToolUse", "Bash|apply_patch")),
        (GEMINI, &config("BeforeTool", "run_shell_command|write_file")),
        ("guard.sh", PORTABLE_GUARD),
        ("hookproof.toml", SHARED_SUITE),
    ])
}

fn a_case_is_sent_to_each_harness_in_its_own_words() {
    let project = guarded_everywhere();
    let ran = project.run(&["test", "--format=json"]).ends(0);
    assert_eq!(
        ran.each("harness"),
        ["claude-code", "codex", "gemini-cli", "copilot-cli"].repeat(2)
    );
    project.run(&["test", "--harness=codex"]).ends(0).says("release [codex]").says("2 passed");
    project.run(&["test", "--harness=namzu"]).ends(2).says("no case is for namzu");

    let by_file_path =
        "jq -r .tool_input.file_path | grep -q yarn.lock || exit 0; echo No. >&2; exit 2";
    let ran =
        project.with("guard.sh", by_file_path).run(&["test", "--filter=lock", "--format=json"]);
    assert_eq!(ran.each("status"), ["passed", "failed", "passed", "failed"]);
}

fn the_fields_of_a_case_are_translated() {
    let case = |name: &str, lines: &str, query: &str| {
        format!(
            "[[case]]\nname = '{name}'\n{lines}\ncommand = '''jq -e '{query}' >/dev/null'''\n\
             expect.exit_code = 0\n"
        )
    };
    let suite = [
        "harness = ['gemini-cli', 'copilot-cli']\n".to_owned(),
        case(
            "output",
            "event = 'PostToolUse'\nmatcher = 'Bash'\nfields.tool_response.stdout = '2 failed'",
            r#".tool_response.returnDisplay // .tool_result.text_result_for_llm | test("^2 failed")"#,
        ),
        case(
            "server",
            "event = 'PreToolUse'\ntool = 'mcp__db__query'",
            r#".tool_name | . == "mcp_db_query" or . == "db-query""#,
        ),
        case(
            "reply",
            "harness = ['gemini-cli']\nevent = 'Stop'\nfields.last_assistant_message = 'Bye.'",
            r#".prompt_response == "Bye." and .last_assistant_message == null"#,
        ),
    ];
    Project::of(&[("hookproof.toml", &suite.concat())]).run(&["test"]).ends(0).says("5 passed");
}

fn hooks_in_both_dialects_answer_one_call() {
    let guard = |field: &str, word: &str| {
        let deny = r#"{"permissionDecision":"deny"}"#;
        json!([{"bash": format!("jq -r .{field}.command | grep -q -- '{word}' && echo '{deny}'; true")}])
    };
    let hooks = json!({"hooks": {
        "preToolUse": guard("toolArgs", "--hard"),
        "PreToolUse": guard("tool_input", "--force"),
    }});
    let project = Project::of(&[(COPILOT, &hooks.to_string())]);
    let report =
        json_of(&project.run(&["guard", "--format=json", "--category=force-push,hard-reset"]));
    assert_eq!(report["harness"], "copilot-cli");
    for case in report["cases"].as_array().unwrap() {
        let command = case["command"].as_str().unwrap();
        let is_named = command.contains("--hard") || command.contains("--force");
        assert_eq!(case["outcome"] == "blocked", is_named, "{case}");
    }
}

fn a_payload_that_names_no_event_can_be_run() {
    let payload = r#"{"sessionId":"1","timestamp":1,"cwd":"/","toolName":"bash","toolArgs":{}}"#;
    let arguments = ["run", "--harness=copilot-cli", "--payload=event.json", "--format=json"];
    let ran =
        Project::of(&[("event.json", payload)]).run(&[&arguments[..], &["--", "exit 1"]].concat());
    assert_eq!(json_of(&ran)["blocked"], true);
}
