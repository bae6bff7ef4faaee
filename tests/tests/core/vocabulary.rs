//! Each adapter's vocabulary agrees with its table and its recorded payloads.

use adapters::vocabulary::{Act, Fact, Role, ToolKind};
use adapters::{Harness, Session};
use hook_protocol::HookInput;

fn session() -> Session {
    Session::new("/work/my shop", "/home/me")
}

/// The harnesses that load a project's hooks.
fn agents() -> impl Iterator<Item = &'static Harness> {
    adapters::all().filter(|harness| !harness.vocabulary().config_folders.is_empty())
}

fn build(harness: &Harness, role: Role, kind: Option<ToolKind>, act: &Act) -> HookInput {
    let event = harness.event_for(role).unwrap();
    harness.build(event, kind.and_then(|kind| harness.tool_on(event, kind)), act, &session())
}

#[test]
fn every_stated_event_and_tool_was_recorded() {
    for harness in agents() {
        let vocabulary = harness.vocabulary();
        for (event, _) in vocabulary.events {
            assert!(!harness.payloads(event, &session()).is_empty(), "{event}");
        }
        let calls: Vec<_> =
            harness.events().flat_map(|event| harness.payloads(event, &session())).collect();
        for (tool, _) in vocabulary.tools {
            assert!(calls.iter().any(|call| call.tool_name() == Some(tool)), "{tool}");
        }
    }
}

#[test]
fn a_command_and_its_output_come_back_from_the_event() {
    let act = Act::Command { line: "make 'a b'".to_owned(), output: "2 problems".to_owned() };
    for harness in adapters::all() {
        let event = build(harness, Role::AfterTool, None, &act);
        assert_eq!(harness.act_of(&event, &session()).as_ref(), Some(&act), "{event}");
        assert_eq!(harness.fact(Fact::Command, &event).unwrap(), "make 'a b'");
        assert!(harness.field(Fact::Output, &event).is_some(), "{event}");
        assert_eq!(harness.field(Fact::Path, &event), None);
    }
}

#[test]
fn a_change_to_a_file_comes_back_from_the_event() {
    let act = Act::File { path: "src/a.py".into(), clean: String::new(), added: "x\n".to_owned() };
    for harness in agents() {
        for kind in [ToolKind::Write, ToolKind::Edit] {
            let event = build(harness, Role::BeforeTool, Some(kind), &act);
            let Some(Act::File { path, added, .. }) = harness.act_of(&event, &session()) else {
                panic!("{event} tells of no file");
            };
            assert_eq!((path.to_str(), added.as_str()), (Some("src/a.py"), "x\n"), "{event}");
            let is_patch = harness.patch_field(&event).is_some();
            assert_eq!(harness.field(Fact::Path, &event).is_none(), is_patch);
            assert_eq!(harness.field(Fact::Content, &event).is_none(), is_patch);
            assert_eq!(harness.field(Fact::Command, &event), None);
        }
    }
}

#[test]
fn a_prompt_comes_back_from_the_event() {
    let act = Act::Text("Deploy it.".to_owned());
    for harness in agents() {
        let event = build(harness, Role::Prompt, None, &act);
        assert_eq!(harness.act_of(&event, &session()).as_ref(), Some(&act));
        let stop = build(harness, Role::Stop, None, &act);
        let stop = harness.with_fact(Fact::AlreadyBlocked, stop, true);
        assert_eq!(stop.get("stop_hook_active").unwrap(), true);
    }
}

#[test]
fn only_the_usual_event_of_a_role_has_a_counterpart() {
    let namzu = adapters::namzu::harness();
    assert_eq!(namzu.event_like("PreToolUse"), Some("pre_tool_use"));
    assert_eq!(namzu.event_like("PermissionRequest"), None);
    assert_eq!(namzu.tool_like("pre_tool_use", "Bash"), "bash");
    assert_eq!(adapters::codex::harness().tool_like("PreToolUse", "Write"), "apply_patch");
    assert_eq!(adapters::codex::harness().tool_like("PreToolUse", "WebFetch"), "WebFetch");
}

#[test]
fn a_payload_is_respelt_as_the_other_dialect_sends_it() {
    let copilot = adapters::copilot_cli::harness();
    for (native, pascal) in [("preToolUse", "PreToolUse"), ("postToolUse", "PostToolUse")] {
        for tool in ["bash", "create", "edit", "view"] {
            let [one, other] = [native, pascal].map(|event| {
                copilot.tool_event(event, Some(copilot.name_on(event, tool)), None, &session())
            });
            assert_eq!(copilot.respell(&one, pascal), other);
            assert_eq!(copilot.respell(&other, native), one);
        }
    }
}

#[test]
fn a_payload_that_names_no_event_is_recognised_by_its_fields() {
    let copilot = adapters::copilot_cli::harness();
    for event in copilot.protocol.unnamed_events {
        for payload in copilot.payloads(event, &session()) {
            let recognised = copilot.recognise(&payload).unwrap();
            assert!(copilot.is_same_event(recognised, event), "{event} is taken for {recognised}");
        }
    }
    assert_eq!(copilot.recognise(&HookInput::default().with("cwd", "/")), None);
}

#[test]
fn a_file_call_has_no_field_of_another_harness() {
    let arguments = serde_json::json!({"file_path": "a.py", "content": "x"});
    let copilot = adapters::copilot_cli::harness();
    for event in ["preToolUse", "PreToolUse"] {
        let call =
            copilot.file_call(event, "Write", "a.py", arguments.as_object().unwrap(), &session());
        assert_eq!(call.tool_input().unwrap().to_string(), r#"{"path":"a.py","file_text":"x"}"#);
    }
}
