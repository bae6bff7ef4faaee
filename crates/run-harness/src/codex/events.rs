//! How each of Codex's events is brought about.

use serde_json::json;

use super::api::{PATCH_TOOL, SPAWN_TOOL, WAIT_TOOL};
use crate::plan::{Action, Plan};
use crate::script::{Call, Reply, Script, Start};
use crate::setup::Permission;
use crate::trigger::{PROMPT, Trigger, any_call, unknown_event, unknown_value};

pub(super) fn plan(trigger: &Trigger<'_>) -> Result<Plan, String> {
    let turn = || Script::prompt(PROMPT);
    let mut plan = match trigger.event {
        "PreToolUse" | "PermissionRequest" | "PostToolUse" => tool(trigger)?,
        "UserPromptSubmit" => trigger.plan_for_prompt(trigger.text("prompt", PROMPT)),
        "Stop" => trigger.plan_for_stop(),
        "Interrupt" => trigger.plan(turn().reply(Reply::Silence)),
        "SessionStart" => session_start(trigger)?,
        "SessionEnd" | "PostModelRequest" => trigger.plan(turn()),
        "PreModelRequest" => trigger.plan_before_request(turn()),
        "SubagentStart" => subagent(trigger)?,
        "SubagentStop" => subagent(trigger)?.guarding(Action::SubagentStopped),
        "PreCompact" => compaction(trigger)?.guarding(Action::Compacted),
        "PostCompact" => compaction(trigger)?,
        _ => return Err(unknown_event()),
    };
    if plan.setup.permission == Permission::Approved && trigger.event == "PermissionRequest" {
        return Err("`codex exec` has no way to approve a prompt".to_owned());
    }
    if let Some(directory) = trigger.subdirectory() {
        plan.provide_directory(directory);
        directory.clone_into(&mut plan.start_in);
    }
    let turn_goes_on = plan.script.last_turn().replies.last().is_none_or(|it| it.call().is_some());
    if turn_goes_on && !plan.setup.linger.is_zero() {
        // The process ends with the turn, so the turn must outlast the hooks in the background.
        plan.script = plan.script.reply(Reply::Late(Call::new("list_agent_models", json!({}))));
    }
    Ok(plan)
}

fn tool(trigger: &Trigger<'_>) -> Result<Plan, String> {
    let call = trigger.call()?;
    let script = Script::prompt(PROMPT).reply(Reply::Call(call.clone()));
    let mut plan = trigger.plan_for_call(script, trigger.event != "PostToolUse");
    if trigger.event == "PermissionRequest" && plan.setup.permission != Permission::Approved {
        plan.setup.permission = Permission::Unanswered;
    }
    if call.tool == PATCH_TOOL {
        plan.provide_patched(call.input["command"].as_str().unwrap_or_default());
    }
    Ok(plan)
}

fn session_start(trigger: &Trigger<'_>) -> Result<Plan, String> {
    let source = trigger.text("source", "startup");
    let first = Script::prompt(PROMPT);
    let script = match source {
        "startup" => first,
        "resume" => first.start(Start::Resume, PROMPT),
        "fork" => first.start(Start::Fork, PROMPT),
        "compact" => first.reply(Reply::Overflow(any_call())),
        other => return Err(unknown_value("source", other)),
    };
    Ok(trigger.plan_before_request(script).expecting("source", source))
}

fn subagent(trigger: &Trigger<'_>) -> Result<Plan, String> {
    trigger.only("agent_type", "default")?;
    let script = Script::prompt(PROMPT)
        .call(SPAWN_TOOL, json!({"message": "Do the subtask."}))
        .call(WAIT_TOOL, json!({}));
    Ok(trigger.plan_before_request(script))
}

fn compaction(trigger: &Trigger<'_>) -> Result<Plan, String> {
    trigger.only("trigger", "auto")?;
    Ok(trigger.plan_before_request(Script::prompt(PROMPT).reply(Reply::Overflow(any_call()))))
}
