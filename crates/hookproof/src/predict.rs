//! What a harness would do, given what its hooks print. No process is started.
//!
//! ```
//! use hookproof::predict::{Scenario, predict};
//!
//! let scenario: Scenario = serde_json::from_str(r#"{
//!     "event": "PostToolUse",
//!     "payload": {"tool_name": "Edit"},
//!     "hooks": [{"exit": 2, "stderr": "2 problems\n"}]
//! }"#)?;
//! let prediction = predict(adapters::claude_code::harness(), &scenario);
//! assert_eq!(prediction.reaction.model_text, ["2 problems"]);
//! # Ok::<(), serde_json::Error>(())
//! ```

use std::time::Duration;

use adapters::Harness;
use hook_delivery::{
    Approval, Assumptions, DeliveryFacts, Exit, FinishedHook, HookEmission, Reaction, react, select,
};
use hook_protocol::{Convention, Handler, HookInput, HookProtocol, Roots};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// One event and what each of its hooks does. Keys that are not named here are ignored.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct Scenario {
    /// The name of the event.
    event: String,
    /// What the harness sends to the hooks.
    #[serde(default)]
    payload: HookInput,
    /// The hooks, in the order of the config.
    hooks: Vec<ScriptedHook>,
    /// What else the outcome depends on.
    #[serde(default)]
    assume: Option<Assume>,
}

/// A hook's config, such as `matcher`, `if` and `timeout`, and what its process does.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
struct ScriptedHook {
    stdout: String,
    stderr: String,
    exit: Option<i32>,
    /// The signal that it dies of, in place of exiting.
    signal: Option<Value>,
    /// The seconds that it waits after printing.
    sleep: f64,
    /// The seconds for which a child holds its pipes.
    background: f64,
    /// The index of a hook that has the same command line. All others differ.
    same_command_as: Option<usize>,
    #[serde(flatten)]
    options: Map<String, Value>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Assume {
    /// The permission rules and the user's answer to a prompt.
    permission: Approval,
    /// A hook that is not listed stops the call.
    vetoed_by_other_hook: bool,
    /// The root for path patterns.
    project_dir: Option<String>,
    /// The root for path patterns that start with `~/`.
    home: Option<String>,
    /// The model calls the tool from code.
    code_mode: bool,
    /// Another request follows the end of a hook in the background.
    async_in_time: Option<bool>,
}

/// What the harness does in a [`Scenario`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Prediction {
    /// For each hook, whether it is started.
    pub ran: Vec<bool>,
    /// What follows from those that are.
    #[serde(flatten)]
    pub reaction: Reaction,
}

/// Predicts the reaction of `harness` to `scenario`.
pub fn predict(harness: &Harness, scenario: &Scenario) -> Prediction {
    let protocol = &harness.protocol;
    let facts = DeliveryFacts::new(protocol, harness.table.as_ref());
    let event = protocol.name_event(scenario.payload.clone(), &scenario.event);
    let assume = scenario.assume.clone().unwrap_or_default();

    let read_handler = |(index, hook): (usize, &ScriptedHook)| {
        let mut handler = harness.read_handler(&scenario.event, &hook.options);
        handler.command = hook.same_command_as.unwrap_or(index).to_string();
        handler
    };
    let handlers: Vec<_> = scenario.hooks.iter().enumerate().map(read_handler).collect();
    let roots = Roots::new(assume.project_dir, assume.home);
    let selections = select(&event, &handlers, facts, &roots);
    let (mut ran, mut finished) = (Vec::new(), Vec::new());
    let mut is_settled = false;
    for ((hook, handler), selection) in scenario.hooks.iter().zip(&handlers).zip(selections) {
        let runs = selection.runs && !is_settled;
        ran.push(runs);
        if runs {
            let hook = hook.finish(handler, protocol);
            is_settled = hook.skips_later_hooks(&event, facts);
            finished.push(hook);
        }
    }

    let mut assumptions = Assumptions::default();
    assumptions.approval = assume.permission;
    assumptions.called_from_code = assume.code_mode;
    assumptions.background_too_late = assume.async_in_time == Some(false);
    let mut reaction = react(&event, &finished, facts, assumptions);
    if assume.vetoed_by_other_hook {
        (reaction.action_happened, reaction.final_input) = (None, None);
    }
    Prediction { ran, reaction }
}

impl ScriptedHook {
    fn finish<'a>(&'a self, handler: &'a Handler, protocol: &HookProtocol) -> FinishedHook<'a> {
        let pipes_held =
            if protocol.has(Convention::WaitsForPipes) { self.background } else { 0.0 };
        let needs = Duration::try_from_secs_f64(self.sleep.max(pipes_held).max(0.0))
            .unwrap_or(Duration::MAX);
        let (exit, elapsed) = match handler.deadline(protocol) {
            Some(deadline) if needs >= deadline => (Exit::TimedOut, deadline),
            _ if self.signal.is_some() => (Exit::Signal, needs),
            _ => (Exit::Code(self.exit.unwrap_or_default()), needs),
        };
        FinishedHook::new(handler, HookEmission::new(exit, &self.stdout, &self.stderr), elapsed)
    }
}
