//! `hookproof doctor`.

use std::ffi::OsStr;
use std::process::{Command, Output};

use hookproof::doctor;
use libtest_mimic::Trial;
use run_harness::Harness;
use serde_json::Value;

use crate::support::{PROGRAM, live_test, tests};

pub(crate) fn tests() -> Vec<Trial> {
    let mut tests = tests![
        a_missing_harness_is_named,
        a_harness_is_found_and_not_run,
        a_missing_rung_is_explained
    ];
    let agrees = |harness| live_test(harness, "doctor::agrees", agrees_with_its_table);
    tests.extend(Harness::names().map(agrees));
    tests.push(live_test("codex", "doctor::differs", differs_from_another_table));
    tests
}

/// Runs the command with `program` as the binary of every harness, so that the PATH plays no part.
fn doctor(program: impl AsRef<OsStr>, arguments: &[&str]) -> Output {
    let variables = Harness::names().map(|name| (Harness::variable(name).unwrap(), &program));
    let mut command = Command::new(PROGRAM);
    command.arg("doctor").args(arguments).envs(variables).output().unwrap()
}

fn a_missing_harness_is_named() {
    let listed = doctor("/nowhere/harness", &[]);
    assert_eq!(listed.status.code(), Some(0));
    assert!(String::from_utf8_lossy(&listed.stdout).contains("HOOKPROOF_CODEX"));

    let probed = doctor("/nowhere/harness", &["--live"]);
    assert_eq!(probed.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&probed.stderr).contains("/nowhere/harness"));
}

fn a_harness_is_found_and_not_run() {
    let report: Value =
        serde_json::from_slice(&doctor("false", &["--format=json"]).stdout).unwrap();
    let harness = &report["harnesses"][0];
    assert!(harness["program"].is_string());
    assert_eq!((&harness["version"], &harness["problem"]), (&Value::Null, &Value::Null));
}

fn a_missing_rung_is_explained() {
    let mut command = Command::new(PROGRAM);
    let output = command.arg("doctor").env("HOOKPROOF_CONFINEMENT", "none").output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains(r#"HOOKPROOF_CONFINEMENT is "none"; unset it"#), "{report}");
    assert!(report.contains("no backend works"), "{report}");
}

fn agrees_with_its_table(harness: &str) {
    let binary = Harness::locate(harness).unwrap();
    let output = doctor(binary.program(), &["--live", "--format=json", "--harness", binary.name()]);
    assert_eq!(output.status.code(), Some(0), "{output:?}");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let harness = &report["harnesses"][0];
    assert_eq!(harness["version"], harness["table_version"]);
    assert_eq!(harness["probes"].as_array().unwrap().len(), doctor::probes().len());
}

/// Codex ignores `if`, which is the last probe. Claude Code's table says that it does not.
fn differs_from_another_table(harness: &str) {
    let codex = &Harness::locate(harness).unwrap();
    let condition = doctor::probes().pop().unwrap();
    let finding = doctor::probe(codex, adapters::claude_code::harness(), &condition).unwrap();
    let differences: Vec<_> = finding.differences.iter().map(ToString::to_string).collect();
    let expected = [
        "ran is [true], and the table says [false]",
        "action_happened is false, and the table says true",
    ];
    assert_eq!(differences, expected);
}
