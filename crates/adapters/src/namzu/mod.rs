//! The shell hooks of namzu: one JSON object in, an exit code out.
//!
//! Exit 2 before a tool skips the call. Every other outcome lets the agent carry on, and no hook
//! can change a tool's input or result.
//!
//! ```
//! use adapters::host::Outcome;
//! use adapters::namzu::{HookResult, ShellHookEntry, ShellHookEvent, shell_hook_verdict};
//!
//! let guard = ShellHookEntry::new("./guard.sh");
//! let refusal = Outcome::exited(2, "", "Not on main.\n");
//! let before = shell_hook_verdict(ShellHookEvent::PreToolUse, &guard, &refusal);
//! assert_eq!(before.result, HookResult::skip("Not on main."));
//! let after = shell_hook_verdict(ShellHookEvent::PostToolUse, &guard, &refusal);
//! assert_eq!(after.result, HookResult::Continue);
//! ```

mod config;
mod dialect;
mod event;
mod verdict;

use std::sync::LazyLock;

use hook_protocol::Consequence::{Tell, Veto};
use hook_protocol::{
    CapabilityTable, Carries, Convention, EventCapability, Gate, HookProtocol, MatcherSyntax,
    RegexDialect, Stdout,
};

pub use self::config::{
    DEFAULT_SHELL_HOOK_TIMEOUT, MAX_SHELL_HOOK_TIMEOUT, ShellHookEntry, ShellHooksConfig,
    shell_hook_matches,
};
pub use self::event::{ShellHookEvent, ShellHookInput};
pub use self::verdict::{HookResult, Verdict, shell_hook_verdict};
use crate::Harness;
use crate::vocabulary::{Fields, Framed, Vocabulary};

const BLOCK_EXIT_CODE: i32 = 2;

/// The characters that count of each output stream.
const CAPTURED_CHARS: usize = 65_536;

const FIELDS: Fields = Fields {
    response: &["tool_result"],
    output: &[Framed::bare("tool_result.output")],
    ..Fields::USUAL
};

/// namzu as a harness to test hooks against. Its table is its contract, not a measurement.
pub fn harness() -> &'static Harness {
    static HARNESS: LazyLock<Harness> = LazyLock::new(|| {
        let mut protocol = HookProtocol::new("namzu", BLOCK_EXIT_CODE);
        protocol.event_field = "event";
        protocol.matcher = MatcherSyntax::new("|", "_- ", RegexDialect::TrailingStars);
        protocol.read_stdout = |printed, _| Stdout::text(printed.stdout.trim());
        protocol.conventions = &[Convention::StdoutIsFallbackReason];
        let row = |event| match event {
            ShellHookEvent::PreToolUse => {
                EventCapability::new(Carries::Tool).gating(Gate::Action).on_block(&[Veto, Tell])
            }
            ShellHookEvent::PostToolUse => EventCapability::new(Carries::Tool),
            ShellHookEvent::UserPromptSubmit => EventCapability::new(Carries::Prompt),
            _ => EventCapability::new(Carries::Session),
        };
        let rows = ShellHookEvent::ALL.iter().copied();
        let mut harness = Harness::new("namzu", protocol)
            .with_payloads(include_str!("payloads.jsonl"))
            .with_vocabulary(Vocabulary {
                variable_prefixes: &["NAMZU_"],
                fields: FIELDS,
                ..Vocabulary::USUAL
            });
        harness.table = Some(rows.fold(CapabilityTable::new("contract"), |table, event| {
            table.with_row(event.name(), row(event).matching("tool_name"))
        }));
        harness.read_handler = |_, options| {
            let timeout_ms = options.get("timeoutMs").and_then(serde_json::Value::as_f64);
            let mut handler = crate::harness::common_options(options);
            handler.timeout = Some(config::deadline(timeout_ms));
            handler
        };
        harness.variables = |payload, _| {
            event::variables(payload)
                .into_iter()
                .filter_map(|(name, value)| Some((name, value?)))
                .collect()
        };
        harness
    });
    &HARNESS
}
