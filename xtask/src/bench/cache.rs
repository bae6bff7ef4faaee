//! What the cache spares a second `hookproof check`.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use serde_json::Value;

use super::measure::{self, Target};
use crate::workspace;

/// Names a project to measure in place of the example. Its copy is edited, never itself.
const PROJECT: &str = "HOOKPROOF_BENCH_PROJECT";

const ROUNDS: usize = 3;

pub(super) fn run() -> anyhow::Result<()> {
    let binary = workspace::release_binary("hookproof", "hookproof")?;
    let example = workspace::root().join("examples/shop");
    let original = std::env::var_os(PROJECT).map_or(example, Into::into);
    let scratch = tempfile::tempdir()?;
    let project = scratch.path().join("project");
    workspace::run(Command::new("cp").arg("-RPp").args([&original, &project]))?;

    let (mut firsts, mut seconds) = (Vec::new(), Vec::new());
    let cache = scratch.path().join("cache");
    for _ in 0..ROUNDS {
        let _ = fs::remove_dir_all(&cache);
        firsts.push(check(&binary, &project, &cache)?.0);
        seconds.push(check(&binary, &project, &cache)?.0);
    }
    let (first, second) = (measure::median(firsts), measure::median(seconds));
    measure::report(
        &format!("a second check over the first ({second:.0?} against {first:.1?})"),
        second.div_duration_f64(first),
        Target::AtMost(0.1),
    );

    let mut scripts = Vec::new();
    for entry in fs::read_dir(project.join(".claude/hooks")).context("there are no scripts")? {
        scripts.push(entry?.path());
    }
    scripts.sort();
    for script in scripts.iter().filter(|path| path.is_file()) {
        fs::write(script, fs::read_to_string(script)? + "\n")?;
        let name = script.file_name().unwrap_or_default().to_string_lossy();
        let (_, mut ran) = check(&binary, &project, &cache)?;
        ran.retain(|command| !command.contains(&*name));
        measure::report(
            &format!("other hooks that run after an edit of {name} {ran:?}"),
            f64::from(u32::try_from(ran.len())?),
            Target::AtMost(0.0),
        );
    }
    Ok(())
}

/// How long a check takes, and the commands of the hooks that it runs.
fn check(binary: &Path, project: &Path, cache: &Path) -> anyhow::Result<(Duration, Vec<String>)> {
    let mut command = Command::new(binary);
    command.args(["check", "--format=json"]).arg(project).env("HOOKPROOF_CACHE_DIR", cache);
    let start = Instant::now();
    let output = command.output()?;
    let elapsed = start.elapsed();
    ensure!(matches!(output.status.code(), Some(0 | 1)), "check failed: {output:?}");
    let report: Value = serde_json::from_slice(&output.stdout)?;
    let hooks = report["hooks"].as_array().into_iter().flatten();
    let ran = hooks.filter(|hook| hook["runs"] != 0).filter_map(|hook| hook["command"].as_str());
    Ok((elapsed, ran.map(str::to_owned).collect()))
}
