//! The cache of `check`: what it spares, and every kind of change that must void it.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use libtest_mimic::Trial;
use run_script::Rung;
use serde_json::{Value, json};

use crate::support::{
    PROGRAM, Project, SETTINGS, backends, config, hookproof, json_of, needing, rules, test,
};

/// Its name, the commands that set the project up, the test in the hook, and the change.
const CHANGES: &[(&str, &str, &str, &str)] = &[
    ("script", "", "true", "sed -i s/true/false/ hook.sh"),
    ("run_bit", "", "true", "chmod -x hook.sh"),
    ("sourced_file", "echo on=1 >lib", ". ./lib; [ $on = 1 ]", "echo on=0 >lib"),
    (
        "content_with_size_and_time_kept",
        "echo on >flag; touch -r flag time",
        "grep -q on flag",
        "echo no >flag; touch -r time flag",
    ),
    ("removed_file", "touch flag", "ls flag >/dev/null", "rm flag"),
    ("new_file", "", "! ls flag >/dev/null 2>&1", "touch flag"),
    ("new_file_in_new_folder", "", "! ls a/b/flag >/dev/null 2>&1", "mkdir -p a/b; touch a/b/flag"),
    ("listing", "mkdir box", "[ -z \"$(ls box)\" ]", "touch box/flag"),
    ("mode", "touch flag", "[ ! -x flag ]", "chmod +x flag"),
    ("link", "echo on >a; echo no >b; ln -s a flag", "grep -q on flag", "ln -sfn b flag"),
    ("target_of_link", "echo on >a; ln -s a b; ln -s b flag", "grep -q on flag", "echo no >a"),
    (
        "link_to_folder",
        "mkdir a b; echo on >a/flag; echo no >b/flag; ln -s a box",
        "grep -q on box/flag",
        "ln -sfn b box",
    ),
    (
        "file_behind_own_link",
        "echo on >flag",
        "ln -s \"$PWD/fl\"ag /tmp/own; grep -q on /tmp/own",
        "echo no >flag",
    ),
    ("renamed_file", "echo on >flag", "mv fl''ag own; grep -q on own", "echo no >flag"),
    ("folder_to_make", "", "mkdir lo''ck 2>/dev/null", "mkdir lock"),
    ("folder_to_remove", "mkdir box", "rmdir box 2>/dev/null", "touch box/flag"),
    (
        "file_of_child",
        "echo on >flag",
        "python3 -c 'exit(open(\"flag\").read() != \"on\\n\")'",
        "echo no >flag",
    ),
    ("program", "cp /bin/true ~/bin/tool", "tool", "cp /bin/false ~/bin/tool"),
    ("earlier_program_on_path", "", "env true", "cp /bin/false ~/bin/true"),
    (
        "interpreter",
        "cp /bin/true ~/bin/lang; echo \"#!$HOME/bin/lang\" >tool; chmod +x tool",
        "./tool",
        "cp /bin/false ~/bin/lang",
    ),
    ("branch", "", "[ \"$(git branch --show-current)\" = main ]", "git checkout -qb other"),
    ("index", "touch flag", "[ -z \"$(git ls-files flag)\" ]", "git add flag"),
    (
        "untracked_file",
        "mkdir box; touch box/a",
        "! git status -s -uall | grep -q flag",
        "touch box/flag",
    ),
    (
        "file_of_made_up_repository",
        "rm -r .git; echo on >flag",
        "git show HEAD:fl''ag | grep -q on",
        "echo no >flag",
    ),
    (
        "users_git_settings",
        "printf '[user]\\nname=A\\n' >~/.gitconfig",
        "[ \"$(git config user.name)\" = A ]",
        "printf '[user]\\nname=B\\n' >~/.gitconfig",
    ),
    (
        "variable_of_local_settings",
        "echo '{\"env\": {\"MODE\": \"on\"}}' >.claude/settings.local.json",
        "[ \"$MODE\" = on ]",
        "sed -i 's/\"on\"/\"no\"/' .claude/settings.local.json",
    ),
    ("config", "", "true", "sed -i s/SessionStart/SessionEnd/ .claude/settings.json"),
];

pub(crate) fn tests() -> Vec<Trial> {
    let mut trials = Vec::new();
    for (rung, works) in backends().into_iter().filter(|(rung, _)| *rung != Rung::Seatbelt) {
        for change in CHANGES {
            let name = format!("cache::a_change_runs_the_hook_again::{}::{rung}", change.0);
            trials.push(needing(test(&name, move || runs_again(rung, change)), works));
        }
    }
    let others = crate::support::tests![
        a_kept_verdict_gives_the_same_report_in_every_format,
        only_the_hook_whose_script_was_edited_runs,
        a_guard_of_a_branch_does_not_rest_on_the_work_tree,
        the_environment_the_options_and_the_program_are_part_of_the_key,
        what_a_neighbour_leaves_reaches_the_hook_and_not_the_cache,
        a_verdict_that_rests_on_the_clock_is_not_kept,
        nothing_is_kept_without_a_complete_record,
        no_content_of_a_file_is_kept,
        a_damaged_or_deleted_cache_costs_only_runs,
        two_checks_can_share_it,
        a_folder_that_others_could_fill_is_not_used,
        a_hook_cannot_change_it,
        it_lies_among_the_users_caches,
    ];
    let is_recorded = cfg!(target_os = "linux");
    trials.extend(others.into_iter().map(|trial| needing(trial, is_recorded)));
    trials
}

const HOOK: &str = "\"$CLAUDE_PROJECT_DIR\"/hook.sh";
const GREETER: &str = "echo Use tabs.";

fn with_script(script: &str) -> Project {
    Project::new()
        .with(SETTINGS, config(&[("SessionStart", "", HOOK)]))
        .with("hook.sh", format!("#!/bin/bash\n{script}\n"))
        .with("~/bin/.keep", "")
}

fn folder(project: &Project) -> PathBuf {
    project.home.join("cache")
}

fn entries(project: &Project) -> Vec<PathBuf> {
    let files = fs::read_dir(folder(project).join("checks-v1")).into_iter().flatten();
    files.map(|file| file.unwrap().path()).collect()
}

fn stored_text(project: &Project) -> String {
    entries(project).iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

/// `command` as a user of the project starts it.
fn as_user(mut command: Command, project: &Project) -> Command {
    let path = format!("{}/bin:/usr/local/bin:/usr/bin:/bin", project.home.display());
    command.current_dir(&project.root).env("HOME", &project.home).env("PATH", path);
    command.env("HOOKPROOF_CACHE_DIR", folder(project));
    command
}

fn check(project: &Project) -> Command {
    let mut command = as_user(hookproof(&project.root), project);
    command.args(["check", "--format=json"]);
    command
}

#[track_caller]
fn shell(project: &Project, line: &str) {
    let output = as_user(Command::new("sh"), project).args(["-ec", line]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

fn report(command: &mut Command) -> Value {
    json_of(&command.output().unwrap())
}

/// For each hook, whether it was run.
fn ran(report: &Value) -> Vec<bool> {
    let hooks = report["hooks"].as_array().unwrap();
    assert!(hooks.iter().all(|hook| (hook["runs"] == 0) == (hook["cached"] == true)), "{report:#}");
    hooks.iter().map(|hook| hook["runs"] != 0).collect()
}

fn run(project: &Project) -> Vec<bool> {
    ran(&report(&mut check(project)))
}

/// `report` without what tells where its verdicts came from.
fn verdicts(mut report: Value) -> Value {
    for hook in report["hooks"].as_array_mut().unwrap() {
        hook.as_object_mut().unwrap().retain(|key, _| key != "runs" && key != "cached");
    }
    report
}

fn runs_again(rung: Rung, (_, setup, condition, change): &(&str, &str, &str, &str)) {
    let script = format!("cd \"$CLAUDE_PROJECT_DIR\"\nif {condition}; then {GREETER}; fi");
    let project = with_script(&script);
    shell(&project, &format!("git init -q -b main\n{setup}"));
    let checked = || report(check(&project).env("HOOKPROOF_CONFINEMENT", rung.name()));
    let first = checked();
    assert_eq!(first["hooks"][0]["status"], "works", "{first:#}");
    assert_eq!(ran(&checked()), [false]);
    shell(&project, change);
    assert_eq!(ran(&checked()), [true]);
}

fn a_kept_verdict_gives_the_same_report_in_every_format() {
    let hooks = [
        ("SessionStart", "", GREETER),
        ("PreToolUse", "Bash", "grep -q 'git push' && echo 'Never push.' >&2 && exit 1; exit 0"),
        ("PostToolUse", "Edit", "./absent.sh"),
        ("Stop", "", "true"),
    ];
    let project = Project::new().with(SETTINGS, config(&hooks));
    let first = report(&mut check(&project));
    assert_eq!(rules(&first).len(), 2, "{first:#}");
    let second = report(&mut check(&project));
    assert_eq!(ran(&second), [false; 4]);
    assert_eq!(verdicts(second), verdicts(first));
    for format in ["--format=human", "--format=sarif", "--format=github"] {
        let [kept, fresh] = [&[format][..], &[format, "--no-cache"]].map(|flags| {
            let mut command = as_user(hookproof(&project.root), &project);
            let output = command.args(["check", "-v"]).args(flags).output().unwrap();
            (output.status.code(), String::from_utf8(output.stdout).unwrap())
        });
        assert_eq!((kept.0, kept.1.replace("; 4 from the cache", "")), fresh);
    }
}

fn only_the_hook_whose_script_was_edited_runs() {
    let hooks =
        ["a.py", "b.py", "c.sh"].map(|name| format!("\"$CLAUDE_PROJECT_DIR\"/hooks/{name}"));
    let logger = "#!/usr/bin/env python3\nimport os, time\n\
                  open(os.path.expanduser('~/log'), 'a').write(str(time.time()))\n";
    let events = [("SessionStart", "", &*hooks[0]), ("UserPromptSubmit", "", &hooks[1])];
    let project = Project::new()
        .with(SETTINGS, config(&[events[0], events[1], ("UserPromptSubmit", "", &hooks[2])]))
        .with("hooks/a.py", logger)
        .with("hooks/b.py", "#!/usr/bin/env python3\nprint('Use tabs.')\n")
        .with("hooks/c.sh", format!("#!/bin/sh\n{GREETER}\n"))
        .with("src/app.py", "");
    assert_eq!(run(&project), [true; 3]);
    // Like many editors, sed puts a new file in the place of the old.
    shell(&project, "sed -i '$a# Edited.' hooks/a.py");
    assert_eq!(run(&project), [true, false, false]);
    shell(&project, "sed -i s/tabs/spaces/ hooks/c.sh");
    assert_eq!(run(&project), [false, false, true]);
    shell(&project, "echo pass >src/app.py; touch src/new.py");
    assert_eq!(run(&project), [false; 3]);
}

fn a_guard_of_a_branch_does_not_rest_on_the_work_tree() {
    let guard = "grep -q 'git push' || exit 0\n\
                 if [ \"$(git branch --show-current)\" = main ]; then echo No. >&2; exit 2; fi";
    let project = with_script(guard)
        .with(SETTINGS, config(&[("PreToolUse", "Bash", HOOK)]))
        .with("src/app.py", "");
    let commit = "git -c user.name=A -c user.email=a@example.invalid commit -qm Start";
    shell(&project, &format!("git init -q -b work; git add .; {commit}"));
    assert_eq!(report(&mut check(&project))["hooks"][0]["status"], "works");
    project.append("src/app.py", "pass\n");
    assert_eq!(run(&project), [false]);
}

fn the_environment_the_options_and_the_program_are_part_of_the_key() {
    let project = with_script(GREETER).with("~/notes/a", "");
    run(&project);
    assert_eq!(ran(&report(check(&project).env("UNSEEN_BY_HOOKS", "1"))), [false]);
    for (name, value) in [("TZ", "Asia/Tokyo"), ("LC_TIME", "C"), ("PATH", "/usr/bin:/bin")] {
        assert_eq!(ran(&report(check(&project).env(name, value))), [true], "{name}");
    }
    let exposed = format!("--expose={}/notes", project.home.display());
    for flag in ["--patience=11", &exposed, "--no-cache", "--fix"] {
        assert_eq!(ran(&report(check(&project).arg(flag))), [true], "{flag}");
    }
    let copy = project.home.join("hookproof");
    shell(&project, &format!("cp '{PROGRAM}' ~/hookproof"));
    let mut other = as_user(Command::new(copy), &project);
    assert_eq!(ran(&report(other.args(["check", "--format=json"]))), [true]);
    assert_eq!(run(&project), [false]);
}

fn what_a_neighbour_leaves_reaches_the_hook_and_not_the_cache() {
    let reader = "#!/bin/bash\nif [ -f /tmp/state ]; then\n  \
                  [ \"$(rev /tmp/state)\" = YOCED-fo-txet ] && echo Use tabs.\nfi\nexit 0\n";
    let hooks =
        [("SessionStart", "", HOOK), ("UserPromptSubmit", "", "\"$CLAUDE_PROJECT_DIR\"/r.sh")];
    let project = with_script("cat \"$CLAUDE_PROJECT_DIR/seed\" >/tmp/state")
        .with(SETTINGS, config(&hooks))
        .with("seed", "text-of-DECOY\n")
        .with("r.sh", reader);
    let status = |expected: [bool; 2]| {
        let report = report(&mut check(&project));
        assert_eq!(ran(&report), expected, "{report:#}");
        report["hooks"][1]["status"].clone()
    };
    assert_eq!(status([true, true]), "works");
    assert_eq!(status([false, false]), "works");
    assert!(!stored_text(&project).contains("DECOY"));
    project.append("r.sh", "# Edited.\n");
    assert_eq!(status([true, true]), "works");
    assert_eq!(status([false, false]), "works");
    project.append("hook.sh", "# Edited.\n");
    assert_eq!(status([true, false]), "works");
    shell(&project, "echo other >seed");
    assert_eq!(status([true, true]), "unverified");
}

fn a_verdict_that_rests_on_the_clock_is_not_kept() {
    let group = |command, timeout| json!({"hooks": [{"type": "command", "command": command, "timeout": timeout}]});
    let groups = [
        group("sleep 1.3; echo Use tabs.", 1),
        group("sleep 1.2; echo Use tabs.", 2),
        group("sleep 60; echo Use tabs.", 100),
        group("[ $(date +%Y) -gt 2000 ] && echo Use tabs.", 100),
        group("python3 -c 'import time; time.time() > 0 and print(\"Use tabs.\")'", 100),
    ];
    let project =
        Project::new().with(SETTINGS, json!({"hooks": {"SessionStart": groups}}).to_string());
    assert_eq!(ran(&report(check(&project).arg("--patience=2"))), [true; 5]);
    assert_eq!(stored_text(&project), "");
}

fn nothing_is_kept_without_a_complete_record() {
    let project = with_script(GREETER);
    assert_eq!(ran(&report(check(&project).arg("--trusted"))), [true]);
    assert_eq!(ran(&report(check(&project).env("HOOKPROOF_NO_CALLS", "1"))), [true]);
    assert_eq!(ran(&report(check(&project).arg("--no-cache"))), [true]);
    assert!(!folder(&project).exists());
    for line in ["cat \"/proc/self/root$CLAUDE_PROJECT_DIR/box/a\"", "mv box other; cat other/a"] {
        let project = with_script(line).with("box/a", "Use tabs.");
        assert_eq!(run(&project), [true]);
        assert_eq!(stored_text(&project), "", "{line}");
    }
}

fn no_content_of_a_file_is_kept() {
    let hooks = [
        ("SessionStart", "", "cat .env fixtures/notes.md"),
        (
            "SessionStart",
            "",
            "ls \"$(cat .env)\" \"$(cat fixtures/notes.md)\" >/dev/null 2>&1; echo Use tabs.",
        ),
        ("SessionStart", "", "cat .env >~/copy"),
        ("SessionStart", "", "touch \"/tmp/$(cat .env)\""),
        (
            "Stop",
            "",
            "echo \"Warning: you must fix $(cat \"$CLAUDE_PROJECT_DIR/fixtures/notes.md\")\" >&2; exit 1",
        ),
    ];
    let project = Project::new()
        .with(SETTINGS, config(&hooks))
        .with(".env", "KEY=DECOY4private\n")
        .with("fixtures/notes.md", "The DECOY of the notes.\n");
    assert!(report(&mut check(&project)).to_string().contains("DECOY of the notes"));
    assert_eq!(run(&project), [false, false, false, true, true]);
    assert!(!stored_text(&project).contains("DECOY"));
}

fn a_damaged_or_deleted_cache_costs_only_runs() {
    let project = with_script("./absent.sh");
    let first = report(&mut check(&project));
    let [entry] = entries(&project).try_into().unwrap();
    let text = fs::read_to_string(&entry).unwrap();
    let altered = text.replace("\"error\"", "\"note\"");
    assert_ne!(altered, text);
    for damaged in [&b""[..], b"\xff\0", &text.as_bytes()[..text.len() / 2], altered.as_bytes()] {
        fs::write(&entry, damaged).unwrap();
        let again = report(&mut check(&project));
        assert!(again["notes"][0].as_str().unwrap().contains("damaged entry"), "{again:#}");
        assert_eq!((&again["hooks"], &again["findings"]), (&first["hooks"], &first["findings"]));
        assert_eq!(run(&project), [false]);
    }
    fs::remove_dir_all(folder(&project)).unwrap();
    assert_eq!(report(&mut check(&project)), first);
}

fn two_checks_can_share_it() {
    let project = with_script(GREETER);
    let checks = [(); 4].map(|()| check(&project).stdout(Stdio::piped()).spawn().unwrap());
    let reports = checks.map(|child| verdicts(json_of(&child.wait_with_output().unwrap())));
    assert!(reports.iter().all(|report| *report == reports[0] && report["notes"].is_null()));
    assert_eq!((run(&project), entries(&project).len()), (vec![false], 1));
}

fn a_folder_that_others_could_fill_is_not_used() {
    let project = with_script(GREETER).with("~/file", "");
    run(&project);
    let store = folder(&project).join("checks-v1");
    assert_eq!(store.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    fs::set_permissions(store, fs::Permissions::from_mode(0o777)).unwrap();
    symlink(&project.root, project.home.join("link")).unwrap();
    let before = project.state();
    for (place, cause) in [
        (folder(&project), "other users can write to it"),
        (project.root.join("cache"), "it lies in the project"),
        (project.home.join("link/cache"), "it lies in the project"),
        (project.home.join("file"), "Not a directory"),
    ] {
        let report = report(check(&project).env("HOOKPROOF_CACHE_DIR", place));
        assert_eq!(ran(&report), [true]);
        assert!(report["notes"][0].as_str().unwrap().contains(cause), "{report:#}");
    }
    assert_eq!(project.state(), before);
}

fn a_hook_cannot_change_it() {
    let project = with_script(GREETER);
    run(&project);
    let before = stored_text(&project);
    let store = folder(&project).join("checks-v1");
    let line =
        format!("for it in {0}/* {0}/new; do echo x >$it; done; {GREETER}\n", store.display());
    project.append("hook.sh", &line);
    let exposed = format!("--expose={}", store.display());
    assert_eq!(ran(&report(check(&project).args(["--no-cache", &exposed]))), [true]);
    assert_eq!(stored_text(&project), before);
}

fn it_lies_among_the_users_caches() {
    let project = with_script(GREETER);
    let mut command = check(&project);
    report(command.env("HOOKPROOF_CACHE_DIR", "").env_remove("XDG_CACHE_HOME"));
    assert!(!project.home.join(".cache").exists());
    report(command.env_remove("HOOKPROOF_CACHE_DIR"));
    assert!(project.home.join(".cache/hookproof/checks-v1").is_dir());
    report(command.env("XDG_CACHE_HOME", project.home.join("moved")));
    assert!(project.home.join("moved/hookproof/checks-v1").is_dir());
}
