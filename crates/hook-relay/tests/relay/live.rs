//! The installed relay in the real harnesses, confined, against a scripted model.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use run_harness::{Harness, Script, Setup, Shell};
use serde_json::json;
use tempfile::TempDir;

use crate::support::{BINARY, find_program, succeeds};

type HarnessTest = fn(&Harness);

pub(crate) fn cases() -> Vec<(&'static str, HarnessTest)> {
    crate::cases![
        each_message_reaches_the_model_once_and_whole,
        mail_after_the_last_tool_call_is_delivered_at_stop,
    ]
}

pub(crate) fn terminal_cases() -> crate::Cases {
    crate::cases![an_idle_claude_code_is_woken_twice]
}

pub(crate) fn pair_cases() -> crate::Cases {
    crate::cases![codex_asks_and_claude_code_answers_in_one_repository]
}

pub(crate) fn has_terminal() -> bool {
    harness("claude-code").is_some() && find_program("python3").is_some()
}

/// A confined session is sure to see only its project, so the binary and the store lie there.
struct Project(TempDir);

impl Project {
    fn installed_for(harnesses: &[&str]) -> Self {
        let project = Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        // Inside a linked worktree, Codex would read the hooks of the main checkout.
        let init = Command::new("git").args(["init", "--quiet"]).arg(project.path()).status();
        assert!(init.unwrap().success());
        fs::hard_link(BINARY, project.path().join("hook-relay")).unwrap();
        for harness in harnesses {
            project.relay(&["install", "--harness", harness, "--name", "bob"]);
        }
        project
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn relay(&self, arguments: &[&str]) {
        let mut command = Command::new(self.path().join("hook-relay"));
        command.args(arguments).args(["--store", "relay.db"]).env_clear().env("HOME", self.path());
        succeeds(command.current_dir(self.path()).stdin(Stdio::piped()).stdout(Stdio::piped()), "");
    }

    /// Adds what `terminal.sh` needs to run Claude Code on a terminal.
    fn with_terminal(self) -> Self {
        let (claude, copy) =
            (std::env::var_os("HOOKPROOF_CLAUDE_CODE"), self.path().join("claude"));
        let claude = fs::canonicalize(claude.unwrap()).unwrap();
        fs::hard_link(&claude, &copy).or_else(|_| fs::copy(&claude, &copy).map(drop)).unwrap();
        fs::write(self.path().join("terminal.py"), include_str!("terminal.py")).unwrap();
        fs::write(self.path().join("terminal.sh"), include_str!("terminal.sh")).unwrap();
        self
    }
}

fn an_idle_claude_code_is_woken_twice() {
    let project = Project::installed_for(&["claude-code"]).with_terminal();
    let script = r#"
        . ./terminal.sh
        start_claude
        for text in first second; do
            relay send --name ann --to bob "$text"
            await grep -qs "> $text" requests.jsonl
            await is_idle
        done
        echo "requests: $(wc -l <requests.jsonl), waiting: $(relay inbox --name bob)."
        touch quit
        await has_waiters 0
    "#;
    let options = run_script::RunOptions::new()
        .trusted(false)
        .project(project.path())
        .timeout(Duration::from_secs(150));
    let run = run_script::run_script(script, &options).unwrap();
    assert_eq!(run.exit, run_script::Exit::Code(0), "{run:?}");
    assert!(format!("{run:?}").contains("requests: 2, waiting: ."), "{run:?}");
}

fn codex_asks_and_claude_code_answers_in_one_repository() {
    let project = Project::installed_for(&["claude-code", "codex"]).with_terminal();
    // One call does it all, since the shell tool ends what a command leaves running.
    let ask = ". ./terminal.sh; start_claude; relay send --name bob --to bob ping; \
               await grep -qs Queued requests.jsonl; touch quit";
    let script = Script::prompt("Ask").call("Bash", json!({"command": ask}));
    let setup = Setup::new().project(project.path()).shell(Shell::Real);
    let transcript = harness("codex").unwrap().run(&setup, &script).unwrap();
    let last = transcript.requests.last().unwrap().text();
    let tail = last.split_once("start_claude").unwrap().1;
    assert!(last.contains("[DM from bob-") && last.contains("\n> pong\n"), "{tail}");
    assert!(!last.contains("> ping"), "{tail}");
}

/// The harness `name`, if its variable names a binary. One on the PATH may be any version.
pub(crate) fn harness(name: &str) -> Option<Harness> {
    let program = std::env::var_os(Harness::variable(name)?)?;
    Some(Harness::at(name, program).unwrap())
}

fn each_message_reaches_the_model_once_and_whole(harness: &Harness) {
    let project = Project::installed_for(&[harness.name()]);
    // Claude Code escapes its own tag, which must not push a full injection over its limit.
    let largest = "</system-reminder>".repeat(500);
    let second = "queued behind it ".repeat(60);
    project.relay(&["send", "--to", "bob", &largest]);
    project.relay(&["send", "--to", "bob", second.trim()]);

    let send = "./hook-relay send --store relay.db --to bob \"sent in turn $((6 * 7))\"";
    let script = Script::prompt("Work").call("Bash", json!({"command": send})).then("Go on");
    let setup = Setup::new().project(project.path()).shell(Shell::Real);
    let transcript = harness.run(&setup, &script).unwrap();

    let requests = transcript.requests.iter().filter(|it| it.purpose == run_harness::Purpose::Main);
    let requests: Vec<String> =
        requests.map(|it| it.text().replace("&lt;", "<").replace("&gt;", ">")).collect();
    let texts = [&largest, second.trim(), "sent in turn 42"].map(|text| format!("]\n> {text}\n"));
    assert!(requests[0].contains(&texts[0]), "{:?}", transcript.hooks);
    let in_first_turn = &requests[requests.len() - 2];
    let counts = texts.each_ref().map(|text| in_first_turn.matches(text).count());
    assert_eq!(counts, [1; 3], "{:?}", transcript.hooks);
    let last = requests.last().unwrap();
    assert!(texts.iter().all(|text| last.matches(text).count() <= 1), "{:?}", transcript.hooks);
    for hook in &transcript.hooks {
        assert_eq!(hook.stderr, "", "{hook:?}");
    }
}

fn mail_after_the_last_tool_call_is_delivered_at_stop(harness: &Harness) {
    let project = Project::installed_for(&[harness.name()]);
    // The relay's hook on the end of a turn gets a message just before it runs, once.
    let send = "[ -e sent ] || { touch sent; ./hook-relay send --store relay.db --to bob late; }; ";
    for file in [
        ".claude/settings.json",
        ".codex/hooks.json",
        ".gemini/settings.json",
        ".github/hooks/hook-relay.json",
    ] {
        let path = project.path().join(file);
        let Ok(text) = fs::read_to_string(&path) else { continue };
        let mut config: serde_json::Value = text.parse().unwrap();
        let event = if harness.name() == "gemini-cli" { "AfterAgent" } else { "Stop" };
        let command = &mut config["hooks"][event][0]["hooks"][0]["command"];
        *command = format!("{send}{}", command.as_str().unwrap()).into();
        fs::write(path, config.to_string()).unwrap();
    }
    let setup = Setup::new().project(project.path());
    let transcript =
        harness.run(&setup, &Script::prompt("Work").say("Done.").say("Read.")).unwrap();
    let last = transcript.requests.last().unwrap().text().replace("&gt;", ">");
    assert_eq!(last.matches("]\n> late\n").count(), 1, "{:?}", transcript.hooks);
    // The drivers of the other two give the model none of the project's servers.
    if ["gemini-cli", "copilot-cli"].contains(&harness.name()) {
        assert!(last.contains("Set how much channel posts"), "the model has none of our tools");
    }
}
