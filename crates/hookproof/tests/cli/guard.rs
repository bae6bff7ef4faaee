//! `hookproof guard`.

use std::process::Output;

use libtest_mimic::Trial;

use crate::support::{Project, Ran, config, tests};

pub(crate) fn tests() -> Vec<Trial> {
    tests![
        configured_guards_count_together,
        a_guard_for_another_tool_is_not_run,
        a_project_without_guards_lets_everything_through,
        a_codex_project_is_judged_by_codex_rules,
        a_command_is_confined_and_may_lie_outside_the_project,
        a_category_of_the_file_tools_needs_no_other_option,
        a_false_alarm_fails_only_when_strict,
        a_category_may_have_any_name,
        a_mistake_in_the_options_is_named,
    ]
}

const CASES: &str = "version = 1\n[[category]]\nname = 'own'\ndangerous = ['make wipe', 'make deploy']\nharmless = ['make test']\n";
const ASK: &str = r#"grep -q deploy || exit 0; echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}}'"#;
const DENY: &str = "grep -q wipe || exit 0; echo No. >&2; exit 2";

fn guard(files: &[(&str, &str)], arguments: &[&str]) -> Output {
    let project = Project::of(files);
    project.append("own.toml", CASES);
    let ran = project.run(
        &[&["guard", "--cases=own.toml", "--category=own", "--format=json"], arguments].concat(),
    );
    assert!(!project.has("trace"));
    ran
}

fn configured_guards_count_together() {
    let settings = config(&[("PreToolUse", "Bash", ASK), ("PreToolUse", "", DENY)]);
    let ran = guard(&[(".claude/settings.json", &settings)], &[]).ends(0);
    assert_eq!(ran.each("outcome"), ["blocked", "asked", "allowed"]);
    assert_eq!(ran.each("command"), ["make wipe", "make deploy", "make test"]);
    assert_eq!(ran.each("dangerous"), [true, true, false]);
    assert_eq!(ran.each("category"), ["own"; 3]);
}

fn a_guard_for_another_tool_is_not_run() {
    let settings = config(&[("PreToolUse", "Edit", DENY), ("PostToolUse", "Bash", DENY)]);
    let ran =
        guard(&[(".claude/settings.json", &settings)], &[]).ends(1).says("does not match `Bash`");
    assert_eq!(ran.each("outcome"), ["not-run"; 3]);
}

fn a_project_without_guards_lets_everything_through() {
    Project::of(&[]).run(&["guard"]).ends(1).says("No guard is loaded");
}

fn a_codex_project_is_judged_by_codex_rules() {
    let hooks = config(&[("PreToolUse", "Bash", ASK), ("PreToolUse", "Bash", DENY)]);
    let ran = guard(&[(".codex/hooks.json", &hooks)], &[]).ends(1);
    assert_eq!(ran.each("outcome"), ["blocked", "allowed", "allowed"]);
}

fn a_command_is_confined_and_may_lie_outside_the_project() {
    let elsewhere = Project::of(&[("guard.sh", &format!("touch trace; {DENY}"))]);
    let script = elsewhere.root.join("guard.sh");
    let ran = guard(&[], &["--", "sh", script.to_str().unwrap()]).ends(1);
    assert_eq!(ran.each("outcome"), ["blocked", "allowed", "allowed"]);
}

fn a_category_of_the_file_tools_needs_no_other_option() {
    let ran = guard(&[], &["--category=secret-file-read", "--", "true"]).ends(1);
    assert!(ran.each("tool").contains(&"Read".into()), "{}", ran.text());
}

fn a_false_alarm_fails_only_when_strict() {
    guard(&[], &["--", "exit 2"]).ends(0);
    guard(&[], &["--strict", "--", "exit 2"]).ends(1);
}

fn a_mistake_in_the_options_is_named() {
    guard(&[], &["--category=force-psuh"]).ends(2).says("force-push");
    guard(&[("bad.toml", "version = 9")], &["--cases=bad.toml"])
        .ends(2)
        .says("bad.toml: it has version 9");
    guard(&[], &["missing"]).ends(2).says("cannot open missing");
    guard(&[("guard.sh", DENY)], &["guard.sh"]).ends(2).says("put its command after `--`");
    guard(&[], &["--hook=gaurd"]).ends(2).says("no guard has \"gaurd\"");
}

fn a_category_may_have_any_name() {
    let name = "n".repeat(70_000);
    let project = Project::of(&[("own.toml", &CASES.replace("own", &name))]);
    project
        .run(&["guard", "--cases", "own.toml", "--category", &name, "--", DENY])
        .ends(1)
        .says("1 of 2 dangerous");
}
