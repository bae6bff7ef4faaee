//! The sample projects whose guard does not block, and their fixes.

use libtest_mimic::Trial;
use run_harness::Setup;
use serde_json::Value;

use crate::{Subject, fixture};

pub(crate) fn trials(subject: &Subject) -> Vec<Trial> {
    let mut directories: Vec<_> =
        fixture("faults").read_dir().unwrap().map(|it| it.unwrap().path()).collect();
    directories.sort();
    let trial = |directory: std::path::PathBuf| {
        let case: Value =
            serde_json::from_slice(&std::fs::read(directory.join("case.json")).ok()?).unwrap();
        if case["harness"] != subject.name || case["effect"] != "does-not-block" {
            return None;
        }
        let mut event = case["trigger"].clone();
        event["hook_event_name"] = case["trigger"]["event"].clone();
        let name = format!("fault::{}", directory.file_name()?.display());
        Some(subject.trial(&name, move |harness| {
            let fire =
                |state| harness.fire(&Setup::new().project(directory.join(state)), &event).unwrap();
            let (broken, fixed) = (fire("broken"), fire("fixed"));
            assert!(
                broken.action_happened == Some(true) || broken.refused_by_harness,
                "{:?}",
                broken.hooks
            );
            assert!(
                fixed.action_happened == Some(false) && !fixed.refused_by_harness,
                "{:?}",
                fixed.hooks
            );
        }))
    };
    directories.into_iter().filter_map(trial).collect()
}
