//! A made-up harness, described from outside the crates with nothing but their public items.

use adapters::Harness;
use hook_protocol::Consequence::{EndTurn, Tell, Veto};
use hook_protocol::{
    BlockMechanism, CapabilityTable, Carries, EventCapability, Gate, HookInput, HookProtocol,
};
use hookproof::predict::predict;
use run_hook::{HookOptions, run_hook};
use serde_json::json;

fn orrery() -> Harness {
    let mut protocol =
        HookProtocol::new("orrery", 9).denying_with(&["veto"]).halting_with("proceed");
    protocol.event_field = "moment";
    let before = EventCapability::new(Carries::Tool)
        .matching("tool_name")
        .gating(Gate::Action)
        .on_block(&[Veto, Tell])
        .on_halt(&[Veto, EndTurn]);
    let mut harness = Harness::new("Orrery", protocol);
    harness.table = Some(CapabilityTable::new("3.1").with_row("before-call", before));
    harness.variables = |_, session| vec![("ORRERY_ROOT", session.project.clone())];
    harness
}

#[test]
fn its_reaction_is_predicted() {
    let hooks = json!([{"matcher": "fetch", "exit": 9}, {"exit": 2, "stderr": "ignored"}, {"stdout": r#"{"decision":"veto","reason":"No."}"#}]);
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
