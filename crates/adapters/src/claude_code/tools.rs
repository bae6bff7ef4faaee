//! The built-in tools.

use serde_json::Value;

/// The built-in tools, the most used first.
pub(super) const NAMES: &[&str] = &[
    "Bash",
    "Write",
    "Edit",
    "Read",
    "Glob",
    "Grep",
    "WebFetch",
    "WebSearch",
    "Agent",
    "Skill",
    "NotebookEdit",
    "TodoWrite",
    "AskUserQuestion",
    "EnterPlanMode",
    "ExitPlanMode",
    "EnterWorktree",
    "ExitWorktree",
    "TaskCreate",
    "TaskUpdate",
    "TaskGet",
    "TaskList",
    "TaskOutput",
    "TaskStop",
    "ToolSearch",
    "Monitor",
    "PowerShell",
    "SendMessage",
];

/// The tools that a default session lacks, and what to do about a hook that waits for them.
pub(super) const NOT_OFFERED: &[(&[&str], &str)] = &[
    (
        &["Glob", "Grep"],
        "match Bash, through which the agent searches, or start Claude Code with `--allowedTools Grep`",
    ),
    (
        &["TodoWrite", "TaskCreate", "TaskUpdate", "TaskGet", "TaskList"],
        "set CLAUDE_CODE_ENABLE_TODO_TOOLS to 1 in the settings' `env`",
    ),
];

/// The offered input replaces the whole input, so it must hold all that the tool requires.
pub(super) fn rewrite_input(tool: &str, offered: &Value) -> Option<Value> {
    let required: &[&str] = match tool {
        "Agent" => &["description", "prompt"],
        "Bash" => &["command"],
        "Edit" => &["file_path", "old_string", "new_string"],
        "Glob" | "Grep" => &["pattern"],
        "NotebookEdit" => &["notebook_path", "new_source"],
        "Read" => &["file_path"],
        "WebFetch" => &["url", "prompt"],
        "WebSearch" => &["query"],
        "Write" => &["file_path", "content"],
        _ => &[],
    };
    required.iter().all(|field| offered[field].is_string()).then(|| offered.clone())
}
