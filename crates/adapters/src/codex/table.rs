//! What each event does with a hook's answer.

use hook_protocol::Consequence::{CancelVeto, EndTurn, Mute, Tell, Veto};
use hook_protocol::{
    CapabilityTable, Carries, Consequence, EventCapability, Gate, Keep, Quirk, TextLimit,
};

use crate::Subjects;

/// The limit on the reason for refusing a call, less the words that Codex puts before it.
const REFUSAL_LIMIT: TextLimit = {
    const PREFIX: usize = "Command blocked by PreToolUse hook: ".len();
    TextLimit::utf8(48_000 - PREFIX).keeping(24_000 - PREFIX, 24_000)
};

const FEEDBACK_LIMIT: TextLimit = super::token_limit(super::CONTEXT_TOKENS);

pub(super) fn table() -> CapabilityTable {
    let other = || EventCapability::new(Carries::None);
    let session = |field| EventCapability::new(Carries::Session).matching(field);
    let informs = |row: EventCapability| row.on_context(&[Tell]).on_plain_stdout(&[Tell]);
    let halts =
        |row: EventCapability, halt: &'static [Consequence]| row.on_halt(halt).on_failure(halt);
    let guard = |gate| tool().gating(gate).on_block(&[Veto, Tell]).keeping(Keep::First);
    let prompt =
        EventCapability::new(Carries::Prompt).gating(Gate::Action).on_block(&[Veto, EndTurn]);
    CapabilityTable::new("0.177.3")
        .with_row(
            "PreToolUse",
            guard(Gate::ToolCall).on_context(&[Tell]).limiting_reasons(REFUSAL_LIMIT),
        )
        .with_row("PermissionRequest", guard(Gate::Prompt))
        .with_row("PostToolUse", post_tool_use())
        .with_row("UserPromptSubmit", halts(informs(prompt), &[Veto, EndTurn]))
        .with_row("SessionStart", halts(informs(session("source")), &[EndTurn]))
        .with_row("SessionEnd", session("reason"))
        .with_row("Stop", stop())
        .with_row("SubagentStart", informs(other().matching("agent_type")).on_failure(&[Mute]))
        .with_row("SubagentStop", stop().matching("agent_type"))
        .with_row("PreCompact", halts(session("trigger").gating(Gate::Action), &[Veto, EndTurn]))
        .with_row("PostCompact", halts(session("trigger"), &[EndTurn]))
        .with_row("Interrupt", other())
        .with_row("PreModelRequest", other())
        .with_row("PostModelRequest", other())
}

fn tool() -> EventCapability {
    EventCapability::new(Carries::Tool).matching("tool_name")
}

fn post_tool_use() -> EventCapability {
    tool()
        .on_context(&[Tell])
        .on_block(&[Tell])
        .on_halt(&[Tell])
        .limiting_reasons(FEEDBACK_LIMIT)
        .with(Quirk::HaltTextNeedsDirectCall)
}

fn stop() -> EventCapability {
    EventCapability::new(Carries::Stop)
        .gating(Gate::Action)
        .on_block(&[Veto, Tell])
        .on_halt(&[CancelVeto, Mute])
        .limiting_reasons(FEEDBACK_LIMIT)
}

pub(super) fn subjects(event: &str) -> Subjects {
    match event {
        "PreToolUse" | "PermissionRequest" | "PostToolUse" => {
            Subjects::Open(&["Bash", "apply_patch", "spawn_agent", "update_plan", "view_image"])
        }
        "SessionStart" => Subjects::Closed(&["startup", "resume", "clear", "compact", "fork"]),
        "PreCompact" | "PostCompact" => Subjects::Closed(&["auto", "manual"]),
        "SessionEnd" => Subjects::Open(&["other"]),
        "SubagentStart" | "SubagentStop" => Subjects::Open(&["default"]),
        _ => Subjects::Open(&[]),
    }
}
