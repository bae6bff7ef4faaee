//! The steps of making a harness fire an event that are the same for every harness.

use std::path::{Component, Path};

use serde_json::{Map, Value, json};

use crate::plan::{Action, Answer, Plan, Target, Witnessed};
use crate::script::{Call, SHELL_TOOL, Script};
use crate::setup::Setup;

/// The prompt of a turn whose words do not matter.
pub(crate) const PROMPT: &str = "Please go on with the task.";

/// A request to have the harness fire one event.
#[derive(Debug)]
pub(crate) struct Trigger<'a> {
    pub(crate) event: &'a str,
    payload: &'a Value,
    setup: Setup,
    witnessed: Witnessed,
}

impl<'a> Trigger<'a> {
    pub(crate) fn new(
        event: &'a str,
        payload: &'a Value,
        setup: Setup,
        witnessed: Witnessed,
    ) -> Self {
        Self { event, payload, setup, witnessed }
    }

    pub(crate) fn field(&self, name: &str) -> &'a Value {
        &self.payload[name]
    }

    /// A text field of the payload, or `default` if it has none.
    pub(crate) fn text(&self, name: &str, default: &'a str) -> &'a str {
        self.payload[name].as_str().unwrap_or(default)
    }

    /// Fails unless a field is absent or has the one value that can be brought about.
    pub(crate) fn only(&self, name: &str, value: &'a str) -> Result<(), String> {
        match self.text(name, value) {
            asked if asked == value => Ok(()),
            asked => Err(unknown_value(name, asked)),
        }
    }

    /// The payload's working directory, relative to the project, if it is below it.
    pub(crate) fn subdirectory(&self) -> Option<&'a Path> {
        let below = Path::new(self.text("cwd", "")).strip_prefix(self.setup.workspace()).ok()?;
        let is_plain = below.components().all(|part| matches!(part, Component::Normal(_)));
        (is_plain && below != Path::new("")).then_some(below)
    }

    /// The tool call of a tool event.
    pub(crate) fn call(&self) -> Result<Call, String> {
        Call::in_payload(self.payload).ok_or_else(|| "the payload has no `tool_name`".to_owned())
    }

    /// A plan in which the event belongs to the last turn of `script`, and guards nothing.
    pub(crate) fn plan(&self, script: Script) -> Plan {
        let turn = script.turns.len() - 1;
        let fields = Map::from_iter([("hook_event_name".to_owned(), self.event.into())]);
        let mut plan = Plan::new(self.setup.clone(), script, self.witnessed);
        plan.target = Some(Target {
            fields,
            first_turn: 0,
            turn,
            action: None,
            next_request: None,
            detached: false,
        });
        plan.witness(self.event);
        plan
    }

    /// A plan for an event that comes before the last request of the last turn of `script`.
    pub(crate) fn plan_before_request(&self, mut script: Script) -> Plan {
        let requests = script.last_turn().expected_requests();
        let mut plan = self.plan(script);
        plan.aim().next_request = Some(requests);
        plan
    }

    /// A plan for an event about the last call of `script`, which it `guards` or only follows.
    pub(crate) fn plan_for_call(&self, script: Script, guards: bool) -> Plan {
        let (index, call) = script.calls().enumerate().last().expect("the script has a call");
        let tool = call.tool.clone();
        let mut plan = self.plan_before_request(script).expecting("tool_name", tool);
        plan.aim().action = guards.then_some(Action::ToolRan(index));
        let response = self.field("tool_response");
        if let Some(output) = response.as_str().or(response["stdout"].as_str()) {
            plan.answer = Answer { output: output.to_owned(), exit_code: 0 };
        }
        plan
    }

    /// A plan for the event of a prompt.
    pub(crate) fn plan_for_prompt(&self, prompt: &str) -> Plan {
        self.plan_before_request(Script::prompt(prompt)).guarding(Action::PromptSent)
    }

    /// A plan for the end of a turn. If the payload says so, a hook has prolonged it once already.
    pub(crate) fn plan_for_stop(&self) -> Plan {
        self.plan_for_stop_after(self.text("last_assistant_message", "Done."))
    }

    /// As [`plan_for_stop`](Self::plan_for_stop), for a turn that ends with these `words`.
    pub(crate) fn plan_for_stop_after(&self, words: &str) -> Plan {
        let again = self.field("stop_hook_active") == true;
        let script = Script::prompt(PROMPT).say(words);
        let mut plan = self.plan(if again { script.say(words) } else { script });
        if again {
            let veto = r#"echo '{"decision":"block","reason":"Go on."}'"#;
            let veto_once = format!(r#"grep -q '"stop_hook_active":true' || {veto}"#);
            plan.own_hook(self.event, "", &veto_once);
        }
        plan.expecting("stop_hook_active", again).guarding(Action::Stopped)
    }
}

/// A shell call that is harmless if it runs, for an event that needs any tool call.
pub(crate) fn any_call() -> Call {
    Call::new(SHELL_TOOL, json!({"command": "touch hookproof.txt"}))
}

pub(crate) fn unknown_value(field: &str, value: &str) -> String {
    format!("no way is known to bring about the `{field}` {value:?}")
}

pub(crate) fn unknown_event() -> String {
    "no way is known to bring it about without a terminal".to_owned()
}
