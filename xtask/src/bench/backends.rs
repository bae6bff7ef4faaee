//! What `check` costs on each backend as a project grows, and what one run costs there.
//!
//! The figures are processor time, which other work on the machine disturbs less than the clock.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use run_script::{Entry, ProjectCopies, RunOptions, Rung, confined_temp, run_script};
use serde_json::json;

use super::measure::{self, Target};
use crate::workspace;

const ROUNDS: usize = 5;

const GUARD: &str = "#!/bin/sh\n\
    jq -r .tool_input.command | grep -q 'push --force' || exit 0\n\
    echo 'Do not force a push.' >&2; exit 2\n";
const FORMATTER: &str = "#!/bin/sh\n\
    file=$(jq -r .tool_input.file_path); [ -f \"$file\" ] && sed -i 's/ *$//' \"$file\"; exit 0\n";
const BRIEFING: &str = "#!/bin/sh\necho \"On branch $(git branch --show-current).\"\n";

pub(super) fn run() -> anyhow::Result<()> {
    let binary = workspace::release_binary("hookproof", "hookproof")?;
    let scratch = tempfile::tempdir()?;
    let (small, large) = (project(scratch.path(), 20)?, project(scratch.path(), 20_000)?);
    let check = |backend, project: &Path| check(&binary, backend, project);

    // One pass over the files is a walk where they are only listed, and a copy where they are copied.
    let walk = "find \"$0\" -size +0 > /dev/null";
    let copy = "cp -R \"$0\" \"$0.copy\" && rm -rf \"$0.copy\"";
    for (backend, pass) in [("namespaces", walk), ("landlock", walk), ("trusted", copy)] {
        let [few, many, pass] = measure::processor_time(
            ROUNDS,
            [&mut || check(backend, &small), &mut || check(backend, &large), &mut || {
                workspace::run(Command::new("sh").args(["-c", pass]).arg(&large))
            }],
        )?;
        measure::report(
            &format!(
                "{backend}: 20,000 files less one pass, over 20 ({many:.2?} - {pass:.2?}, {few:.2?})"
            ),
            many.saturating_sub(pass).div_duration_f64(few),
            Target::AtMost(2.0),
        );
    }
    for (files, project) in [("20", &small), ("20,000", &large)] {
        let [namespaces, landlock] = measure::processor_time(
            ROUNDS,
            [&mut || check("namespaces", project), &mut || check("landlock", project)],
        )?;
        measure::report(
            &format!("{files} files: landlock over namespaces ({landlock:.2?}, {namespaces:.2?})"),
            landlock.div_duration_f64(namespaces),
            Target::AtMost(2.0),
        );
    }
    [Rung::Namespaces, Rung::Landlock].into_iter().try_for_each(|rung| one_run(rung, &small))
}

fn check(binary: &Path, backend: &str, project: &Path) -> anyhow::Result<()> {
    let mut command = Command::new(binary);
    command.arg("check").arg(project).stdout(Stdio::null());
    match backend {
        "trusted" => command.arg("--trusted"),
        rung => command.env("HOOKPROOF_CONFINEMENT", rung),
    };
    workspace::run(&mut command)
}

/// Prints the cost of `true`: bare, and as `check` runs it, with calls recorded and files staged.
fn one_run(rung: Rung, project: &Path) -> anyhow::Result<()> {
    const BATCH: u32 = 100;
    let bare = RunOptions::new().rung(rung).project(project).reuse_copies(&ProjectCopies::new());
    let mut traced =
        bare.clone().record_calls(true).show_repository(true).show_package_caches(true);
    for number in 0..30 {
        let path = confined_temp().join(format!("stand-ins/{number}"));
        traced = traced.stage(path, Entry::executable(GUARD));
    }
    let batch = |options| (0..BATCH).try_for_each(|_| Ok(run_script("true", options).map(drop)?));
    let times = measure::processor_time(
        ROUNDS,
        [
            &mut || (0..BATCH).try_for_each(|_| measure::plain_spawn()),
            &mut || batch(&bare),
            &mut || batch(&traced),
        ],
    )?;
    let [plain, bare, traced]: [Duration; 3] = times.map(|time| time / BATCH);
    println!(
        "{rung}: a run costs {:.1} plain spawns, and {:.1} with calls recorded and 30 files staged \
         ({bare:.2?} and {traced:.2?}, {plain:.2?})",
        bare.div_duration_f64(plain),
        traced.div_duration_f64(plain),
    );
    Ok(())
}

/// A repository with a guard, a formatter, a briefing and this many source files.
fn project(parent: &Path, files: usize) -> anyhow::Result<PathBuf> {
    let project = parent.join(files.to_string());
    for number in 0..files {
        let folder = project.join(format!("src/{}/{}", number / 1000, number / 20));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("{number}.js")), format!("export const a = {number};\n"))?;
    }
    fs::create_dir(project.join(".claude"))?;
    let mut hooks = serde_json::Map::new();
    for (event, matcher, script) in [
        ("PreToolUse", "Bash", GUARD),
        ("PostToolUse", "Edit|Write", FORMATTER),
        ("SessionStart", "", BRIEFING),
    ] {
        fs::write(project.join(format!(".claude/{event}.sh")), script)?;
        let command = format!("sh \"$CLAUDE_PROJECT_DIR\"/.claude/{event}.sh");
        let handler = json!({"type": "command", "command": command});
        hooks.insert(event.into(), json!([{"matcher": matcher, "hooks": [handler]}]));
    }
    fs::write(project.join(".claude/settings.json"), json!({ "hooks": hooks }).to_string())?;
    workspace::run(Command::new("git").args(["init", "--quiet", "-b", "main"]).arg(&project))?;
    Ok(project)
}
