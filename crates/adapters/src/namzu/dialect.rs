//! The contract, as a dispatcher drives it.

use std::ops::ControlFlow;

use super::{
    CAPTURED_CHARS, HookResult, ShellHookEntry, ShellHookInput, ShellHooksConfig, Verdict, event,
    shell_hook_verdict,
};
use crate::host::{Dialect, Launch, Outcome};

impl Dialect for ShellHooksConfig {
    type Event = ShellHookInput;
    type Hook = ShellHookEntry;
    type Verdict = Verdict;
    type Answer = HookResult;

    fn hook_count(&self) -> usize {
        self.entries().count()
    }

    fn hooks_for(&self, input: &ShellHookInput) -> Vec<&ShellHookEntry> {
        let mut entries = self.matching(input.event, input.tool_name.as_deref());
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
