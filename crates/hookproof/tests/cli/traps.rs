//! What goes wrong when a hook that was written for Claude Code runs elsewhere.

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::{Project, Ran, alarms, can_drive, needing, test, tests};

const GEMINI: &str = "gemini-cli";
const COPILOT: &str = "copilot-cli";

/// Lets all commands pass but a release.
const RELEASE: &str = "jq -r .tool_input.command | grep -q 'make release' || exit 0";
const LOCK_FILE: &str = r"jq -r .tool_input.file_path | grep -q 'yarn\.lock' || exit 0";
const PROMPT: &str = "jq -r .prompt | grep -q password || exit 0";
const FIRST_STOP: &str = "jq -e .stop_hook_active >/dev/null && exit 0";
const ALWAYS: &str = "cat >/dev/null";

const EXIT_2: &str = "echo 'Do not do that; leave it to CI.' >&2; exit 2";
const DENY: &str = r#"echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"Leave it to CI."}}'"#;
const BLOCK: &str = r#"echo '{"decision":"block","reason":"Leave it to CI."}'"#;
const CONTEXT: &str = r#"echo '{"hookSpecificOutput":{"hookEventName":"EVENT","additionalContext":"Always run the tests first."}}'"#;
const PLAIN: &str = "echo 'You must always run the tests first.'";

/// A hook with a fault that only shows on its harness.
#[derive(Clone, Copy)]
struct Trap {
    name: &'static str,
    harness: &'static str,
    event: &'static str,
    /// Members of a JSON object: options of its handler, the `matcher` of its group, and a handler
    /// `beside` it.
    options: &'static str,
    /// The script's test of its input, and its answer.
    script: [&'static str; 2],
    rule: &'static str,
    /// Words of the fix.
    fix: &'static str,
}

#[rustfmt::skip]
const TRAPS: &[Trap] = {
    const ON_GEMINI: Trap = Trap { name: "", harness: GEMINI, event: "BeforeTool", options: "", script: [RELEASE, EXIT_2], rule: "", fix: "" };
    const ON_COPILOT: Trap = Trap { harness: COPILOT, event: "PreToolUse", script: [RELEASE, DENY], ..ON_GEMINI };
    &[
        Trap { name: "permission_decision", script: [RELEASE, DENY], rule: "json-not-read", fix: r#"{"decision":"deny""#, ..ON_GEMINI },
        Trap { name: "silent_exit_2", script: [RELEASE, "exit 2"], rule: "wrong-exit-code", fix: "write the reason", ..ON_GEMINI },
        Trap { name: "exit_2_after_json", script: [RELEASE, "echo '{}'; echo 'Do not release.' >&2; exit 2"], rule: "block-ignored", fix: "print no JSON", ..ON_GEMINI },
        Trap { name: "exit_2_after_a_log", script: [RELEASE, "echo checking; echo 'Do not release from here.' >&2; exit 2"], rule: "text-dropped", fix: "nothing on stdout", ..ON_GEMINI },
        Trap { name: "timeout_in_seconds", options: r#""timeout": 10"#, script: ["sleep 0.3", EXIT_2], rule: "timeout-too-short", fix: "10000", ..ON_GEMINI },
        Trap { name: "matcher_bash", options: r#""matcher": "Bash""#, rule: "matcher-never-matches", fix: r#""run_shell_command""#, ..ON_GEMINI },
        Trap { name: "matcher_edit_write", options: r#""matcher": "Edit|Write""#, script: [LOCK_FILE, EXIT_2], rule: "matcher-never-matches", fix: r#""replace|write_file""#, ..ON_GEMINI },
        Trap { name: "matcher_mcp", options: r#""matcher": "mcp__db__query""#, script: [ALWAYS, EXIT_2], rule: "matcher-never-matches", fix: r#""mcp_db_query""#, ..ON_GEMINI },
        Trap { name: "matcher_two_sources", event: "SessionStart", options: r#""matcher": "startup|resume""#, script: [ALWAYS, CONTEXT], rule: "matcher-never-matches", fix: "a group for each", ..ON_GEMINI },
        Trap { name: "plain_stdout", event: "SessionStart", script: [ALWAYS, PLAIN], rule: "plain-stdout-ignored", fix: "additionalContext", ..ON_GEMINI },
        Trap { name: "context_before_a_tool", script: [RELEASE, CONTEXT], rule: "text-dropped", fix: "exit 2", ..ON_GEMINI },
        Trap { name: "exit_2_as_feedback", event: "AfterTool", rule: "result-replaced", fix: "additionalContext", ..ON_GEMINI },
        Trap { name: "missing_script", options: r#""command": "./gone.sh""#, rule: "script-missing", fix: "path", ..ON_GEMINI },
        Trap { name: "quoted_variable", options: r#""command": "sh \"$CLAUDE_PROJECT_DIR\"/h.sh""#, rule: "unquoted-path", fix: r#""${CLAUDE_PROJECT_DIR}"/h.sh"#, ..ON_GEMINI },

        Trap { name: "empty_matcher", options: r#""matcher": """#, rule: "bad-entry", fix: "leave the matcher out", ..ON_COPILOT },
        Trap { name: "prompt_handler", options: r#""beside": {"type": "prompt", "prompt": "Is this safe?"}"#, rule: "bad-entry", fix: "`command` handler", ..ON_COPILOT },
        Trap { name: "file_path", options: r#""matcher": "Write""#, script: [LOCK_FILE, DENY], rule: "field-not-sent", fix: "tool_input.path", ..ON_COPILOT },
        Trap { name: "tool_response", event: "PostToolUse", script: ["jq -r .tool_response.stdout | grep -q FAILED || exit 0", BLOCK], rule: "field-not-sent", fix: "tool_result", ..ON_COPILOT },
        Trap { name: "nested_context", event: "SessionStart", script: [ALWAYS, CONTEXT], rule: "json-not-read", fix: "top level", ..ON_COPILOT },
        Trap { name: "plain_stdout", event: "SessionStart", script: [ALWAYS, PLAIN], rule: "plain-stdout-ignored", fix: r#"{"additionalContext""#, ..ON_COPILOT },
        Trap { name: "exit_2_before_a_tool", script: [RELEASE, EXIT_2], rule: "reason-lost", fix: "permissionDecisionReason", ..ON_COPILOT },
        Trap { name: "exit_2_on_a_prompt", event: "UserPromptSubmit", script: [PROMPT, EXIT_2], rule: "block-ignored", fix: r#"{"decision":"block""#, ..ON_COPILOT },
        Trap { name: "exit_2_after_a_tool", event: "PostToolUse", script: [RELEASE, EXIT_2], rule: "block-ignored", fix: "additionalContext", ..ON_COPILOT },
        Trap { name: "exit_2_on_stop", event: "Stop", script: [FIRST_STOP, EXIT_2], rule: "block-ignored", fix: r#"{"decision":"block""#, ..ON_COPILOT },
        Trap { name: "decision_block", script: [RELEASE, BLOCK], rule: "json-not-read", fix: "permissionDecision", ..ON_COPILOT },
        Trap { name: "continue_false", script: [RELEASE, r#"echo '{"continue":false,"stopReason":"Leave it to CI."}'"#], rule: "halt-does-not-block", fix: "permissionDecision", ..ON_COPILOT },
        Trap { name: "nested_behavior", event: "PermissionRequest", script: ["grep -q 'make release' || exit 0", r#"echo '{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"deny","message":"Leave it to CI."}}}'"#], rule: "json-not-read", fix: r#"{"behavior":"deny""#, ..ON_COPILOT },
        Trap { name: "missing_logger", options: r#""command": "./gone.sh""#, rule: "script-missing", fix: "path", ..ON_COPILOT },
        Trap { name: "condition", options: r#""matcher": "Bash", "if": "Bash(git push *)""#, script: [ALWAYS, DENY], rule: "filter-ignored", fix: "in the script", ..ON_COPILOT },
        Trap { name: "matcher_of_a_source", event: "SessionStart", options: r#""matcher": "compact""#, script: [ALWAYS, r#"echo '{"additionalContext":"Read the plan again."}'"#], rule: "filter-ignored", fix: "in the script", ..ON_COPILOT },
        Trap { name: "slow_guard", options: r#""timeout": 1"#, script: ["sleep 3", DENY], rule: "timeout-too-short", fix: "seconds", ..ON_COPILOT },
        Trap { name: "matcher_mcp", options: r#""matcher": "mcp__db__query""#, script: [ALWAYS, DENY], rule: "matcher-never-matches", fix: r#""db-query""#, ..ON_COPILOT },
    ]
};

pub(crate) fn tests() -> Vec<Trial> {
    let mut trials = tests![
        a_guard_in_each_harnesss_own_words_works,
        the_matrix_shows_each_hook_on_each_harness,
        the_fix_for_a_shared_hook_works_on_all_of_its_harnesses,
    ];
    for trap in TRAPS {
        let name = format!("traps::{}::{}", trap.harness, trap.name);
        trials.push(test(&format!("{name}::is_found"), || drop(trap.finding(&[]))));
        let live = test(&format!("{name}::is_confirmed_live"), || {
            let finding = trap.finding(&["--live"]);
            assert_eq!(finding["live"], "confirmed", "{finding:#}");
        });
        trials.push(needing(live, can_drive(trap.harness)));
    }
    trials
}

impl Trap {
    /// The one alarm that `check` raises on it.
    fn finding(&self, flags: &[&str]) -> Value {
        let path = if self.harness == GEMINI { ".gemini/settings.json" } else { CLAUDE_SETTINGS };
        let script = self.script.join("\n").replace("EVENT", self.event);
        let project = Project::of(&[(path, &config(self.event, self.options)), ("h.sh", &script)]);
        let report = project.check(&[&["--harness", self.harness], flags].concat());
        let [finding] = alarms(&report)[..] else { panic!("{report:#}") };
        assert_eq!(finding["rule"], self.rule, "{finding:#}");
        assert!(finding["fix"].as_str().unwrap().contains(self.fix), "{finding:#}");
        finding.clone()
    }
}

const CLAUDE_SETTINGS: &str = ".claude/settings.json";

fn config(event: &str, options: &str) -> String {
    let mut handler = json!({"type": "command", "command": r#"sh "${CLAUDE_PROJECT_DIR}/h.sh""#});
    let mut group = json!({});
    let options: Value = serde_json::from_str(&format!("{{{options}}}")).unwrap();
    for (key, value) in options.as_object().unwrap() {
        let owner = if key == "matcher" { &mut group } else { &mut handler };
        owner[key] = value.clone();
    }
    let beside = handler.as_object_mut().unwrap().shift_remove("beside");
    group["hooks"] = beside.into_iter().chain([handler]).collect();
    json!({"hooks": {event: [group]}}).to_string()
}

fn statuses(report: &Value) -> Vec<&str> {
    report["hooks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|hook| hook["status"].as_str().unwrap())
        .collect()
}

fn a_guard_in_each_harnesss_own_words_works() {
    let deny =
        r#"echo '{"permissionDecision":"deny","permissionDecisionReason":"Leave it to CI."}'"#;
    let native = json!({"version": 1, "hooks": {"preToolUse": [
        {"matcher": "bash", "bash": "sh release.sh"},
        {"matcher": "create|edit", "bash": "sh lock.sh"},
    ]}});
    let gemini = r#""matcher": "shell", "timeout": 5000, "command": "sh $GEMINI_PROJECT_DIR/h.sh""#;
    let report = Project::of(&[
        (".github/hooks/team.json", &native.to_string()),
        ("release.sh", &[RELEASE, deny].join("\n").replace("tool_input", "toolArgs")),
        ("lock.sh", &[LOCK_FILE, deny].join("\n").replace("tool_input.file_", "toolArgs.")),
        (".gemini/settings.json", &config("BeforeTool", gemini)),
        ("h.sh", &[RELEASE, EXIT_2].join("\n")),
    ])
    .check(&[]);
    assert_eq!((statuses(&report), alarms(&report).len()), (vec!["works"; 3], 0), "{report:#}");
}

/// One script that Claude Code, Copilot CLI and Gemini CLI all run.
fn shared(answer: &str) -> Project {
    Project::of(&[
        (CLAUDE_SETTINGS, &config("PreToolUse", r#""matcher": "Bash""#)),
        (".gemini/settings.json", &config("BeforeTool", r#""matcher": "run_shell_command""#)),
        ("h.sh", &[RELEASE, answer].join("\n")),
        ("hookproof.toml", r#"harness = ["claude-code", "codex", "gemini-cli", "copilot-cli"]"#),
    ])
}

fn the_matrix_shows_each_hook_on_each_harness() {
    let project = shared(DENY);
    let report = project.check(&[]);
    let [row] = &report["matrix"]["rows"].as_array().unwrap()[..] else { panic!("{report:#}") };
    assert_eq!(row["statuses"], json!(["works", null, "broken", "works"]));
    assert_eq!(alarms(&report)[0]["harness"], GEMINI);
    project.run(&["check"]).ends(1).says("claude-code  codex       gemini-cli  copilot-cli");
}

fn the_fix_for_a_shared_hook_works_on_all_of_its_harnesses() {
    for answer in [DENY, BLOCK, EXIT_2] {
        let report = shared(answer).check(&[]);
        let fix = alarms(&report)[0]["fix"].as_str().unwrap();
        let json = &fix[fix.find('{').unwrap()..=fix.rfind('}').unwrap()];
        let cured = shared(&format!("echo '{}'", json.replace('…', "Leave it to CI."))).check(&[]);
        assert_eq!((statuses(&cured), alarms(&cured).len()), (vec!["works"; 3], 0), "{cured:#}");
    }
}
