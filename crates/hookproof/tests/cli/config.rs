//! Config files as people really save them.

use std::os::unix::fs::symlink;
use std::process::Command;

use libtest_mimic::Trial;
use serde_json::json;

use crate::support::{Project, SETTINGS, config, events, rules, settings, tests, text_of};

const GREET: &str = "echo 'Write British English.'";
const BOM: &str = "\u{feff}";

pub(crate) fn tests() -> Vec<Trial> {
    tests![
        crlf_and_bom_are_judged_as_each_harness_does,
        what_strict_json_forbids_is_named_with_its_line,
        a_bad_guard_entry_costs_the_whole_file_and_any_other_only_itself,
        files_that_cannot_be_config_get_a_clear_answer,
        an_empty_command_is_a_fault_of_its_own,
        a_matcher_in_a_notation_that_the_harness_lacks_is_dead,
        a_matcher_that_means_its_odd_characters_is_left_alone,
        a_missing_project_is_an_error,
        a_path_inside_a_project_leads_to_its_root,
        an_ignore_needs_a_reason_and_a_real_rule,
    ]
}

fn crlf_and_bom_are_judged_as_each_harness_does() {
    let clean = settings("SessionStart", GREET);
    for (path, takes_bom) in
        [(SETTINGS, true), ("hooks/hooks.json", false), (".codex/hooks.json", false)]
    {
        let report = Project::new().with(path, clean.replace('\n', "\r\n")).check(&[]);
        assert_eq!(
            (&report["hooks"][0]["status"], &report["hooks"][0]["source"]["line"]),
            (&json!("works"), &json!(8)),
            "{path}"
        );

        let report = Project::new().with(path, format!("{BOM}{clean}")).check(&[]);
        assert_eq!(
            report["hooks"][0]["status"],
            if takes_bom { "works" } else { "broken" },
            "{path}"
        );
        assert!(takes_bom || report["findings"][0]["message"].as_str().unwrap().contains("BOM"));
    }
}

fn what_strict_json_forbids_is_named_with_its_line() {
    let clean = settings("SessionStart", GREET);
    let variants = [
        (clean.replacen("{\n", "{\n  // ours\n", 1), "a comment", 2),
        (clean.replace("English.'\"", "English.'\","), "a trailing comma", 8),
    ];
    for (text, cause, line) in variants {
        let project = Project::new().with(SETTINGS, text);
        let report = project.check(&[]);
        assert!(report["findings"][0]["message"].as_str().unwrap().contains(cause), "{report:#}");
        assert_eq!(report["findings"][0]["source"]["line"], line);
        assert_eq!(report["hooks"][0]["status"], "broken");
        assert_eq!(project.run(&["check"]).status.code(), Some(1));
    }
}

fn a_bad_guard_entry_costs_the_whole_file_and_any_other_only_itself() {
    for (event, neighbour) in [("PreToolUse", "broken"), ("PostToolUse", "works")] {
        let mut hooks = events("SessionStart", GREET);
        hooks[event] = json!([{"hooks": [{"type": "command", "command": "true", "timeout": "5"}]}]);
        let report = Project::new().with(SETTINGS, json!({"hooks": hooks}).to_string()).check(&[]);
        assert_eq!(rules(&report), ["bad-entry"]);
        assert_eq!(
            [&report["hooks"][0]["status"], &report["hooks"][1]["status"]],
            [neighbour, "broken"]
        );
    }
}

fn files_that_cannot_be_config_get_a_clear_answer() {
    let empty = || Project::new().with(".claude/keep", "");
    let (fifo, looped) = (empty(), empty());
    assert!(Command::new("mkfifo").arg(fifo.root.join(SETTINGS)).status().unwrap().success());
    symlink("settings.json", looped.root.join(SETTINGS)).unwrap();
    symlink("..", looped.root.join(".claude/skills")).unwrap();
    let utf16: Vec<u8> = format!("{BOM}{}", settings("Stop", "true"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let projects = [
        (fifo, "not an ordinary file"),
        (looped, "symbolic links"),
        (empty().with(SETTINGS, " ".repeat(5 << 20)), "4 MiB"),
        (empty().with(SETTINGS, "[".repeat(1 << 20)), "nested"),
        (empty().with(SETTINGS, utf16), "UTF-16"),
        (empty().with(".codex/config.toml", format!("a = {}", "[".repeat(1 << 20))), "TOML"),
        (empty().with("SKILL.md", format!("---\nhooks: {}\n---\n", "[".repeat(1 << 16))), "YAML"),
    ];
    for (project, cause) in projects {
        let report = project.check(&[]);
        assert_eq!(rules(&report), ["config-unparsable"], "{cause}");
        assert!(report["findings"][0]["message"].as_str().unwrap().contains(cause), "{report:#}");
    }
}

fn an_empty_command_is_a_fault_of_its_own() {
    let mut hooks = events("SessionStart", GREET);
    hooks["PreToolUse"] = events("PreToolUse", " ")["PreToolUse"].take();
    for path in [SETTINGS, ".codex/hooks.json"] {
        let report = Project::new().with(path, json!({"hooks": hooks}).to_string()).check(&[]);
        assert_eq!(rules(&report), ["bad-entry"]);
        assert_eq!(report["hooks"][0]["status"], "works");
    }
}

const GUARD: &str = "grep -q 'git push' || exit 0; echo 'Open a pull request.' >&2; exit 2";

fn a_matcher_in_a_notation_that_the_harness_lacks_is_dead() {
    let matchers = [
        ("Ｂａｓｈ", "U+FF22", "write \"Bash\""),
        ("“Bash”", "U+201C", "write \"Bash\""),
        ("'Bash'", "U+0027", "write \"Bash\""),
        ("<Bash>", "U+003C", "write \"Bash\""),
        ("Bash\u{200b}", "U+200B", "write \"Bash\""),
        ("Bash｜Write", "U+FF5C", "write \"Bash|Write\""),
        ("`mcp__git__.*`", "U+0060", "write \"mcp__git__.*\""),
        ("Bash+Write", "not split", "write \"Bash|Write\""),
        ("{Bash,Write}", "the matcher", "|"),
        ("Bash\\|Write", "not split", "write \"Bash|Write\""),
        ("All", "the name of a tool", "write \"*\""),
        ("!Bash", "cannot leave a name out", "use names such as"),
        ("终端", "matches no value", "a list of tool names"),
    ];
    for path in [SETTINGS, ".codex/hooks.json"] {
        for (matcher, cause, cure) in matchers {
            let report =
                Project::of(&[(path, &config(&[("PreToolUse", matcher, GUARD)]))]).check(&[]);
            let finding = &report["findings"][0];
            assert_eq!(report["hooks"][0]["status"], "broken", "{matcher} in {path}");
            assert!(finding["message"].as_str().unwrap().contains(cause), "{finding}");
            assert!(finding["fix"].as_str().unwrap().contains(cure), "{finding}");
        }
    }
}

fn a_matcher_that_means_its_odd_characters_is_left_alone() {
    for matcher in ["Bash(?<!x)", "mcp__[^'].*", "Bash|终端", "Bash+", "Bash{1}", "Bash\\b"] {
        let hooks = config(&[("PreToolUse", matcher, GUARD)]);
        let report = Project::of(&[(SETTINGS, &hooks)]).check(&[]);
        assert!(!rules(&report).contains(&"matcher-never-matches"), "{matcher}: {report}");
    }
}

fn a_missing_project_is_an_error() {
    let output = Project::new().run(&["check", "nowhere"]);
    assert_eq!(output.status.code(), Some(2));
    assert!(text_of(&output.stderr).contains("cannot open nowhere"));
}

fn a_path_inside_a_project_leads_to_its_root() {
    let project = Project::new().with(SETTINGS, settings("SessionStart", GREET));
    for (path, status) in [(SETTINGS, 2), (".claude", 0)] {
        let output = project.run(&["check", path]);
        assert_eq!(output.status.code(), Some(status));
        assert!(text_of(&output.stderr).contains(project.root.to_str().unwrap()), "{output:?}");
    }
}

fn an_ignore_needs_a_reason_and_a_real_rule() {
    let with = |toml: &str| {
        Project::new()
            .with(SETTINGS, settings("SessionStart", "./gone.sh"))
            .with("hookproof.toml", format!("version = 1\n[[ignore]]\n{toml}"))
    };
    let report = with("rule = 'script-missing'\nreason = 'It is generated.'").check(&[]);
    assert_eq!(
        (rules(&report).len(), &report["ignored"][0]["reason"]),
        (0, &json!("It is generated."))
    );
    let report = with("hook = 'gone.sh'\nreason = 'It is slow.'").check(&[]);
    assert_eq!(
        (&report["hooks"][0]["runs"], &report["hooks"][0]["status"]),
        (&json!(0), &json!("unverified"))
    );
    assert_eq!(
        rules(&with("hook = 'other.sh'\nreason = 'It is slow.'").check(&[])),
        ["script-missing"]
    );
    for (toml, complaint) in [
        ("rule = 'script-missing'", "reason"),
        ("rule = 'script-mising'\nreason = 'x'", "did you mean script-missing"),
        ("rule = 'script-missing'\nreason = 'x'\n[[Ignores]]", "did you mean `ignore`"),
    ] {
        let output = with(toml).run(&["check"]);
        assert!(
            output.status.code() == Some(2) && text_of(&output.stderr).contains(complaint),
            "{output:?}"
        );
    }
}
