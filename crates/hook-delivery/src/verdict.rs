//! The verdict on one hook.

use std::time::Duration;

use hook_protocol::{
    BlockMechanism, Decision, EventCapability, Handler, HookInput, Loss, LossCause, Stdout,
    decide_hook,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::cure::Cures;
use crate::reaction::{Outcome, combine};
use crate::reading::{self, Reading, SignalKind};
use crate::{Approval, Assumptions, DeliveryFacts, HookEmission, Reaction};

/// A route by which a hook's text reaches the model.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum DeliveryChannel {
    /// A JSON field that carries context, chiefly `hookSpecificOutput.additionalContext`.
    AdditionalContext,
    /// Plain text on stdout.
    PlainStdout,
    /// Stderr, with the block exit code.
    ExitCodeFeedback,
    /// The reason that goes with a JSON decision.
    DecisionReason,
}

/// One of a hook's output streams.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Stream {
    /// Standard output.
    Stdout,
    /// Standard error.
    Stderr,
}

impl Stream {
    /// What a hook printed on this stream.
    pub fn of<'a>(self, emission: &HookEmission<'a>) -> &'a str {
        match self {
            Self::Stdout => emission.stdout,
            Self::Stderr => emission.stderr,
        }
    }
}

impl std::fmt::Display for Stream {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Stdout => "stdout",
            Self::Stderr => "stderr",
        })
    }
}

/// Output that reached no channel that the model reads.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct StrandedOutput {
    /// Where it was printed.
    pub stream: Stream,
    /// The size of that stream.
    pub bytes: usize,
    /// The kind of loss.
    pub cause: LossCause,
    /// What to change, as an instruction.
    pub why: String,
}

/// What became of a hook's text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum HookDelivery {
    /// Some of it reached the model.
    Delivered {
        /// The routes that it took.
        via: Vec<DeliveryChannel>,
        /// What went nowhere all the same.
        stranded: Vec<StrandedOutput>,
    },
    /// The hook stopped the action or the turn.
    Blocked {
        /// What went nowhere all the same.
        stranded: Vec<StrandedOutput>,
    },
    /// It printed something, and none of it reached the model.
    Undelivered {
        /// What went nowhere. It is never empty.
        stranded: Vec<StrandedOutput>,
    },
    /// It addressed nothing to the model.
    Silent,
    /// The event was not measured.
    Unknown {
        /// The name of the event.
        event: String,
        /// Why there is no verdict.
        why: String,
    },
}

impl HookDelivery {
    /// The output that went nowhere.
    pub fn stranded(&self) -> &[StrandedOutput] {
        match self {
            Self::Delivered { stranded, .. }
            | Self::Blocked { stranded }
            | Self::Undelivered { stranded } => stranded,
            Self::Silent | Self::Unknown { .. } => &[],
        }
    }

    /// The verdict in one word, as in JSON.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Delivered { .. } => "delivered",
            Self::Blocked { .. } => "blocked",
            Self::Undelivered { .. } => "undelivered",
            Self::Silent => "silent",
            Self::Unknown { .. } => "unknown",
        }
    }
}

/// All that follows from one hook's output, if it is the only hook and the user approves any
/// prompt.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Judgement {
    /// The action was stopped.
    pub blocked: bool,
    /// The turn was ended.
    pub halts_turn: bool,
    /// The mechanisms that stopped the action or ended the turn.
    pub blocked_by: Vec<BlockMechanism>,
    /// The decision in the hook's JSON, if the harness accepts that.
    pub decision: Option<Decision>,
    /// What became of its text.
    pub delivery: HookDelivery,
    /// What the harness does next.
    pub reaction: Reaction,
}

/// Says what became of the text of a hook with no special config. See [`judge`].
pub fn hook_output_delivery(
    event: &HookInput,
    emission: &HookEmission<'_>,
    facts: DeliveryFacts<'_>,
) -> HookDelivery {
    judge(event, &Handler::default(), emission, facts).delivery
}

/// Judges one finished hook.
///
/// The first of these rules that applies gives the verdict:
///
/// 1. A hook that printed nothing is `Silent`.
/// 2. On an event without a row it is `Unknown`. A harness without a table makes one exception:
///    context on one of the protocol's `injectable_events` is `Delivered`.
/// 3. A block or a halt that the event honours makes it `Blocked`.
/// 4. It is `Delivered` if any text reached the model, `Undelivered` if some was lost, and
///    otherwise `Silent`.
///
/// Without a row, the other fields say what the hook asked for.
pub fn judge(
    event: &HookInput,
    handler: &Handler,
    emission: &HookEmission<'_>,
    facts: DeliveryFacts<'_>,
) -> Judgement {
    let mut judgement = match facts.row(event) {
        Some(row) => judge_by_row(event, handler, emission, facts, row),
        None => judge_without_row(event, handler, emission, facts),
    };
    if emission.is_blank() {
        judgement.delivery = HookDelivery::Silent;
    }
    judgement
}

fn judge_by_row(
    event: &HookInput,
    handler: &Handler,
    emission: &HookEmission<'_>,
    facts: DeliveryFacts<'_>,
    row: &EventCapability,
) -> Judgement {
    let protocol = facts.protocol;
    let readings = [(Duration::ZERO, reading::read(event, handler, emission, protocol, row))];
    let assume = Assumptions { approval: Approval::Approved, ..Assumptions::default() };
    let outcome = combine(event, &readings, protocol, row, assume);
    let [(_, reading)] = readings;
    let blocked = outcome.action_happened == Some(false);
    let decision = decide_hook(emission.exit.code(), reading.accepted.as_ref(), protocol).decision;
    // Where context keeps the agent going, it is still context.
    let only_informs = !outcome.texts.is_empty()
        && reading.updated_input.is_none()
        && reading.signals.iter().all(|signal| signal.kind.only_informs());
    let cures = Cures { event: protocol.event_of(event), protocol, row };
    let stranded = stranded(reading, &outcome, emission, cures);
    let delivery = if outcome.turn_halted || (blocked && !only_informs) {
        HookDelivery::Blocked { stranded }
    } else if !outcome.texts.is_empty() {
        let mut via: Vec<_> = outcome.texts.iter().map(|text| text.channel).collect();
        via.sort_unstable();
        via.dedup();
        HookDelivery::Delivered { via, stranded }
    } else if !stranded.is_empty() {
        HookDelivery::Undelivered { stranded }
    } else {
        HookDelivery::Silent
    };
    let (halts_turn, blocked_by) = (outcome.turn_halted, outcome.stopped_by.clone());
    Judgement { blocked, halts_turn, blocked_by, decision, delivery, reaction: outcome.into() }
}

fn stranded(
    reading: Reading,
    outcome: &Outcome,
    emission: &HookEmission<'_>,
    cures: Cures<'_>,
) -> Vec<StrandedOutput> {
    // A reason that goes with no refusal is not meant to be told.
    let addressed = reading.signals.into_iter().filter(|signal| signal.kind != SignalKind::Remark);
    let offered = addressed.filter_map(|signal| signal.text);
    let displaced = offered
        .filter(|text| outcome.texts.iter().all(|told| told.body != text.body))
        .map(|text| (text.stream, cures.displaced()));
    let describe = |(stream, loss): (Stream, Loss)| StrandedOutput {
        stream,
        bytes: stream.of(emission).len(),
        cause: loss.cause,
        why: loss.why,
    };
    let mut stranded: Vec<_> = reading.losses.into_iter().chain(displaced).map(describe).collect();
    stranded.dedup();
    stranded
}

fn judge_without_row(
    event: &HookInput,
    handler: &Handler,
    emission: &HookEmission<'_>,
    facts: DeliveryFacts<'_>,
) -> Judgement {
    let protocol = facts.protocol;
    let name = protocol.event_of(event);
    let printed = reading::answer_stream(emission, protocol).of(emission);
    let answer = match reading::read_stdout(event, handler, printed, protocol) {
        Stdout::Answer(answer) if emission.exit != crate::Exit::TimedOut => Some(answer),
        _ => None,
    };
    let asked = decide_hook(emission.exit.code(), answer.as_ref().map(|a| &a.output), protocol);
    let injects = facts.table.is_none() && protocol.injectable_events.contains(&name);
    let context = answer.and_then(|answer| answer.context).filter(|_| injects);
    let delivery = if context.is_some() {
        HookDelivery::Delivered {
            via: vec![DeliveryChannel::AdditionalContext],
            stranded: Vec::new(),
        }
    } else {
        let why = match facts.table {
            Some(table) if table.knows(name) => {
                format!("`{name}` was not measured on {}", protocol.name)
            }
            Some(_) => format!("{} has no event `{name}`; check its spelling", protocol.name),
            None => format!("{} has no capability table; pass one to get a verdict", protocol.name),
        };
        HookDelivery::Unknown { event: name.to_owned(), why }
    };
    Judgement {
        blocked: asked.blocked,
        halts_turn: asked.halts_turn,
        blocked_by: asked.blocked_by,
        decision: asked.decision,
        delivery,
        reaction: Reaction { model_text: context.into_iter().collect(), ..Reaction::default() },
    }
}
