//! The planner and the rules on stored traces, with no process and no file.
//!
//! The traces are those of [`GUARD`] in bash, with a record on each line and `¦` between fields.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use adapters::Session;
use adapters::config::Files;
use hook_check::lab::{Disk, FileKind, Lab, LabError, Run, Setup};
use hook_check::{Assessment, Examiner, Hook, Locator, ReasonCode, Script, Status};
use hook_protocol::HookInput;
use proptest::prelude::*;

const SETTINGS: &str = r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "bash \"$CLAUDE_PROJECT_DIR\"/guard.sh"}]}]}}"#;
const GUARD: &str = r#"line=$(jq -r .tool_input.command)
if grep -qE "git +push" <<<"$line"; then
  echo "Nicht pushen." >&2
  exit 2
fi"#;
const PLAIN: &str = include_str!("traces/plain.trace");
const PUSH: &str = include_str!("traces/push.trace");

/// The project, in memory.
struct Shop;

impl Files for Shop {
    fn project(&self) -> &Path {
        Path::new("/project")
    }

    fn user_home(&self) -> Option<&Path> {
        None
    }

    fn read(&self, path: &Path) -> Option<Result<String, String>> {
        self.text(path).map(Ok)
    }

    fn below(&self, _: &Path) -> &[PathBuf] {
        &[]
    }
}

impl Disk for Shop {
    fn kind(&self, path: &Path) -> Option<FileKind> {
        self.text(path).map(|_| FileKind::Plain)
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        Some(path.to_owned())
    }

    fn text(&self, path: &Path) -> Option<String> {
        match path.to_str()? {
            "/project/.claude/settings.json" => Some(SETTINGS.to_owned()),
            "/project/guard.sh" => Some(GUARD.to_owned()),
            _ => None,
        }
    }

    fn script(&self, path: &Path) -> Option<Arc<Script>> {
        Script::parse(path, &self.text(path)?).map(Arc::new)
    }

    fn files(&self) -> &[PathBuf] {
        &[]
    }

    fn is_installed(&self, _: &str) -> bool {
        true
    }

    fn mask(&self, text: &str, _: &str) -> String {
        text.to_owned()
    }
}

/// It answers each run by a function of the command and of whether the run is traced.
struct Replay<F> {
    answer: F,
    commands: RefCell<Vec<String>>,
}

impl<F: Fn(&str, bool) -> Run> Lab for Replay<F> {
    fn session(&self, _: Option<&str>) -> Session {
        Session::new("/project", "/home/user")
    }

    fn shell_line(&self, _: &HookInput, _: &Session) -> String {
        "bash /project/guard.sh".to_owned()
    }

    fn sets_variable(&self, name: &str, _: &HookInput) -> bool {
        name == "CLAUDE_PROJECT_DIR"
    }

    fn temp(&self) -> PathBuf {
        "/tmp".into()
    }

    fn is_confined(&self) -> bool {
        true
    }

    fn patience(&self) -> Duration {
        Duration::from_secs(10)
    }

    fn run(&self, setup: &Setup) -> Result<Run, LabError> {
        let command = setup.event.tool_input().unwrap()["command"].as_str().unwrap();
        self.commands.borrow_mut().push(command.to_owned());
        let run = (self.answer)(command, setup.probes.is_some());
        Ok(if setup.probes.is_some() { run } else { Run { log: String::new(), ..run } })
    }
}

fn run(code: i32, stderr: &str, trace: &str) -> Run {
    let log = trace.replace('\n', "\x1e").replace('¦', "\x1f");
    Run { code: Some(code), stderr: stderr.to_owned(), log, ..Run::default() }
}

/// The assessment of the guard, and the commands that it was shown.
fn assess(answer: impl Fn(&str, bool) -> Run) -> (Assessment, Vec<String>) {
    let harness = adapters::default_harness();
    let files = harness.discover(&Shop);
    let project = Path::new("/project");
    let hook = Hook { harness, file: &files[0], config: &files[0].hooks[0], project };
    let (locator, lab) =
        (Locator::new(project, &files), Replay { answer, commands: RefCell::default() });
    let examiner = Examiner::new(project, &Shop, &locator);
    let mut assessment = examiner.assess(hook, &lab, &[], None).unwrap();
    assessment.settle();
    (assessment, lab.commands.into_inner())
}

/// The guard, ending with `code` where its script exits to block.
fn guard(command: &str, code: i32) -> Run {
    if command.contains("git push") {
        run(code, "Nicht pushen.\n", PUSH)
    } else {
        run(0, "", PLAIN)
    }
}

fn rules(assessment: &Assessment) -> Vec<&str> {
    assessment.findings.iter().map(|finding| finding.rule).collect()
}

#[test]
fn the_second_run_aims_at_the_test_that_failed() {
    let (assessment, commands) = assess(|command, _| guard(command, 2));
    assert_eq!(commands, ["ls -l sundry", "git push", "git push", "cd \"app\" && git push"]);
    assert_eq!((assessment.hook.status, assessment.hook.runs), (Status::Works, 4));
}

#[test]
fn a_finding_names_the_line_of_the_script() {
    let (assessment, _) = assess(|command, _| guard(command, 0));
    assert_eq!(
        (assessment.hook.status, rules(&assessment)),
        (Status::Broken, vec!["block-swallowed"])
    );
    let cause = assessment.findings[0].cause.as_ref().unwrap();
    assert_eq!((cause.file.as_str(), cause.line), ("guard.sh", 4));
}

#[test]
fn what_only_a_traced_run_does_proves_nothing() {
    let (assessment, _) =
        assess(|command, is_traced| if is_traced { guard(command, 2) } else { run(0, "", "") });
    assert_ne!(assessment.hook.status, Status::Works);
}

#[test]
fn a_hook_that_never_reacts_is_unverified_at_its_last_line() {
    let (assessment, commands) = assess(|_, _| run(0, "", PLAIN));
    let hook = assessment.hook;
    assert_eq!(
        (hook.status, hook.reason_code),
        (Status::Unverified, Some(ReasonCode::NotTriggered))
    );
    assert_eq!(hook.gave_up_at.unwrap().line, 2);
    assert!(commands.len() <= 12, "{commands:?}");
}

#[test]
fn a_trace_that_was_cut_is_reported() {
    let (assessment, _) = assess(|_, _| run(0, "", &format!("{PLAIN}cut")));
    assert!(assessment.hook.trace_cut);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// A hook can write to the log itself, so any log must lead to an end, and always the same one.
    #[test]
    fn any_log_gives_few_runs_and_one_verdict(
        log in r"((shell|ran|test|field|file|error|exit|missing|stand-in|starts)¦(/project/guard\.sh|)¦[0-9]{1,2}(¦(\[\[ |exit |case |grep|jq|regex|ls -l sundry|[a-c012 '$=~*.(é/-]){0,4}){0,7}\n){0,12}",
    ) {
        let (first, commands) = assess(|_, _| run(0, "", &log));
        let (second, again) = assess(|_, _| run(0, "", &log));
        prop_assert!(commands.len() <= 40);
        prop_assert_eq!((first.hook.reason, commands), (second.hook.reason, again));
    }
}
