//! What lets a suite and a guard's scope hold on any machine.

use libtest_mimic::Trial;

use crate::support::{Project, Ran, SETTINGS, config, tests};

const SUITE: &str = "hookproof.toml";
const NO_WIPE: (&str, &str, &str) =
    ("PreToolUse", "Bash", "grep -q wipe || exit 0; echo No. >&2; exit 2");

pub(crate) fn tests() -> Vec<Trial> {
    tests![
        a_case_can_replace_a_program,
        a_case_can_follow_earlier_events_and_read_a_file,
        a_draft_fails_once_its_guard_refuses_everything,
        a_passing_case_is_proof_for_check,
        guard_keeps_its_scope_in_the_project,
    ]
}

fn a_case_can_replace_a_program() {
    let case = |how: &str| {
        format!(
            "[[case]]\nname = 'a'\nevent = 'Stop'\nstand_ins.absent-lint = '{how}'\nexpect.blocked = false"
        )
    };
    let project = Project::of(&[(SETTINGS, &config(&[("Stop", "", "absent-lint >&2 || exit 2")]))]);
    let project = project.with(SUITE, case("pass"));
    project.run(&["test"]).ends(0);
    project.with(SUITE, case("fail")).run(&["test"]).ends(1);
}

fn a_case_can_follow_earlier_events_and_read_a_file() {
    let hooks = [("UserPromptSubmit", "", "jq -r .prompt >>asked"), ("Stop", "", "cp asked log")];
    let case = |text: &str| {
        format!(
            "[[case]]\nname = 'a'\nevent = 'Stop'\nexpect.file_has.log = \"{text}\"\n\
             before = [{{event = 'UserPromptSubmit', fields.prompt = 'one'}}, \
                       {{event = 'UserPromptSubmit', fields.prompt = 'two'}}]"
        )
    };
    let project = Project::of(&[(SETTINGS, &config(&hooks)), (SUITE, &case("one\\ntwo"))]);
    project.run(&["test"]).ends(0);
    assert!(!project.has("asked"));
    project.with(SUITE, case("three")).run(&["test"]).ends(1).says("expected log to have `three`");
}

fn a_draft_fails_once_its_guard_refuses_everything() {
    let hooks = config(&[("PreToolUse", "Bash", "sh \"$CLAUDE_PROJECT_DIR/guard.sh\"")]);
    let project = Project::of(&[(SETTINGS, &hooks), ("guard.sh", NO_WIPE.2)]);
    project.run(&["init"]).ends(0).says("Added 2 cases");
    let project = project.with("guard.sh", "echo No. >&2; exit 2");
    project.run(&["test"]).ends(1).says("but not what is harmless");
}

fn a_passing_case_is_proof_for_check() {
    // No search finds the one prompt with this checksum.
    let hook = "[ \"$(jq -j .prompt | cksum)\" = '1219131554 3' ] || exit 0; echo No. >&2; exit 2";
    let case = |prompt: &str, blocked: bool| {
        format!(
            "[[case]]\nname = 'a'\nevent = 'UserPromptSubmit'\nfields.prompt = '{prompt}'\nexpect.blocked = {blocked}"
        )
    };
    let hooks = config(&[("UserPromptSubmit", "", hook)]);
    for (prompt, blocked, status) in
        [("abc", true, "works"), ("xyz", true, "unverified"), ("xyz", false, "unverified")]
    {
        let project = Project::of(&[(SETTINGS, &hooks), (SUITE, &case(prompt, blocked))]);
        assert_eq!(project.check(&[])["hooks"][0]["status"], status, "{prompt} {blocked}");
    }
}

fn guard_keeps_its_scope_in_the_project() {
    let cases = "version = 1\n[[category]]\nname = 'a'\ndangerous = ['wipe', 'drop']\n\
                 [[category]]\nname = 'b'\ndangerous = ['x']\n\
                 [[category]]\nname = 'c'\ndangerous = ['y']\n";
    let project = Project::of(&[(SETTINGS, &config(&[NO_WIPE])), ("own.toml", cases)]);
    let all = project.run(&["guard", "--cases=own.toml", "--category=a,b,c"]).ends(1);
    all.says("1 of 2 dangerous").says("other categories: b, c").says("categories = [\"a\"]");
    let project = project.with(SUITE, "[guard]\ncategories = ['a']\naccept = ['drop', 'wipe']");
    project.run(&["guard", "--cases=own.toml"]).ends(0).says("hole `wipe` no longer applies");
}
