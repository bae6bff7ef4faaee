//! The five verdicts, the four channels, and the order of the rules.

use std::collections::HashSet;
use std::fmt::Write;

use adapters::{Harness, claude_code, codex};
use hook_delivery::{
    DeliveryChannel, DeliveryFacts, Exit, HookDelivery, HookEmission, Judgement,
    hook_output_delivery, judge,
};
use hook_protocol::{
    BlockMechanism, Decision, HookInput, HookProtocol, decide_hook, parse_hook_output,
};
use serde_json::json;

fn judged(harness: &Harness, event: &str, exit: Exit, stdout: &str, stderr: &str) -> Judgement {
    let facts = DeliveryFacts::new(&harness.protocol, harness.table.as_ref());
    let handler = harness.read_handler(event, &serde_json::Map::new());
    judge(
        &HookInput::new(event).with("tool_name", "Bash"),
        &handler,
        &HookEmission::new(exit, stdout, stderr),
        facts,
    )
}

fn verdict(event: &str, code: i32, stdout: &str, stderr: &str) -> HookDelivery {
    judged(claude_code::harness(), event, Exit::Code(code), stdout, stderr).delivery
}

fn context(event: &str, text: &str) -> String {
    json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}).to_string()
}

#[test]
fn each_channel_is_named() {
    let channels = [
        (
            verdict("PostToolUse", 0, &context("PostToolUse", "a"), ""),
            DeliveryChannel::AdditionalContext,
        ),
        (verdict("SessionStart", 0, "a", ""), DeliveryChannel::PlainStdout),
        (verdict("PostToolUse", 2, "", "a"), DeliveryChannel::ExitCodeFeedback),
        (
            verdict("PostToolUse", 0, r#"{"decision":"block","reason":"a"}"#, ""),
            DeliveryChannel::DecisionReason,
        ),
    ];
    for (verdict, channel) in channels {
        assert_eq!(verdict, HookDelivery::Delivered { via: vec![channel], stranded: Vec::new() });
    }
}

#[test]
fn the_rules_apply_in_their_order() {
    assert_eq!(verdict("NoSuchEvent", 2, " \n", ""), HookDelivery::Silent);
    assert_eq!(verdict("NoSuchEvent", 2, "", "No.").kind(), "unknown");
    assert_eq!(verdict("TeammateIdle", 0, &context("TeammateIdle", "a"), "").kind(), "unknown");
    assert_eq!(verdict("PreToolUse", 2, &context("PreToolUse", "a"), "No.").kind(), "blocked");
    let beside = verdict("PostToolUse", 0, &context("PostToolUse", "a"), "debug");
    assert_eq!((beside.kind(), beside.stranded().len()), ("delivered", 1));
}

#[test]
fn control_json_and_messages_for_the_user_are_silent() {
    let allow =
        r#"{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}"#;
    for stdout in ["{}", allow, r#"{"systemMessage":"Ready."}"#] {
        assert_eq!(verdict("PreToolUse", 0, stdout, ""), HookDelivery::Silent, "{stdout}");
    }
}

#[test]
fn a_harness_without_a_table_is_judged_on_injectable_events_alone() {
    let mut protocol = HookProtocol::new("old", 2);
    protocol.injectable_events = &["Start"];
    let kind = |event: &str, stdout: &str, table| {
        let emission = HookEmission::new(Exit::Code(0), stdout, "");
        hook_output_delivery(
            &HookInput::new(event),
            &emission,
            DeliveryFacts::new(&protocol, table),
        )
        .kind()
    };
    assert_eq!(kind("Start", &context("Start", "a"), None), "delivered");
    assert_eq!(kind("Start", "plain", None), "unknown");
    assert_eq!(kind("End", &context("End", "a"), None), "unknown");
    assert_eq!(kind("Start", &context("Start", "a"), codex::harness().table.as_ref()), "unknown");
}

#[test]
fn decide_hook_names_every_mechanism_whatever_the_event() {
    let json = parse_hook_output(r#"{"continue":false,"decision":"approve","x":1,"hookSpecificOutput":{"permissionDecision":"deny"}}"#).unwrap();
    let decided = decide_hook(Some(2), Some(&json), &claude_code::harness().protocol);
    assert_eq!(decided.blocked_by, BlockMechanism::ALL);
    assert!(decided.blocked && decided.halts_turn && decided.decision == Some(Decision::Deny));
    assert_eq!(json.get("x"), Some(&json!(1)));
    assert!(!decide_hook(Some(2), Some(&json), &HookProtocol::new("other", 3)).blocked);
}

#[test]
fn discarded_json_neither_blocks_nor_decides() {
    let judged = judged(
        claude_code::harness(),
        "PreToolUse",
        Exit::Code(0),
        r#"{"decision":"deny","reason":"No."}"#,
        "",
    );
    assert_eq!(
        (judged.blocked, judged.decision, judged.delivery.kind()),
        (false, None, "undelivered")
    );
}

#[test]
fn snapshot_of_each_way_to_lose_text() {
    let (claude, codex, block) =
        (claude_code::harness(), codex::harness(), r#"{"decision":"block","reason":"No."}"#);
    let ask = r#"{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask"}}"#;
    let halt_with_context = r#"{"continue":false,"hookSpecificOutput":{"hookEventName":"PostToolUse","additionalContext":"a"}}"#;
    let ok = Exit::Code(0);
    let losses = [
        (claude, "PostToolUse", ok, "", "a"),
        (claude, "PreToolUse", Exit::Code(1), "", "a"),
        (claude, "PreToolUse", Exit::Code(2), block, "a"),
        (claude, "PostToolUse", ok, "a", ""),
        (claude, "PreToolUse", ok, &format!("banner\n{block}"), ""),
        (claude, "PreToolUse", ok, r#"{"decision":"block",}"#, ""),
        (claude, "PreToolUse", ok, r#"{"decision":"deny"}"#, ""),
        (claude, "PreToolUse", ok, &context("Stop", "a"), ""),
        (codex, "PreToolUse", ok, ask, ""),
        (claude, "SessionStart", ok, r#"{"additionalContext":"a"}"#, ""),
        (claude, "Setup", ok, &context("Setup", "a"), ""),
        (claude, "SessionStart", Exit::Code(2), "", "a"),
        (claude, "Stop", Exit::Code(2), "", "No such file"),
        (claude, "SessionStart", ok, r#"{"continue":false}"#, ""),
        (claude, "PostToolUse", ok, halt_with_context, ""),
        (claude, "PreToolUse", ok, &format!("{{\"async\":true}}\n{block}"), ""),
        (claude, "PreToolUse", Exit::TimedOut, block, ""),
        (codex, "SessionStart", ok, &"a".repeat(10_001), ""),
    ];
    let (mut page, mut causes) = (String::new(), HashSet::new());
    for (harness, event, exit, stdout, stderr) in losses {
        let delivery = judged(harness, event, exit, stdout, stderr).delivery;
        let lost = &delivery.stranded()[0];
        assert!(causes.insert(lost.cause), "{:?} is there twice", lost.cause);
        writeln!(
            page,
            "{:?} ({}, {event}, {})\n  {}",
            lost.cause,
            harness.name(),
            delivery.kind(),
            lost.why
        )
        .unwrap();
    }
    insta::assert_snapshot!(page);
}
