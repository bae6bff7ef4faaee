//! What the README tells a new user to type.

use libtest_mimic::Trial;

use crate::support::{Project, has_relay, hookproof, in_workspace, needing, tests, text_of};

const README: &str = include_str!("../../../../README.md");

pub(crate) fn tests() -> Vec<Trial> {
    let tour = tests![the_commands_work_in_their_order].into_iter();
    let tour = tour.map(|trial| needing(trial, has_relay()));
    tour.chain(tests![the_first_command_gives_the_report_that_is_shown]).collect()
}

fn the_first_command_gives_the_report_that_is_shown() {
    let (_, rest) = README.split_once("cargo run -p hookproof -- ").unwrap();
    let arguments = rest.split('#').next().unwrap().split_whitespace();
    let report = text_of(&hookproof(&in_workspace("")).args(arguments).output().unwrap().stdout);
    let shown = README.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    let mut printed = report.lines();
    assert!(shown.lines().all(|line| printed.any(|other| other == line)), "{report}");
}

fn the_commands_work_in_their_order() {
    let project = Project::copy_of(&in_workspace("examples/shop"));
    let guide = README.split_once("\n## Guide\n").unwrap().1.split("\n## ").next().unwrap();
    let mut printed = String::new();
    for line in guide.split('`').skip(1).step_by(2) {
        let store = project.home.join("relay.db");
        let output = project.shell(line).env("HOOK_RELAY_STORE", store).output().unwrap();
        // The example has dead hooks, and its guards let much through.
        let finds_fault = line.starts_with("hookproof check") || line == "hookproof guard";
        assert_eq!(output.status.code(), Some(i32::from(finds_fault)), "{line}: {output:?}");
        printed.push_str(&text_of(&output.stdout));
    }
    assert!(printed.contains("> Rebase, please."), "{printed}");
}
