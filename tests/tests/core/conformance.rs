use std::collections::BTreeSet;
use std::sync::LazyLock;

use adapters::Harness;
use hook_delivery::{DeliveryFacts, Exit, HookDelivery, HookEmission, judge};
use hook_protocol::{Capability, Decision, HookInput, LossCause};
use hookproof::predict::{Prediction, predict};
use regex::Regex;
use serde_json::{Value, json};

fn recordings(harness: &Harness) -> Vec<Value> {
    let path = hookproof_tests::fixture(&format!("conformance/{}.jsonl", harness.name()));
    let lines = std::fs::read_to_string(path).unwrap();
    let recordings: Vec<_> =
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(recordings.len() > 100);
    recordings
}

fn prediction(harness: &Harness, recording: &Value) -> Prediction {
    predict(harness, &serde_json::from_value(recording.clone()).unwrap())
}

fn markers(texts: &[String]) -> BTreeSet<&str> {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"MK_[A-Z]+(_\d+)?").unwrap());
    texts.iter().flat_map(|text| MARKER.find_iter(text)).map(|found| found.as_str()).collect()
}

fn assert_agrees(harness: &Harness) {
    let mut wrong = Vec::new();
    for recording in recordings(harness) {
        let Prediction { ran, reaction, .. } = prediction(harness, &recording);
        let predicted = json!({
            "ran": ran,
            "model_saw": markers(&reaction.model_text),
            "action_happened": reaction.action_happened,
            "turn_halted": reaction.turn_halted,
            "final_input": reaction.final_input,
        });
        let observed = &recording["observed"];
        if predicted.as_object().unwrap().iter().any(|(key, value)| *value != observed[key]) {
            wrong.push(format!(
                "{}\n  predicted {predicted}\n  observed  {observed}",
                recording["id"]
            ));
        }
    }
    assert!(wrong.is_empty(), "{} disagree:\n{}", wrong.len(), wrong.join("\n"));
}

#[test]
fn every_recording_of_claude_code_is_predicted() {
    assert_agrees(adapters::claude_code::harness());
}

#[test]
fn every_recording_of_codex_is_predicted() {
    assert_agrees(adapters::codex::harness());
}

#[test]
fn every_recording_of_gemini_cli_is_predicted() {
    assert_agrees(adapters::gemini_cli::harness());
}

#[test]
fn every_recording_of_copilot_cli_is_predicted() {
    assert_agrees(adapters::copilot_cli::harness());
}

/// The pages name the rows without a gate as those whose action was not observed.
#[test]
fn a_row_that_can_veto_rests_on_an_action_that_was_seen_to_happen_and_to_be_stopped() {
    for harness in [adapters::claude_code::harness(), adapters::codex::harness()] {
        let recordings = recordings(harness);
        for event in harness.events() {
            let can_veto = harness.row(event).is_some_and(|row| row.honours(Capability::Veto));
            let of_event = || recordings.iter().filter(|recording| recording["event"] == event);
            let seen = [true, false]
                .map(|it| of_event().any(|line| line["observed"]["action_happened"] == it));
            assert!(!can_veto || seen == [true, true], "{} {event}: {seen:?}", harness.name());
        }
    }
}

#[test]
fn verdict_and_decision_agree_with_the_prediction_on_every_single_hook() {
    for harness in adapters::all().filter(|it| !it.vocabulary().config_folders.is_empty()) {
        let single = |recording: &Value| recording["observed"]["ran"] == json!([true]);
        for recording in recordings(harness).into_iter().filter(single) {
            assert_verdict_agrees(harness, recording);
        }
    }
}

fn assert_verdict_agrees(harness: &Harness, mut recording: Value) {
    // A verdict supposes a user who approves, so that only the hook can stop the action.
    recording["assume"] = json!({"permission": "approved", "home": recording["assume"]["home"]});
    let predicted = prediction(harness, &recording).reaction;

    let (id, hook) = (&recording["id"], &recording["hooks"][0]);
    let event: HookInput = serde_json::from_value(recording["payload"].clone()).unwrap();
    let protocol = &harness.protocol;
    let event = protocol.name_event(event, recording["event"].as_str().unwrap());
    let handler = harness.read_handler(protocol.event_of(&event), hook.as_object().unwrap());
    let held =
        if protocol.has(hook_protocol::Convention::WaitsForPipes) { "background" } else { "sleep" };
    let overruns = |key: &str| {
        hook[key]
            .as_f64()
            .zip(handler.deadline(protocol))
            .is_some_and(|(took, limit)| took >= limit.as_secs_f64())
    };
    let exit = match &hook["signal"] {
        _ if overruns("sleep") || overruns(held) => Exit::TimedOut,
        Value::Null => Exit::Code(hook["exit"].as_i64().unwrap().try_into().unwrap()),
        _ => Exit::Signal,
    };
    let emission =
        HookEmission::new(exit, hook["stdout"].as_str().unwrap(), hook["stderr"].as_str().unwrap());
    let judged =
        judge(&event, &handler, &emission, DeliveryFacts::new(protocol, harness.table.as_ref()));

    let stopped = predicted.action_happened == Some(false) || predicted.turn_halted;
    let told = !predicted.model_text.is_empty();
    assert_eq!(judged.blocked, predicted.action_happened == Some(false), "{id}");
    assert_eq!(judged.halts_turn, predicted.turn_halted, "{id}");
    assert!(stopped || judged.blocked_by.is_empty(), "{id}");
    match &judged.delivery {
        HookDelivery::Blocked { .. } => assert!(stopped, "{id}"),
        HookDelivery::Delivered { via, .. } => assert!(told && !via.is_empty(), "{id}"),
        HookDelivery::Undelivered { stranded } => {
            assert!(!told && !stopped && !stranded.is_empty(), "{id}");
        }
        HookDelivery::Silent => assert!(!told, "{id}"),
        HookDelivery::Unknown { .. } => panic!("{id}: a recorded event has no row"),
    }
    let causes: Vec<_> = judged.delivery.stranded().iter().map(|lost| lost.cause).collect();
    if causes.contains(&LossCause::InvalidJson) || causes.contains(&LossCause::MalformedJson) {
        assert_eq!(judged.decision, None, "{id}: discarded JSON decides nothing");
    }
    let can_veto = harness.row(protocol.event_of(&event)).unwrap().honours(Capability::Veto);
    if judged.decision == Some(Decision::Deny) && can_veto {
        assert!(judged.blocked, "{id}");
    }
}
