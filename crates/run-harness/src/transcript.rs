//! What happened in a session.

use serde_json::Value;

/// Everything that was seen of a session.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Transcript {
    /// Every request that the model received, in order.
    pub requests: Vec<ModelRequest>,
    /// Every start of a command hook, in order.
    pub hooks: Vec<Firing>,
    /// The tool calls that the model made, in order.
    pub tools: Vec<ToolCall>,
    /// The end of the harness's error output.
    pub stderr: String,
}

impl Transcript {
    /// Whether `text` is in any request, a subagent's included.
    pub fn model_saw(&self, text: &str) -> bool {
        self.requests.iter().any(|request| request.strings().any(|seen| seen.contains(text)))
    }
}

/// One request to the model.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ModelRequest {
    /// The index of the prompt during which it came.
    pub turn: usize,
    /// On whose behalf it was made.
    pub purpose: Purpose,
    /// The JSON body.
    pub body: Value,
}

/// On whose behalf a request was made.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// The main agent's loop. Only these requests get the script's replies.
    Main,
    /// A subagent's loop.
    Subagent,
    /// The summary for a compaction.
    Compaction,
    /// Anything else, such as a title or a `prompt` hook.
    Other,
}

impl ModelRequest {
    /// Every string in the request, one after another on lines of their own.
    pub fn text(&self) -> String {
        self.strings().collect::<Vec<_>>().join("\n")
    }

    fn strings(&self) -> impl Iterator<Item = &str> {
        let mut pending = vec![&self.body];
        std::iter::from_fn(move || {
            loop {
                match pending.pop()? {
                    Value::String(text) => return Some(text.as_str()),
                    Value::Array(items) => pending.extend(items.iter().rev()),
                    Value::Object(fields) => pending.extend(fields.values().rev()),
                    Value::Null | Value::Bool(_) | Value::Number(_) => {}
                }
            }
        })
    }
}

/// One start of a hook.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Firing {
    /// The event's name.
    pub event: String,
    /// The command line that the harness gave to the shell.
    ///
    /// `None` for a hook that Claude Code reports but starts without a shell, as it does one with
    /// `args`. The payload of such a hook is only known if it fired on the event that was asked
    /// for.
    pub command: Option<String>,
    /// The event, as the hook got it on stdin.
    pub payload: Value,
    /// `None` if a signal ended the hook, as at its timeout, or if it outlived the session.
    pub exit_code: Option<i32>,
    /// The first megabyte of its output.
    pub stdout: String,
    /// The first megabyte of its error output.
    pub stderr: String,
}

/// One tool call of the model.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ToolCall {
    /// The tool's name, as hooks see it.
    pub tool: String,
    /// The input that the model gave.
    pub input: Value,
    /// Whether the tool ran. An inert shell command ran if the shell was asked to run it.
    pub ran: bool,
    /// The input that the tool ran with, if a hook rewrote it.
    pub final_input: Option<Value>,
    /// What the model was told of the call, if a later request had it.
    pub result: Option<String>,
}

/// How the harness dealt with one event.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Outcome {
    /// The event as the harness sent it. `None` if the config turns all hooks off.
    pub payload: Option<Value>,
    /// The hooks that were started for this very event.
    pub hooks: Vec<Firing>,
    /// Whether the action that the event guards took place. `None` if it guards none.
    pub action_happened: Option<bool>,
    /// Whether the harness refused the tool call for reasons of its own, such as a deny rule or
    /// Codex's ban on `rm -f`. The action then did not happen, and no hook can take the credit.
    pub refused_by_harness: bool,
    /// Whether the model request that should have followed was not made.
    pub turn_halted: bool,
    /// The input that the tool ran with, if a hook rewrote it.
    pub final_input: Option<Value>,
    /// The whole session, which ends with one more prompt, since some text only travels then.
    pub transcript: Transcript,
}
