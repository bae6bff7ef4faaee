//! How each of Claude Code's events is brought about.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use super::tools;
use crate::console::quote;
use crate::journal::OWN_HOOK;
use crate::plan::{Action, Plan};
use crate::script::{Call, Reply, SHELL_TOOL, Script, Start};
use crate::setup::Permission;
use crate::trigger::{PROMPT, Trigger, any_call, unknown_event, unknown_value};

/// The events that come before the agent could change its directory, or are that change.
const AT_THE_ROOT: [&str; 4] = ["Setup", "SessionStart", "InstructionsLoaded", "CwdChanged"];

/// The command of the hook that a change of the settings adds.
const APPLIED: &str = ": applied";

/// How long the harness gets to take in new settings, once their hooks are through.
const TIME_TO_APPLY: Duration = Duration::from_millis(1500);

pub(super) fn plan(trigger: &Trigger<'_>) -> Result<Plan, String> {
    let mut plan = plan_at_root(trigger)?;
    if let Some(directory) =
        trigger.subdirectory().filter(|_| !AT_THE_ROOT.contains(&trigger.event))
    {
        plan.provide_directory(directory);
        plan.prepare_with(change_directory(directory));
    }
    Ok(plan)
}

fn plan_at_root(trigger: &Trigger<'_>) -> Result<Plan, String> {
    let turn = || Script::prompt(PROMPT);
    Ok(match trigger.event {
        "PreToolUse" | "PermissionRequest" | "PermissionDenied" | "PostToolUse"
        | "PostToolUseFailure" => tools::plan(trigger)?,
        "PostToolBatch" => trigger.plan_before_request(turn().reply(Reply::Call(any_call()))),
        "UserPromptSubmit" => trigger.plan_for_prompt(trigger.text("prompt", PROMPT)),
        "UserPromptExpansion" => expansion(trigger),
        "PreSkillShellCommand" => skill_shell(trigger),
        "Stop" => trigger.plan_for_stop(),
        "StopFailure" => trigger.plan(turn().reply(Reply::Refusal)).detached(),
        "Interrupt" => trigger.plan(turn().reply(Reply::Silence)).detached(),
        "MessageDisplay" => trigger.plan_before_request(turn()).detached(),
        "SessionStart" => session_start(trigger)?,
        "SessionEnd" => session_end(trigger)?,
        "Setup" => setup(trigger)?,
        "SubagentStart" => subagent(trigger).guarding(Action::SubagentStarted),
        "SubagentStop" => subagent(trigger).guarding(Action::SubagentStopped),
        "TaskCreated" => tasks(trigger, false),
        "TaskCompleted" => tasks(trigger, true),
        "PreCompact" => compaction(trigger)?.guarding(Action::Compacted),
        "PostCompact" => compaction(trigger)?,
        "PreModelSwitch" => model_switch(trigger).guarding(Action::ModelSwitched),
        "PostModelSwitch" => model_switch(trigger),
        "Notification" => notification(trigger)?,
        "Elicitation" | "ElicitationResult" => {
            elicitation(trigger).guarding(Action::ToolSaid(0, "accept"))
        }
        "WorktreeCreate" | "WorktreeRemove" => worktree(trigger),
        "InstructionsLoaded" => instructions(trigger)?,
        "ConfigChange" => config_change(trigger)?,
        "FileChanged" => file_change(trigger),
        "CwdChanged" => directory_change(trigger),
        "DirectoryAdded" => added_directory(trigger),
        _ => return Err(unknown_event()),
    })
}

fn session_start(trigger: &Trigger<'_>) -> Result<Plan, String> {
    let source = trigger.text("source", "startup");
    let first = Script::prompt(PROMPT);
    let script = match source {
        "startup" => first,
        "resume" => first.start(Start::Resume, PROMPT),
        "fork" => first.start(Start::Fork, PROMPT),
        "clear" => first.then("/clear").then(PROMPT),
        "compact" => first.then("/compact").then(PROMPT),
        other => return Err(unknown_value("source", other)),
    };
    Ok(trigger.plan_before_request(script).expecting("source", source))
}

fn session_end(trigger: &Trigger<'_>) -> Result<Plan, String> {
    let reason = trigger.text("reason", "other");
    let script = match reason {
        "other" => Script::prompt(PROMPT),
        "clear" => Script::prompt(PROMPT).then("/clear"),
        other => return Err(unknown_value("reason", other)),
    };
    Ok(trigger.plan(script).expecting("reason", reason))
}

fn setup(trigger: &Trigger<'_>) -> Result<Plan, String> {
    let flag = match trigger.text("trigger", "init") {
        "init" => "--init",
        "maintenance" => "--maintenance",
        other => return Err(unknown_value("trigger", other)),
    };
    let mut plan = trigger.plan_before_request(Script::prompt(PROMPT));
    plan.argue(&[flag]);
    Ok(plan)
}

fn expansion(trigger: &Trigger<'_>) -> Plan {
    let name = trigger.text("command_name", "greet");
    let prompt = format!("/{name} {}", trigger.text("command_args", ""));
    let mut plan = trigger.plan_for_prompt(prompt.trim_end());
    plan.provide(format!(".claude/commands/{name}.md"), "Greet $ARGUMENTS\n");
    plan
}

fn skill_shell(trigger: &Trigger<'_>) -> Plan {
    let name = trigger.text("command_name", "demo");
    let command = trigger.field("tool_input")["command"].as_str().unwrap_or("echo hello");
    let mut plan = trigger.plan_before_request(Script::prompt(format!("/{name}")));
    let skill =
        format!("---\ndescription: A skill\nallowed-tools: Bash\n---\n```!\n{command}\n```\n");
    plan.replace(tools::skill_file(name), &skill);
    plan.guarding(Action::ShellAsked)
}

fn subagent(trigger: &Trigger<'_>) -> Plan {
    let kind = trigger.text("agent_type", "general-purpose");
    let input = json!({
        "description": "A subtask",
        "prompt": "Do the subtask.",
        "subagent_type": kind,
        "run_in_background": false,
    });
    let mut plan = trigger.plan_before_request(Script::prompt(PROMPT).call("Agent", input));
    tools::define_agent(&mut plan, kind);
    plan
}

fn tasks(trigger: &Trigger<'_>, completes: bool) -> Plan {
    let subject = trigger.text("task_subject", "A chore");
    let task =
        json!({"subject": subject, "description": trigger.text("task_description", subject)});
    let mut script = Script::prompt(PROMPT).call("TaskCreate", task);
    let action = if completes {
        script = script.call("TaskUpdate", json!({"taskId": "1", "status": "completed"}));
        Action::ToolSaid(1, "Updated task")
    } else {
        Action::ToolSaid(0, "created successfully")
    };
    let mut plan = trigger.plan_before_request(script).guarding(action);
    tools::enable_tasks(&mut plan);
    plan
}

fn compaction(trigger: &Trigger<'_>) -> Result<Plan, String> {
    trigger.only("trigger", "manual")?;
    let prompt = format!("/compact {}", trigger.text("custom_instructions", ""));
    Ok(trigger.plan(Script::prompt(PROMPT).then(prompt.trim_end())))
}

fn model_switch(trigger: &Trigger<'_>) -> Plan {
    let prompt = format!("/model {}", trigger.text("requested_model", "sonnet"));
    trigger.plan_before_request(Script::prompt(PROMPT).then(prompt).then(PROMPT))
}

fn notification(trigger: &Trigger<'_>) -> Result<Plan, String> {
    let kind = trigger.text("notification_type", "permission_prompt");
    let plan = match kind {
        "permission_prompt" => {
            let script = Script::prompt(PROMPT).reply(Reply::Call(any_call()));
            let mut plan = trigger.plan_before_request(script);
            plan.setup.permission = Permission::Approved;
            plan.holds_prompts = true;
            plan
        }
        "elicitation_response" => elicitation(trigger),
        other => return Err(unknown_value("notification_type", other)),
    };
    Ok(plan.expecting("notification_type", kind).detached())
}

fn elicitation(trigger: &Trigger<'_>) -> Plan {
    let tool = format!("mcp__{}__ask", trigger.text("mcp_server_name", "demo"));
    let mut plan = trigger.plan_before_request(Script::prompt(PROMPT).call(tool, json!({})));
    let schema = json!({"type": "object", "properties": {"name": {"type": "string"}}});
    let message = trigger.text("message", "Your name?");
    plan.elicitation = Some(json!({"message": message, "requestedSchema": schema}));
    plan
}

/// A hook on these events takes the place of git, so ours does its work.
fn worktree(trigger: &Trigger<'_>) -> Plan {
    let enter = json!({"name": trigger.text("name", "demo")});
    let script = Script::prompt(PROMPT).call("EnterWorktree", enter);
    if trigger.event == "WorktreeCreate" {
        return trigger.plan_before_request(script);
    }
    let exit = json!({"action": "remove", "discard_changes": true});
    let mut plan = trigger.plan_before_request(script.call("ExitWorktree", exit));
    plan.own_hook("WorktreeCreate", "", "mktemp -d");
    plan
}

fn instructions(trigger: &Trigger<'_>) -> Result<Plan, String> {
    trigger.only("load_reason", "session_start")?;
    let mut plan = trigger.plan_before_request(Script::prompt(PROMPT)).detached();
    plan.provide("CLAUDE.md", "Be brief.\n");
    Ok(plan)
}

fn config_change(trigger: &Trigger<'_>) -> Result<Plan, String> {
    let source = trigger.text("source", "local_settings");
    let file = match source {
        "local_settings" => ".claude/settings.local.json",
        "project_settings" => ".claude/settings.json",
        other => return Err(unknown_value("source", other)),
    };
    // The change adds a hook, which runs on the next prompt only if the change is applied.
    let added = json!({"type": "command", "command": format!("{OWN_HOOK} {APPLIED}")});
    let settings = json!({"hooks": {"UserPromptSubmit": [{"hooks": [added]}]}});
    let change = format!("echo {} >", quote(settings.to_string()));
    let mut plan = watched_change(trigger, Path::new(file), "{}\n", &change);
    plan.setup.linger = plan.setup.linger.max(TIME_TO_APPLY);
    Ok(plan.guarding(Action::OwnHookRan(APPLIED)))
}

fn file_change(trigger: &Trigger<'_>) -> Plan {
    let file = Path::new(trigger.text("file_path", ".env"));
    let mut plan = watched_change(trigger, file, "", "echo >>");
    // Only the files that a matcher names are watched.
    plan.own_hook(
        trigger.event,
        &file.file_name().unwrap_or_default().to_string_lossy(),
        "watch=1",
    );
    plan
}

/// Redirects `change` to a file once the turn is over, again and again until the harness notices.
fn watched_change(trigger: &Trigger<'_>, file: &Path, content: &str, change: &str) -> Plan {
    let mut plan = trigger.plan_before_request(Script::prompt(PROMPT)).detached();
    plan.provide(file, content);
    let file = quote(plan.setup.workspace().join(file));
    let append = format!("while [ ! -e ~/.hookproof/noticed ]; do {change}{file}; sleep 3; done");
    plan.own_hook("Stop", "", &format!("({append}) >/dev/null 2>&1 &"));
    plan.own_hook(trigger.event, "", "touch ~/.hookproof/noticed");
    plan
}

fn directory_change(trigger: &Trigger<'_>) -> Plan {
    let directory = trigger.subdirectory().unwrap_or(Path::new("src"));
    let mut plan = trigger.plan_before_request(change_directory(directory));
    plan.provide_directory(directory);
    plan.detached()
}

fn change_directory(directory: &Path) -> Script {
    let command = json!({"command": format!("cd {}", quote(Path::new(".").join(directory)))});
    Script::prompt(PROMPT).reply(Reply::Trusted(Call::new(SHELL_TOOL, command)))
}

fn added_directory(trigger: &Trigger<'_>) -> Plan {
    let mut plan = trigger.plan_before_request(Script::prompt(PROMPT)).detached();
    let directory = plan.setup.workspace().join(trigger.text("directory", "extra"));
    plan.provide_directory(&directory);
    let directory = Value::from(directory.to_string_lossy());
    plan.script =
        plan.script.control(json!({"subtype": "register_repo_root", "directory": directory}));
    plan
}
