//! `check --live`, with the real harnesses that `HOOKPROOF_CLAUDE_CODE` and `HOOKPROOF_CODEX` name.

use std::time::Duration;

use hook_protocol::{Carries, EventCapability};
use hookproof::check::{CheckOptions, Live, check};
use libtest_mimic::Trial;
use serde_json::json;

use crate::support::{
    Project, SETTINGS, alarms, can_drive, config, hookproof, json_of, needing, settings, test,
    tests, text_of,
};

pub(crate) fn tests() -> Vec<Trial> {
    let is_there = run_harness::Harness::names().all(can_drive);
    let broken =
        crate::samples::faults().into_iter().filter(|(_, path)| path.join("broken").is_dir());
    let confirmations = broken.map(|(name, path)| {
        test(&format!("live::confirms::{name}"), move || {
            let report = Project::copy_of(&path.join("broken")).check(&["--live"]);
            assert!(
                !alarms(&report).is_empty()
                    && alarms(&report).iter().all(|finding| finding["live"] == "confirmed"),
                "{report:#}"
            );
        })
    });
    let claude_code = adapters::claude_code::harness();
    let events = claude_code.events().filter(|event| claude_code.row(event).is_some());
    let model_handlers = events.map(|event| {
        test(&format!("live::asks_a_model::{event}"), || {
            a_model_is_asked_where_the_loader_says(event);
        })
    });
    let live = confirmations.chain(model_handlers).chain(tests![
        a_finding_from_a_wrong_table_is_refuted,
        a_finding_that_no_control_could_contradict_is_not_replayed,
        a_hook_that_the_harness_does_not_load_is_an_error_in_its_words,
        loaded_hooks_of_every_kind_raise_no_alarm,
        a_missing_binary_costs_only_its_own_replays,
    ]);
    live.map(|trial| needing(trial, is_there)).collect()
}

fn a_model_is_asked_where_the_loader_says(event: &str) {
    let handlers = json!([{"type": "prompt", "prompt": "MK_PROMPT $ARGUMENTS"}, {"type": "agent", "prompt": "MK_AGENT $ARGUMENTS"}]);
    let project =
        Project::new().with(SETTINGS, json!({"hooks": {event: [{"hooks": handlers}]}}).to_string());
    let report = project.check(&[]);
    let is_refused = |kind: &str| {
        alarms(&report).iter().any(|finding| finding["message"].as_str().unwrap().contains(kind))
    };

    // The shell is inert. This command needs approval in every mode.
    let call = json!({"command": "act original"});
    let payload = json!({"hook_event_name": event, "tool_name": "Bash", "tool_input": call});
    let setup = run_harness::Setup::new().project(&project.root).linger(Duration::from_millis(500));
    let outcome =
        run_harness::Harness::locate("claude-code").unwrap().fire(&setup, &payload).unwrap();
    // Some events echo a handler that failed, but only one that ran has the event filled in.
    let was_asked =
        ["MK_PROMPT {", "MK_AGENT {"].map(|marker| outcome.transcript.model_saw(marker));
    assert_eq!(was_asked, [!is_refused("`prompt`"), !is_refused("`agent`")]);
}

fn a_finding_from_a_wrong_table_is_refuted() {
    let mut wrong = adapters::claude_code::harness().clone();
    let no_plain_text =
        EventCapability::new(Carries::Session).on_context(&[hook_protocol::Consequence::Tell]);
    wrong.table = wrong.table.map(|table| table.with_row("SessionStart", no_plain_text));
    let project = Project::new()
        .with(SETTINGS, settings("SessionStart", "echo 'Always write British English.'"));
    let report =
        check(&project.root, &CheckOptions::new().harness(Box::leak(Box::new(wrong))).live(true))
            .unwrap();
    assert_eq!(
        (report.findings[0].rule, report.findings[0].live),
        ("plain-stdout-ignored", Some(Live::Refuted))
    );
}

fn a_finding_that_no_control_could_contradict_is_not_replayed() {
    let guard = "grep -q 'git push' || exit 0; echo 'Open a pull request.' >&2; exit 2";
    let refuse = "echo 'Blocked: this is not allowed.' >&2; exit 2";
    for (event, matcher, command) in [("PreToolUse", "终端", guard), ("CwdChanged", "", refuse)] {
        let project = Project::new().with(SETTINGS, config(&[(event, matcher, command)]));
        let report = project.check(&["--live"]);
        assert_eq!(alarms(&report)[0]["live"], "not-replayed", "{report:#}");
    }
}

/// Each of these configs breaks a rule that ties two keys together, which our loader does not know.
fn a_hook_that_the_harness_does_not_load_is_an_error_in_its_words() {
    let hooks = settings("SessionStart", "echo Use tabs.");
    let toml = "[mcp_servers.a]\ncommand = 'true'\nurl = 'http://127.0.0.1:1'\n";
    let manifest = r#"{"name": "a", "commands": {"x": {"source": "./a.md", "content": "x"}}}"#;
    for (files, words) in [
        ([(".codex/hooks.json", &*hooks), (".codex/config.toml", toml)], "url is not supported"),
        (
            [("hooks/hooks.json", &hooks), (".claude-plugin/plugin.json", manifest)],
            "invalid manifest",
        ),
    ] {
        let project = Project::of(&files);
        assert_eq!(project.check(&[])["hooks"][0]["status"], "works");
        let report = project.check(&["--live"]);
        let finding = &report["findings"][0];
        assert_eq!([&report["hooks"][0]["status"], &finding["severity"]], ["broken", "error"]);
        assert!(finding["message"].as_str().unwrap().contains(words), "{report:#}");
    }
}

fn loaded_hooks_of_every_kind_raise_no_alarm() {
    let handlers = json!({"hooks": {"Stop": [{"hooks": [
        {"type": "command", "command": "true\n: é\u{200b}\t"},
        {"type": "command", "command": "sh", "args": ["-c", ": a b"]},
        {"type": "prompt", "prompt": "Is it done?"},
        {"type": "mcp_tool", "server": "notes", "tool": "save"},
    ]}]}});
    let in_plugin = |name: &str| settings("Stop", &format!(": \"${{CLAUDE_PLUGIN_ROOT}}\" {name}"));
    let project = Project::new()
        .with(SETTINGS, handlers.to_string())
        .with(".codex/hooks.json", settings("Stop", "true"))
        .with("a/.claude-plugin/plugin.json", r#"{"name": "same"}"#)
        .with("a/hooks/hooks.json", in_plugin("a"))
        .with("b/.claude-plugin/plugin.json", r#"{"name": "same"}"#)
        .with("b/.codex-plugin/plugin.json", r#"{"name": "same"}"#)
        .with("b/hooks/hooks.json", in_plugin("b"));
    let output = project.run(&["check", "--live", "--format", "json"]);
    assert!(alarms(&json_of(&output)).is_empty() && output.stderr.is_empty(), "{output:?}");
}

fn a_missing_binary_costs_only_its_own_replays() {
    let hooks = settings("sessionStart", "echo Use tabs.");
    let project = Project::of(&[(SETTINGS, &hooks), (".codex/hooks.json", &hooks)]);
    let output = hookproof(&project.root)
        .env("HOOKPROOF_CLAUDE_CODE", "/no/such/claude")
        .args(["check", "--live", "--format", "json"])
        .output()
        .unwrap();
    let findings = &json_of(&output)["findings"];
    assert_eq!([&findings[0]["live"], &findings[1]["live"]], ["not-replayed", "confirmed"]);
    assert!(text_of(&output.stderr).contains("/no/such/claude"), "{output:?}");
}
