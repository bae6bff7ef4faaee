use schemars::JsonSchema;
use serde::Serialize;

use super::{BLOCK_EXIT_CODE, CAPTURED_CHARS, ShellHookEntry, ShellHookEvent};
use crate::host::{Outcome, bounded};

/// What the host does next.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
#[non_exhaustive]
pub enum HookResult {
    /// Carry on.
    Continue,
    /// Skip the tool call.
    #[non_exhaustive]
    Skip {
        /// What the model is told.
        reason: String,
    },
}

impl HookResult {
    /// Skips the tool call, and tells the model `reason`.
    pub fn skip(reason: impl Into<String>) -> Self {
        Self::Skip { reason: reason.into() }
    }
}

/// What one run of a hook comes to.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// What the host does next.
    pub result: HookResult,
    /// What went wrong, which never blocks.
    pub warning: Option<String>,
}

/// Judges one run, and logs its warning.
pub fn shell_hook_verdict(
    event: ShellHookEvent,
    entry: &ShellHookEntry,
    outcome: &Outcome,
) -> Verdict {
    const LOGGED_CHARS: usize = 500;
    let reason = || {
        let said = [&outcome.stderr, &outcome.stdout]
            .into_iter()
            .map(|text| text.trim())
            .find(|text| !text.is_empty());
        said.map_or_else(
            || format!("blocked by hook `{}`", entry.command),
            |text| bounded(text, CAPTURED_CHARS),
        )
    };
    let warning = match (outcome.mishap(), outcome.exit_code.unwrap_or_default()) {
        (Some(mishap), _) => format!("shell hook {mishap}"),
        (None, 0) => return Verdict { result: HookResult::Continue, warning: None },
        (None, BLOCK_EXIT_CODE) if event == ShellHookEvent::PreToolUse => {
            return Verdict { result: HookResult::skip(reason()), warning: None };
        }
        (None, BLOCK_EXIT_CODE) => format!(
            "shell hook exited {BLOCK_EXIT_CODE} where nothing can be blocked: {}",
            bounded(&reason(), LOGGED_CHARS)
        ),
        (None, code) => {
            format!("shell hook exited {code}: {}", bounded(outcome.stderr.trim(), LOGGED_CHARS))
        }
    };
    tracing::warn!(
        namzu.hook.event = event.name(),
        namzu.hook.command = entry.command,
        "{}",
        warning.escape_debug()
    );
    Verdict { result: HookResult::Continue, warning: Some(warning) }
}
