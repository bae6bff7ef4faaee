use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{HookOutput, HookProtocol};

/// A way in which a hook can try to stop an action.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum BlockMechanism {
    /// It exited with the protocol's block code.
    ExitCode,
    /// Its JSON holds one of the protocol's deny values.
    DenyDecision,
    /// Its JSON sets the protocol's halt field to `false`.
    HaltField,
}

impl BlockMechanism {
    /// Every mechanism, in the order in which they are reported.
    pub const ALL: [Self; 3] = [Self::ExitCode, Self::DenyDecision, Self::HaltField];

    fn is_used(
        self,
        code: Option<i32>,
        json: Option<&HookOutput>,
        protocol: &HookProtocol,
    ) -> bool {
        match self {
            Self::ExitCode => code == Some(protocol.block_exit_code),
            Self::DenyDecision => json
                .into_iter()
                .flat_map(decision_words)
                .any(|word| protocol.deny_decision_values.contains(&word)),
            Self::HaltField => json
                .zip(protocol.halts_turn_field)
                .is_some_and(|(json, field)| json.get(field) == Some(&Value::Bool(false))),
        }
    }
}

/// The decision that a hook's JSON states.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Decision {
    /// Let the call through without a prompt.
    Allow,
    /// Refuse the call.
    Deny,
    /// Have the user decide.
    Ask,
    /// End the turn and leave the call for later.
    Defer,
    /// The older spelling of `Allow`.
    Approve,
    /// Refuse the action, or object to its result.
    Block,
}

/// What a hook asked for, whatever the event.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HookDecision {
    /// It used at least one mechanism.
    pub blocked: bool,
    /// It used the halt field.
    pub halts_turn: bool,
    /// Every mechanism that it used.
    pub blocked_by: Vec<BlockMechanism>,
    /// Its permission decision or, failing that, its top-level `decision`.
    pub decision: Option<Decision>,
}

/// Names the block mechanisms that a hook used, and its decision.
///
/// `exit_code` is `None` for a process that was killed. This knows no event, so it does not say
/// whether the harness then stops anything; a [`CapabilityTable`](crate::CapabilityTable) does.
pub fn decide_hook(
    exit_code: Option<i32>,
    json: Option<&HookOutput>,
    protocol: &HookProtocol,
) -> HookDecision {
    let blocked_by: Vec<_> = BlockMechanism::ALL
        .into_iter()
        .filter(|mechanism| mechanism.is_used(exit_code, json, protocol))
        .collect();
    HookDecision {
        blocked: !blocked_by.is_empty(),
        halts_turn: blocked_by.contains(&BlockMechanism::HaltField),
        blocked_by,
        decision: json.and_then(stated_decision),
    }
}

pub(crate) fn stated_decision(json: &HookOutput) -> Option<Decision> {
    decision_words(json).find_map(|word| serde_json::from_value(word.into()).ok())
}

/// The places where JSON can state a decision, the most specific first.
fn decision_words(json: &HookOutput) -> impl Iterator<Item = &str> {
    let behavior = json.specific("decision").and_then(|decision| decision["behavior"].as_str());
    [json.specific_text("permissionDecision"), behavior, json.text("decision")]
        .into_iter()
        .flatten()
}
