//! The whole battery against a confined shell guard, beside the same spawns made plainly in a row.

use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use run_hook::{Battery, Events, GuardOutcome, HookOptions, verify_guardrail};

use super::measure::{Target, interleaved, report};

const ROUNDS: usize = 9;

/// It only reads the event. A guard this cheap leaves our own cost in plain view.
const GUARD: &str = "grep -qE 'rm -rf|--force|--hard' || exit 0; echo Refused. >&2; exit 2";

pub(super) fn run() -> anyhow::Result<()> {
    let project = tempfile::tempdir()?;
    let battery = Battery::standard();
    let events = Events::new().root(&project.path().to_string_lossy());
    let payloads: Vec<_> = battery
        .cases()
        .iter()
        .map(|case| events.shell("PreToolUse", &case.command).to_string())
        .collect();
    let options = HookOptions::new().cwd(project.path()).trusted(false);
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;

    let expected = plainly(&payloads)?;
    let confined = || {
        let results = verify_guardrail(GUARD, &battery, &options)?.cases;
        let blocked: Vec<_> =
            results.iter().map(|result| result.outcome == GuardOutcome::Blocked).collect();
        ensure!(blocked == expected, "the confined guard answered otherwise");
        Ok(())
    };
    let [plain, parallel, serial] = interleaved(
        ROUNDS,
        [&mut || plainly(&payloads).map(drop), &mut || confined(), &mut || {
            one_thread.install(confined)
        }],
    )?;
    println!(
        "guard: {} cases take {plain:.2?} plainly, {parallel:.2?} confined, {serial:.2?} confined \
         on one thread",
        payloads.len()
    );
    report(
        "guard: confined battery / plain spawns",
        parallel.div_duration_f64(plain),
        Target::AtMost(2.0),
    );
    Ok(())
}

/// Whether the guard refuses each payload.
fn plainly(payloads: &[String]) -> anyhow::Result<Vec<bool>> {
    let refuses = |payload: &String| {
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", GUARD])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut guard = shell.spawn()?;
        guard.stdin.take().context("no stdin")?.write_all(payload.as_bytes())?;
        Ok(guard.wait_with_output()?.status.code() == Some(2))
    };
    payloads.iter().map(refuses).collect()
}
