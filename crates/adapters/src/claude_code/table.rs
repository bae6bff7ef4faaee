//! What each event does with a hook's answer.

use hook_protocol::Consequence::{CancelVeto, EndTurn, Mute, Preempt, Tell, Veto};
use hook_protocol::Quirk::{
    BackgroundFeedback, EchoesNotices, EchoesOutput, FirstDecisionWins, MatchesFileName,
    MissingScriptPasses, RewakeFeedback, VetoSurvivesWrongEvent,
};
use hook_protocol::{
    CapabilityTable, Carries, EventCapability, Gate, Keep, MatcherSyntax, Quirk, RegexDialect,
};

use crate::Subjects;

/// The version that was measured.
pub(super) const VERSION: &str = "2.1.358";

/// On two events a comma, a space or a hyphen makes a regex of a matcher.
const BARS_ONLY: MatcherSyntax = MatcherSyntax::new("|", "_", RegexDialect::JavaScript);

const MISSING_SCRIPT: Quirk = MissingScriptPasses(&["no such file", "can't open"]);

/// The events that discard `systemMessage`. A headless session has no user to show one to, so
/// this list alone is the manual's.
const WITHOUT_USER_MESSAGE: [&str; 12] = [
    "ConfigChange",
    "Elicitation",
    "ElicitationResult",
    "InstructionsLoaded",
    "MessageDisplay",
    "Notification",
    "PostCompact",
    "PreCompact",
    "SessionEnd",
    "StopFailure",
    "WorktreeCreate",
    "WorktreeRemove",
];

pub(super) fn table() -> CapabilityTable {
    let other = || EventCapability::new(Carries::None);
    let session = |field| EventCapability::new(Carries::Session).matching(field);
    let task = || other().gating(Gate::Action).on_block(&[Veto, Tell]);
    let after_tool = || tool().on_context(&[Tell]).on_block(&[Tell]).with(BackgroundFeedback);
    let compaction = || session("trigger").with(EchoesOutput);
    let table = CapabilityTable::new(VERSION)
        .with_row("PreToolUse", pre_tool_use())
        .with_row("PermissionRequest", permission_request())
        .with_row("PermissionDenied", tool())
        .with_row("PostToolUse", after_tool().on_halt(&[EndTurn, Tell, Preempt]))
        .with_row("PostToolUseFailure", after_tool())
        .with_row("PostToolBatch", post_tool_batch())
        .with_row("UserPromptSubmit", prompt().with(RewakeFeedback))
        .with_row("UserPromptExpansion", prompt().matching("command_name"))
        .with_row("SessionStart", session("source").on_context(&[Tell]).on_plain_stdout(&[Tell]))
        .with_row("SessionEnd", session("reason"))
        .with_row("Setup", session("trigger"))
        .with_row(
            "Stop",
            stop().on_halt(&[CancelVeto, Tell]).with(BackgroundFeedback).with(Quirk::VetoLimit(8)),
        )
        .with_row("StopFailure", other().matching("error").matching_by(BARS_ONLY))
        .with_row(
            "SubagentStart",
            other().matching("agent_type").gating(Gate::Action).on_context(&[Tell]),
        )
        .with_row("SubagentStop", stop().matching("agent_type").on_halt(&[CancelVeto, Mute]))
        .with_row("TaskCreated", task())
        .with_row("TaskCompleted", task().with(MISSING_SCRIPT))
        .with_row("PreCompact", compaction().gating(Gate::Action).on_block(&[Veto]))
        .with_row("PostCompact", compaction())
        .with_row("Notification", other().matching("notification_type"))
        .with_row("InstructionsLoaded", other().matching("load_reason"))
        .with_row("ConfigChange", other().matching("source").gating(Gate::Action).on_block(&[Veto]))
        .with_row("CwdChanged", other())
        .with_row("MessageDisplay", other())
        .with_row("PreSkillShellCommand", skill_shell_command())
        .with_row("PreModelSwitch", pre_model_switch())
        .with_row(
            "PostModelSwitch",
            session("to_model").on_context(&[Tell]).on_plain_stdout(&[Tell]),
        )
        .with_row("WorktreeCreate", other().with(EchoesOutput).with(Quirk::NeedsPathOnStdout))
        .with_row("WorktreeRemove", other())
        .with_row(
            "FileChanged",
            other().matching("file_path").matching_by(BARS_ONLY).with(MatchesFileName),
        )
        .with_row("DirectoryAdded", other().matching("source"))
        .with_row("Elicitation", elicitation())
        .with_row("ElicitationResult", elicitation())
        .with_row("Interrupt", other().matching("source"))
        .with_unmeasured(&["TeammateIdle"]);
    WITHOUT_USER_MESSAGE.iter().fold(table, |table, event| {
        let row = table.row(event).cloned().expect("the event has a row");
        table.with_row(event, row.with(Quirk::DiscardsUserMessage))
    })
}

fn tool() -> EventCapability {
    EventCapability::new(Carries::Tool).matching("tool_name")
}

fn pre_tool_use() -> EventCapability {
    tool()
        .gating(Gate::ToolCall)
        .on_context(&[Tell])
        .on_block(&[Veto, Tell])
        .on_halt(&[EndTurn, Tell])
        .keeping(Keep::Last)
        .with(VetoSurvivesWrongEvent)
        .with(BackgroundFeedback)
}

fn permission_request() -> EventCapability {
    tool()
        .gating(Gate::Prompt)
        .on_block_decision(&[Veto, Tell])
        .on_failure(&[Veto])
        .on_halt(&[Veto, EndTurn, Preempt])
        .with(FirstDecisionWins)
}

fn skill_shell_command() -> EventCapability {
    tool()
        .gating(Gate::ToolCall)
        .on_block(&[Veto, Tell])
        .on_halt(&[Veto, EndTurn, Preempt, Tell])
        .with(VetoSurvivesWrongEvent)
}

fn pre_model_switch() -> EventCapability {
    EventCapability::new(Carries::Session)
        .matching("to_model")
        .gating(Gate::ToolCall)
        .on_block(&[Veto, Tell])
        .with(EchoesNotices)
}

/// A veto declines the server's question in the user's place.
fn elicitation() -> EventCapability {
    EventCapability::new(Carries::None)
        .matching("mcp_server_name")
        .gating(Gate::Action)
        .on_block(&[Veto])
        .with(VetoSurvivesWrongEvent)
}

fn post_tool_batch() -> EventCapability {
    EventCapability::new(Carries::None)
        .on_context(&[Tell])
        .on_block(&[EndTurn, Tell])
        .on_halt(&[EndTurn, Tell])
        .keeping(Keep::First)
}

fn prompt() -> EventCapability {
    EventCapability::new(Carries::Prompt)
        .gating(Gate::Action)
        .on_context(&[Tell])
        .on_plain_stdout(&[Tell])
        .on_block(&[Veto, EndTurn, Preempt, Mute])
        .on_halt(&[Veto, EndTurn, Preempt, Tell])
}

fn stop() -> EventCapability {
    EventCapability::new(Carries::Stop)
        .gating(Gate::Action)
        .on_context(&[Veto, Tell])
        .on_block(&[Veto, Tell])
        .on_failure(&[])
        .with(MISSING_SCRIPT)
}

pub(super) fn subjects(event: &str) -> Subjects {
    match event {
        "PreToolUse" | "PermissionRequest" | "PermissionDenied" | "PostToolUse"
        | "PostToolUseFailure" => Subjects::Open(super::tools::NAMES),
        "SessionStart" => Subjects::Closed(&["startup", "resume", "clear", "compact", "fork"]),
        "Setup" => Subjects::Closed(&["init", "maintenance"]),
        "PreCompact" | "PostCompact" => Subjects::Closed(&["manual", "auto"]),
        "SessionEnd" => {
            Subjects::Closed(&["other", "clear", "resume", "logout", "prompt_input_exit"])
        }
        "Notification" => Subjects::Open(&[
            "permission_prompt",
            "idle_prompt",
            "auth_success",
            "elicitation_dialog",
            "elicitation_response",
        ]),
        "StopFailure" => Subjects::Open(&[
            "invalid_request",
            "rate_limit",
            "overloaded",
            "server_error",
            "authentication_failed",
            "billing_error",
            "model_not_found",
            "max_output_tokens",
            "unknown",
        ]),
        "SubagentStart" | "SubagentStop" => Subjects::Open(&["general-purpose", "Explore", "Plan"]),
        _ => Subjects::Open(&[]),
    }
}
