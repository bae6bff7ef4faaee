//! `guard`, `init` and `test`, as a hook's author uses them.
//!
//! A test is reported as ignored where hooks cannot be confined, or where it needs a real harness
//! that `HOOKPROOF_CLAUDE_CODE` or `HOOKPROOF_CODEX` does not name.

mod docs;
mod guard;
mod init;
mod live;
mod manual;
mod suite;

use std::fs;
use std::process::Command;

use libtest_mimic::{Arguments, Trial};
use run_script::Rung;
use serde_json::{Value, json};
use tempfile::TempDir;

/// Pairs each test function with its name.
macro_rules! named {
    ($($test:ident),* $(,)?) => { &[$((stringify!($test), $test)),*] };
}
use named;

type Tests<F = fn()> = &'static [(&'static str, F)];

const PROGRAM: &str = env!("CARGO_BIN_EXE_hookproof");

fn main() -> std::process::ExitCode {
    let rung = run_script::confinement_support().rung;
    let trial = |name: String, test: Box<dyn FnOnce() + Send>| {
        Trial::test(name, || {
            test();
            Ok(())
        })
    };
    let mut trials = Vec::new();
    let records = matches!(rung, Some(Rung::Namespaces | Rung::Landlock));
    for (group, tests) in [
        ("docs", docs::TESTS),
        ("guard", guard::TESTS),
        ("init", init::TESTS),
        ("suite", suite::TESTS),
    ] {
        let each =
            tests.iter().map(|&(name, test)| trial(format!("{group}::{name}"), Box::new(test)));
        trials.extend(each.map(|trial| trial.with_ignored_flag(!records)));
    }
    for harness in run_harness::Harness::names() {
        let is_named = run_harness::Harness::variable(harness).and_then(std::env::var_os).is_some();
        let each = live::TESTS.iter().map(|&(name, test)| {
            trial(format!("live::{harness}::{name}"), Box::new(move || test(harness)))
        });
        trials.extend(
            each.map(|trial| trial.with_ignored_flag(!is_named || rung != Some(Rung::Namespaces))),
        );
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

struct Project(TempDir);

#[derive(Debug)]
struct Ran {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        for (path, text) in files {
            project.append(path, text);
        }
        project
    }

    fn append(&self, path: &str, text: &str) {
        let file = self.0.path().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, self.read(path).unwrap_or_default() + text).unwrap();
    }

    fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.0.path().join(path)).ok()
    }

    fn hookproof(&self, arguments: &[&str]) -> Ran {
        self.run(Command::new(PROGRAM).args(arguments))
    }

    fn run(&self, command: &mut Command) -> Ran {
        let output = command.current_dir(self.0.path()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    fn ends(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn says(self, words: &str) -> Self {
        assert!(
            self.stdout.contains(words) || self.stderr.contains(words),
            "no {words:?} in\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// The `field` of each case in its JSON.
    fn each(&self, field: &str) -> Vec<Value> {
        let report: Value = serde_json::from_str(&self.stdout).unwrap();
        report["cases"].as_array().unwrap().iter().map(|case| case[field].clone()).collect()
    }
}

/// A config with one group for each event, matcher and command.
fn config(hooks: &[(&str, &str, &str)]) -> String {
    let mut events = serde_json::Map::new();
    for (event, matcher, command) in hooks {
        let groups = events.entry(*event).or_insert(json!([])).as_array_mut().unwrap();
        groups
            .push(json!({"matcher": matcher, "hooks": [{"type": "command", "command": command}]}));
    }
    json!({ "hooks": events }).to_string()
}
