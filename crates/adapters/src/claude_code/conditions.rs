//! What the grammar of `if` needs to know of the tools.

use hook_protocol::tool_rules::{ToolRules, Wrapper};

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

pub(super) fn grammar() -> ToolRules {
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
