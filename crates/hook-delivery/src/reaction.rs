//! What a harness does once all hooks of an event have answered.

use std::time::Duration;

use hook_protocol::Consequence::{CancelVeto, EndTurn, Mute, Preempt, Tell, Veto};
use hook_protocol::{
    BlockMechanism, Convention, EventCapability, Gate, Handler, HookInput, HookProtocol, Keep,
    Permission, Quirk,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::precedence::drop_overruled;
use crate::reading::{self, Reading, Signal, SignalKind, Text};
use crate::{DeliveryChannel, DeliveryFacts, HookEmission};

/// What becomes of a tool call that no hook decides on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Approval {
    /// A rule allows it, and nobody answers a prompt.
    #[default]
    Allowed,
    /// No rule allows it, and nobody answers a prompt.
    Unanswered,
    /// No rule allows it, and the user approves every prompt.
    Approved,
}

/// What the reaction depends on, apart from the event and its hooks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Assumptions {
    /// The permission rules and the user's answer to a prompt.
    pub approval: Approval,
    /// The model called the tool from code that it wrote.
    pub called_from_code: bool,
    /// The session ends before a hook in the background is heard.
    pub background_too_late: bool,
}

/// A hook that the harness started, and how it ended.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct FinishedHook<'a> {
    /// Its config.
    pub handler: &'a Handler,
    /// What it left behind.
    pub emission: HookEmission<'a>,
    /// How long it took.
    pub elapsed: Duration,
    /// The event as this hook got it, if the harness has more than one spelling of it.
    pub event: Option<&'a HookInput>,
}

impl<'a> FinishedHook<'a> {
    /// The given hook.
    pub fn new(handler: &'a Handler, emission: HookEmission<'a>, elapsed: Duration) -> Self {
        Self { handler, emission, elapsed, event: None }
    }

    /// Whether the harness starts none of the hooks that come after this one on `event`.
    pub fn skips_later_hooks(&self, event: &HookInput, facts: DeliveryFacts<'_>) -> bool {
        facts.row(event).is_some_and(|row| {
            (row.has(Quirk::RefusalSkipsLaterHooks) || row.has(Quirk::FailsClosed))
                && self.read(event, facts, row).skips_later_hooks(row)
        })
    }

    fn read(&self, event: &HookInput, facts: DeliveryFacts<'_>, row: &EventCapability) -> Reading {
        let event = self.event.unwrap_or(event);
        let row = facts.row(event).unwrap_or(row);
        reading::read(event, self.handler, &self.emission, facts.protocol, row)
    }
}

/// What a harness does after one event.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Reaction {
    /// The hooks' text that the model gets, cut as the harness cuts it.
    pub model_text: Vec<String>,
    /// Whether the action happens, or `null` on an event that guards nothing.
    pub action_happened: Option<bool>,
    /// Whether the model request that would follow is not made.
    pub turn_halted: bool,
    /// The tool's input, if the tool runs and a hook rewrote it.
    pub final_input: Option<Value>,
}

/// Works out what the harness does after `event`, given the hooks that it started, in config order.
///
/// Nothing is claimed of an event that has no row: the reaction is empty.
pub fn react(
    event: &HookInput,
    hooks: &[FinishedHook<'_>],
    facts: DeliveryFacts<'_>,
    assume: Assumptions,
) -> Reaction {
    let (protocol, Some(row)) = (facts.protocol, facts.row(event)) else {
        return Reaction::default();
    };
    let mut readings: Vec<_> =
        hooks.iter().map(|hook| (hook.elapsed, hook.read(event, facts, row))).collect();
    if protocol.has(Convention::CountsInFinishingOrder) {
        readings.sort_by_key(|(elapsed, _)| *elapsed);
    }
    combine(event, &readings, protocol, row, assume).into()
}

/// A reaction, with the origin of each text and of each stop.
#[derive(Debug, Default)]
pub(crate) struct Outcome {
    pub(crate) texts: Vec<Text>,
    pub(crate) action_happened: Option<bool>,
    pub(crate) turn_halted: bool,
    pub(crate) final_input: Option<Value>,
    /// The mechanisms that stopped the action or the turn.
    pub(crate) stopped_by: Vec<BlockMechanism>,
}

impl From<Outcome> for Reaction {
    fn from(outcome: Outcome) -> Self {
        Self {
            model_text: outcome.texts.into_iter().map(|text| text.body).collect(),
            action_happened: outcome.action_happened,
            turn_halted: outcome.turn_halted,
            final_input: outcome.final_input,
        }
    }
}

/// How an action that no hook vetoed fares at its gate.
enum Passage {
    Passed(Option<Value>),
    Refused(Option<String>),
    Deferred,
}

pub(crate) fn combine(
    event: &HookInput,
    readings: &[(Duration, Reading)],
    protocol: &HookProtocol,
    row: &EventCapability,
    assume: Assumptions,
) -> Outcome {
    let (heard, mut signals) = heard_until_preempted(readings, row);
    drop_overruled(&mut signals, &heard, protocol, row);
    let any =
        |signals: &[&Signal], wanted| signals.iter().any(|s| s.consequences.contains(&wanted));
    let vetoed = any(&signals, Veto) && !any(&signals, CancelVeto);
    if vetoed && row.has(Quirk::EchoesOutput) {
        // The command then fails, and its error names only the hooks that stopped it.
        let vetoes =
            |reading: &Reading| reading.signals.iter().any(|s| s.consequences.contains(&Veto));
        signals =
            heard.iter().filter(|(_, it)| vetoes(it)).flat_map(|(_, it)| &it.signals).collect();
    }
    let mut outcome = Outcome { action_happened: row.gate.map(|_| !vetoed), ..Outcome::default() };
    if let Some(gate) = row.gate.filter(|_| !vetoed) {
        match pass_gate(gate, event, &heard, protocol, row, assume.approval) {
            Passage::Passed(input) => outcome.final_input = input,
            Passage::Deferred => {
                (outcome.action_happened, outcome.turn_halted) = (Some(false), true);
            }
            Passage::Refused(reason) => {
                outcome.action_happened = Some(false);
                outcome
                    .texts
                    .extend(reason.map(|body| Text::stdout(body, DeliveryChannel::DecisionReason)));
            }
        }
        // A halt that does not veto waits for the action, and is forgotten without it.
        if outcome.action_happened == Some(false) {
            signals.retain(|signal| signal.kind != SignalKind::Halt);
        }
    }
    outcome.turn_halted |= any(&signals, EndTurn);
    outcome.stopped_by = BlockMechanism::ALL
        .into_iter()
        .filter(|mechanism| {
            signals.iter().filter(|signal| signal.mechanisms.contains(mechanism)).any(|signal| {
                signal.consequences.contains(&EndTurn)
                    || (vetoed && signal.consequences.contains(&Veto))
            })
        })
        .collect();
    if assume.called_from_code
        && row.has(Quirk::HaltTextNeedsDirectCall)
        && signals.iter().all(|signal| signal.kind != SignalKind::Block)
    {
        signals.retain(|signal| signal.kind != SignalKind::Halt);
    }
    if !any(&signals, Mute) {
        outcome.texts.extend(told(&signals, row.reasons));
    }
    let late =
        readings.iter().filter(|(_, reading)| reading.background && !assume.background_too_late);
    outcome
        .texts
        .extend(late.flat_map(|(_, reading)| &reading.signals).filter_map(|s| s.text.clone()));
    outcome
}

/// The hooks in the foreground and their signals, up to the first that settles the matter.
fn heard_until_preempted<'a>(
    readings: &'a [(Duration, Reading)],
    row: &EventCapability,
) -> (Vec<&'a (Duration, Reading)>, Vec<&'a Signal>) {
    let (mut heard, mut signals) = (Vec::new(), Vec::new());
    for entry @ (_, reading) in readings.iter().filter(|(_, reading)| !reading.background) {
        heard.push(entry);
        for signal in &reading.signals {
            signals.push(signal);
            if signal.consequences.contains(&Preempt) {
                return (heard, signals);
            }
        }
        let decides = reading.has(SignalKind::Block) || reading.permission.is_some();
        if (row.has(Quirk::FirstDecisionWins) && decides) || reading.skips_later_hooks(row) {
            break;
        }
    }
    (heard, signals)
}

fn pass_gate(
    gate: Gate,
    event: &HookInput,
    heard: &[&(Duration, Reading)],
    protocol: &HookProtocol,
    row: &EventCapability,
    approval: Approval,
) -> Passage {
    if gate == Gate::Action {
        return Passage::Passed(None);
    }
    let permissions = || heard.iter().filter_map(|(_, reading)| reading.permission.as_ref());
    if permissions().any(|permission| *permission == Permission::Defer) {
        return Passage::Deferred;
    }
    let question = permissions().find_map(|permission| match permission {
        Permission::Ask(reason) => Some(reason),
        _ => None,
    });
    let allowed = (gate == Gate::ToolCall && approval == Approval::Allowed)
        || permissions().any(|permission| *permission == Permission::Allow);
    if (question.is_some() || !allowed) && approval != Approval::Approved {
        if question.is_some() && row.has(Quirk::OpenQuestionEndsTurn) {
            return Passage::Deferred;
        }
        return Passage::Refused(question.cloned().flatten());
    }
    let mut offers =
        heard.iter().filter_map(|(at, reading)| Some((at, reading.updated_input.as_ref()?)));
    let last = if protocol.has(Convention::LastRewriteWins) {
        offers.next_back()
    } else {
        offers.max_by_key(|(at, _)| **at)
    };
    let Some((_, offered)) = last else {
        return Passage::Passed(None);
    };
    match (protocol.rewrite_input)(event.tool_name().unwrap_or_default(), offered) {
        Some(input) => {
            Passage::Passed(Some(input).filter(|input| Some(input) != event.tool_input()))
        }
        None => Passage::Refused(None),
    }
}

/// The texts of `signals` that the model gets.
fn told(signals: &[&Signal], keep: Keep) -> Vec<Text> {
    let ends_turn = |signal: &Signal| signal.consequences.contains(&EndTurn);
    // Reasons for ending the turn compete with each other, and so do all other reasons. A block
    // without text competes too, since the harness gives it a stock one.
    let winner = |for_ending: bool| {
        let mut rivals = signals.iter().enumerate().filter(|(_, signal)| match signal.kind {
            SignalKind::Block => ends_turn(signal) == for_ending,
            SignalKind::Halt => ends_turn(signal) == for_ending && signal.text.is_some(),
            SignalKind::Remark | SignalKind::Message | SignalKind::Replacement => false,
        });
        if keep == Keep::First { rivals.next() } else { rivals.next_back() }.map(|(index, _)| index)
    };
    let winners = [winner(true), winner(false)];
    let is_kept = |index, signal: &Signal| {
        keep == Keep::All || signal.kind.only_informs() || winners.contains(&Some(index))
    };
    let kept = signals.iter().enumerate().filter(|(index, signal)| is_kept(*index, signal));
    kept.filter(|(_, signal)| signal.consequences.contains(&Tell))
        .filter_map(|(_, s)| s.text.clone())
        .collect()
}
