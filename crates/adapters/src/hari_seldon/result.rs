use std::ops::ControlFlow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{BLOCK_EXIT_CODE, HookDefinition, HookEvent};
use crate::host::{Outcome, bounded};

/// Whether a tool call may go ahead. The contract has these three, and the greatest counts.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum HookDecision {
    /// It may.
    Allow,
    /// The user decides.
    Ask,
    /// It may not.
    Deny,
}

/// What a hook answered, or what several did together.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HookOutput {
    /// Its decision on a tool call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<HookDecision>,
    /// Text for the agent's prompt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub additional_context: Option<String>,
    /// Arguments that replace the tool's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_input: Option<Map<String, Value>>,
    /// Text for the user or the log.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Whether to abandon the operation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub abort: Option<bool>,
    /// The process's exit code. A hook cannot set this or the two streams.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    /// The process's stdout.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub stdout: Option<String>,
    /// The process's stderr.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
}

impl HookOutput {
    /// A JSON object is the output. Any other text is its message.
    pub(super) fn parse(stdout: &str) -> Result<Self, serde_json::Error> {
        match hook_protocol::parse_hook_output(stdout) {
            Some(json) => serde_json::from_value(json.fields().clone().into()),
            None => Ok(Self::saying(stdout)),
        }
    }

    fn saying(text: &str) -> Self {
        Self {
            message: Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
            ..Self::default()
        }
    }
}

/// An error, as JavaScript would describe it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct HookError {
    /// Its kind.
    pub name: String,
    /// What happened.
    pub message: String,
}

/// What one run of a hook came to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HookExecutionResult {
    /// The hook.
    pub hook: HookDefinition,
    /// Whether it gave an answer. A deny is one.
    pub success: bool,
    /// Its answer, with its exit code and streams. There is none if it never started.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<HookOutput>,
    /// How it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<HookError>,
    /// How long it took.
    pub duration_ms: u64,
}

impl HookExecutionResult {
    /// Judges one run, and logs a failure.
    pub(super) fn new(hook: &HookDefinition, event: HookEvent, outcome: Outcome) -> Self {
        let answer = match (outcome.mishap(), outcome.exit_code.unwrap_or_default()) {
            (Some(mishap), _) => Err(mishap),
            (None, 0) => HookOutput::parse(&outcome.stdout)
                .map_err(|error| format!("printed invalid output: {error}")),
            (None, BLOCK_EXIT_CODE) if event == HookEvent::PreToolUse => Ok(HookOutput {
                decision: Some(HookDecision::Deny),
                ..HookOutput::saying(&outcome.stderr)
            }),
            (None, code) => Err(format!("exited {code}: {}", bounded(outcome.stderr.trim(), 500))),
        };
        let error = answer.as_ref().err().map(|cause| {
            let message = format!("hook {:?} {cause}", hook.name);
            tracing::warn!(
                hook.name = hook.name,
                hook.event = event.name(),
                "{}",
                message.escape_debug()
            );
            HookError {
                name: if outcome.timed_out { "TimeoutError" } else { "Error" }.to_owned(),
                message,
            }
        });
        let output = HookOutput {
            exit_code: outcome.exit_code,
            stdout: Some(outcome.stdout),
            stderr: Some(outcome.stderr),
            ..answer.unwrap_or_default()
        };
        Self {
            hook: hook.clone(),
            success: error.is_none(),
            output: outcome.spawn_error.is_none().then_some(output),
            error,
            duration_ms: outcome.elapsed.as_millis().try_into().unwrap_or(u64::MAX),
        }
    }
}

/// What all hooks of one event came to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HookTriggerResult {
    /// The event.
    pub event: HookEvent,
    /// How many hooks were started.
    pub hooks_executed: usize,
    /// The result of each.
    pub results: Vec<HookExecutionResult>,
    /// Their answers together: the strictest decision, all texts, and the last input.
    pub combined_output: HookOutput,
    /// Whether any failed.
    pub has_errors: bool,
    /// Whether one asked to abort, or failed without `fail_silent`. A deny alone does not set it.
    pub should_abort: bool,
}

impl HookTriggerResult {
    pub(super) fn new(event: HookEvent) -> Self {
        Self {
            event,
            hooks_executed: 0,
            results: Vec::new(),
            combined_output: HookOutput::default(),
            has_errors: false,
            should_abort: false,
        }
    }

    /// Adds the next hook's result. A deny or an abort ends the chain.
    pub(super) fn add(
        &mut self,
        result: HookExecutionResult,
        fail_silent: bool,
    ) -> ControlFlow<()> {
        let all = &mut self.combined_output;
        if let Some(output) = &result.output {
            all.decision =
                all.decision.max(output.decision.filter(|_| self.event == HookEvent::PreToolUse));
            append(&mut all.additional_context, output.additional_context.as_deref());
            append(&mut all.message, output.message.as_deref());
            all.updated_input = output.updated_input.clone().or(all.updated_input.take());
            all.abort = output.abort.filter(|abort| *abort);
        }
        let aborts = all.abort.is_some();
        self.has_errors |= !result.success;
        self.should_abort = aborts || (self.has_errors && !fail_silent);
        self.hooks_executed += 1;
        self.results.push(result);
        if aborts || all.decision == Some(HookDecision::Deny) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

fn append(all: &mut Option<String>, more: Option<&str>) {
    if let Some(more) = more.filter(|more| !more.is_empty()) {
        *all = Some(
            all.take().map_or_else(|| more.to_owned(), |earlier| format!("{earlier}\n{more}")),
        );
    }
}
