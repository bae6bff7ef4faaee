//! The hooks of Hari Seldon: filters in YAML, `${VAR}` in commands, and JSON answers that combine.
//!
//! Only the types of this contract are published, so its behaviour is our reading of them.
//!
//! A command may use `${CLAUDE_SESSION_ID}`, `${TASK_ID}`, `${WORKTREE_PATH}`, `${TOOL_NAME}`,
//! `${PROVIDER}`, `${MODEL}`, `${ROLE}`, `${ERROR_CODE}`, `${ERROR_MESSAGE}`, `${FROM_PROVIDER}`,
//! `${TO_PROVIDER}` and `${ATTEMPT_NUMBER}`. One that the event lacks is empty, unless the hook's
//! `env` sets it. So is one that stands more than four shells deep. 1 MiB of each stream is kept.
//!
//! ```
//! use adapters::hari_seldon::{HookEvent, HookInput, HooksConfig};
//! use adapters::host::Dialect;
//!
//! let config = HooksConfig::from_yaml("
//! hooks:
//!   hooks:
//!     - {name: page, event: ProviderError, command: ./page.sh, error_codes: [500]}
//! ")?;
//! let mut event = HookInput::new(HookEvent::ProviderError);
//! event.error_code = Some(429);
//! assert!(config.hooks_for(&event).is_empty());
//! # Ok::<(), adapters::host::ConfigError>(())
//! ```

mod config;
mod dialect;
mod event;
mod result;
mod substitution;

use std::sync::LazyLock;

use hook_protocol::Consequence::{EndTurn, Tell, Veto};
use hook_protocol::{
    Answer, CapabilityTable, Carries, Convention, EventCapability, Gate, HookProtocol, Loss,
    LossCause, Permission, Printed, Refusal, Stdout,
};

pub use self::config::{HookDefinition, HooksConfig};
pub use self::event::{HookEvent, HookInput};
pub use self::result::{
    HookDecision, HookError, HookExecutionResult, HookOutput, HookTriggerResult,
};
use crate::Harness;
use crate::vocabulary::{Fields, Framed, Vocabulary};

const BLOCK_EXIT_CODE: i32 = 2;

const FIELDS: Fields = Fields {
    session: &["sessionId"],
    cwd: &["worktreePath"],
    tool: &["toolName"],
    input: &["toolInput"],
    response: &["toolOutput"],
    command: &["toolInput.command"],
    output: &[Framed::bare("toolOutput")],
    ..Fields::USUAL
};

/// Hari Seldon as a harness to test hooks against. Its table is its contract, not a measurement.
pub fn harness() -> &'static Harness {
    static HARNESS: LazyLock<Harness> = LazyLock::new(|| {
        let mut protocol =
            HookProtocol::new("hari-seldon", BLOCK_EXIT_CODE).denying_with(&["deny"]);
        protocol.event_field = "event";
        protocol.context_example = r#"{"additionalContext":"…"}"#;
        protocol.read_stdout = read_stdout;
        protocol.conventions = &[Convention::ReadsStdoutOnlyOnSuccess];
        let row = |event| match event {
            HookEvent::PreToolUse => EventCapability::new(Carries::Tool)
                .gating(Gate::ToolCall)
                .on_block(&[Veto])
                .on_halt(&[Veto, EndTurn]),
            HookEvent::PostToolUse | HookEvent::ToolError => {
                EventCapability::new(Carries::Tool).on_halt(&[EndTurn])
            }
            _ => EventCapability::new(Carries::None).on_halt(&[EndTurn]),
        };
        let add = |table: CapabilityTable, event: &HookEvent| {
            table.with_row(event.name(), row(*event).on_context(&[Tell]))
        };
        let mut harness = Harness::new("Hari Seldon", protocol)
            .with_payloads(include_str!("payloads.jsonl"))
            .with_vocabulary(Vocabulary { fields: FIELDS, ..Vocabulary::USUAL });
        harness.table = Some(HookEvent::ALL.iter().fold(CapabilityTable::new("contract"), add));
        harness.prepare_command = substitution::as_references;
        harness.variables = |payload, _| event::variables(payload).into();
        harness
    });
    &HARNESS
}

fn read_stdout(printed: &Printed<'_>, _: &HookProtocol) -> Stdout {
    let Some(json) = hook_protocol::parse_hook_output(printed.stdout) else {
        return Stdout::text(printed.stdout.trim());
    };
    let output = match HookOutput::parse(printed.stdout) {
        Ok(output) => output,
        Err(cause) => {
            return Loss::new(
                LossCause::InvalidJson,
                format!("mend the JSON, or the hook fails: {cause}"),
            )
            .into();
        }
    };
    let mut answer = Answer::default();
    answer.output = json;
    answer.block = (output.decision == Some(HookDecision::Deny)).then(Refusal::default);
    answer.halt = (output.abort == Some(true)).then(Refusal::default);
    answer.permission =
        (output.decision == Some(HookDecision::Ask)).then_some(Permission::Ask(None));
    answer.context = output.additional_context.filter(|text| !text.is_empty());
    answer.updated_input = output.updated_input.map(Into::into);
    answer.into()
}
