//! The loaders, against projects that were started in the real harnesses.
//!
//! `cargo xtask record-loading` notes for each project whether its witness hook ran.

#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_macros,
    reason = "the ban on I/O is for the library"
)]

use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;

use crate::{CLAUDE, CODEX, Project};

const WITNESS: &str = "true witness";

#[derive(Deserialize)]
struct Case {
    id: String,
    files: BTreeMap<String, String>,
    ran: bool,
}

#[test]
fn the_loaders_agree_with_the_real_harnesses() {
    let [claude, codex] = [CLAUDE, CODEX].map(compare);
    let (missed, random) = (claude.0 + codex.0, claude.1 + codex.1);
    // A form cannot tie two keys together, so of random faults it may miss one in a hundred.
    assert!(random >= 200 && missed * 100 <= random, "{missed} of {random} are missed");
}

/// The numbers of the random cases that the loader misses, and of all. No other may differ.
fn compare(harness: &str) -> (usize, usize) {
    let path =
        format!("{}/../../tests/fixtures/loading/{harness}.jsonl", env!("CARGO_MANIFEST_DIR"));
    let text = fs::read_to_string(path).unwrap();
    let cases: Vec<Case> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let mut wrong = Vec::new();
    for case in &cases {
        let mut files = case.files.clone();
        // The harness is told that this is a plugin, where the loader looks for a manifest.
        if harness == CLAUDE && files.contains_key("plugin/hooks/hooks.json") {
            let manifest = "plugin/.claude-plugin/plugin.json".to_owned();
            files.entry(manifest).or_insert(r#"{"name": "plugin"}"#.to_owned());
        }
        let project = Project::of(files);
        let loads = project.loaded_commands(harness).iter().any(|it| it == WITNESS);
        if loads != case.ran && !names_a_feature_that_is_off(&project, harness) {
            println!("{harness} {}: ran is {}: {:?}", case.id, case.ran, case.files);
            wrong.push(case);
        }
    }
    let random = cases.iter().filter(|case| case.id.starts_with("random/")).count();
    println!("{harness}: {} of {} cases differ; {random} are random", wrong.len(), cases.len());

    assert!(wrong.iter().all(|case| case.id.starts_with("random/") && !case.ran));
    (wrong.len(), random)
}

fn names_a_feature_that_is_off(project: &Project, harness: &str) -> bool {
    let mut faults = project.load(harness).into_iter().flat_map(|file| file.faults);
    faults.any(|fault| {
        (cfg!(not(feature = "yaml")) && fault.message.contains("`yaml`"))
            || (cfg!(not(feature = "shell-parser")) && fault.message.contains("`shell-parser`"))
    })
}
