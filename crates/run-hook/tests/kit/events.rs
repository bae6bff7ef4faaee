use run_hook::{Events, FileToolOptions, HookInput, file_tool_events};
use serde_json::json;

use crate::run;

fn paths(events: &[HookInput; 2]) -> [&str; 2] {
    events.each_ref().map(|event| event.tool_input().unwrap()["file_path"].as_str().unwrap())
}

#[test]
fn a_match_on_the_relative_path_alone_fails_until_it_is_cured() {
    let hook = |pattern| {
        format!("grep -qE '\"file_path\":\"{pattern}' || exit 0; echo Rebuild. >&2; exit 2")
    };
    let events = file_tool_events("drafts/a.tex", &FileToolOptions::new().root("/repo"));
    let delivers =
        |hook: String| events.each_ref().map(|event| run(&hook, event).try_delivered().is_ok());
    assert_eq!(delivers(hook("drafts/")), [true, false]);
    assert_eq!(delivers(hook("(/repo/)?drafts/")), [true, true]);
}

#[test]
fn a_root_is_trimmed_but_stays_a_root() {
    let roots = [
        ("/repo", "/repo", "/repo/a.md"),
        ("/repo//", "/repo", "/repo/a.md"),
        ("/", "/", "/a.md"),
        ("///", "/", "/a.md"),
        ("C:\\", "C:\\", "C:\\a.md"),
        ("C:/", "C:/", "C:/a.md"),
        ("C:", "C:/", "C:/a.md"),
        ("C:\\repo\\", "C:\\repo", "C:\\repo/a.md"),
    ];
    for (root, cwd, absolute) in roots {
        let events = file_tool_events("a.md", &FileToolOptions::new().root(root));
        assert_eq!(paths(&events), ["a.md", absolute]);
        assert!(events.iter().all(|event| event.text("cwd") == Some(cwd)), "{root}");
    }
}

#[test]
fn the_defaults_are_an_edit_that_is_done_in_the_project_of_the_session() {
    let project = std::env::var_os("CLAUDE_PROJECT_DIR").filter(|root| !root.is_empty());
    let root = project.map_or_else(|| std::env::current_dir().unwrap(), Into::into);
    let events = file_tool_events("./src/a.rs", &FileToolOptions::new());
    assert_eq!(root.join("src/a.rs").to_str(), Some(paths(&events)[1]));
    assert_eq!(events[1].text("hook_event_name"), Some("PostToolUse"));
    assert_eq!(events[1].tool_name(), Some("Edit"));
}

#[test]
fn options_reach_both_spellings() {
    let options = FileToolOptions::new()
        .root("/repo")
        .event("PreToolUse")
        .tool("Write")
        .input("content", "text")
        .input("file_path", "other")
        .extra("permission_mode", "plan");
    let events = file_tool_events("/repo/a.md", &options);
    for (event, path) in events.iter().zip(["a.md", "/repo/a.md"]) {
        assert_eq!(event.tool_input(), Some(&json!({"file_path": path, "content": "text"})));
        assert_eq!(event.text("permission_mode"), Some("plan"));
    }
}

#[test]
fn each_tool_names_its_file_in_its_own_way() {
    let options = FileToolOptions::new().root("/repo");
    let [_, notebook] = file_tool_events("a.ipynb", &options.clone().tool("NotebookEdit"));
    assert_eq!(notebook.tool_input().unwrap()["notebook_path"], "/repo/a.ipynb");

    let write =
        options.harness(adapters::codex::harness()).tool("Write").input("content", "a\nb\n");
    let [patch, _] = file_tool_events("a.md", &write);
    assert_eq!(patch.tool_name(), Some("apply_patch"));
    let expected = "*** Begin Patch\n*** Add File: a.md\n+a\n+b\n*** End Patch\n";
    assert_eq!(patch.tool_input().unwrap()["command"], expected);
}

#[test]
fn every_event_of_every_harness_can_be_built() {
    for harness in adapters::all() {
        let events = Events::of(harness).root("/repo");
        for name in harness.events() {
            let event = events.event(name);
            assert_eq!(harness.protocol.event_of(&event), name);
            assert!(!event.to_string().contains("\"/project"), "{event}");
        }
    }
}

#[test]
fn a_subject_brings_the_fields_that_were_recorded_with_it() {
    let events = Events::new();
    assert!(events.about("SessionStart", "resume").get("context_tokens").is_some());
    assert!(events.about("PreToolUse", "WebFetch").tool_input().unwrap()["url"].is_string());
    assert_eq!(events.prompt("hello").text("prompt"), Some("hello"));
}
