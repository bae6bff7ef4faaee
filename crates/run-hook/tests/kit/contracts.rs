//! The contracts that can be hosted are harnesses too.

use run_hook::{HookOptions, run_hook};
use serde_json::json;

#[test]
fn the_hooks_of_namzu_can_be_tested_like_any_others() {
    let harness = adapters::namzu::harness();
    let session = adapters::Session::new(".", "/home/user");
    let run = |event, matcher| {
        let event =
            harness.tool_event(event, Some("write"), Some(json!({"path": ".env"})), &session);
        run_hook(
            "echo Leave $NAMZU_TOOL_PATH alone.; exit 2",
            &event,
            &HookOptions::new().harness(harness).matcher(matcher),
        )
        .unwrap()
    };
    let guarded = run("pre_tool_use", "read|wri*");
    assert!(guarded.blocked && guarded.reaction.model_text == ["Leave .env alone."]);
    assert!(!run("pre_tool_use", "rite*").ran && !run("post_tool_use", "*").blocked);
}

#[test]
fn the_hooks_of_hari_seldon_can_be_tested_like_any_others() {
    let harness = adapters::hari_seldon::harness();
    let event = harness.tool_event(
        "PreToolUse",
        Some("Deploy"),
        Some(json!({"to": "prod"})),
        &adapters::Session::new(".", "/home/user"),
    );
    assert_eq!((event.text("toolName"), event.get("tool_name")), (Some("Deploy"), None));
    let run = |command| run_hook(command, &event, &HookOptions::new().harness(harness)).unwrap();
    assert_eq!(
        run(r#"echo '{"additionalContext":"about ${TOOL_NAME}"}'"#).reaction.model_text,
        ["about Deploy"]
    );
    assert!(run(r#"echo '{"decision":"deny"}'"#).blocked && !run("exit 1").blocked);
}
