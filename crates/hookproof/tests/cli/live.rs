//! `check --live`, with the real harnesses that `HOOKPROOF_CLAUDE_CODE` and `HOOKPROOF_CODEX` name.

use hook_protocol::{Carries, EventCapability};
use hookproof::check::{CheckOptions, Live, check};
use libtest_mimic::Trial;

use crate::support::{
    Project, SETTINGS, alarms, can_drive, hookproof, needing, settings, test, tests, text_of,
};

pub(crate) fn tests() -> Vec<Trial> {
    let is_there = run_harness::Harness::names().all(can_drive);
    let broken =
        crate::samples::faults().into_iter().filter(|(_, path)| path.join("broken").is_dir());
    let confirmations = broken.map(|(name, path)| {
        test(&format!("live::confirms::{name}"), move || {
            let report = Project::copy_of(&path.join("broken")).check(&["--live"]);
            assert!(
                !alarms(&report).is_empty()
                    && alarms(&report).iter().all(|finding| finding["live"] == "confirmed"),
                "{report:#}"
            );
        })
    });
    let live = confirmations.chain(tests![a_finding_from_a_wrong_table_is_refuted]);
    live.map(|trial| needing(trial, is_there)).chain(tests![a_missing_binary_is_an_error]).collect()
}

fn a_finding_from_a_wrong_table_is_refuted() {
    let mut wrong = adapters::claude_code::harness().clone();
    let no_plain_text =
        EventCapability::new(Carries::Session).on_context(&[hook_protocol::Consequence::Tell]);
    wrong.table = wrong.table.map(|table| table.with_row("SessionStart", no_plain_text));
    let project = Project::new()
        .with(SETTINGS, settings("SessionStart", "echo 'Always write British English.'"));
    let report =
        check(&project.root, &CheckOptions::new().harness(Box::leak(Box::new(wrong))).live(true))
            .unwrap();
    assert_eq!(
        (report.findings[0].rule, report.findings[0].live),
        ("plain-stdout-ignored", Some(Live::Refuted))
    );
}

fn a_missing_binary_is_an_error() {
    let project = Project::new().with(SETTINGS, settings("Stop", "true"));
    let output = hookproof(&project.root)
        .env("HOOKPROOF_CLAUDE_CODE", "/no/such/claude")
        .args(["check", "--live"])
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(2) && text_of(&output.stderr).contains("/no/such/claude"),
        "{output:?}"
    );
}
