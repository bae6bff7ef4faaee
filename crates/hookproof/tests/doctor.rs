//! `hookproof doctor`, with the real harnesses that `HOOKPROOF_CLAUDE_CODE` and `HOOKPROOF_CODEX`
//! name. A test whose harness is not named is reported as ignored.

#[path = "authors/manual.rs"]
mod manual;

use std::ffi::OsStr;
use std::process::{Command, Output};

use hookproof::doctor;
use libtest_mimic::{Arguments, Trial};
use run_harness::Harness;
use run_script::Rung;
use serde_json::Value;

type LiveTest = fn(&Harness);

fn main() -> std::process::ExitCode {
    let trial = |name: &str, test: Box<dyn FnOnce() + Send>| {
        Trial::test(name, || {
            test();
            Ok(())
        })
    };
    let mut trials = vec![
        trial("a_missing_harness_is_named", Box::new(a_missing_harness_is_named)),
        trial("a_harness_is_found_and_not_run", Box::new(a_harness_is_found_and_not_run)),
        trial("a_missing_rung_is_explained", Box::new(a_missing_rung_is_explained)),
    ];
    let live: [(&str, &str, LiveTest); 4] = [
        ("claude-code", "agrees_with_its_table", agrees_with_its_table),
        ("codex", "agrees_with_its_table", agrees_with_its_table),
        ("codex", "differs_from_another_table", differs_from_another_table),
        ("codex", "the_live_page_works", the_live_page_works),
    ];
    for (harness, name, test) in live {
        let confined = run_script::confinement_support().rung == Some(Rung::Namespaces);
        let program = std::env::var_os(Harness::variable(harness).unwrap()).filter(|_| confined);
        let ignored = program.is_none();
        let run = move || test(&Harness::at(harness, program.unwrap()).unwrap());
        trials.push(trial(&format!("{harness}::{name}"), Box::new(run)).with_ignored_flag(ignored));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// Runs the command with `program` as the binary of every harness, so that the PATH plays no part.
fn doctor(program: impl AsRef<OsStr>, arguments: &[&str]) -> Output {
    let variables = Harness::names().map(|name| (Harness::variable(name).unwrap(), &program));
    let mut command = Command::new(env!("CARGO_BIN_EXE_hookproof"));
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
    let mut command = Command::new(env!("CARGO_BIN_EXE_hookproof"));
    let output = command.arg("doctor").env("HOOKPROOF_CONFINEMENT", "none").output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains(r#"HOOKPROOF_CONFINEMENT is "none"; unset it"#), "{report}");
    assert!(report.contains("no rung works"), "{report}");
}

fn agrees_with_its_table(binary: &Harness) {
    let output = doctor(binary.program(), &["--live", "--format=json", "--harness", binary.name()]);
    assert_eq!(output.status.code(), Some(0), "{output:?}");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let harness = &report["harnesses"][0];
    assert_eq!(harness["version"], harness["table_version"]);
    assert_eq!(harness["probes"].as_array().unwrap().len(), doctor::probes().len());
}

/// Codex ignores `if`, which is the last probe. Claude Code's table says that it does not.
fn differs_from_another_table(codex: &Harness) {
    let condition = doctor::probes().pop().unwrap();
    let finding = doctor::probe(codex, adapters::claude_code::harness(), &condition).unwrap();
    let differences: Vec<_> = finding.differences.iter().map(ToString::to_string).collect();
    assert_eq!(differences, ["ran is [true], and the table says [false]"]);
}

fn the_live_page_works(codex: &Harness) {
    let page = include_str!("../../../docs/live.md");
    manual::follow(page, env!("CARGO_BIN_EXE_hookproof"), |shell, _| {
        shell.env("HOOKPROOF_CODEX", codex.program());
    });
}
