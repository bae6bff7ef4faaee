//! Which of Claude Code's names plays which role.

use crate::vocabulary::{Fields, Role, SideEffect, ToolKind, Vocabulary};

pub(super) const VOCABULARY: Vocabulary = Vocabulary {
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    project_root: r#""$CLAUDE_PROJECT_DIR""#,
    plugin_variable: Some("CLAUDE_PLUGIN_ROOT"),
    variable_prefixes: &["CLAUDE_"],
    config_folders: &[".claude", ".claude-plugin"],
    transcripts_variable: Some("CLAUDE_CONFIG_DIR"),
    user_message_field: Some("systemMessage"),
    side_effects: SIDE_EFFECTS,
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

const SIDE_EFFECTS: &[SideEffect] = &[
    SideEffect {
        field: "terminalSequence",
        events: &[],
        does: "it alerts the user through the terminal",
    },
    SideEffect {
        field: "initialUserMessage",
        events: &["SessionStart"],
        does: "it gives the session its first prompt",
    },
    SideEffect {
        field: "sessionTitle",
        events: &["SessionStart", "UserPromptSubmit"],
        does: "it names the session",
    },
    SideEffect {
        field: "watchPaths",
        events: &["SessionStart", "CwdChanged", "FileChanged"],
        does: "it has files watched",
    },
    SideEffect {
        field: "reloadSkills",
        events: &["SessionStart"],
        does: "it has the skills read again",
    },
    SideEffect {
        field: "suppressOriginalPrompt",
        events: &["UserPromptSubmit", "UserPromptExpansion"],
        does: "it keeps the prompt out of its refusal",
    },
    SideEffect {
        field: "classifierContext",
        events: &["PostToolUse"],
        does: "it informs the classifier of auto mode",
    },
    SideEffect {
        field: "updatedMCPToolOutput",
        events: &["PostToolUse"],
        does: "it replaces the result of an MCP tool",
    },
    SideEffect {
        field: "retry",
        events: &["PermissionDenied"],
        does: "it lets the model try again",
    },
    SideEffect {
        field: "displayContent",
        events: &["MessageDisplay"],
        does: "it changes what is displayed",
    },
];
