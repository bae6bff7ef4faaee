//! What conditions and rewrites need to know of the tools.

use hook_protocol::tool_rules::{ToolRules, Wrapper};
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

const WRAPPERS: &[Wrapper] = &[
    Wrapper::new("builtin", &[]),
    Wrapper::new("chrt", &[]).after_operands(1),
    Wrapper::new("command", &[]).unless(&["-v", "-V"]),
    Wrapper::new("doas", &["-C", "-a", "-u"]),
    Wrapper::new("env", &["-C", "-S", "-u", "--chdir", "--split-string", "--unset"]),
    Wrapper::new("exec", &["-a"]),
    Wrapper::new("flock", &["-E", "-w", "--timeout"]).after_operands(1),
    Wrapper::new("ionice", &["-c", "-n"]),
    Wrapper::new("ltrace", &["-e", "-o"]),
    Wrapper::new("nice", &["-n", "--adjustment"]),
    Wrapper::new("nocorrect", &[]),
    Wrapper::new("noglob", &[]),
    Wrapper::new("nohup", &[]),
    Wrapper::new("nsenter", &["-t"]),
    Wrapper::new("pkexec", &["--user"]),
    Wrapper::new("sandbox-exec", &["-D", "-f", "-n", "-p"]),
    Wrapper::new("setsid", &[]),
    Wrapper::new("stdbuf", &["-e", "-i", "-o", "--error", "--input", "--output"]),
    Wrapper::new("strace", &["-e", "-o", "-s"]),
    Wrapper::new(
        "sudo",
        &[
            "-C", "-D", "-R", "-T", "-U", "-g", "-h", "-p", "-r", "-t", "-u", "--chdir", "--group",
            "--user",
        ],
    ),
    Wrapper::new("taskset", &[]).after_operands(1),
    Wrapper::new("time", &["-f", "-o", "--format", "--output"]),
    Wrapper::new("timeout", &["-k", "-s", "--kill-after", "--signal"]).after_operands(1),
    Wrapper::new("unshare", &[]),
    Wrapper::new("watch", &["-n", "--interval"]),
    Wrapper::new(
        "xargs",
        &[
            "-E",
            "-I",
            "-L",
            "-P",
            "-a",
            "-d",
            "-n",
            "-s",
            "--arg-file",
            "--delimiter",
            "--max-args",
            "--max-procs",
        ],
    ),
];

pub(super) fn rules() -> ToolRules {
    let mut rules = ToolRules::default();
    rules.shell_tools = &[("Bash", "command")];
    rules.file_tools = &[
        ("Edit", "file_path"),
        ("NotebookEdit", "notebook_path"),
        ("Read", "file_path"),
        ("Write", "file_path"),
    ];
    rules.wrappers = WRAPPERS;
    rules
}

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
