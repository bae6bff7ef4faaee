//! Which of Gemini CLI's names plays which role.

use super::command::EXTENSION_PATH;
use crate::vocabulary::{Fields, Framed, Role, TimeUnit, ToolKind, Vocabulary};

pub(super) const VOCABULARY: Vocabulary = Vocabulary {
    project_variable: Some("GEMINI_PROJECT_DIR"),
    // Without braces, the harness pastes the path in quotes of its own.
    project_root: r#""${GEMINI_PROJECT_DIR}""#,
    plugin_variable: Some(EXTENSION_PATH),
    variable_prefixes: &["GEMINI_"],
    config_folders: &[".gemini"],
    user_message_field: Some("systemMessage"),
    timeout: ("timeout", TimeUnit::Milliseconds),
    mcp_tool: "mcp_SERVER_TOOL",
    events: &[
        ("SessionStart", Role::SessionStart),
        ("BeforeAgent", Role::Prompt),
        ("BeforeTool", Role::BeforeTool),
        ("AfterTool", Role::AfterTool),
        ("AfterAgent", Role::Stop),
    ],
    tools: &[
        ("run_shell_command", ToolKind::Shell),
        ("write_file", ToolKind::Write),
        ("replace", ToolKind::Edit),
        ("read_file", ToolKind::Read),
    ],
    fields: Fields {
        path: &["tool_input.file_path"],
        content: &["tool_input.content"],
        patch: &[],
        output: &[
            Framed {
                path: "tool_response.llmContent",
                before: "<untrusted_context>\nOutput: ",
                after: "\nProcess Group PGID: 0\n</untrusted_context>",
            },
            Framed::bare("tool_response.returnDisplay"),
        ],
        text: &["prompt_response", "prompt", "message"],
        ..Fields::USUAL
    },
    ..Vocabulary::USUAL
};
