//! A made-up harness, described from outside the crates with nothing but their public items.

use adapters::Harness;
use adapters::vocabulary::{Role, ToolKind};
use hook_protocol::Consequence::{EndTurn, Tell, Veto};
use hook_protocol::{
    BlockMechanism, CapabilityTable, Carries, EventCapability, Gate, HookInput, HookProtocol,
};
use hookproof::check::{CheckOptions, Status, check};
use hookproof::predict::predict;
use run_hook::{HookOptions, run_hook};
use serde_json::json;

const PAYLOAD: &str =
    r#"{"moment":"before-call","cwd":"/project","tool_name":"run","tool_input":{"command":"ls"}}"#;

fn orrery() -> Harness {
    let mut protocol =
        HookProtocol::new("orrery", 9).denying_with(&["veto"]).halting_with("proceed");
    protocol.event_field = "moment";
    let before = EventCapability::new(Carries::Tool)
        .matching("tool_name")
        .gating(Gate::Action)
        .on_block(&[Veto, Tell])
        .on_halt(&[Veto, EndTurn]);
    Harness::new("Orrery", protocol)
        .with_table(CapabilityTable::new("3.1").with_row("before-call", before))
        .with_variables(|_, session| vec![("ORRERY_ROOT", session.project.clone())])
        .with_payloads(PAYLOAD)
        .with_settings_files(&[".orrery/hooks.json"])
}

#[test]
fn its_vocabulary_is_inferred() {
    let harness = orrery();
    assert_eq!(harness.event_for(Role::BeforeTool), Some("before-call"));
    assert_eq!(harness.event_for(Role::Stop), None);
    assert_eq!(harness.tool_for(ToolKind::Shell), Some("run"));
    assert_eq!(harness.tool_kind("fetch"), ToolKind::Other);
}

#[test]
fn its_reaction_is_predicted() {
    let hooks = json!([
        {"matcher": "fetch", "exit": 9},
        {"exit": 2, "stderr": "ignored"},
        {"stdout": r#"{"decision":"veto","reason":"No."}"#},
    ]);
    let scenario =
        json!({"event": "before-call", "payload": {"tool_name": "shell"}, "hooks": hooks});
    let prediction = predict(&orrery(), &serde_json::from_value(scenario).unwrap());
    assert_eq!(prediction.ran, [false, true, true]);
    assert_eq!(
        (prediction.reaction.model_text, prediction.reaction.action_happened),
        (vec!["No.".to_owned()], Some(false))
    );
}

#[test]
fn its_hooks_are_run_and_judged() {
    let harness = orrery();
    let (options, event) = (
        HookOptions::new().harness(&harness).cwd("/"),
        HookInput::default().with("moment", "before-call"),
    );
    let run = |command| run_hook(command, &event, &options).unwrap();
    assert!(!run("exit 2").blocked);
    assert_eq!(run("echo \"in $ORRERY_ROOT\" >&2; exit 9").reaction.model_text, ["in /"]);
    let halted = run(r#"echo '{"proceed": false}'"#);
    assert!(
        halted.blocked && halted.halts_turn && halted.blocked_by == [BlockMechanism::HaltField]
    );
}

#[test]
fn its_projects_are_checked() {
    let guard = |code| {
        let command = format!("grep -q 'git push' || exit 0; echo 'Do not push.' >&2; exit {code}");
        json!({"type": "command", "command": command})
    };
    let groups = json!([{"matcher": "run", "hooks": [guard(9), guard(2)]}]);
    let config = json!({"hooks": {"before-call": groups, "before_call": [{"hooks": [guard(9)]}]}});
    let project = tempfile::tempdir().unwrap();
    std::fs::create_dir(project.path().join(".orrery")).unwrap();
    std::fs::write(project.path().join(".orrery/hooks.json"), config.to_string()).unwrap();

    let options = CheckOptions::new().harness(Box::leak(Box::new(orrery()))).trusted(true);
    let report = check(project.path(), &options).unwrap();
    let statuses: Vec<_> = report.hooks.iter().map(|hook| hook.status).collect();
    assert_eq!(statuses, [Status::Works, Status::Broken, Status::Broken]);
    let found: Vec<_> = report.findings.iter().map(|it| (it.rule, it.fix.as_str())).collect();
    assert_eq!(
        found,
        [
            ("wrong-exit-code", "write the reason to stderr and exit 9"),
            ("event-unknown", "rename it to `before-call`")
        ]
    );
}

#[test]
fn only_the_very_protocol_of_a_harness_brings_its_table() {
    let own = &adapters::codex::harness().protocol;
    let copy = own.clone();
    let kind = |options: HookOptions<'_>| {
        run_hook("echo hello", &HookInput::new("SessionStart"), &options).unwrap().delivery.kind()
    };
    assert_eq!(kind(HookOptions::new().protocol(own)), "delivered");
    assert_eq!(kind(HookOptions::new().protocol(&copy)), "unknown");
    assert_eq!(
        kind(
            HookOptions::new()
                .protocol(&copy)
                .capabilities(adapters::codex::harness().table.as_ref().unwrap())
        ),
        "delivered"
    );
}
