//! Which of Codex's names plays which role.

use crate::vocabulary::{Role, ToolKind, Vocabulary};

pub(super) const VOCABULARY: Vocabulary = Vocabulary {
    project_variable: None,
    plugin_variable: Some("PLUGIN_ROOT"),
    variable_prefixes: &["CODEX_"],
    config_folders: &[".codex", ".codex-plugin"],
    user_message_field: Some("systemMessage"),
    events: &[
        ("SessionStart", Role::SessionStart),
        ("UserPromptSubmit", Role::Prompt),
        ("PreToolUse", Role::BeforeTool),
        ("PermissionRequest", Role::BeforeTool),
        ("PostToolUse", Role::AfterTool),
        ("Stop", Role::Stop),
        ("SubagentStop", Role::Stop),
    ],
    tools: &[("Bash", ToolKind::Shell), ("apply_patch", ToolKind::Edit)],
    ..Vocabulary::USUAL
};
