//! The examples of the manual. [`manual`] says how a page marks them.

use std::fs;

use hookproof_tests::manual;
use libtest_mimic::Trial;

use crate::support::{PROGRAM, in_workspace, live_test, test};

const PAGES: [&str; 9] = [
    "check",
    "confinement",
    "everyday",
    "guard",
    "hosting",
    "install",
    "porting",
    "testing",
    "verdicts",
];

pub(crate) fn tests() -> Vec<Trial> {
    let pages = PAGES.map(|page| test(&format!("docs::{page}"), || follow(page)));
    pages.into_iter().chain([live_test("codex", "docs::live", |_| follow("live"))]).collect()
}

fn follow(page: &str) {
    let text = fs::read_to_string(in_workspace(&format!("docs/{page}.md"))).unwrap();
    manual::follow(&text, PROGRAM, |_, _| ());
}
