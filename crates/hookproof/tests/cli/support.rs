use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use libtest_mimic::Trial;
use run_script::{RunOptions, Rung};
use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_hookproof");
pub(crate) const SETTINGS: &str = ".claude/settings.json";

/// The tests of one module, which need confinement and the usual interpreters.
macro_rules! tests {
    ($($test:ident),* $(,)?) => {
        vec![$({
            let module = module_path!().trim_start_matches("cli::");
            crate::support::test(&format!("{module}::{}", stringify!($test)), $test)
        }),*]
    };
}
pub(crate) use tests;

pub(crate) fn test(name: &str, body: impl FnOnce() + Send + 'static) -> Trial {
    let can_run = run_script::confinement_support().rung.is_some()
        && ["git", "jq", "node", "python3"].into_iter().all(|name| which::which(name).is_ok());
    let trial = Trial::test(name, || {
        body();
        Ok(())
    });
    trial.with_ignored_flag(!can_run)
}

/// A test of the real `harness`, whose name `body` gets.
pub(crate) fn live_test(harness: &'static str, name: &str, body: fn(&str)) -> Trial {
    needing(test(&format!("{name}::{harness}"), move || body(harness)), can_drive(harness))
}

/// Whether a binary of `harness` is named, and can be confined. One on the PATH is never run.
pub(crate) fn can_drive(harness: &str) -> bool {
    run_harness::Harness::variable(harness).and_then(std::env::var_os).is_some()
        && run_script::confinement_support().rung == Some(run_script::Rung::Namespaces)
}

/// The backends of this system, each with whether it works on this machine.
pub(crate) fn backends() -> Vec<(Rung, bool)> {
    let is_macos = cfg!(target_os = "macos");
    let rungs =
        if is_macos { vec![Rung::Seatbelt] } else { vec![Rung::Namespaces, Rung::Landlock] };
    let options = RunOptions::new().project(in_workspace("examples"));
    let works = |rung| run_script::run_script("true", &options.clone().rung(rung)).is_ok();
    rungs.into_iter().map(|rung| (rung, works(rung))).collect()
}

/// Marks `trial` as ignored unless what it needs `is_there`.
pub(crate) fn needing(trial: Trial, is_there: bool) -> Trial {
    let is_ignored = trial.has_ignored_flag() || !is_there;
    trial.with_ignored_flag(is_ignored)
}

pub(crate) fn in_workspace(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join(relative)
}

/// The directory of the workspace's programs.
fn programs() -> &'static Path {
    Path::new(PROGRAM).parent().unwrap()
}

/// Whether `hook-relay` was built too, as it is for the tests of the whole workspace.
pub(crate) fn has_relay() -> bool {
    programs().join("hook-relay").is_file()
}

pub(crate) fn hookproof(directory: &Path) -> Command {
    let mut command = Command::new(PROGRAM);
    command.current_dir(directory).env_remove("CLICOLOR_FORCE").env("HOOKPROOF_CACHE_DIR", "");
    command
}

pub(crate) fn with_stdin(command: &mut Command, input: &str) -> Output {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

pub(crate) fn json_of(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|error| panic!("{error}: {output:?}"))
}

pub(crate) fn text_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Assertions on a command that has ended.
pub(crate) trait Ran: Sized {
    fn text(&self) -> String;
    fn ends(self, status: i32) -> Self;
    /// Asserts that it printed `words`, on either stream.
    fn says(self, words: &str) -> Self;
    /// The `field` of each case in its JSON.
    fn each(&self, field: &str) -> Vec<Value>;
}

impl Ran for Output {
    fn text(&self) -> String {
        text_of(&self.stdout)
    }

    #[track_caller]
    fn ends(self, status: i32) -> Self {
        assert_eq!(self.status.code(), Some(status), "{}{}", self.text(), text_of(&self.stderr));
        self
    }

    #[track_caller]
    fn says(self, words: &str) -> Self {
        let printed = self.text() + &text_of(&self.stderr);
        assert!(printed.contains(words), "no {words:?} in\n{printed}");
        self
    }

    fn each(&self, field: &str) -> Vec<Value> {
        json_of(self)["cases"].as_array().unwrap().iter().map(|case| case[field].clone()).collect()
    }
}

/// The errors and warnings of a report.
pub(crate) fn alarms(report: &Value) -> Vec<&Value> {
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["severity"] != "note")
        .collect()
}

pub(crate) fn rules(report: &Value) -> Vec<&str> {
    alarms(report).into_iter().map(|finding| finding["rule"].as_str().unwrap()).collect()
}

/// Whether a report has a finding of `rule`, even if that is only a note.
pub(crate) fn has_finding(report: &Value, rule: &str) -> bool {
    report["findings"].as_array().unwrap().iter().any(|finding| finding["rule"] == rule)
}

/// An event map with one command.
pub(crate) fn events(event: &str, command: &str) -> Value {
    json!({event: [{"hooks": [{"type": "command", "command": command}]}]})
}

pub(crate) fn settings(event: &str, command: &str) -> String {
    serde_json::to_string_pretty(&json!({"hooks": events(event, command)})).unwrap()
}

/// A config with one group for each event, matcher and command.
pub(crate) fn config(hooks: &[(&str, &str, &str)]) -> String {
    let mut events = serde_json::Map::new();
    for (event, matcher, command) in hooks {
        let groups = events.entry(*event).or_insert(json!([])).as_array_mut().unwrap();
        groups
            .push(json!({"matcher": matcher, "hooks": [{"type": "command", "command": command}]}));
    }
    json!({ "hooks": events }).to_string()
}

/// A project in a temporary directory, with a home beside it.
pub(crate) struct Project {
    _directory: TempDir,
    pub(crate) root: PathBuf,
    pub(crate) home: PathBuf,
}

impl Project {
    pub(crate) fn new() -> Self {
        Self::named("project")
    }

    pub(crate) fn of(files: &[(&str, &str)]) -> Self {
        files.iter().fold(Self::new(), |project, (path, text)| project.with(path, text))
    }

    pub(crate) fn named(name: &str) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let [root, home] =
            [name, "home"].map(|name| directory.path().canonicalize().unwrap().join(name));
        fs::create_dir(&root).and_then(|()| fs::create_dir(&home)).unwrap();
        Self { _directory: directory, root, home }
    }

    pub(crate) fn copy_of(source: &Path) -> Self {
        let project = Self::new();
        assert!(
            Command::new("cp")
                .arg("-R")
                .args([&source.join("."), &project.root])
                .status()
                .unwrap()
                .success()
        );
        project
    }

    /// Writes a file that anyone may run. A path that starts with `~/` is in the home.
    pub(crate) fn with(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.with_mode(path, content, 0o755)
    }

    pub(crate) fn with_mode(self, path: &str, content: impl AsRef<[u8]>, mode: u32) -> Self {
        let path =
            path.strip_prefix("~/").map_or(self.root.join(path), |inner| self.home.join(inner));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
        self
    }

    pub(crate) fn append(&self, path: &str, text: &str) {
        let file = fs::File::options().create(true).append(true).open(self.root.join(path));
        file.unwrap().write_all(text.as_bytes()).unwrap();
    }

    pub(crate) fn has(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Output {
        let mut command = hookproof(&self.root);
        if arguments.contains(&"--user") {
            command.env("HOME", &self.home);
        }
        command.args(arguments).output().unwrap()
    }

    /// A shell that runs `line` in the project, with our programs on its PATH.
    pub(crate) fn shell(&self, line: &str) -> Command {
        let path = format!("{}:{}", programs().display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).env("PATH", path).current_dir(&self.root);
        shell.env("HOOKPROOF_CACHE_DIR", "");
        shell
    }

    pub(crate) fn check(&self, flags: &[&str]) -> Value {
        json_of(&self.run(&[&["check", "--format", "json"], flags].concat()))
    }

    /// Every path with its mode and content.
    pub(crate) fn state(&self) -> Vec<(PathBuf, u32, Vec<u8>)> {
        let entries =
            walkdir::WalkDir::new(&self.root).sort_by_file_name().into_iter().map(Result::unwrap);
        entries
            .map(|entry| {
                (
                    entry.path().to_owned(),
                    entry.metadata().unwrap().permissions().mode(),
                    fs::read(entry.path()).unwrap_or_default(),
                )
            })
            .collect()
    }
}
