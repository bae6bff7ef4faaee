//! One answer that works on several harnesses.

use hook_protocol::{Handler, HookInput};

use crate::{DeliveryFacts, Exit, HookEmission, Judgement, judge};

/// Stands for the hook's text in an answer.
const TEXT: &str = "…";

/// Ways to block, the simplest first. `None` is text on stderr with the block exit code.
const BLOCKS: [Option<&str>; 6] = [
    None,
    Some(concat!(
        r#"{"hookSpecificOutput":{"hookEventName":"EVENT","#,
        r#""permissionDecision":"deny","permissionDecisionReason":"…"}}"#,
    )),
    Some(r#"{"decision":"block","reason":"…"}"#),
    Some(concat!(
        r#"{"decision":"block","reason":"…","hookSpecificOutput":{"hookEventName":"EVENT","#,
        r#""permissionDecision":"deny","permissionDecisionReason":"…"}}"#,
    )),
    Some(concat!(
        r#"{"decision":"block","reason":"…","#,
        r#""permissionDecision":"deny","permissionDecisionReason":"…"}"#,
    )),
    Some(concat!(
        r#"{"behavior":"deny","message":"…","hookSpecificOutput":{"hookEventName":"EVENT","#,
        r#""decision":{"behavior":"deny","message":"…"}}}"#,
    )),
];

/// Ways to give the model a text, likewise.
const TELLINGS: [Option<&str>; 2] = [
    Some(r#"{"hookSpecificOutput":{"hookEventName":"EVENT","additionalContext":"…"}}"#),
    Some(concat!(
        r#"{"additionalContext":"…","#,
        r#""hookSpecificOutput":{"hookEventName":"EVENT","additionalContext":"…"}}"#,
    )),
];

/// An instruction for one answer that stops the action of all these events, each given with its
/// harness. Wherever the event can tell the model why, the answer does so.
pub fn how_to_block_on_all(events: &[(&str, DeliveryFacts<'_>)]) -> Option<String> {
    first_that_works(&BLOCKS, events, |judged, takes_reason| {
        judged.blocked && (tells(judged) || !takes_reason)
    })
}

/// An instruction for one answer that gives the model a text on all these events, each given with
/// its harness, and stops nothing.
pub fn how_to_tell_on_all(events: &[(&str, DeliveryFacts<'_>)]) -> Option<String> {
    first_that_works(&TELLINGS, events, |judged, _| {
        tells(judged) && !judged.blocked && !judged.halts_turn
    })
}

fn tells(judged: &Judgement) -> bool {
    judged.reaction.model_text.iter().any(|text| text.contains(TEXT))
}

fn first_that_works(
    answers: &[Option<&str>],
    events: &[(&str, DeliveryFacts<'_>)],
    works: fn(&Judgement, bool) -> bool,
) -> Option<String> {
    for answer in answers {
        // Some harnesses want their own name of the event in the answer, and others do not look.
        for (name, facts) in events {
            let json = answer.map(|json| json.replace("EVENT", name));
            let code = facts.protocol.block_exit_code;
            let (emission, instruction) = match &json {
                Some(json) => {
                    (HookEmission::new(Exit::Code(0), json, ""), format!("print {json} and exit 0"))
                }
                None => (
                    HookEmission::new(Exit::Code(code), "", TEXT),
                    format!("write the reason to stderr and exit {code}"),
                ),
            };
            if events.iter().all(|(event, facts)| holds(event, *facts, &emission, works)) {
                return Some(instruction);
            }
        }
    }
    None
}

fn holds(
    event: &str,
    facts: DeliveryFacts<'_>,
    emission: &HookEmission<'_>,
    works: fn(&Judgement, bool) -> bool,
) -> bool {
    let event = facts.protocol.name_event(HookInput::default(), event);
    facts.row(&event).is_some_and(|row| {
        let takes_reason = row.honours(hook_protocol::Capability::Feedback);
        works(&judge(&event, &Handler::default(), emission, facts), takes_reason)
    })
}
