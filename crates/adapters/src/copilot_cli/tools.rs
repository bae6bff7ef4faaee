//! The tools, under their names in both dialects.

use serde_json::Value;

use crate::Subjects;

/// The built-in tools, the most used first.
const NATIVE: &[&str] = &[
    "bash",
    "create",
    "edit",
    "view",
    "apply_patch",
    "grep",
    "rg",
    "glob",
    "task",
    "web_fetch",
    "web_search",
    "ask_user",
    "skill",
    "sql",
    "powershell",
    "read_bash",
    "stop_bash",
];

const PASCAL: &[&str] = &[
    "Bash",
    "Write",
    "Edit",
    "Read",
    "Grep",
    "Glob",
    "Agent",
    "WebFetch",
    "WebSearch",
    "AskUserQuestion",
    "skill",
    "sql",
    "read_bash",
    "stop_bash",
];

/// Each name with its counterpart in the other dialect. A native matcher takes none of them.
pub(super) const ALIASES: &[(&str, &str)] = &[
    ("bash", "Bash"),
    ("Bash", "bash"),
    ("create", "Write"),
    ("Write", "create"),
    ("edit", "Edit"),
    ("Edit", "edit"),
    ("apply_patch", "Edit"),
    ("Edit", "apply_patch"),
    ("view", "Read"),
    ("Read", "view"),
    ("grep", "Grep"),
    ("Grep", "grep"),
    ("glob", "Glob"),
    ("Glob", "glob"),
    ("task", "Agent"),
    ("Agent", "task"),
    ("web_fetch", "WebFetch"),
    ("WebFetch", "web_fetch"),
    ("web_search", "WebSearch"),
    ("WebSearch", "web_search"),
    ("ask_user", "AskUserQuestion"),
    ("AskUserQuestion", "ask_user"),
];

pub(super) fn subjects(event: &str) -> Subjects {
    match event {
        "preToolUse" | "postToolUse" | "postToolUseFailure" => Subjects::Open(NATIVE),
        "PreToolUse" | "PostToolUse" | "PostToolUseFailure" => Subjects::Open(PASCAL),
        // Every change to a file asks as `edit`, and a read does not ask.
        "permissionRequest" | "PermissionRequest" => Subjects::Open(&["bash", "edit"]),
        "subagentStart" | "SubagentStart" => Subjects::Open(&["task"]),
        _ => Subjects::Open(&[]),
    }
}

/// The offered input replaces the whole input, so it must hold all that the tool requires.
pub(super) fn rewrite_input(tool: &str, offered: &Value) -> Option<Value> {
    let required: &[&str] = match tool {
        "bash" | "Bash" => &["command"],
        "create" | "Write" => &["path", "file_text"],
        "edit" | "Edit" | "view" | "Read" if offered.is_object() => &["path"],
        "grep" | "Grep" | "glob" | "Glob" => &["pattern"],
        _ => &[],
    };
    required.iter().all(|field| offered[field].is_string()).then(|| offered.clone())
}
