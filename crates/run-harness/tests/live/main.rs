//! Tests against the real harnesses, which variables such as `HOOKPROOF_CODEX` name.
//!
//! A test whose harness is not named, or that cannot be confined here, is reported as ignored. The
//! PATH is never searched.

mod claude_code;
mod codex;
mod either;
mod failures;
mod faults;
mod manual;
mod own_bash;
mod sample;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use libtest_mimic::{Arguments, Trial};
use run_harness::Harness;
use run_script::Rung;
use serde_json::{Value, json};

/// Pairs each test function with its name.
macro_rules! named {
    ($($test:ident),* $(,)?) => { &[$((stringify!($test), $test)),*] };
}
use named;

type Tests = &'static [(&'static str, fn(&Harness))];

/// A harness under test, if it is installed.
struct Subject {
    name: &'static str,
    harness: Option<Arc<Harness>>,
}

impl Subject {
    fn new(name: &'static str) -> Self {
        let program = std::env::var_os(Harness::variable(name).unwrap())
            .filter(|program| !program.is_empty() && can_confine());
        Self { name, harness: program.map(|program| Arc::new(Harness::at(name, program).unwrap())) }
    }

    fn trial(&self, name: &str, test: impl FnOnce(&Harness) + Send + 'static) -> Trial {
        let harness = self.harness.clone();
        let trial = Trial::test(format!("{}::{name}", self.name), move || {
            test(&*harness.ok_or("the harness is not installed")?);
            Ok(())
        });
        trial.with_ignored_flag(self.harness.is_none())
    }

    fn trials(&self, tests: Tests) -> Vec<Trial> {
        tests.iter().map(|&(name, test)| self.trial(name, test)).collect()
    }
}

fn main() -> std::process::ExitCode {
    let (claude_code, codex) = (Subject::new("claude-code"), Subject::new("codex"));
    let mut trials = failures::trials();
    trials.extend(claude_code.trials(claude_code::TESTS));
    trials.extend(claude_code.trials(manual::TESTS));
    trials.extend(codex.trials(codex::TESTS));
    for subject in [claude_code, codex] {
        trials.extend(subject.trials(either::TESTS));
        trials.extend(faults::trials(&subject));
        trials.extend(sample::trials(&subject));
    }
    for subject in [Subject::new("gemini-cli"), Subject::new("copilot-cli")] {
        trials.extend(subject.trials(own_bash::TESTS));
        trials.extend(sample::trials(&subject));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn can_confine() -> bool {
    run_script::confinement_support().rung == Some(Rung::Namespaces)
}

fn fixture(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures").join(relative)
}

/// A matcher group with one command.
fn group(command: &str) -> Value {
    json!({"hooks": [{"type": "command", "command": command}]})
}

fn tool_event(event: &str, tool: &str, input: Value) -> Value {
    let mut payload = json!({"hook_event_name": event, "tool_name": tool});
    payload["tool_input"] = input;
    payload
}

fn shell_event(event: &str, command: &str) -> Value {
    tool_event(event, "Bash", json!({"command": command}))
}

/// A project with these files, and its real path.
fn project(files: &[(&str, &str)]) -> (tempfile::TempDir, PathBuf) {
    let directory = tempfile::tempdir().unwrap();
    let root = directory.path().canonicalize().unwrap();
    for (path, content) in files {
        std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        std::fs::write(root.join(path), content).unwrap();
    }
    (directory, root)
}

/// Whether `touch ran` took effect, as a hook sees it afterwards. The tool must count as run.
fn shell_command_takes_effect(harness: &Harness, setup: run_harness::Setup) -> bool {
    let setup = setup.hook("PostToolUse", group("test -e ran"));
    let outcome = harness.fire(&setup, &shell_event("PostToolUse", "touch ran")).unwrap();
    assert!(outcome.transcript.tools[0].ran);
    outcome.hooks[0].exit_code == Some(0)
}

/// A script that prints what each of its streams is, and whether it can be opened by name.
const STREAMS: &str = r"
    for stream in stdin stdout stderr; do
        path=/dev/$stream kind=other opens=closed
        [ -p $path ] && kind=pipe
        [ -S $path ] && kind=socket
        if [ $stream = stdin ]; then true <$path; else true >$path; fi && opens=opens
        echo $stream $kind $opens
    done";
