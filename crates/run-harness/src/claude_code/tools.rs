//! How a tool call is made to pass Claude Code's own checks and reach the hooks.

use std::path::Path;

use serde_json::json;

use crate::plan::{Answer, Plan};
use crate::script::{Call, Reply, SHELL_TOOL, Script};
use crate::setup::Permission;
use crate::trigger::{PROMPT, Trigger};

const BUILT_IN_AGENTS: [&str; 3] = ["general-purpose", "Explore", "Plan"];

/// The tools that are only there if somebody answers prompts.
const INTERACTIVE_TOOLS: [&str; 2] = ["AskUserQuestion", "ExitPlanMode"];

pub(super) fn plan(trigger: &Trigger<'_>) -> Result<Plan, String> {
    let call = trigger.call()?;
    let guards = matches!(trigger.event, "PreToolUse" | "PermissionRequest");
    let script = lead_up(&call).reply(Reply::Call(call.clone()));
    let mut plan = trigger.plan_for_call(script, guards);
    if INTERACTIVE_TOOLS.contains(&call.tool.as_str()) {
        plan.setup.permission = Permission::Approved;
    }
    match trigger.event {
        "PermissionRequest" if plan.setup.permission == Permission::Approved => {
            plan.holds_prompts = true;
            plan.aim().detached = true;
        }
        "PermissionRequest" => plan.setup.permission = Permission::Unanswered,
        "PermissionDenied" => {
            // The scripted model is no classifier, so this mode denies all that it is asked about.
            plan.setup.permission = Permission::Unanswered;
            plan.argue(&["--permission-mode", "auto"]);
        }
        "PostToolUseFailure" => {
            let output = trigger.text("error", "failed");
            let output = output
                .split_once('\n')
                .filter(|_| call.tool == SHELL_TOOL)
                .map_or(output, |it| it.1);
            plan.answer = Answer { output: output.to_owned(), exit_code: 1 };
            // A file tool fails for want of its file.
            return Ok(plan);
        }
        _ => {}
    }
    prepare(&mut plan, &call);
    Ok(plan)
}

/// The start of a turn in which `call` is in order.
fn lead_up(call: &Call) -> Script {
    let turn = Script::prompt(PROMPT);
    match call.tool.as_str() {
        "NotebookEdit" => turn.call("Read", json!({"file_path": call.input["notebook_path"]})),
        "ExitWorktree" => turn.call("EnterWorktree", json!({})),
        _ => turn,
    }
}

/// Provides what the call refers to.
fn prepare(plan: &mut Plan, call: &Call) {
    let text = |name: &str| call.input[name].as_str().unwrap_or_default();
    let file = Path::new(text("file_path"));
    match call.tool.as_str() {
        "Read" if plan.setup.can_stage(file) => plan.provide(file, "text\n"),
        "Edit" if plan.setup.can_stage(file) => {
            let now = plan.setup.content_of(file).unwrap_or_default();
            let now = String::from_utf8_lossy(&now);
            let before = before_edit(&now, text("old_string"), text("new_string"));
            if before != now {
                plan.replace(file, &before);
            }
        }
        "NotebookEdit" if plan.setup.can_stage(text("notebook_path").as_ref()) => {
            let code = json!({
                "id": call.input["cell_id"],
                "cell_type": "code",
                "source": "",
                "metadata": {},
            });
            let notebook =
                json!({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": [code]});
            plan.provide(text("notebook_path"), &notebook.to_string());
        }
        "Skill" => {
            plan.provide(skill_file(text("skill")), "---\ndescription: A skill\n---\nGo on.\n");
        }
        "EnterWorktree" | "ExitWorktree" => plan.own_hook("WorktreeCreate", "", "mktemp -d"),
        "ExitPlanMode" => plan.argue(&["--permission-mode", "plan"]),
        "Agent" => define_agent(plan, text("subagent_type")),
        "TaskCreate" | "TaskUpdate" | "TodoWrite" => enable_tasks(plan),
        _ => {}
    }
}

/// A text that the edit applies to, as near as can be to the file, which may show the edit already.
fn before_edit(now: &str, old: &str, new: &str) -> String {
    let applies =
        |text: &str| if old.is_empty() { text.is_empty() } else { text.matches(old).count() == 1 };
    let undone = now.replacen(new, old, 1);
    // Where the new text holds the old one, a file that has the new text shows the edit.
    let edited = !new.is_empty() && now.contains(new) && (new.contains(old) || !now.contains(old));
    let candidate = if edited { &undone } else { now };
    if applies(candidate) { candidate } else { old }.to_owned()
}

pub(super) fn skill_file(name: &str) -> String {
    format!(".claude/skills/{name}/SKILL.md")
}

/// Defines a kind of subagent, unless the harness, the project or a plugin does.
pub(super) fn define_agent(plan: &mut Plan, kind: &str) {
    let in_project = plan.setup.content_of(format!(".claude/agents/{kind}.md").as_ref()).is_some();
    if !(kind.is_empty() || in_project || kind.contains(':') || BUILT_IN_AGENTS.contains(&kind)) {
        let agents = json!({kind: {"description": "A helper", "prompt": "Do as you are told."}});
        plan.argue(&["--agents", &agents.to_string()]);
    }
}

pub(super) fn enable_tasks(plan: &mut Plan) {
    let todos = plan.script.calls().any(|call| call.tool == "TodoWrite");
    let env = &mut plan.setup.env;
    env.insert("CLAUDE_CODE_ENABLE_TODO_TOOLS".to_owned(), "1".to_owned());
    env.insert("CLAUDE_CODE_ENABLE_TASKS".to_owned(), u8::from(!todos).to_string());
}

#[cfg(test)]
mod tests {
    use super::before_edit;

    #[test]
    fn a_file_that_the_edit_applies_to_is_kept() {
        assert_eq!(before_edit("a old b", "old", "new"), "a old b");
    }

    #[test]
    fn an_edit_that_the_file_shows_is_undone() {
        assert_eq!(before_edit("a new b", "old", "new"), "a old b");
        assert_eq!(before_edit("a older b", "old", "older"), "a old b");
    }

    #[test]
    fn any_other_file_becomes_the_old_text() {
        assert_eq!(before_edit("", "old", "new"), "old");
        assert_eq!(before_edit("old old", "old", "new"), "old");
        assert_eq!(before_edit("text", "", "new"), "");
    }
}
