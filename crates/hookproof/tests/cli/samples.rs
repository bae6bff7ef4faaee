//! The fault projects, and the examples in the manual of rules.

use std::fs;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, lchown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::Trial;
use run_script::Rung;
use serde_json::{Value, json};

use crate::support::{
    PROGRAM, Project, alarms, backends, has_finding, hookproof, in_workspace, json_of, needing,
    test, text_of,
};

pub(crate) fn faults() -> Vec<(String, PathBuf)> {
    let entries = fs::read_dir(in_workspace("tests/fixtures/faults")).unwrap().map(Result::unwrap);
    let directories = entries.filter(|entry| entry.path().is_dir());
    let mut faults: Vec<_> =
        directories.map(|entry| (entry.file_name().into_string().unwrap(), entry.path())).collect();
    faults.sort();
    faults
}

pub(crate) fn tests() -> Vec<Trial> {
    let mut tests = Vec::new();
    let mut backends = backends();
    backends.retain(|(_, works)| *works);
    for (turn, (name, path)) in faults().into_iter().enumerate() {
        let rungs: Vec<_> = backends.iter().map(|(rung, _)| *rung).collect();
        tests.push(test(&format!("fault::{name}"), move || same_verdicts(&path, &rungs, turn)));
    }
    let sh_is_bash = fs::canonicalize("/bin/sh").is_ok_and(|shell| shell.ends_with("bash"))
        || cfg!(target_os = "macos");
    for line in text_of(&hookproof(Path::new(".")).arg("explain").output().unwrap().stdout).lines()
    {
        let rule = line.split(' ').next().unwrap().to_owned();
        let can_show = rule != "bashism" || !sh_is_bash;
        tests.push(needing(test(&format!("rule::{rule}"), move || documented(&rule)), can_show));
    }
    tests
}

/// Checks a sample on each backend. Root lets an ordinary user do one of them, which `turn` picks.
fn same_verdicts(path: &Path, rungs: &[Rung], turn: usize) {
    let is_root = Path::new("/proc/self").metadata().is_ok_and(|us| us.uid() == 0);
    let mut all = Vec::new();
    for (index, &rung) in rungs.iter().enumerate() {
        let as_nobody = is_root && index == turn % rungs.len();
        all.push(fault(path, rung, as_nobody).iter().map(verdicts).collect::<Vec<_>>());
    }
    assert!(all.iter().all(|one| *one == all[0]), "{rungs:?} differ: {all:#?}");
}

/// What a report says, without its evidence.
fn verdicts(report: &Value) -> Vec<String> {
    let hooks = report["hooks"].as_array().unwrap().iter();
    let mut lines: Vec<_> = hooks.map(|it| format!("{} {}", it["source"], it["status"])).collect();
    for it in report["findings"].as_array().unwrap() {
        lines.push(format!("{} {} {}", it["source"], it["severity"], it["rule"]));
    }
    lines
}

/// Our `program`, as an ordinary user who owns `project`. It is named by its descriptor, since it
/// may lie where that user cannot look.
fn hookproof_as_nobody(program: &fs::File, project: &Project) -> Command {
    const NOBODY: u32 = 65534;
    for entry in walkdir::WalkDir::new(project.root.parent().unwrap()) {
        lchown(entry.unwrap().path(), Some(NOBODY), Some(NOBODY)).unwrap();
    }
    let mut command = Command::new(format!("/proc/self/fd/{}", program.as_raw_fd()));
    command.env_clear().env("HOME", &project.home).env("PATH", "/usr/local/bin:/usr/bin:/bin");
    command.current_dir(&project.root).uid(NOBODY).gid(NOBODY);
    command
}

/// Returns the reports that it has checked.
fn fault(path: &Path, rung: Rung, as_nobody: bool) -> Vec<Value> {
    let (program, mut reports) = (fs::File::open(PROGRAM).unwrap(), Vec::new());
    let case: Value = serde_json::from_slice(&fs::read(path.join("case.json")).unwrap()).unwrap();
    let check = |name: &str| {
        let project = Project::copy_of(&path.join(name));
        let before = project.state();
        let mut command = if as_nobody {
            hookproof_as_nobody(&program, &project)
        } else {
            hookproof(&project.root)
        };
        let output = command
            .env("HOOKPROOF_CONFINEMENT", rung.name())
            .args(["check", "--format", "json"])
            .output()
            .unwrap();
        assert!(project.state() == before, "the project was changed");
        json_of(&output)
    };
    if !case["effect"].is_null() {
        let report = check("broken");
        let is_right = |finding: &&Value| {
            finding["effect"] == case["effect"]
                || case["also"].as_array().unwrap().contains(&finding["effect"])
        };
        assert!(!alarms(&report).is_empty() && alarms(&report).iter().all(is_right), "{report:#}");
        reports.push(report);
    }
    let report = check("fixed");
    assert_eq!(report["confinement"], rung.name());
    assert!(alarms(&report).is_empty(), "{report:#}");
    assert!(
        report["hooks"].as_array().unwrap().iter().all(|hook| hook["status"] == "works"),
        "{report:#}"
    );
    reports.push(report);
    reports
}

fn documented(rule: &str) {
    // Its example needs a server, which the tests in `loading` have.
    if rule == "http-reply-ignored" {
        return crate::loading::replies_are_judged_as_the_harness_reads_them();
    }
    let explanation = text_of(&Project::new().run(&["explain", rule]).stdout);
    let flags: &[&str] = if explanation.contains("`~/") { &["--user"] } else { &[] };
    let report = example(&explanation, Side::Broken).check(flags);
    assert!(has_finding(&report, rule), "{report:#}");
    let report = example(&explanation, Side::Fixed).check(flags);
    assert!(alarms(&report).is_empty() && !has_finding(&report, rule), "{report:#}");
}

#[derive(Clone, Copy)]
enum Side {
    Broken,
    Fixed,
}

/// A project with one side of each diff in `explanation`.
///
/// The line before a diff names its file in backquotes. An event and a matcher may follow, and the
/// file is then configured as a hook.
fn example(explanation: &str, side: Side) -> Project {
    let (mark, mode_prefix) = match side {
        Side::Broken => ('-', "old mode 100"),
        Side::Fixed => ('+', "new mode 100"),
    };
    let mut project = Project::new();
    let text = explanation.replace("/path/to/project", project.root.to_str().unwrap());
    let pieces: Vec<_> = text.split("```").collect();
    assert!(pieces.len() > 1, "the rule has no example");
    for pair in pieces.chunks_exact(2) {
        let caption = pair[0].trim_end().lines().last().unwrap();
        let names: Vec<_> = caption.split('`').skip(1).step_by(2).collect();
        let (mut content, mut mode) = (String::new(), 0o755);
        for line in pair[1].strip_prefix("diff\n").unwrap().split_inclusive('\n') {
            if let Some(kept) = line.strip_prefix([' ', mark]) {
                content.push_str(kept);
            } else if let Some(octal) = line.strip_prefix(mode_prefix) {
                mode = u32::from_str_radix(octal.trim_end(), 8).unwrap();
            }
        }
        if !content.is_empty() {
            project = project.with_mode(names[0], content, mode);
        }
        if let Some(&event) = names.get(1) {
            let command = format!("\"$CLAUDE_PROJECT_DIR\"/{}", names[0]);
            let mut group = json!({"hooks": [{"type": "command", "command": command}]});
            if let Some(matcher) = names.get(2) {
                group["matcher"] = json!(matcher);
            }
            let settings = json!({"hooks": {event: [group]}});
            project = project.with(".claude/settings.json", settings.to_string());
        }
    }
    project
}
