//! `hookproof test --live`.

use libtest_mimic::Trial;

use crate::suite::cases;
use crate::support::{Project, Ran, config, live_test};

pub(crate) fn tests() -> Vec<Trial> {
    let of = |harness| {
        [
            live_test(harness, "suite_live::agrees", the_real_harness_agrees_with_the_tables),
            live_test(harness, "suite_live::skips", what_it_cannot_show_is_skipped),
        ]
    };
    // These two have the same events and tools. The others get a case through a list of harnesses.
    let (alike, others): (Vec<_>, Vec<_>) =
        run_harness::Harness::names().partition(|name| ["claude-code", "codex"].contains(name));
    let listed = others.into_iter().map(|it| live_test(it, "suite_live::listed", a_case_travels));
    alike.into_iter().flat_map(of).chain(listed).collect()
}

fn a_case_travels(harness: &str) {
    let deploy = "event = 'PreToolUse'\ninput.command = 'make deploy'\nexpect.blocked = true";
    let own = cases(&[
        &format!("{deploy}\ncommand = 'echo No. >&2; exit 2'"),
        &format!("{deploy}\ncommand = 'true'"),
    ]);
    let suite = format!("harness = ['claude-code', '{harness}']\n{own}");
    let project = Project::of(&[("hookproof.toml", &suite)]);
    let ran = project.run(&["test", "--format=json", "--live", "--harness", harness]).ends(1);
    assert_eq!(ran.each("status"), ["passed", "failed"], "{}", ran.text());
}

fn project(harness: &str, own: &[&str]) -> Project {
    let hooks = config(&[(
        "PreToolUse",
        "Bash",
        "grep -q deploy || exit 0; echo Not on Fridays. >&2; exit 2",
    )]);
    let suite = format!("harness = '{harness}'\n{}", cases(own));
    Project::of(&[
        (".claude/settings.json", &hooks),
        (".codex/hooks.json", &hooks),
        ("hookproof.toml", &suite),
    ])
}

fn the_real_harness_agrees_with_the_tables(harness: &str) {
    let deploy = "event = 'PreToolUse'\ninput.command = 'make deploy'";
    let write = "event = 'PostToolUse'\ntool = 'Write'\ninput = {file_path = 'a.md', content = 'text'}\nabsolute_only = true\nexpect.delivery = 'delivered'";
    let project = project(
        harness,
        &[
            &format!("{deploy}\nexpect = {{blocked = true, model_gets = 'Not on Fridays'}}"),
            &format!("{deploy}\ncommand = 'true'\nexpect.blocked = false"),
            &format!("{deploy}\ncommand = 'true'\nmatcher = 'Edit'\nexpect.blocked = false"),
            &format!(
                "{write}\ncommand = 'echo 2 problems in $(cat a.md) >&2; exit 2'\nexpect.model_gets = 'problems in text'"
            ),
            &format!("{write}\ncommand = 'echo 2 problems >&2'"),
        ],
    );
    for arguments in [&["test", "--format=json"][..], &["test", "--format=json", "--live"]] {
        let ran = project.run(arguments).ends(1);
        assert_eq!(
            ran.each("status"),
            ["passed", "passed", "failed", "passed", "failed"],
            "{}",
            ran.text()
        );
    }
}

fn what_it_cannot_show_is_skipped(harness: &str) {
    let project = project(
        harness,
        &[
            "event = 'SessionStart'\ncommand = 'true'\nfields.source = 'teleport'\nexpect.ran = true",
            "event = 'Stop'\ncommand = 'true'\nexpect.writes = []",
        ],
    );
    let ran =
        project.run(&["test", "--live", "--format=json"]).ends(2).says("every case was skipped");
    assert_eq!(ran.each("status"), ["skipped"; 2]);
}
