//! The shell hooks of namzu: one JSON object in, an exit code out.
//!
//! Exit 2 before a tool skips the call. Every other outcome lets the agent carry on, and no hook
//! can change a tool's input or result.
//!
//! ```
//! use adapters::host::Outcome;
//! use adapters::namzu::{HookResult, ShellHookEntry, ShellHookEvent, shell_hook_verdict};
//!
//! let (guard, refusal) = (ShellHookEntry::new("./guard.sh"), Outcome::exited(2, "", "Not on main.\n"));
//! let before = shell_hook_verdict(ShellHookEvent::PreToolUse, &guard, &refusal);
//! assert_eq!(before.result, HookResult::Skip { reason: "Not on main.".into() });
//! let after = shell_hook_verdict(ShellHookEvent::PostToolUse, &guard, &refusal);
//! assert_eq!(after.result, HookResult::Continue);
//! ```

mod config;
mod event;
mod verdict;

use std::ops::ControlFlow;
use std::sync::LazyLock;

use hook_protocol::Consequence::{Tell, Veto};
use hook_protocol::{
    CapabilityTable, Carries, Convention, EventCapability, Gate, HookProtocol, MatcherSyntax,
    RegexDialect, Stdout,
};

pub use self::config::{
    DEFAULT_TIMEOUT, MAX_TIMEOUT, ShellHookEntry, ShellHooksConfig, shell_hook_matches,
};
pub use self::event::{ShellHookEvent, ShellHookInput};
pub use self::verdict::{HookResult, Verdict, shell_hook_verdict};
use crate::Harness;
use crate::host::{Dialect, Launch, Outcome};

const BLOCK_EXIT_CODE: i32 = 2;

/// The characters that count of each output stream.
const CAPTURED_CHARS: usize = 65_536;

impl Dialect for ShellHooksConfig {
    type Event = ShellHookInput;
    type Hook = ShellHookEntry;
    type Verdict = Verdict;
    type Answer = HookResult;

    fn hook_count(&self) -> usize {
        self.entries().count()
    }

    fn hooks_for(&self, input: &ShellHookInput) -> Vec<&ShellHookEntry> {
        let matches = |entry: &&ShellHookEntry| {
            shell_hook_matches(entry.matcher.as_deref(), input.tool_name.as_deref())
        };
        let mut entries: Vec<_> = self
            .entries()
            .filter(|(event, _)| *event == input.event)
            .map(|(_, entry)| entry)
            .filter(matches)
            .collect();
        if input.event.runs_in_reverse() {
            entries.reverse();
        }
        entries
    }

    fn launch(&self, entry: &ShellHookEntry, input: &ShellHookInput) -> Launch {
        let payload = input.payload();
        Launch {
            command: entry.command.clone(),
            stdin: format!("{payload}\n"),
            cwd: Some(input.cwd.as_str().into()),
            variables: event::variables(&payload)
                .map(|(name, value)| (name.to_owned(), value))
                .into(),
            timeout: entry.timeout(),
            // One character more than counts, so that a cut shows.
            output_cap: (CAPTURED_CHARS + 1) * char::MAX.len_utf8(),
            once: None,
        }
    }

    fn judge(&self, entry: &ShellHookEntry, input: &ShellHookInput, outcome: Outcome) -> Verdict {
        shell_hook_verdict(input.event, entry, &outcome)
    }

    fn failure(verdict: &Verdict) -> Option<&str> {
        verdict.warning.as_deref()
    }

    fn no_answer(_: &ShellHookInput) -> HookResult {
        HookResult::Continue
    }

    fn absorb(
        &self,
        answer: &mut HookResult,
        _: &mut ShellHookInput,
        verdict: Verdict,
    ) -> ControlFlow<()> {
        *answer = verdict.result;
        if *answer == HookResult::Continue {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }
}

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
        let mut harness =
            Harness::new("namzu", protocol).with_payloads(include_str!("payloads.jsonl"));
        harness.table = Some(rows.fold(CapabilityTable::new("contract"), |table, event| {
            table.with_row(event.name(), row(event).matching("tool_name"))
        }));
        harness.read_handler = |_, options| {
            let entry = serde_json::from_value(options.clone().into())
                .unwrap_or_else(|_| ShellHookEntry::new(""));
            let mut handler = crate::harness::common_options(options);
            handler.timeout = Some(entry.timeout());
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
