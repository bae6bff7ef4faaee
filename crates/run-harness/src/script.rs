//! What the user says and what the model answers.

use serde_json::Value;

/// The name by which a script can call the shell tool of any harness.
pub(crate) const SHELL_TOOL: &str = "Bash";

/// The prompts of a session, each with the model's replies.
///
/// Unless a prompt's last reply is text, the model ends the turn with a short text of its own.
///
/// ```
/// use run_harness::Script;
/// use serde_json::json;
///
/// let script = Script::prompt("Run the tests")
///     .call("Bash", json!({"command": "cargo test"}))
///     .say("They pass.")
///     .then("Thanks");
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Script {
    pub(crate) turns: Vec<Turn>,
}

#[derive(Debug, Clone)]
pub(crate) struct Turn {
    pub(crate) prompt: String,
    pub(crate) start: Start,
    pub(crate) replies: Vec<Reply>,
    /// Control requests that the client sends before the prompt.
    pub(crate) controls: Vec<Value>,
}

/// How a turn relates to the one before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Start {
    /// It goes on with the same conversation, in whatever way the harness does that.
    Next,
    /// A new process resumes the conversation.
    Resume,
    /// A new process forks the conversation.
    Fork,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Reply {
    Text(String),
    /// A tool call, with the name and input that hooks see.
    Call(Call),
    /// A shell call of our own, which runs even if the shell is inert.
    Trusted(Call),
    /// A call that reports so many tokens that the harness compacts its context.
    Overflow(Call),
    /// A call that is held back until the hooks in the background have ended.
    Late(Call),
    /// An HTTP error.
    Refusal,
    /// No answer, until the user interrupts.
    Silence,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Call {
    pub(crate) tool: String,
    pub(crate) input: Value,
}

impl Call {
    pub(crate) fn new(tool: impl Into<String>, input: Value) -> Self {
        Self { tool: tool.into(), input }
    }

    /// The server and the tool of an `mcp__SERVER__TOOL` name.
    pub(crate) fn mcp(&self) -> Option<(&str, &str)> {
        Self::split_mcp(&self.tool)
    }

    pub(crate) fn split_mcp(name: &str) -> Option<(&str, &str)> {
        name.strip_prefix("mcp__")?.split_once("__")
    }

    pub(crate) fn join_mcp(server: &str, tool: &str) -> String {
        format!("mcp__{server}__{tool}")
    }

    /// The call that the payload of a tool event tells of.
    pub(crate) fn in_payload(payload: &Value) -> Option<Self> {
        let tool = payload["tool_name"].as_str().or(payload["toolName"].as_str())?;
        let input = ["tool_input", "toolArgs", "toolInput"].iter().find_map(|key| payload.get(key));
        Some(Self::new(tool, input.cloned().unwrap_or_else(|| serde_json::json!({}))))
    }
}

impl Reply {
    pub(crate) fn call(&self) -> Option<&Call> {
        match self {
            Self::Call(call) | Self::Trusted(call) | Self::Overflow(call) | Self::Late(call) => {
                Some(call)
            }
            Self::Text(_) | Self::Refusal | Self::Silence => None,
        }
    }
}

impl Turn {
    /// How many requests the main agent makes if nothing cuts the turn short or prolongs it.
    pub(crate) fn expected_requests(&self) -> usize {
        let ends_turn = self.replies.last().is_some_and(|reply| reply.call().is_none());
        self.replies.len() + usize::from(!ends_turn)
    }
}

impl Script {
    /// Opens the session with this prompt.
    pub fn prompt(text: impl Into<String>) -> Self {
        Self { turns: Vec::new() }.then(text)
    }

    /// Sends another prompt once the turn has ended.
    pub fn then(self, prompt: impl Into<String>) -> Self {
        self.start(Start::Next, prompt)
    }

    /// Has the model call a tool, given by the name and input that hooks see.
    ///
    /// On every harness, `Bash` is the shell tool, and a tool named `mcp__SERVER__TOOL` is served
    /// by a stand-in MCP server.
    pub fn call(self, tool: impl Into<String>, input: Value) -> Self {
        self.reply(Reply::Call(Call::new(tool, input)))
    }

    /// Has the model answer with text, which ends the turn unless a hook prolongs it.
    pub fn say(self, text: impl Into<String>) -> Self {
        self.reply(Reply::Text(text.into()))
    }

    pub(crate) fn start(mut self, start: Start, prompt: impl Into<String>) -> Self {
        let prompt = prompt.into();
        self.turns.push(Turn { prompt, start, replies: Vec::new(), controls: Vec::new() });
        self
    }

    pub(crate) fn reply(mut self, reply: Reply) -> Self {
        self.last_turn().replies.push(reply);
        self
    }

    pub(crate) fn control(mut self, request: Value) -> Self {
        self.last_turn().controls.push(request);
        self
    }

    pub(crate) fn last_turn(&mut self) -> &mut Turn {
        self.turns.last_mut().expect("a script opens with a prompt")
    }

    pub(crate) fn calls(&self) -> impl Iterator<Item = &Call> {
        self.turns.iter().flat_map(|turn| &turn.replies).filter_map(Reply::call)
    }
}
