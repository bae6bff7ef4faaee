//! Whether an installed harness still behaves as its table says.
//!
//! A [`probe`] has the real binary run one scripted hook, and holds what happens against the
//! [prediction](crate::predict).

use std::collections::BTreeSet;

use adapters::vocabulary::{Role, ToolKind};
use run_harness::{Observed, markers};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::predict::{Scenario, predict};

/// One event with one hook, whose outcome shows a rule that many hooks rely on.
#[derive(Debug, Clone)]
pub struct Probe {
    role: Role,
    hook: &'static str,
    behaviour: Behaviour,
}

/// What the hook of a [`Probe`] does.
#[derive(Debug, Clone)]
enum Behaviour {
    /// It prints text on both streams, and exits with this code.
    Text(u8),
    /// It adds context, in the harness's own way.
    Context,
    /// It gives this `permissionDecision`.
    Permission(&'static str),
    /// It prints this JSON.
    Json(Value),
    /// It would block, but its matcher has the tool's name in another case.
    WrongCase,
    /// It would block, but its condition is about another command.
    OtherCondition,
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
    let mut probes = Vec::new();
    let mut add = |role, hook, behaviour| probes.push(Probe { role, hook, behaviour });
    for role in [Role::SessionStart, Role::Prompt, Role::BeforeTool, Role::AfterTool, Role::Stop] {
        add(role, "prints text and exits 0", Behaviour::Text(0));
        add(role, "prints text and exits 2", Behaviour::Text(2));
        add(role, "gives additionalContext", Behaviour::Context);
    }
    let block = json!({"decision": "block", "reason": "MK_REASON"});
    let halt = json!({"continue": false, "stopReason": "MK_STOP"});
    add(Role::Stop, "decides block", Behaviour::Json(block));
    add(Role::BeforeTool, "prints text and exits 1", Behaviour::Text(1));
    add(Role::BeforeTool, "decides deny", Behaviour::Permission("deny"));
    add(Role::BeforeTool, "decides ask", Behaviour::Permission("ask"));
    add(Role::BeforeTool, "sets continue to false", Behaviour::Json(halt));
    add(Role::BeforeTool, "has a matcher in the wrong case", Behaviour::WrongCase);
    add(Role::BeforeTool, "has an `if` that does not hold", Behaviour::OtherCondition);
    probes
}

impl Behaviour {
    /// The scripted hook of a recording that behaves so on `event`.
    fn scripted(&self, harness: &adapters::Harness, event: &str) -> Value {
        let shell = harness.tool_on(event, ToolKind::Shell).unwrap_or_default();
        match self {
            Self::Text(exit) => json!({"stdout": "MK_OUT\n", "stderr": "MK_ERR\n", "exit": exit}),
            Self::Context => {
                let example = harness.protocol.context_example;
                json!({"stdout": example.replace("EVENT", event).replace('…', "MK_CTX")})
            }
            Self::Permission(decision) => {
                let answer = json!({"hookSpecificOutput": {
                    "hookEventName": event,
                    "permissionDecision": decision,
                    "permissionDecisionReason": "MK_PDR",
                }});
                json!({"stdout": answer.to_string()})
            }
            Self::Json(answer) => json!({"stdout": answer.to_string()}),
            Self::WrongCase => json!({"matcher": shell.to_uppercase(), "stderr": "No.", "exit": 2}),
            Self::OtherCondition => {
                json!({"if": format!("{shell}(git *)"), "stderr": "No.", "exit": 2})
            }
        }
    }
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
    let event = table.event_for(probe.role).unwrap_or_default();
    let payload = table.event(event, &adapters::Session::new("/project", "/home/user"));
    let hook = probe.behaviour.scripted(table, event);
    let recording = json!({"event": event, "payload": payload, "hooks": [hook]});
    let observed = binary.record(&recording)?;
    let differences =
        differences(table, &recording, &observed).map_err(run_harness::Error::BadRecording)?;
    Ok(Finding { event, hook: probe.hook, differences })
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
