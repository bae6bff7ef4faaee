//! Which of Claude Code's names plays which role.

use crate::vocabulary::{Fields, Role, ToolKind, Vocabulary};

pub(super) const VOCABULARY: Vocabulary = Vocabulary {
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    project_root: r#""$CLAUDE_PROJECT_DIR""#,
    plugin_variable: Some("CLAUDE_PLUGIN_ROOT"),
    variable_prefixes: &["CLAUDE_"],
    config_folders: &[".claude", ".claude-plugin"],
    user_message_field: Some("systemMessage"),
    events: &[
        ("SessionStart", Role::SessionStart),
        ("UserPromptSubmit", Role::Prompt),
        ("UserPromptExpansion", Role::Prompt),
        ("PreToolUse", Role::BeforeTool),
        ("PermissionRequest", Role::BeforeTool),
        ("PreSkillShellCommand", Role::BeforeTool),
        ("PostToolUse", Role::AfterTool),
        ("PostToolUseFailure", Role::AfterFailedTool),
        ("Stop", Role::Stop),
        ("SubagentStop", Role::Stop),
    ],
    tools: &[
        ("Bash", ToolKind::Shell),
        ("Write", ToolKind::Write),
        ("Edit", ToolKind::Edit),
        ("NotebookEdit", ToolKind::Edit),
        ("Read", ToolKind::Read),
    ],
    fields: Fields { patch: &[], ..Fields::USUAL },
    ..Vocabulary::USUAL
};
