//! Which parts of the hooks' answers give way to others.

use std::time::Duration;

use hook_protocol::{EventCapability, HookProtocol, Quirk};

use crate::reading::{Reading, Signal, SignalKind};

/// Takes out the signals that another signal, of the same hook or a different one, overrules.
pub(crate) fn drop_overruled(
    signals: &mut Vec<&Signal>,
    heard: &[&(Duration, Reading)],
    protocol: &HookProtocol,
    row: &EventCapability,
) {
    if row.has(Quirk::LastDecisionWins) {
        keep_last_decision(signals, heard, protocol);
    }
    if row.has(Quirk::LastContextWins) {
        keep_last(signals, heard, SignalKind::Message, |it| it.has(SignalKind::Message));
    }
    keep_last(signals, heard, SignalKind::Replacement, |it| it.has(SignalKind::Replacement));
    let refuses = signals.iter().any(|it| matches!(it.kind, SignalKind::Block | SignalKind::Halt));
    if refuses && row.has(Quirk::RefusalDropsContext) {
        signals.retain(|signal| !signal.kind.only_informs());
    }
    if let Some(limit) = row.context_limit {
        let mut used = 0;
        signals.retain(|signal| {
            let context = signal.text.as_ref().filter(|_| signal.kind == SignalKind::Message);
            let has_room = used < limit.max();
            used += context.map_or(0, |text| limit.measure(&text.body));
            has_room || context.is_none()
        });
    }
    if !refuses {
        signals.retain(|signal| signal.kind != SignalKind::Remark);
    }
    let halt_speaks = signals.iter().any(|it| it.kind == SignalKind::Halt && it.text.is_some());
    if halt_speaks && row.has(Quirk::PoolsReasons) {
        signals.retain(|signal| !matches!(signal.kind, SignalKind::Block | SignalKind::Remark));
    }
}

fn keep_last_decision(
    signals: &mut Vec<&Signal>,
    heard: &[&(Duration, Reading)],
    protocol: &HookProtocol,
) {
    let decides = |it: &Reading| it.has(SignalKind::Block) || it.permission.is_some();
    let explains = |it: &Reading| {
        it.signals.iter().any(|signal| signal.kind == SignalKind::Block && signal.text.is_some())
    };
    // A last block that gives no reason leaves an earlier one's reason standing.
    let last = heard.iter().rfind(|(_, it)| decides(it));
    if last.is_some_and(|(_, it)| it.has(SignalKind::Block) && !explains(it))
        && heard.iter().any(|(_, it)| explains(it))
    {
        keep_last(signals, heard, SignalKind::Block, explains);
    } else {
        keep_last(signals, heard, SignalKind::Block, decides);
    }
    // A halt field stands until a later hook sets it. Without one, a halt is part of a block.
    if let Some(field) = protocol.halts_turn_field {
        keep_last(signals, heard, SignalKind::Halt, |it| {
            it.accepted.as_ref().is_some_and(|json| json.get(field).is_some())
        });
    } else if signals.iter().all(|signal| signal.kind != SignalKind::Block) {
        signals.retain(|signal| signal.kind != SignalKind::Halt);
    }
}

/// Of the signals of `kind`, keeps only those of the last hook that `counts`.
fn keep_last(
    signals: &mut Vec<&Signal>,
    heard: &[&(Duration, Reading)],
    kind: SignalKind,
    counts: impl Fn(&Reading) -> bool,
) {
    let last = heard.iter().rfind(|(_, reading)| counts(reading));
    let own = last.map_or(&[][..], |(_, reading)| &reading.signals);
    signals.retain(|signal| signal.kind != kind || own.iter().any(|it| std::ptr::eq(it, *signal)));
}
