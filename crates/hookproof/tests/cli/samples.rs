//! The fault projects, and the examples in the manual of rules.

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::Trial;
use run_script::{RunOptions, Rung, run_script};
use serde_json::Value;

use crate::support::{
    Project, alarms, has_finding, hookproof, in_workspace, json_of, needing, test, text_of,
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
    for rung in [Rung::Namespaces, Rung::Landlock] {
        let is_there =
            run_script("true", &RunOptions::new().rung(rung).project(in_workspace("examples")))
                .is_ok();
        for (name, path) in faults() {
            tests.push(needing(
                test(&format!("fault::{name}::{rung}"), move || fault(&path, rung)),
                is_there,
            ));
        }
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

fn fault(path: &Path, rung: Rung) {
    let case: Value = serde_json::from_slice(&fs::read(path.join("case.json")).unwrap()).unwrap();
    let check = |name: &str| {
        let project = Project::copy_of(&path.join(name));
        let before = project.state();
        let output = hookproof(&project.root)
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
    }
    let report = check("fixed");
    assert_eq!(report["confinement"], rung.name());
    assert!(alarms(&report).is_empty(), "{report:#}");
    assert!(
        report["hooks"].as_array().unwrap().iter().all(|hook| hook["status"] == "works"),
        "{report:#}"
    );
}

fn documented(rule: &str) {
    let explanation = text_of(&Project::new().run(&["explain", rule]).stdout);
    let (broken, cured) = explanation.split_once("\nCured:\n").expect("the rule has both examples");
    let flags: &[&str] = if broken.contains("~/") { &["--user"] } else { &[] };
    let project = with_example(Project::new(), broken);
    let report = project.check(flags);
    assert!(has_finding(&report, rule), "{report:#}");
    let report = with_example(project, cured).check(flags);
    assert!(alarms(&report).is_empty() && !has_finding(&report, rule), "{report:#}");
}

/// Writes each fenced block of `text` to the file that its head names.
fn with_example(project: Project, text: &str) -> Project {
    let text = text.replace("/path/to/project", project.root.to_str().unwrap());
    text.split("```").skip(1).step_by(2).fold(project, |project, block| {
        let (head, content) = block.split_once('\n').unwrap();
        project.with_mode(
            head.split(' ').nth(1).unwrap(),
            content,
            if head.ends_with("(not executable)") { 0o644 } else { 0o755 },
        )
    })
}
