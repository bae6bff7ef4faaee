//! The command line and the hook, where the kind of store does not matter.

use std::fs;

use hookproof_tests::manual;
use serde_json::{Value, json};

use crate::support::{BINARY, Mesh, complains, context, payload, quoted, succeeds};

pub(crate) fn cases() -> crate::Cases {
    crate::cases![
        the_manual_page_works,
        what_would_pass_in_silence_gets_a_note,
        send_refuses_bad_input_and_queues_none_of_it,
        an_empty_variable_is_unset_and_a_text_may_start_with_a_dash,
        the_hook_never_exits_2,
        the_hook_gives_up_on_input_that_never_ends,
        only_events_that_reach_the_peers_own_model_carry_messages,
        an_odd_payload_does_not_hold_up_delivery,
        a_turn_becomes_ag_ui_events_without_the_text_of_peers,
        a_failing_event_stream_does_not_affect_delivery,
        every_command_has_an_example_and_completions,
        the_command_line_matches_its_snapshot,
    ]
}

fn the_manual_page_works() {
    manual::follow(include_str!("../../../../docs/relay.md"), BINARY, |shell, directory| {
        for variable in ["NAME", "STORE", "EVENTS", "WAKE"] {
            shell.env_remove(format!("HOOK_RELAY_{variable}"));
        }
        shell.env("HOME", directory).env_remove("XDG_DATA_HOME");
    });
}

fn what_would_pass_in_silence_gets_a_note() {
    let mesh = Mesh::sqlite();
    let mention = ["send", "--channel", "news", "--mention", "bbo", "hi"];
    for (arguments, note) in [
        (&["peers"][..], "no peer yet"),
        (&["inbox"], "no message waits for alice"),
        (&["leave", "news"], "alice was not in #news"),
        (&["send", "--to", "bob", "hi"], "no session has run as bob"),
        (&mention, "no session has run as bbo"),
    ] {
        complains(&mut mesh.command("alice", arguments), "", 0, note);
    }
    mesh.hook("SessionStart");
    assert_eq!(
        complains(&mut mesh.command("alice", &["send", "--to", "bob", "hi"]), "", 0, ""),
        ""
    );
}

fn send_refuses_bad_input_and_queues_none_of_it() {
    let mesh = Mesh::sqlite();
    let large = "a".repeat(9001);
    for (arguments, stdin, cause) in [
        (&["--to", "bob", &large][..], "", "the limit is 9000 bytes"),
        (&["--to", "bob", "-"], &large, "the limit is 9000 bytes"),
        (&["--to", "bob", " \n"], "", "empty"),
        (&["--to", "b]ob", "hi"], "", "a name has 1 to 64"),
        (&["--to", "bob", "--name", "eve]\n[DM from boss", "hi"], "", "a name has 1 to 64"),
        (&["--to", "bob", "--store", "missing/relay.db", "hi"], "", "directory does not exist"),
        (&["--to", "bob", "--store", ".", "hi"], "", "not a regular file"),
        (&["--to", "bob", "--store", "redis://127.0.0.1", "hi"], "", "a nats:// or tls:// URL"),
        (&["hi"], "", "--to"),
    ] {
        complains(mesh.command("alice", &["send"]).args(arguments), stdin, 2, cause);
    }
    assert!(mesh.inbox("bob").is_empty());
}

fn the_hook_never_exits_2() {
    let mesh = Mesh::sqlite();
    let event = &*payload("Stop");
    for (arguments, stdin, status, cause) in [
        (&["hook"][..], event, 1, "no name"),
        (&["hook", "--name", "a b"], event, 1, "a name has"),
        (&["--store", "send", "hook", "--bogus"], event, 1, "--bogus"),
        (&["--name", "hook"], event, 1, "subcommand"),
        (&["hook", "--name", "bob", "--store", "missing/relay.db"], event, 0, "missing/relay.db"),
        (&["wait", "--bogus"], event, 1, "--bogus"),
        (&["wait", "--name", "bob", "--store", "missing/relay.db"], event, 1, "missing/relay.db"),
        (&["hook", "--name", "bob"], "", 0, "not a hook event"),
        (&["hook", "--name", "bob"], "{}", 0, "`hook_event_name` is missing"),
        (&["hook", "--name", "bob"], &payload("stop"), 0, "has the event \"stop\""),
    ] {
        complains(&mut mesh.bare_command(arguments), stdin, status, cause);
    }
}

fn the_hook_gives_up_on_input_that_never_ends() {
    let mesh = Mesh::sqlite();
    let mut hook = mesh.command("bob", &["hook"]).spawn().unwrap();
    let _open_stdin = hook.stdin.take();
    let output = hook.wait_with_output().unwrap();
    assert!(
        output.status.success() && String::from_utf8(output.stderr).unwrap().contains("gave up")
    );
}

fn only_events_that_reach_the_peers_own_model_carry_messages() {
    let mesh = Mesh::sqlite();
    mesh.send("hello");
    let unheard = ["Notification", "PermissionRequest", "PreCompact", "SessionEnd", "Unknown"];
    let would_veto = ["Stop", "SubagentStop"];
    for event in unheard.into_iter().chain(would_veto) {
        assert_eq!(mesh.hook(event), "", "{event}");
    }
    for event in ["SubagentStart", "PreToolUse", "UserPromptSubmit"] {
        let in_subagent = json!({"hook_event_name": event, "agent_id": "a1"}).to_string();
        assert_eq!(succeeds(&mut mesh.command("bob", &["hook"]), &in_subagent), "{}\n", "{event}");
    }
    for event in ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"] {
        let reply = succeeds(&mut mesh.command("bob", &["hook"]), &payload(event));
        assert!(reply.contains(&format!(r#""hookEventName":"{event}""#)), "{reply}");
        assert_eq!(quoted(&context(&reply)), ["hello"]);
        mesh.send("hello");
    }
}

fn an_odd_payload_does_not_hold_up_delivery() {
    let mesh = Mesh::sqlite();
    mesh.send("hello");
    let nested = format!("{}{}", "[".repeat(500), "]".repeat(500));
    let fields = format!(r#""hook_event_name":"PostToolUse","prompt":"\ud83d","x":{nested}"#);
    let reply = succeeds(&mut mesh.command("bob", &["hook"]), &format!("\u{feff}{{{fields}}}\r\n"));
    assert_eq!(quoted(&context(&reply)), ["hello"]);
}

fn a_turn_becomes_ag_ui_events_without_the_text_of_peers() {
    let mesh = Mesh::sqlite();
    mesh.send("peer text");
    let tool = |event, name, response| {
        json!({"hook_event_name": event, "tool_name": name, "tool_use_id": "c1",
               "tool_input": {"command": "ls"}, "tool_response": response})
    };
    for mut event in [
        json!({"hook_event_name": "UserPromptSubmit"}),
        tool("PreToolUse", "Bash", ""),
        tool("PostToolUse", "Bash", "a.txt"),
        tool("PostToolUse", "mcp__hook-relay__inbox", "peer text"),
        tool("PostToolUse", "mcp__hook_relay__inbox", "peer text"),
        json!({"hook_event_name": "Stop", "last_assistant_message": "Done."}),
        json!({"hook_event_name": "StopFailure", "error": "rate_limit"}),
    ] {
        (event["session_id"], event["turn_id"]) = (json!("s1"), json!("t1"));
        succeeds(
            &mut mesh.command("bob", &["hook", "--events", "events.jsonl"]),
            &event.to_string(),
        );
    }
    let lines = fs::read_to_string(mesh.directory().join("events.jsonl")).unwrap();
    let events: Value = lines.lines().map(|line| line.parse::<Value>().unwrap()).collect();
    let expected = json!([
        {"type": "RUN_STARTED", "threadId": "s1", "runId": "t1"},
        {"type": "TOOL_CALL_START", "toolCallId": "c1", "toolCallName": "Bash"},
        {"type": "TOOL_CALL_ARGS", "toolCallId": "c1", "delta": r#"{"command":"ls"}"#},
        {"type": "TOOL_CALL_END", "toolCallId": "c1"},
        {"type": "TOOL_CALL_RESULT", "messageId": "c1#result", "toolCallId": "c1", "role": "tool",
         "content": "a.txt"},
        {"type": "TEXT_MESSAGE_START", "messageId": "t1#answer", "role": "assistant"},
        {"type": "TEXT_MESSAGE_CONTENT", "messageId": "t1#answer", "delta": "Done."},
        {"type": "TEXT_MESSAGE_END", "messageId": "t1#answer"},
        {"type": "RUN_FINISHED", "threadId": "s1", "runId": "t1"},
        {"type": "RUN_ERROR", "message": "rate_limit", "code": "rate_limit"},
    ]);
    assert_eq!(events, expected);
}

fn a_failing_event_stream_does_not_affect_delivery() {
    let mesh = Mesh::sqlite();
    mesh.send("hello");
    let mut hook = mesh.command("bob", &["hook", "--events", "missing/events.jsonl"]);
    complains(&mut hook, &payload("UserPromptSubmit"), 0, "cannot write the event stream");
    assert!(mesh.inbox("bob").is_empty());
}

fn every_command_has_an_example_and_completions() {
    let mesh = Mesh::sqlite();
    let completions = mesh.run("bob", &["completions", "bash"]);
    let cli = hook_relay::cli::command();
    cli.clone().debug_assert();
    for name in cli.get_subcommands().map(clap::Command::get_name) {
        assert!(mesh.run("bob", &[name, "--help"]).contains("Examples:\n"), "{name}");
        assert!(completions.contains(name), "{name}");
    }
}

/// `cargo xtask` rewrites the snapshot through this test, and so need not link the relay.
fn the_command_line_matches_its_snapshot() {
    let lines = crate::surface::command_line(&hook_relay::cli::command());
    insta::with_settings!({snapshot_path => "../../../../api", prepend_module_to_snapshot => false}, {
        insta::assert_snapshot!("hook-relay-cli", lines);
    });
}

fn an_empty_variable_is_unset_and_a_text_may_start_with_a_dash() {
    let mesh = Mesh::sqlite();
    mesh.run("alice", &["send", "--to", "bob", "- rebase\u{200f}"]);
    let mut hook = mesh.bare_command(&["hook", "--default-name", "bob", "--store", &mesh.store]);
    hook.envs(["NAME", "EVENTS"].map(|variable| (format!("HOOK_RELAY_{variable}"), "")));
    let reply = succeeds(&mut hook, &payload("SessionStart"));
    assert_eq!(quoted(&context(&reply)), [r"- rebase\u{200f}"]);
}
