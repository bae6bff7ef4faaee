//! What each event does with a hook's answer.

use hook_protocol::Consequence::{CancelVeto, EndTurn, Mute, Tell, Veto};
use hook_protocol::Quirk::{
    LastDecisionWins, OpenQuestionEndsTurn, PoolsReasons, RefusalDropsContext,
};
use hook_protocol::{CapabilityTable, Carries, EventCapability, Gate, MatcherSyntax, RegexDialect};

use crate::Subjects;

/// The built-in tools, the most used first.
const TOOLS: &[&str] = &[
    "run_shell_command",
    "write_file",
    "replace",
    "read_file",
    "list_directory",
    "glob",
    "grep_search",
    "web_fetch",
    "google_web_search",
    "invoke_agent",
    "activate_skill",
    "write_todos",
    "enter_plan_mode",
    "update_topic",
    "list_background_processes",
    "read_background_output",
];

pub(super) fn table() -> CapabilityTable {
    let other = || EventCapability::new(Carries::None);
    CapabilityTable::new("0.72.0")
        .with_row("BeforeTool", before_tool())
        .with_row("AfterTool", after_tool())
        .with_row("BeforeAgent", before_request(Carries::Prompt).on_context(&[Tell]))
        .with_row("AfterAgent", after_agent())
        .with_row("SessionStart", session("source").on_context(&[Tell]))
        .with_row("SessionEnd", session("reason"))
        .with_row("PreCompress", session("trigger"))
        .with_row("BeforeModel", before_request(Carries::None).with(LastDecisionWins))
        .with_row("AfterModel", other().on_halt(&[EndTurn]).with(LastDecisionWins))
        .with_row("BeforeToolSelection", other())
        .with_unmeasured(&["Notification"])
}

fn session(field: &'static str) -> EventCapability {
    let literal = MatcherSyntax::new("", "_", RegexDialect::Literal);
    EventCapability::new(Carries::Session).matching(field).matching_by(literal)
}

fn tool() -> EventCapability {
    EventCapability::new(Carries::Tool).matching("tool_name").with(PoolsReasons)
}

fn before_tool() -> EventCapability {
    tool()
        .gating(Gate::ToolCall)
        .on_block(&[Veto, Tell])
        .on_halt(&[Veto, EndTurn, Tell])
        .with(OpenQuestionEndsTurn)
}

fn after_tool() -> EventCapability {
    tool().on_context(&[Tell]).on_block(&[Tell]).on_halt(&[EndTurn, Tell]).with(RefusalDropsContext)
}

fn before_request(carries: Carries) -> EventCapability {
    EventCapability::new(carries)
        .gating(Gate::Action)
        .on_block(&[Veto, EndTurn, Mute])
        .on_halt(&[Veto, EndTurn, Mute])
}

fn after_agent() -> EventCapability {
    EventCapability::new(Carries::Stop)
        .gating(Gate::Action)
        .on_block(&[Veto, Tell])
        .on_halt(&[CancelVeto, Mute])
        .with(PoolsReasons)
}

pub(super) fn subjects(event: &str) -> Subjects {
    match event {
        "BeforeTool" | "AfterTool" => Subjects::Open(TOOLS),
        "SessionStart" => Subjects::Closed(&["startup", "resume", "clear"]),
        "SessionEnd" => {
            Subjects::Closed(&["exit", "clear", "logout", "prompt_input_exit", "other"])
        }
        "PreCompress" => Subjects::Closed(&["auto", "manual"]),
        _ => Subjects::Open(&[]),
    }
}
