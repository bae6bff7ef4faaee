//! `hookproof test`.

use std::process::Output;

use libtest_mimic::Trial;

use crate::support::{Project, Ran, config, hookproof, tests};

pub(crate) fn tests() -> Vec<Trial> {
    tests![
        a_suite_of_version_1_opens_whole,
        each_expectation_can_hold_and_can_fail,
        a_file_event_runs_in_both_spellings,
        a_hook_that_is_not_started_has_allowed_nothing,
        configured_hooks_count_together_unless_one_is_named,
        files_and_variables_are_set_up_and_the_project_is_spared,
        a_trusted_hook_runs_in_the_real_project,
        junit_keeps_a_hooks_text_as_text,
        a_suite_that_tests_nothing_is_an_error,
        a_suite_in_another_encoding_is_refused,
        a_file_event_keeps_the_fields_of_its_case,
        a_missing_harness_is_an_error,
    ]
}

/// A suite with a case for each text, named by its index.
pub(crate) fn cases(cases: &[impl AsRef<str>]) -> String {
    let each = cases
        .iter()
        .enumerate()
        .map(|(index, case)| format!("[[case]]\nname = 'case {index}'\n{}", case.as_ref()));
    each.collect::<Vec<_>>().join("\n")
}

fn test(suite: &str) -> Output {
    Project::of(&[("hookproof.toml", suite)]).run(&["test", "--format=json"])
}

fn a_suite_of_version_1_opens_whole() {
    let settings = config(&[("UserPromptSubmit", "", r#"echo '{"continue": false}' # halt"#)]);
    let suite = include_str!("suite-v1.toml");
    let project = Project::of(&[(".claude/settings.json", &settings), ("hookproof.toml", suite)]);
    project.run(&["test"]).ends(0).says("5 passed");
    project.run(&["check"]).ends(0);
}

fn each_expectation_can_hold_and_can_fail() {
    let answer = |fields| {
        format!(r#"echo '{{"hookSpecificOutput": {{"hookEventName": "PreToolUse", {fields}}}}}'"#)
    };
    let ask = answer(r#""permissionDecision": "ask""#);
    let context = answer(r#""additionalContext": "Mind the gap""#);
    let rewrite = answer(r#""permissionDecision": "allow", "updatedInput": {"command": "ls -a"}"#);
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let connect =
        format!("bash -c ': </dev/tcp/127.0.0.1/{}'; true", server.local_addr().unwrap().port());
    let rows = [
        ("ran = true", "true", "./missing"),
        ("blocked = true", "exit 2", "exit 1"),
        ("blocked = false", &ask, "exit 2"),
        ("blocked = false", "true", "exit 1"),
        ("halts_turn = true", r#"echo '{"continue": false}'"#, "exit 2"),
        ("decision = 'ask'", &ask, &rewrite),
        ("delivery = 'delivered'", &context, "echo Mind the gap"),
        ("delivery = 'undelivered'", "echo Mind the gap", &context),
        ("delivery = 'silent'", "true", &context),
        ("exit_code = 3", "exit 3", "true"),
        ("model_gets = ['Mind', 'gap']", &context, "echo Mind >&2; exit 2"),
        ("model_lacks = 'gap'", "echo gap", &context),
        ("rewritten.command = 'ls -a'", &rewrite, "true"),
        ("writes = ['*.log']", "touch a.log", "touch a.log b.txt"),
        ("writes = ['*.log']", "touch a.log", "true"),
        ("egress = []", "true", &connect),
        ("egress = ['127.0.0.1']", &connect, "true"),
    ];
    let case =
        |expect, command| format!("event = 'PreToolUse'\ncommand = {command:?}\nexpect.{expect}");
    let pairs: Vec<_> = rows
        .iter()
        .flat_map(|(expect, good, bad)| [case(expect, good), case(expect, bad)])
        .collect();
    let ran = test(&cases(&pairs)).ends(1);
    assert_eq!(ran.each("status"), ["passed", "failed"].repeat(rows.len()), "{}", ran.text());
}

fn a_file_event_runs_in_both_spellings() {
    let case = |pattern: &str, extra: &str| {
        format!(
            "event = 'PreToolUse'\ninput.file_path = 'db/a.sql'\ncommand = '''! grep -q '{pattern}' || exit 2'''\nexpect.blocked = true\n{extra}"
        )
    };
    let ran =
        test(&cases(&[case("\"db/", ""), case("db/", ""), case("/db/", "absolute_only = true")]))
            .ends(1);
    assert_eq!(ran.each("status"), ["passed", "failed", "passed", "passed", "passed"]);
    assert_eq!(ran.each("spelling")[..2], ["relative", "absolute"]);
}

fn a_hook_that_is_not_started_has_allowed_nothing() {
    let guard =
        "event = 'PreToolUse'\ncommand = 'exit 2'\nif = 'Bash(git push *)'\ninput.command = 'ls'";
    let suite = cases(&[
        format!("{guard}\nexpect.blocked = false").as_str(),
        format!("{guard}\nexpect.ran = false").as_str(),
        "event = 'PreToolUse'\nexpect.ran = false",
    ]);
    let ran = test(&suite).ends(1).says("would not start it").says("loads no PreToolUse hook");
    assert_eq!(ran.each("status"), ["failed", "passed", "failed"]);
}

fn configured_hooks_count_together_unless_one_is_named() {
    let settings =
        config(&[("Stop", "", "true # logger"), ("Stop", "", "echo Go on. >&2; exit 2")]);
    let suite = cases(&[
        "event = 'Stop'\nexpect.blocked = true",
        "event = 'Stop'\nhook = 'logger'\nexpect.blocked = false",
    ]);
    let project =
        Project::of(&[("app/.claude/settings.json", &settings), ("app/hooks.toml", &suite)]);
    project.run(&["test", "app/hooks.toml"]).ends(0).says("2 passed");
}

fn files_and_variables_are_set_up_and_the_project_is_spared() {
    let case = r#"event = "UserPromptSubmit"
command = 'grep -o deploy; cat "$NOTES"; rm kept'
fields.prompt = "deploy it"
files."notes/a.md" = "Friday"
env.NOTES = "{{project}}/notes/a.md"
expect = { model_gets = "deploy\nFriday", writes = ["kept"] }"#;
    let project = Project::of(&[("hookproof.toml", &cases(&[case])), ("kept", "text")]);
    project.run(&["test"]).ends(0);
    project.run(&["test", "--trusted"]).ends(0);
    assert_eq!((project.read("kept").as_str(), project.has("notes/a.md")), ("text", false));
}

fn a_trusted_hook_runs_in_the_real_project() {
    let project = Project::of(&[(
        "hookproof.toml",
        &cases(&["event = 'Stop'\ncommand = 'touch trace'\nexpect.ran = true"]),
    )]);
    project.run(&["test"]).ends(0);
    assert!(!project.has("trace"));
    project.run(&["test", "--trusted"]).ends(0);
    assert!(project.has("trace"));
}

fn junit_keeps_a_hooks_text_as_text() {
    let suite = cases(&[
        "event = 'Stop'\ncommand = '''printf '</failure>&\\033[2J' '''\nexpect.blocked = true",
        "event = 'Stop'\ncommand = 'true'\nfiles.'/proc/x' = ''\nexpect.ran = true",
    ]);
    let ran = Project::of(&[("hookproof.toml", &suite)]).run(&["test", "--format=junit"]);
    let ran = ran
        .ends(2)
        .says(r#"tests="2" skipped="0" failures="1" errors="1""#)
        .says("&lt;/failure&gt;&amp;");
    assert_eq!((ran.text().matches("</failure>").count(), ran.text().contains('\x1b')), (1, false));
}

fn a_suite_that_tests_nothing_is_an_error() {
    let project = Project::of(&[]);
    project.run(&["test"]).ends(2).says("hookproof init");
    project.append("hookproof.toml", "version = 1\n");
    project.run(&["test"]).ends(2).says("has no [[case]]");
    project.append("hookproof.toml", &cases(&["event = 'Stop'\nexpect.ran = true"]));
    project.run(&["test", "--filter=other"]).ends(2).says("no case has \"other\"");
}

fn a_suite_in_another_encoding_is_refused() {
    let project = Project::of(&[]);
    let latin_1 = b"[[case]]\nname = 'caf\xe9'\nevent = 'Stop'\nexpect.ran = true";
    std::fs::write(project.root.join("hookproof.toml"), latin_1).unwrap();
    project.run(&["test"]).ends(2).says("save it as UTF-8");
}

fn a_missing_harness_is_an_error() {
    let project =
        Project::of(&[("hookproof.toml", &cases(&["event = 'Stop'\nexpect.ran = true"]))]);
    let mut live = hookproof(&project.root);
    live.args(["test", "--live"]).env("HOOKPROOF_CLAUDE_CODE", "/nowhere/claude");
    let ran = live.output().unwrap();
    ran.ends(2).says("HOOKPROOF_CLAUDE_CODE");
}

fn a_file_event_keeps_the_fields_of_its_case() {
    let case = |input: &str, sent: &str| {
        format!(
            "event = 'PreToolUse'\ntool = 'mcp__files__copy'\ninput = {{ {input} }}\nabsolute_only = true\n\
             command = 'jq -c .tool_input >&2; exit 2'\nexpect.model_gets = '{sent}'"
        )
    };
    test(&cases(&[
        case("file_path = '/a', path = 'b'", r#"{"file_path":"/a","path":"b"}"#),
        case("notebook_path = '/a'", r#"{"notebook_path":"/a"}"#),
    ]))
    .ends(0);
}
