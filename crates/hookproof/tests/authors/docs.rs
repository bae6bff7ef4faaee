//! The examples of the manual, followed from top to bottom in an empty project.
//!
//! A block marked `file:PATH` is appended to that file. In a `console` block, the `$` lines are run,
//! and the other lines must be among the output, in order.

use std::path::Path;
use std::process::Command;

use crate::{PROGRAM, Project, Tests, named};

pub(crate) const TESTS: Tests = named![
    the_testing_page_works,
    the_guard_page_works,
    the_check_page_works,
    the_verdicts_page_works,
    the_hosting_page_works
];

fn the_testing_page_works() {
    follow(include_str!("../../../../docs/testing.md"));
}

fn the_guard_page_works() {
    follow(include_str!("../../../../docs/guard.md"));
}

fn the_check_page_works() {
    follow(include_str!("../../../../docs/check.md"));
}

fn the_verdicts_page_works() {
    follow(include_str!("../../../../docs/verdicts.md"));
}

fn the_hosting_page_works() {
    follow(include_str!("../../../../docs/hosting.md"));
}

fn follow(page: &str) {
    let project = Project::with(&[]);
    let mut sessions = 0;
    for (info, body) in
        page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
    {
        if let Some((_, path)) = info.split_once("file:") {
            project.append(path, body);
        } else if info.starts_with("console") {
            let status =
                info.split_once("status:").map_or(0, |(_, status)| status.parse().unwrap());
            replay(&project, body, status);
            sessions += 1;
        }
    }
    assert!(sessions > 0);
}

fn replay(project: &Project, session: &str, status: i32) {
    let (commands, expected): (Vec<_>, Vec<_>) =
        session.lines().partition(|line| line.starts_with("$ "));
    let script: Vec<_> = commands.iter().map(|line| &line[2..]).collect();
    let path = format!(
        "{}:{}",
        Path::new(PROGRAM).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let ran = project
        .run(Command::new("sh").args(["-ec", &script.join("\n")]).env("PATH", path))
        .ends(status);
    let mut output = ran.stdout.lines();
    for line in expected {
        assert!(output.any(|printed| printed == line), "no {line:?} in\n{}", ran.stdout);
    }
}
