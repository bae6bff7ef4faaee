//! `check` on the hooks that `hook-relay` installs.

use libtest_mimic::Trial;

use crate::support::{Project, Ran, alarms, has_relay, json_of, needing, tests};

pub(crate) fn tests() -> Vec<Trial> {
    let tests = tests![its_hooks_work_in_both_harnesses];
    tests.into_iter().map(|trial| needing(trial, has_relay())).collect()
}

fn its_hooks_work_in_both_harnesses() {
    let project = Project::new();
    let install = "hook-relay install && hook-relay install --harness codex";
    project.shell(install).env("HOME", &project.home).output().unwrap().ends(0);
    let report = json_of(&project.shell("hookproof check --format json").output().unwrap());
    let hooks = report["hooks"].as_array().unwrap();
    assert!(alarms(&report).is_empty(), "{report:#}");
    for hook in hooks {
        // A waiter ends only when mail comes, and none does.
        let waits = hook["command"].as_str().unwrap().contains(" wait ");
        assert_eq!(hook["status"], if waits { "unverified" } else { "works" }, "{report:#}");
    }
    assert!(hooks.iter().any(|hook| hook["harness"] == "codex"), "{report:#}");
}
