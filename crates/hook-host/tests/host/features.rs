//! What is switched off says so.

use hook_host::hari_seldon::HooksConfig;
use hook_host::hook_delivery::{DeliveryFacts, select};
use hook_host::hook_protocol::{Handler, Roots};
use hook_host::{HookInput, claude_code};
use serde_json::json;

#[test]
fn a_condition_is_evaluated_or_its_selection_is_marked_as_a_guess() {
    let harness = claude_code::harness();
    let mut handler = Handler::default();
    handler.condition = Some("Bash(git *)".to_owned());
    let event = HookInput::new("PreToolUse").with_tool("Bash", json!({"command": "ls"}));
    let facts = DeliveryFacts::new(&harness.protocol, harness.table.as_ref());
    let selection = select(&event, [&handler], facts, &Roots::default()).remove(0);
    let seen = [selection.runs, selection.is_guess, selection.reason.contains("`shell-parser`")];
    assert_eq!(seen, [cfg!(not(feature = "shell-parser")); 3]);
}

#[test]
fn yaml_is_read_or_refused_with_the_name_of_its_feature() {
    let loaded = HooksConfig::from_yaml("hooks: {hooks: [{name: a, event: Setup, command: b}]}");
    if cfg!(feature = "yaml") {
        assert_eq!(loaded.unwrap().hooks().len(), 1);
    } else {
        assert!(loaded.unwrap_err().to_string().contains("the feature `yaml`"));
    }
}
