//! How each of Gemini CLI's events is brought about.

use crate::plan::Plan;
use crate::script::{Call, Reply, Script, Start};
use crate::setup::Permission;
use crate::trigger::{PROMPT, Trigger, any_call, unknown_event, unknown_value};

pub(super) fn plan(trigger: &Trigger<'_>) -> Result<Plan, String> {
    let turn = || Script::prompt(PROMPT);
    Ok(match trigger.event {
        "BeforeTool" | "AfterTool" => tool(trigger)?,
        "BeforeAgent" => trigger.plan_for_prompt(trigger.text("prompt", PROMPT)),
        "AfterAgent" => trigger.plan_for_stop_after(trigger.text("prompt_response", "Done.")),
        "SessionStart" => session_start(trigger)?,
        "SessionEnd" => {
            trigger.only("reason", "exit")?;
            trigger.plan(turn())
        }
        // It fires before every request, although nothing is compressed.
        "PreCompress" => {
            trigger.only("trigger", "auto")?;
            trigger.plan_before_request(turn())
        }
        "BeforeModel" => trigger.plan_for_prompt(PROMPT),
        "BeforeToolSelection" => trigger.plan_before_request(turn()),
        "AfterModel" => trigger.plan_before_request(turn().reply(Reply::Call(any_call()))),
        _ => return Err(unknown_event()),
    })
}

fn tool(trigger: &Trigger<'_>) -> Result<Plan, String> {
    let Call { tool, input } = trigger.call()?;
    let served = tool.strip_prefix("mcp_").and_then(|name| name.split_once('_'));
    let name = served.map_or(tool.clone(), |(server, tool)| Call::join_mcp(server, tool));
    let script = Script::prompt(PROMPT).call(name, input.clone());
    let mut plan = trigger.plan_for_call(script, trigger.event == "BeforeTool");
    if plan.setup.permission == Permission::Approved {
        return Err("`gemini --prompt` has no way to approve a prompt".to_owned());
    }
    if let Some(output) = trigger.field("tool_response")["returnDisplay"].as_str() {
        output.clone_into(&mut plan.answer.output);
    }
    if let ("replace" | "read_file", Some(path)) = (tool.as_str(), input["file_path"].as_str()) {
        plan.provide_holding(path.as_ref(), input["old_string"].as_str().unwrap_or_default());
    }
    Ok(plan.expecting("tool_name", tool))
}

fn session_start(trigger: &Trigger<'_>) -> Result<Plan, String> {
    let source = trigger.text("source", "startup");
    let script = match source {
        "startup" => Script::prompt(PROMPT),
        "resume" => Script::prompt(PROMPT).start(Start::Resume, PROMPT),
        other => return Err(unknown_value("source", other)),
    };
    Ok(trigger.plan_before_request(script).expecting("source", source))
}
