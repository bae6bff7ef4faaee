//! What each event does with a hook's answer.

use hook_protocol::Consequence::{EndTurn, Mute, Tell, Veto};
use hook_protocol::Quirk::{
    ExitReasonInJson, ExitReplacesStdout, FailsClosed, LastContextWins, LastDecisionWins,
    MatchesUnderAlias, RefusalDropsContext, RefusalSkipsLaterHooks,
};
use hook_protocol::{
    CapabilityTable, Carries, EventCapability, Gate, MatcherSyntax, RegexDialect, TextLimit,
};

pub(super) const NATIVE_MATCHER: MatcherSyntax =
    MatcherSyntax::new("|", "_-", RegexDialect::WholeJavaScript);

const PASCAL_MATCHER: MatcherSyntax =
    MatcherSyntax::new("|", "_-", RegexDialect::WholeJavaScriptOrAliases);

const FLAT_DENY: &str = r#"{"permissionDecision":"deny","permissionDecisionReason":"…"}"#;

/// This one denies in Claude Code and Codex as well.
const NESTED_DENY: &str = concat!(
    r#"{"hookSpecificOutput":{"hookEventName":"PreToolUse","#,
    r#""permissionDecision":"deny","permissionDecisionReason":"…"}}"#,
);

const BLOCK: &str = r#"{"decision":"block","reason":"…"}"#;

/// The events whose payloads have no `hook_event_name`.
pub(super) const UNNAMED: &[&str] = &[
    "preToolUse",
    "permissionRequest",
    "PermissionRequest",
    "postToolUse",
    "postToolUseFailure",
    "userPromptSubmitted",
    "sessionStart",
    "sessionEnd",
    "agentStop",
    "subagentStart",
    "SubagentStart",
    "subagentStop",
    "errorOccurred",
    "userPromptTransformed",
    "preMcpToolCall",
    "preCompact",
];

pub(super) fn table() -> CapabilityTable {
    let native = || EventCapability::new(Carries::Tool).matching("toolName");
    let pascal =
        || EventCapability::new(Carries::Tool).matching("tool_name").matching_by(PASCAL_MATCHER);
    let mixed = native().matching_by(PASCAL_MATCHER).with(MatchesUnderAlias);
    let session = || EventCapability::new(Carries::Session);
    let other = || EventCapability::new(Carries::None);
    let subagent_start = || other().matching("agentName").on_context(&[Tell]);
    CapabilityTable::new("1.0.102")
        .with_row("preToolUse", pre_tool_use(native()).best_blocked_by(FLAT_DENY))
        .with_row("PreToolUse", pre_tool_use(pascal()).best_blocked_by(NESTED_DENY))
        .with_row("permissionRequest", permission_request(native()))
        .with_row("PermissionRequest", permission_request(mixed))
        .with_row("postToolUse", post_tool_use(native()))
        .with_row("PostToolUse", post_tool_use(pascal()))
        .with_row("postToolUseFailure", post_tool_use_failure())
        .with_row("PostToolUseFailure", post_tool_use_failure())
        .with_row("userPromptSubmitted", prompt())
        .with_row("UserPromptSubmit", prompt())
        .with_row("sessionStart", session().on_context(&[Tell]))
        .with_row("SessionStart", session().on_context(&[Tell]))
        .with_row("sessionEnd", session())
        .with_row("SessionEnd", session())
        .with_row("agentStop", stop())
        .with_row("Stop", stop())
        .with_row("subagentStart", subagent_start())
        .with_row("SubagentStart", subagent_start())
        .with_row("subagentStop", stop())
        .with_row("SubagentStop", stop())
        .with_row("errorOccurred", other())
        .with_row("ErrorOccurred", other())
        .with_unmeasured(&["userPromptTransformed", "preMcpToolCall"])
        .with_unmeasured(&["preCompact", "PreCompact", "notification", "Notification"])
}

/// Whether a matcher on `event` must be a string that is not empty.
pub(super) fn checks_matcher(event: &str) -> bool {
    matches!(
        super::native(event),
        "preToolUse"
            | "postToolUse"
            | "permissionRequest"
            | "notification"
            | "preCompact"
            | "subagentStart"
    )
}

fn guard(tool: EventCapability) -> EventCapability {
    tool.gating(Gate::ToolCall)
        .on_block(&[Veto])
        .on_block_decision(&[Veto, Tell])
        .with(ExitReasonInJson)
        .with(FailsClosed)
}

fn pre_tool_use(tool: EventCapability) -> EventCapability {
    guard(tool).on_context(&[Tell]).with(RefusalSkipsLaterHooks)
}

fn permission_request(tool: EventCapability) -> EventCapability {
    guard(tool)
        .on_halt(&[Veto, EndTurn])
        .best_blocked_by(r#"{"behavior":"deny","message":"…"}"#)
        .with(LastDecisionWins)
}

fn post_tool_use(tool: EventCapability) -> EventCapability {
    tool.on_context(&[Tell])
        .on_block_decision(&[Tell])
        .limiting_context(TextLimit::utf8(10_240))
        .with(RefusalDropsContext)
        .with(RefusalSkipsLaterHooks)
}

fn post_tool_use_failure() -> EventCapability {
    EventCapability::new(Carries::Tool)
        .on_context(&[Tell])
        .on_block(&[Tell])
        .on_block_decision(&[])
        .with(ExitReplacesStdout)
}

fn prompt() -> EventCapability {
    EventCapability::new(Carries::Prompt)
        .gating(Gate::Action)
        .on_context(&[Tell])
        .on_block_decision(&[Veto, EndTurn, Mute])
        .on_halt(&[Veto, EndTurn, Tell])
        .best_blocked_by(BLOCK)
        .with(LastContextWins)
        .with(RefusalDropsContext)
}

fn stop() -> EventCapability {
    EventCapability::new(Carries::Stop)
        .gating(Gate::Action)
        .on_block_decision(&[Veto, Tell])
        .best_blocked_by(BLOCK)
        .with(LastDecisionWins)
}
