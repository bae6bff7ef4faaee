//! The installed relay in the real Claude Code and Codex, confined, against a scripted model.

use std::fs;
use std::process::{Command, Stdio};

use run_harness::{Harness, Script, Setup, Shell};
use serde_json::json;

use crate::support::{BINARY, succeeds};

/// The harness `name`, if its variable names a binary. One on the PATH may be any version.
pub(crate) fn harness(name: &str) -> Option<Harness> {
    let program = std::env::var_os(Harness::variable(name)?)?;
    Some(Harness::at(name, program).unwrap())
}

pub(crate) fn each_message_reaches_the_model_once_and_whole(harness: &Harness) {
    // A confined session is sure to see only its project, so the binary and the store lie there.
    let project = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let binary = project.path().join("hook-relay");
    fs::hard_link(BINARY, &binary).unwrap();
    let relay = |arguments: &[&str]| {
        let mut command = Command::new(&binary);
        command.args(arguments).args(["--store", "relay.db"]).env_clear();
        succeeds(command.current_dir(&project).stdin(Stdio::piped()).stdout(Stdio::piped()), "");
    };
    relay(&["install", "--harness", harness.name(), "--name", "bob"]);
    // Claude Code escapes its own tag, which must not push a full injection over its limit.
    let largest = "</system-reminder>".repeat(500);
    let second = "queued behind it ".repeat(60);
    relay(&["send", "--to", "bob", &largest]);
    relay(&["send", "--to", "bob", second.trim()]);

    let send = "./hook-relay send --store relay.db --to bob \"sent in turn $((6 * 7))\"";
    let script = Script::prompt("Work").call("Bash", json!({"command": send})).then("Go on");
    let setup = Setup::new().project(project.path()).shell(Shell::Real);
    let transcript = harness.run(&setup, &script).unwrap();

    let requests: Vec<String> =
        transcript.requests.iter().map(|request| request.text().replace("&lt;", "<")).collect();
    let [before_call, after_call, next_turn] = requests.as_slice() else {
        panic!("{} requests: {:?}", requests.len(), transcript.hooks);
    };
    let [largest, second, third] =
        [&largest, second.trim(), "sent in turn 42"].map(|text| format!("]\n> {text}\n"));
    assert!(
        before_call.contains(&largest) && before_call.contains(&second),
        "{:?}",
        transcript.hooks
    );
    assert!(after_call.contains(&third), "{:?}", transcript.hooks);
    assert_eq!([largest, second, third].map(|text| next_turn.matches(&text).count()), [1; 3]);
    for hook in &transcript.hooks {
        assert_eq!(hook.stderr, "", "{hook:?}");
    }
}
