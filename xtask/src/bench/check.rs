//! The speed of `hookproof check`: on the samples, and as hooks and files grow in number.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::Context;
use run_script::{RunOptions, run_script};
use serde_json::{Value, json};

use super::measure::{self, Target};
use crate::workspace;

pub(super) fn run() -> anyhow::Result<()> {
    let binary = workspace::release_binary("hookproof", "hookproof")?;
    let samples = samples()?;
    let times =
        samples.iter().map(|sample| timed(&binary, sample)).collect::<anyhow::Result<_>>()?;
    measure::report(
        "seconds for a sample project, median",
        measure::median(times).as_secs_f64(),
        Target::AtMost(1.0),
    );
    measure::report(
        "processor time of check itself over that of the hooks",
        overhead(&binary, &samples)?,
        Target::AtMost(0.25),
    );

    let scratch = tempfile::tempdir()?;
    let [few, many] = [100, 1000].map(|hooks| project_with_hooks(scratch.path(), hooks));
    let (few, many) = (few?, many?);
    let [hundred, thousand] = measure::interleaved(
        3,
        [&mut || timed(&binary, &few).map(drop), &mut || timed(&binary, &many).map(drop)],
    )?;
    measure::report(
        &format!("1,000 hooks over 100 ({thousand:.1?} against {hundred:.1?})"),
        thousand.div_duration_f64(hundred),
        Target::AtMost(12.0),
    );
    measure::report(
        "peak memory with 1,000 hooks, MB",
        peak_megabytes(&binary, &many)?,
        Target::AtMost(200.0),
    );

    let sample = workspace::root().join("tests/fixtures/faults/stderr-at-exit-0/fixed");
    let crowded = with_unrelated_files(&sample, &scratch.path().join("crowded"))?;
    let [bare, full] = measure::interleaved(
        9,
        [&mut || timed(&binary, &sample).map(drop), &mut || timed(&binary, &crowded).map(drop)],
    )?;
    measure::report(
        &format!("with 100,000 unrelated files over without ({full:.0?} against {bare:.0?})"),
        full.div_duration_f64(bare),
        Target::AtMost(2.0),
    );
    Ok(())
}

fn samples() -> anyhow::Result<Vec<PathBuf>> {
    let faults = fs::read_dir(workspace::root().join("tests/fixtures/faults"))?.flatten();
    Ok(faults
        .flat_map(|fault| ["broken", "fixed"].map(|name| fault.path().join(name)))
        .filter(|path| path.is_dir())
        .collect())
}

fn timed(binary: &Path, project: &Path) -> anyhow::Result<Duration> {
    let start = Instant::now();
    let status = Command::new(binary)
        .arg("check")
        .arg(project)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()?;
    anyhow::ensure!(matches!(status.code(), Some(0 | 1)), "check failed on {}", project.display());
    Ok(start.elapsed())
}

/// The processor time of `check` and of confinement over that of the hooks, summed over the
/// samples.
fn overhead(binary: &Path, samples: &[PathBuf]) -> anyhow::Result<f64> {
    let confined = RunOptions::new().trusted(false).project(&samples[0]);
    let [plain, confined] = measure::interleaved(
        200,
        [&mut measure::plain_spawn, &mut || Ok(run_script("true", &confined).map(drop)?)],
    )?;
    let (mut own, mut hooks) = (Duration::ZERO, Duration::ZERO);
    for sample in samples {
        let mut child = Command::new(binary)
            .args(["check", "--format", "json"])
            .arg(sample)
            .stdout(Stdio::piped())
            .spawn()?;
        let report: Value = serde_json::from_reader(child.stdout.take().context("no pipe")?)?;
        let [itself, children] = processor_times(child.id())?;
        child.wait()?;
        let runs: u64 = report["hooks"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|hook| hook["runs"].as_u64())
            .sum();
        let confinement = confined.saturating_sub(plain) * u32::try_from(runs)?;
        own += itself + confinement;
        hooks += children.saturating_sub(confinement);
    }
    Ok(own.div_duration_f64(hooks))
}

/// The processor time of a process that has not been reaped, and that of its children.
fn processor_times(process: u32) -> anyhow::Result<[Duration; 2]> {
    const TICK: Duration = Duration::from_millis(10);
    let stat = fs::read_to_string(format!("/proc/{process}/stat"))?;
    let fields = stat.rsplit(") ").next().unwrap_or_default().split(' ');
    let ticks = fields.skip(11).take(4).map(str::parse).collect::<Result<Vec<u32>, _>>()?;
    Ok([TICK * (ticks[0] + ticks[1]), TICK * (ticks[2] + ticks[3])])
}

fn peak_megabytes(binary: &Path, project: &Path) -> anyhow::Result<f64> {
    let mut child = Command::new(binary).arg("check").arg(project).stdout(Stdio::null()).spawn()?;
    let mut kilobytes = None;
    while child.try_wait()?.is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let peak = status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<f64>().ok()
        });
        kilobytes = peak.or(kilobytes);
        std::thread::sleep(Duration::from_millis(5));
    }
    Ok(kilobytes.context("the peak was never read")? / 1000.0)
}

fn project_with_hooks(parent: &Path, hooks: usize) -> anyhow::Result<PathBuf> {
    let guard = |number| {
        let test = format!("grep -q 'tool{number} --force'");
        let command = format!("if {test}; then echo 'Leave that alone.' >&2; exit 2; fi");
        json!({"type": "command", "command": command})
    };
    let guards: Vec<_> = (0..hooks).map(guard).collect();
    let settings = json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": guards}]}});
    let project = parent.join(hooks.to_string());
    fs::create_dir_all(project.join(".claude"))?;
    fs::write(project.join(".claude/settings.json"), serde_json::to_string_pretty(&settings)?)?;
    Ok(project)
}

fn with_unrelated_files(sample: &Path, project: &Path) -> anyhow::Result<PathBuf> {
    workspace::run(Command::new("cp").arg("-R").args([sample, project]))?;
    for folder in (0..1000).map(|number| project.join(format!("data/{number}"))) {
        fs::create_dir_all(&folder)?;
        (0..100).try_for_each(|number| fs::write(folder.join(format!("{number}.txt")), ""))?;
    }
    Ok(project.to_owned())
}
