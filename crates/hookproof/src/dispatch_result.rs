//! The lines that `hookproof dispatch` writes.

use hook_host::{Reaction, Response};
use schemars::JsonSchema;
use serde::Serialize;

use crate::predict::Prediction;

/// The answer to one line of input.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum Answer<R> {
    /// What came of the event.
    Result(R),
    /// No hook has seen the line.
    Error {
        /// Why it is no event.
        error: String,
    },
}

/// What the hooks of one event did, and what the agent is to do now.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct HostedResult {
    #[serde(flatten)]
    prediction: Prediction,
    /// If the action only lacks the user's approval: what to do instead, once they have given it.
    #[serde(skip_serializing_if = "Option::is_none")]
    if_approved: Option<Reaction>,
}

impl From<Response> for HostedResult {
    fn from(Response { reaction, if_approved, hooks, .. }: Response) -> Self {
        let ran = hooks.iter().map(|hook| hook.ran).collect();
        Self { prediction: Prediction { ran, reaction }, if_approved }
    }
}
