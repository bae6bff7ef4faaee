//! How each of Copilot CLI's events is brought about, in either dialect.

use serde_json::{Value, json};

use super::PATCH_TOOL;
use super::dialect::{native_event, native_tool};
use crate::plan::{Action, Plan};
use crate::script::{Call, Reply, Script, Start};
use crate::setup::Permission;
use crate::trigger::{PROMPT, Trigger, unknown_event, unknown_value};

/// The events whose payloads are native under either name.
const ALWAYS_NATIVE: [&str; 2] = ["permissionRequest", "subagentStart"];

pub(super) fn plan(trigger: &Trigger<'_>) -> Result<Plan, String> {
    let turn = || Script::prompt(PROMPT);
    let event = native_event(trigger.event);
    let plan = match event.as_str() {
        "preToolUse" | "permissionRequest" | "postToolUse" | "postToolUseFailure" => {
            tool(trigger, &event)?
        }
        "userPromptSubmitted" => trigger.plan_for_prompt(trigger.text("prompt", PROMPT)),
        "userPromptTransformed" => trigger.plan_before_request(turn()),
        "agentStop" => trigger.plan_for_stop(),
        "sessionStart" => session_start(trigger)?,
        "sessionEnd" => trigger.plan(turn()),
        "errorOccurred" => trigger.plan(turn().reply(Reply::Refusal)),
        "subagentStart" => subagent(trigger),
        "subagentStop" => subagent(trigger).guarding(Action::SubagentStopped),
        _ => return Err(unknown_event()),
    };
    if ALWAYS_NATIVE.contains(&event.as_str()) {
        return Ok(plan.expecting("hook_event_name", event));
    }
    Ok(plan)
}

fn tool(trigger: &Trigger<'_>, event: &str) -> Result<Plan, String> {
    let asked = trigger.call()?;
    let call = model_call(&asked);
    let script = Script::prompt(PROMPT).reply(Reply::Call(call.clone()));
    let mut plan = trigger.plan_for_call(script, !event.starts_with("post"));
    if plan.setup.permission == Permission::Approved {
        return Err("`copilot --prompt` has no way to approve a prompt".to_owned());
    }
    let result = trigger.field("toolResult")["textResultForLlm"].as_str();
    if let Some(result) = result.or(trigger.field("tool_result")["text_result_for_llm"].as_str()) {
        let output = result.split("<shellId: ").next().unwrap_or_default();
        output.clone_into(&mut plan.answer.output);
    }
    if event != "postToolUseFailure" {
        provide_files(&call, &mut plan);
    }
    // The session has only this call, so its name, which differs by dialect, need not be compared.
    plan.aim().fields.retain(|field, _| field != "tool_name");
    Ok(plan)
}

/// The call that the model has to make for hooks to see `asked`.
fn model_call(asked: &Call) -> Call {
    if asked.input.is_string() {
        Call::new(PATCH_TOOL, asked.input.clone())
    } else if let Some(path) = asked.input.get("diff").and(asked.input.get("file_path")) {
        // A request for permission shows any change to a file in this form.
        Call::new("create", json!({"path": path, "file_text": "hello\n"}))
    } else if let Some((server, tool)) = asked.tool.split_once(['/', '-']) {
        Call::new(Call::join_mcp(server, tool), asked.input.clone())
    } else {
        asked.clone()
    }
}

fn provide_files(call: &Call, plan: &mut Plan) {
    match (native_tool(&call.tool).as_str(), &call.input) {
        (PATCH_TOOL, Value::String(patch)) => plan.provide_patched(patch),
        ("edit" | "view", input) => {
            let [path, old] =
                ["path", "old_str"].map(|key| input[key].as_str().unwrap_or_default());
            plan.provide_holding(path.as_ref(), old);
        }
        _ => {}
    }
}

fn session_start(trigger: &Trigger<'_>) -> Result<Plan, String> {
    let source = trigger.text("source", "new");
    let script = match source {
        "new" => Script::prompt(PROMPT),
        "resume" => Script::prompt(PROMPT).start(Start::Resume, PROMPT),
        other => return Err(unknown_value("source", other)),
    };
    Ok(trigger.plan_before_request(script).expecting("source", source))
}

fn subagent(trigger: &Trigger<'_>) -> Plan {
    let task = json!({
        "name": "subtask",
        "description": "A subtask",
        "prompt": "Do the subtask.",
        "agent_type": "task",
        "mode": "sync",
    });
    trigger.plan_before_request(Script::prompt(PROMPT).call("task", task))
}
