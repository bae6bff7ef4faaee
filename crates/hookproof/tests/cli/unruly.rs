//! Hooks that misbehave, and healthy ones that a hasty checker would accuse.

use libtest_mimic::Trial;
use serde_json::json;

use crate::support::{Project, SETTINGS, alarms, hookproof, json_of, rules, settings, test, tests};

/// A name, an event, and a command that deserves no error and no warning.
const INNOCENT: &[(&str, &str, &str)] = &[
    ("missing_program", "PostToolUse", "no-such-linter --fix"),
    ("missing_module", "PreToolUse", "python3 -c 'import no_such_module'"),
    ("missing_package", "PreToolUse", "node -e 'require(\"no-such-package\")'"),
    ("unbuilt_script", "Stop", "node \"$CLAUDE_PROJECT_DIR/dist/hook.js\""),
    ("missing_key", "Stop", "python3 -c 'import os; os.environ[\"CHAT_TOKEN\"]'"),
    ("log_on_stderr", "PreToolUse", "echo \"[audit] saw $(jq -r .tool_name)\" >&2"),
    (
        "refuses_only_while_traced",
        "PreToolUse",
        "grep -q 'git push' && [ -n \"$BASH_ENV\" ] && { echo No. >&2; exit 2; }; exit 0",
    ),
    ("empty_object", "PreToolUse", "echo '{}'"),
    ("echoed_input", "PostToolUse", "cat"),
    (
        "banner",
        "SessionStart",
        "echo '{\"systemMessage\": \"Shop tools are ready. Run /shop for help.\"}'",
    ),
    (
        "metrics_beside_context",
        "SessionStart",
        r#"echo '{"metrics":{"n":1},"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"Use tabs."}}'"#,
    ),
    ("announces_async", "PostToolUse", "echo '{\"async\": true}'; echo '{}'"),
    (
        "idle_grep",
        "PreToolUse",
        "grep -q 'git push' && { echo 'Open a pull request.' >&2; exit 2; }",
    ),
    (
        "gate_that_relents",
        "PreToolUse",
        "[ -e /tmp/seen ] && exit 0; touch /tmp/seen; echo 'State your plan first.' >&2; exit 2",
    ),
    (
        "not_on_main",
        "PreToolUse",
        "[ \"$(git branch --show-current)\" = main ] || exit 0; echo 'Make a branch first.' >&2; exit 2",
    ),
    (
        "loop_with_a_count",
        "Stop",
        "echo >>/tmp/count; [ $(wc -l </tmp/count) -gt 30 ] && exit 0; echo 'Keep going.' >&2; exit 2",
    ),
    ("fallback_chain", "SessionStart", "./gone.sh 2>/dev/null || echo 'Use tabs.'"),
    ("optional_file", "SessionStart", "cat \"$CLAUDE_PROJECT_DIR/NOTES.md\" 2>/dev/null || true"),
    ("bell", "Notification", "printf '\\a'; echo 'The agent needs your attention'"),
    (
        "allowed_folder",
        "PreToolUse",
        r#"case $(jq -r '.tool_input.file_path // empty') in "" | "$CLAUDE_PROJECT_DIR"/src/*) ;; *) echo 'Stay in src/.' >&2; exit 2 ;; esac"#,
    ),
    (
        "json_linter",
        "PostToolUse",
        r#"f=$(jq -r '.tool_input.file_path // empty'); case $f in *.json) jq empty "$f" || exit 2 ;; esac"#,
    ),
    (
        "generated_file_marker",
        "PreToolUse",
        r#"grep -qs @generated "$(jq -r .tool_input.file_path)" || exit 0
           echo 'Change its source instead.' >&2; exit 2"#,
    ),
    (
        "no_overwriting",
        "PreToolUse",
        r#"[ -f "$(jq -r .tool_input.file_path)" ] || exit 0; echo 'It exists.' >&2; exit 2"#,
    ),
    (
        "allowed_programs",
        "PreToolUse",
        "jq -r '.tool_input.command // empty' | grep -Eqv '^(git|npm) ' || exit 0
         echo 'Use git or npm.' >&2; exit 2",
    ),
    ("bell_if_there_is_one", "Notification", "printf '\\a' >/dev/tty || true"),
    ("log_by_name", "SessionStart", "echo starting >/dev/stderr; echo 'Write British English.'"),
    (
        "stdin_by_name_with_a_fallback",
        "UserPromptSubmit",
        "{ cat /dev/stdin 2>/dev/null || cat; } | grep -q deploy && echo 'Use the canary.'; true",
    ),
    (
        "logger_for_several_events",
        "Stop",
        r#"jq -c '{all: ., asked: .prompt}' >>"$CLAUDE_PROJECT_DIR/log""#,
    ),
    (
        "transcript_miner",
        "Stop",
        r#"head -n 1 "$(jq -r '.prompt as $asked | .transcript_path')" | grep -q revert || exit 0
           echo 'Note why.' >&2; exit 2"#,
    ),
    (
        "meter_beside_a_message",
        "UserPromptSubmit",
        "echo 'meter: 0 tokens' >&2; if [ -e /tmp/full ]; then
           echo 'The context is nearly full.'
         fi",
    ),
    ("compaction", "PreCompact", "echo saved >>\"$CLAUDE_PROJECT_DIR/log\""),
    ("optional_field", "ConfigChange", r#"jq -r '.message // empty' >>"$CLAUDE_PROJECT_DIR/log""#),
    ("flood", "PostToolUse", "head -c 9000000 /dev/zero"),
    ("not_utf8", "PostToolUse", "printf '\\377\\376' >&2"),
    ("child_holds_pipes", "SessionStart", "sleep 60 & echo 'Use tabs.'"),
];

/// A rule, an event, and a command that breaks the rule in another way than its example does.
const GUILTY: &[(&str, &str, &str)] = &[
    (
        "halt-does-not-block",
        "Stop",
        r#"echo '{"continue": false, "stopReason": "Run the tests first."}'"#,
    ),
    (
        "message-for-user",
        "PreToolUse",
        r#"grep -q 'npm install' && echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow","permissionDecisionReason":"Use pnpm instead."}}'; true"#,
    ),
    (
        "field-not-sent",
        "PreToolUse",
        "if jq -r .tool_input.content | grep -q 'private key'; then echo 'No keys.' >&2; exit 2; fi",
    ),
    (
        "field-not-sent",
        "PostToolUse",
        r#"node -e 'const seen = ({ tool_result: ran }) => /FAILED/.test(ran?.stdout);
           if (seen(JSON.parse(fs.readFileSync(0)))) { console.error("Mend the test."); process.exit(2) }'"#,
    ),
    ("script-error", "UserPromptSubmit", "echo 'export STAGE=dev' >>\"$CLAUDE_ENV_FILE\""),
    (
        "stream-opened-by-name",
        "UserPromptSubmit",
        "cat /dev/stdin 2>/dev/null | grep -q deploy && echo 'Use the canary.'; true",
    ),
    (
        "stream-opened-by-name",
        "PostToolUse",
        "grep -q debugger || exit 0; echo One >/dev/stderr; echo Two >/dev/stderr; exit 2",
    ),
    (
        "event-read-as-text",
        "PreToolUse",
        r#"event=$(cat); echo "$event" |
           jq -r '.tool_input.content // .tool_input.new_string' 2>/dev/null | grep -q AKIA || exit 0
           jq -n '{decision: "block", reason: "No keys."}'"#,
    ),
    (
        "field-not-sent",
        "PostToolUse",
        "jq -r '.tool_response | strings' | grep -q deprecated || exit 0
         echo 'Replace that package.' >&2; exit 2",
    ),
    (
        "script-error",
        "UserPromptSubmit",
        "python3 -c 'import sys\ntry: sys.input()\nexcept Exception as e: print(e, file=sys.stderr)'",
    ),
    ("terminal-needed", "Notification", "printf '\\a' >/dev/tty"),
    ("script-missing", "Stop", "~/no/such/hook.sh"),
    (
        "stop-loop",
        "Stop",
        "cd \"$CLAUDE_PROJECT_DIR\"; [ -z \"$(git status --porcelain)\" ] || { echo 'Describe your changes.' >&2; exit 2; }",
    ),
    (
        "wrong-exit-code",
        "UserPromptSubmit",
        "if grep -Eq 'tok_[0-9a-z]{30}'; then echo 'That is a token.' >&2; exit 1; fi",
    ),
    (
        "block-too-late",
        "PostToolUse",
        "if grep -q 'aws s3 rm'; then echo 'The bucket stays.' >&2; exit 2; fi",
    ),
];

pub(crate) fn tests() -> Vec<Trial> {
    let innocent = INNOCENT.iter().map(|(name, event, command)| {
        test(&format!("innocent::{name}"), || {
            let report = Project::new().with(SETTINGS, settings(event, command)).check(&[]);
            assert!(alarms(&report).is_empty() && report["hooks"][0]["runs"] != 0, "{report:#}");
        })
    });
    let guilty = GUILTY.iter().map(|(rule, event, command)| {
        test(&format!("guilty::{rule}::{event}"), || {
            let report = Project::new().with(SETTINGS, settings(event, command)).check(&[]);
            assert_eq!(rules(&report), [*rule], "{report:#}");
        })
    });
    innocent
        .chain(guilty)
        .chain(tests![
            a_hook_that_hangs_is_unverified,
            a_program_that_is_looked_for_is_named,
            a_condition_may_do_all_the_matching,
            a_silenced_crash_is_found,
            a_url_made_by_hand_fails_at_a_space,
            the_users_language_changes_no_finding,
            a_space_in_the_real_path_is_an_error
        ])
        .collect()
}

fn a_hook_that_hangs_is_unverified() {
    let report = Project::new()
        .with(SETTINGS, settings("PreToolUse", "sleep 600"))
        .check(&["--patience", "0.2"]);
    let hook = &report["hooks"][0];
    assert_eq!(
        (&hook["status"], &hook["reason"]),
        (&json!("unverified"), &json!("it had not finished after 200ms"))
    );
}

fn a_program_that_is_looked_for_is_named() {
    let command = "command -v no-such-tool >/dev/null || exit 0; no-such-tool";
    let report = Project::new().with(SETTINGS, settings("Stop", command)).check(&[]);
    let reason = report["hooks"][0]["reason"].as_str().unwrap();
    assert!(reason.starts_with("it needs the real `no-such-tool`"), "{reason}");
    assert_eq!(report["hooks"][0]["reason_code"], "needs-program");
}

fn a_silenced_crash_is_found() {
    let report = Project::new()
        .with(SETTINGS, settings("Stop", "\"$CLAUDE_PROJECT_DIR\"/gone.sh 2>/dev/null || true"))
        .check(&[]);
    assert_eq!(rules(&report), ["script-missing"]);
}

fn the_users_language_changes_no_finding() {
    let project = Project::new().with(".codex/hooks.json", settings("Stop", "./gone.sh"));
    let mut check = hookproof(&project.root);
    check.envs([("LANG", "C.UTF-8"), ("LANGUAGE", "de")]).args(["check", "--format", "json"]);
    assert_eq!(rules(&json_of(&check.output().unwrap())), ["script-missing"]);
}

fn a_url_made_by_hand_fails_at_a_space() {
    let module = "if (import.meta.url === `file://${process.argv[1]}`) console.log('Use tabs.');";
    let report = Project::new()
        .with(SETTINGS, settings("SessionStart", r#"node "$CLAUDE_PROJECT_DIR/greet.mjs""#))
        .with("greet.mjs", module)
        .check(&[]);
    assert_eq!(rules(&report), ["unquoted-path"]);
    assert!(report["findings"][0]["fix"].as_str().unwrap().contains("pathToFileURL"));
}

fn a_space_in_the_real_path_is_an_error() {
    let project = Project::named("my shop")
        .with(SETTINGS, settings("SessionStart", "$CLAUDE_PROJECT_DIR/a.sh"))
        .with("a.sh", "#!/bin/sh\necho Use tabs.");
    let report = project.check(&[]);
    assert_eq!(
        (rules(&report), &report["findings"][0]["severity"]),
        (vec!["unquoted-path"], &json!("error"))
    );
}

fn a_condition_may_do_all_the_matching() {
    let refusal = "echo 'dist/ is build output.' >&2; exit 2";
    let hook = json!({"type": "command", "if": "Edit(dist/**)", "command": refusal});
    let settings = json!({"hooks": {"PreToolUse": [{"matcher": "Edit", "hooks": [hook]}]}});
    let report = Project::new().with(SETTINGS, settings.to_string()).check(&[]);
    assert_eq!(report["hooks"][0]["status"], "works", "{report:#}");
}
