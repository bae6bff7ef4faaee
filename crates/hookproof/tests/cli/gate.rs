//! `--deny`, baselines and `--hook`.

use libtest_mimic::Trial;
use serde_json::Value;

use crate::support::{Project, Ran, SETTINGS, config, json_of, rules, settings, tests, text_of};

const LOST: &str = "echo 'You must use tabs.' >&2";
const MISSING: &str = "\"$CLAUDE_PROJECT_DIR\"/gone.sh";

pub(crate) fn tests() -> Vec<Trial> {
    tests![
        deny_fails_what_would_pass,
        a_baseline_holds_when_lines_move_and_lets_no_new_finding_by,
        a_bad_baseline_is_refused_and_kept,
        an_ignore_that_no_longer_applies_gets_a_note,
        hook_checks_only_the_hooks_with_its_text,
    ]
}

fn deny_fails_what_would_pass() {
    let idle = Project::new().with(SETTINGS, settings("SessionStart", "no-such-program"));
    idle.run(&["check", "--deny", "warnings"]).ends(0);
    idle.run(&["check", "--deny", "unverified"]).ends(1).says("refuses 1 unverified hook");
    idle.run(&["check", "--write-baseline", "b.json"]).ends(0);
    idle.run(&["check", "--deny", "unverified", "--baseline", "b.json"]).ends(0);

    let unquoted = Project::new()
        .with(SETTINGS, settings("SessionStart", "$CLAUDE_PROJECT_DIR/hi.sh"))
        .with("hi.sh", "#!/bin/sh\necho 'Use tabs.'\n");
    unquoted.run(&["check"]).ends(0);
    unquoted.run(&["check", "--deny", "warnings"]).ends(1).says("refuses 1 warning");
}

fn fingerprint(project: &Project) -> Value {
    let sarif = json_of(&project.run(&["check", "--format", "sarif"]));
    sarif["runs"][0]["results"][0]["partialFingerprints"]["hookproof/v1"].clone()
}

fn a_baseline_holds_when_lines_move_and_lets_no_new_finding_by() {
    let gate = ["check", "--baseline", "b.json"];
    let project = Project::new().with(SETTINGS, settings("SessionStart", MISSING));
    project.run(&["check", "--write-baseline", "b.json"]).ends(0);
    let before = fingerprint(&project);
    assert!(project.read("b.json").contains(before.as_str().unwrap()));
    assert!(!project.read("b.json").contains("gone.sh"));

    let project = project.with(SETTINGS, config(&[("SessionStart", "", MISSING)]));
    assert_eq!(fingerprint(&project), before);
    project.run(&gate).ends(0).says("1 broken");

    let both = config(&[("SessionStart", "", MISSING), ("SessionEnd", "", MISSING)]);
    let project = project.with(SETTINGS, both);
    project.run(&gate).ends(1).says("1 error, 0 warnings, 1 ignored");

    let project = project.with(SETTINGS, settings("SessionStart", "echo 'Use tabs.'"));
    project.run(&gate).ends(0).says("script-missing in .claude/settings.json no longer applies");
}

fn a_bad_baseline_is_refused_and_kept() {
    let project = Project::of(&[("notes.md", "Mine.\n"), ("new.json", r#"{"version": 2}"#)]);
    project.run(&["check", "--baseline", "absent.json"]).ends(2).says("absent.json");
    project.run(&["check", "--baseline", "new.json"]).ends(2).says("needs a newer hookproof");
    project.run(&["check", "--write-baseline", "notes.md"]).ends(2).says("only a baseline");
    assert_eq!(project.read("notes.md"), "Mine.\n");
}

fn an_ignore_that_no_longer_applies_gets_a_note() {
    let ignores = "[[ignore]]\nrule = 'script-missing'\nreason = 'Known.'\n\
                   [[ignore]]\nrule = 'stop-loop'\nreason = 'Cured.'\n";
    let project = Project::new().with(SETTINGS, settings("SessionStart", MISSING));
    let output = project.with("hookproof.toml", ignores).run(&["check"]).ends(0);
    let note = "note: [[ignore]] number 2 of hookproof.toml no longer applies\n";
    assert_eq!(text_of(&output.stderr), note);
}

fn hook_checks_only_the_hooks_with_its_text() {
    let hooks = config(&[("SessionStart", "", LOST), ("SessionStart", "", MISSING)]);
    let project = Project::new().with(SETTINGS, hooks).with(".claude/settings.local.json", "{,");
    let report = project.check(&["--hook", "gone.sh", "--no-cache"]);
    assert_eq!(report["hooks"].as_array().unwrap().len(), 1);
    assert_eq!(rules(&report), ["script-missing"]);
    project.run(&["check", "--hook", "typo"]).ends(2).says("no hook has `typo`");
}
