//! The contract, as a dispatcher drives it.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use super::{
    HookDefinition, HookExecutionResult, HookInput, HookTriggerResult, HooksConfig, event,
    substitution,
};
use crate::host::{Dialect, Launch, Outcome};

/// The bytes that are kept of each output stream.
const OUTPUT_CAP: usize = 1 << 20;

impl Dialect for HooksConfig {
    type Event = HookInput;
    type Hook = HookDefinition;
    type Verdict = HookExecutionResult;
    type Answer = HookTriggerResult;

    fn hook_count(&self) -> usize {
        self.hooks().len()
    }

    fn hooks_for(&self, input: &HookInput) -> Vec<&HookDefinition> {
        self.matching(input)
    }

    fn stamp(input: &mut HookInput, now: impl FnOnce() -> String) {
        input.timestamp.get_or_insert_with(now);
    }

    fn launch(&self, hook: &HookDefinition, input: &HookInput) -> Launch {
        let payload = input.payload();
        let own = event::variables(&payload)
            .into_iter()
            .filter(|(name, value)| !value.is_empty() || !hook.env.contains_key(*name))
            .map(|(name, value)| (name.to_owned(), value));
        let worktree = input.worktree_path.as_deref().map(Path::new);
        Launch {
            command: substitution::as_references(&hook.command),
            stdin: format!("{payload}\n"),
            cwd: hook
                .cwd
                .as_ref()
                .map(|cwd| worktree.unwrap_or(Path::new("")).join(cwd))
                .or(worktree.map(Path::to_owned)),
            variables: hook
                .env
                .clone()
                .into_iter()
                .chain(own)
                .map(|(name, value)| (name, Some(value)))
                .collect(),
            timeout: Duration::from_millis(hook.timeout_ms.unwrap_or(self.default_timeout_ms)),
            output_cap: OUTPUT_CAP,
            once: (hook.once == Some(true))
                .then(|| (input.session_id.clone().unwrap_or_default(), hook.name.clone())),
        }
    }

    fn judge(
        &self,
        hook: &HookDefinition,
        input: &HookInput,
        outcome: Outcome,
    ) -> HookExecutionResult {
        HookExecutionResult::new(hook, input.event, outcome)
    }

    fn failure(result: &HookExecutionResult) -> Option<&str> {
        result.error.as_ref().map(|error| error.message.as_str())
    }

    fn no_answer(input: &HookInput) -> HookTriggerResult {
        HookTriggerResult::new(input.event)
    }

    fn absorb(
        &self,
        answer: &mut HookTriggerResult,
        input: &mut HookInput,
        result: HookExecutionResult,
    ) -> ControlFlow<()> {
        if let Some(updated) =
            result.output.as_ref().and_then(|output| output.updated_input.clone())
        {
            input.tool_input = Some(updated);
        }
        answer.add(result, self.fail_silent)
    }
}
