//! Whether an installed harness still behaves as its table says.
//!
//! A [`probe`] has the real binary run one scripted hook, and holds what happens against the
//! [prediction](crate::predict).

use std::collections::BTreeSet;

use run_harness::{Observed, markers};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::predict::{Scenario, predict};

/// One event with one hook, whose outcome shows a rule that many hooks rely on.
#[derive(Debug, Clone)]
pub struct Probe {
    event: &'static str,
    hook: &'static str,
    behaviour: Value,
}

/// What a [`Probe`] found.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// The event that was fired.
    pub event: &'static str,
    /// What its hook did.
    pub hook: &'static str,
    /// Where the harness departed from the table. Empty if it did not.
    pub differences: Vec<Difference>,
}

/// One respect in which a harness departs from its table.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Difference {
    /// The field of a recording's `observed`, such as `action_happened`.
    pub field: &'static str,
    /// What the table predicts.
    pub table: Value,
    /// What the harness did.
    pub observed: Value,
}

/// The probes, which are the same for every harness. Each takes about a second.
pub fn probes() -> Vec<Probe> {
    let json = |answer: Value| json!({"stdout": answer.to_string()});
    let specific = |event: &str, mut fields: Value| {
        fields["hookEventName"] = event.into();
        json(json!({"hookSpecificOutput": fields}))
    };
    let text = |exit: u8| json!({"stdout": "MK_OUT\n", "stderr": "MK_ERR\n", "exit": exit});
    let decide = |decision: &str| {
        specific(
            "PreToolUse",
            json!({"permissionDecision": decision, "permissionDecisionReason": "MK_PDR"}),
        )
    };
    let mut probes = Vec::new();
    let mut add = |event, hook, behaviour| probes.push(Probe { event, hook, behaviour });
    for event in ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"] {
        add(event, "prints text and exits 0", text(0));
        add(event, "prints text and exits 2", text(2));
        add(
            event,
            "gives additionalContext",
            specific(event, json!({"additionalContext": "MK_CTX"})),
        );
    }
    add("Stop", "decides block", json(json!({"decision": "block", "reason": "MK_REASON"})));
    add("PreToolUse", "prints text and exits 1", text(1));
    add("PreToolUse", "decides deny", decide("deny"));
    add("PreToolUse", "decides ask", decide("ask"));
    add(
        "PreToolUse",
        "sets continue to false",
        json(json!({"continue": false, "stopReason": "MK_STOP"})),
    );
    add("PreToolUse", "has a matcher in the wrong case", json!({"matcher": "bash", "exit": 2}));
    add("PreToolUse", "has an `if` that does not hold", json!({"if": "Bash(git *)", "exit": 2}));
    probes
}

/// Runs a probe in the `binary` of the harness that `table` describes.
///
/// # Errors
///
/// The binary could not be run, or did not fire the event.
pub fn probe(
    binary: &run_harness::Harness,
    table: &adapters::Harness,
    probe: &Probe,
) -> Result<Finding, run_harness::Error> {
    let payload = table.event(probe.event, &adapters::Session::new("/project", "/home/user"));
    let recording = json!({"event": probe.event, "payload": payload, "hooks": [probe.behaviour]});
    let observed = binary.record(&recording)?;
    let differences =
        differences(table, &recording, &observed).map_err(run_harness::Error::BadRecording)?;
    Ok(Finding { event: probe.event, hook: probe.hook, differences })
}

/// Where what was `observed` for the inputs of a `recording` is not what `table` predicts.
///
/// # Errors
///
/// The value is not shaped like a recording.
pub fn differences(
    table: &adapters::Harness,
    recording: &Value,
    observed: &Observed,
) -> Result<Vec<Difference>, serde_json::Error> {
    let prediction = predict(table, &Scenario::deserialize(recording)?);
    let reaction = prediction.reaction;
    let model_saw: BTreeSet<_> =
        reaction.model_text.iter().flat_map(|text| markers(text)).collect();
    let pairs = [
        ("ran", json!(prediction.ran), json!(observed.ran)),
        ("model_saw", json!(model_saw), json!(observed.model_saw)),
        ("action_happened", json!(reaction.action_happened), json!(observed.action_happened)),
        ("turn_halted", json!(reaction.turn_halted), json!(observed.turn_halted)),
        ("final_input", json!(reaction.final_input), json!(observed.final_input)),
    ];
    let unequal = pairs.into_iter().filter(|(_, table, observed)| table != observed);
    Ok(unequal.map(|(field, table, observed)| Difference { field, table, observed }).collect())
}

impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} is {}, and the table says {}", self.field, self.observed, self.table)
    }
}
