//! `hookproof init`.

use libtest_mimic::Trial;

use crate::support::{Project, Ran, SETTINGS, config, tests};

pub(crate) fn tests() -> Vec<Trial> {
    tests![
        the_draft_passes_and_fails_once_a_hook_breaks,
        an_existing_file_is_kept_and_gets_no_case_twice,
        a_suite_that_more_cases_would_break_is_left_alone,
        a_hook_that_waits_for_another_gets_no_case,
        nothing_is_written_without_a_working_hook,
        no_line_of_the_projects_files_is_copied,
        a_case_keeps_only_the_line_that_its_hook_minds,
        a_case_keeps_its_lines_if_no_one_is_enough,
    ]
}

const GREETER: (&str, &str, &str) =
    ("SessionStart", "", "echo \"Run the tests first, it is $(date +%N)\"");

fn the_draft_passes_and_fails_once_a_hook_breaks() {
    let settings = config(&[
        GREETER,
        ("PreToolUse", "Write", r#"sh "$CLAUDE_PROJECT_DIR/protect.sh""#),
        ("Stop", "", r#"date >> "$CLAUDE_PROJECT_DIR/stops-$(date +%s%N).log""#),
    ]);
    let protect = ". \"$CLAUDE_PROJECT_DIR/off.sh\"\ngrep -q '/\\.env\"' || exit 0\necho 'Leave .env alone.' >&2\nexit 2\n";
    let project = Project::of(&[
        (SETTINGS, &settings),
        ("protect.sh", protect),
        ("off.sh", ""),
        (".env", "A=decoy\n"),
    ]);
    project.run(&["init"]).ends(0).says("Added 4 cases");
    let suite = project.read("hookproof.toml");
    assert!(!suite.contains(project.root.to_str().unwrap()), "{suite}");
    assert!(suite.contains("Run the tests first") && suite.contains("stops-*.log"), "{suite}");
    project.run(&["test"]).ends(0);

    project.append("off.sh", "exit 0\n");
    project.run(&["test"]).ends(1).says("FAILED  protect.sh on PreToolUse");
}

fn an_existing_file_is_kept_and_gets_no_case_twice() {
    let own = "version = 1 # ours\n[[ignore]]\nhook = 'slow.sh'\nreason = 'It is slow.'";
    let project = Project::of(&[(SETTINGS, &config(&[GREETER])), ("hookproof.toml", own)]);
    project.run(&["init"]).ends(0);
    let once = project.read("hookproof.toml");
    assert!(once.starts_with(own), "{once}");
    project.run(&["init"]).ends(0).says("every hook has a case already");
    assert_eq!(project.read("hookproof.toml"), once);
    project.run(&["test"]).ends(0).says("1 passed");
    project.run(&["check"]).ends(0);
}

fn a_suite_that_more_cases_would_break_is_left_alone() {
    let own = "case = [{ name = 'a', event = 'Stop', command = 'true', expect.ran = true }]\n";
    let project = Project::of(&[(SETTINGS, &config(&[GREETER])), ("hookproof.toml", own)]);
    project.run(&["init"]).ends(2).says("--print");
    assert_eq!(project.read("hookproof.toml"), own);
}

fn no_line_of_the_projects_files_is_copied() {
    let linter = "grep -q 'keys\\.py' || exit 0; echo 'Check the keys.' >&2; exit 2";
    for file in [SETTINGS, ".codex/hooks.json"] {
        let hooks = config(&[("PostToolUse", "Write|Edit", linter)]);
        let project = Project::of(&[(file, &hooks), ("keys.py", "TOKEN = 'decoy'\n")]);
        let ran = project.run(&["init", "--print"]).ends(0).says("[[case]]");
        assert!(!ran.text().contains("decoy"), "{}", ran.text());
    }
}

fn a_case_keeps_only_the_line_that_its_hook_minds() {
    let linter = "grep -q 'debugger' || exit 0; echo 'Take it out.' >&2; exit 2";
    for file in [SETTINGS, ".codex/hooks.json"] {
        let project = Project::of(&[(file, &config(&[("PreToolUse", "Write|Edit", linter)]))]);
        project.run(&["init"]).ends(0).says("Added 2 cases");
        let suite = project.read("hookproof.toml");
        assert!(!suite.contains("password"), "{suite}");
        assert_eq!(suite.contains("*** End Patch"), file != SETTINGS, "{suite}");
        project.run(&["test"]).ends(0).says("it blocks");
    }
}

fn a_case_keeps_its_lines_if_no_one_is_enough() {
    let linter = "e=$(cat); for w in debugger FIXME; do echo \"$e\" | grep -q $w || exit 0; done; \
                  echo 'Tidy up.' >&2; exit 2";
    let project = Project::of(&[(SETTINGS, &config(&[("PreToolUse", "Write", linter)]))]);
    project.run(&["init"]).ends(0).says("Added 2 cases");
    project.run(&["test"]).ends(0).says("it blocks");
}

fn a_hook_that_waits_for_another_gets_no_case() {
    let settings = config(&[
        ("UserPromptSubmit", "", r#""/usr/bin/env" touch /tmp/asked"#),
        ("Stop", "", "rm /tmp/asked 2>/dev/null || exit 0; echo 'Sum it up.' >&2; exit 2"),
    ]);
    let project = Project::of(&[(SETTINGS, &settings)]);
    let ran = project.run(&["init", "--print"]).ends(0).says("write its case yourself");
    ran.says("name = \"env touch asked on UserPromptSubmit");
}

fn nothing_is_written_without_a_working_hook() {
    let project = Project::of(&[(SETTINGS, &config(&[("Stop", "", "./missing.sh")]))]);
    project.run(&["init"]).ends(0).says("no case for `./missing.sh`: it is broken");
    assert!(!project.has("hookproof.toml"));
}
