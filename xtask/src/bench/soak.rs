//! Thousands of confined runs on many threads, and what they leave behind.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::ensure;
use rayon::prelude::*;
use run_script::{Entry, Exit, RunOptions, Rung, run_script};

const RUNS: usize = 5000;
const THREADS: usize = 8;

/// Longer than idle namespaces are kept.
const SETTLING: Duration = Duration::from_secs(6);

#[derive(Debug, PartialEq, Eq)]
struct Holdings {
    descriptors: usize,
    children: usize,
    sleepers: usize,
    mounts: usize,
    temporary_files: usize,
}

pub(super) fn run() -> anyhow::Result<()> {
    let threads = rayon::ThreadPoolBuilder::new().num_threads(THREADS).build()?;
    let project = tempfile::tempdir()?;
    let sleep = format!("300.{}", std::process::id());
    for rung in [Rung::Namespaces, Rung::Landlock] {
        let before = holdings(&sleep)?;
        let options = RunOptions::new().project(project.path()).rung(rung);
        let start = Instant::now();
        threads
            .install(|| (0..RUNS).into_par_iter().try_for_each(|run| one(run, &options, &sleep)))?;
        let elapsed = start.elapsed();
        std::thread::sleep(SETTLING);
        let after = holdings(&sleep)?;
        ensure!(after == before, "{rung} leaks: {before:?} became {after:?}");
        println!("{rung}: {RUNS} runs on {THREADS} threads in {elapsed:.1?} left nothing behind");
    }
    Ok(())
}

/// Most runs write a file. Some also leave a daemon, and some time out.
fn one(run: usize, options: &RunOptions, sleep: &str) -> anyhow::Result<()> {
    let script = format!("#!/bin/sh\necho {run} > out");
    let options = options.clone().stage("hook", Entry::executable(script));
    if run.is_multiple_of(100) {
        let options = options.timeout(Duration::from_millis(20));
        let exit = run_script(&format!("setsid sleep {sleep} & sleep {sleep}"), &options)?.exit;
        ensure!(exit == Exit::TimedOut, "run {run} did not time out: {exit}");
        return Ok(());
    }
    let daemon = if run % 100 == 1 { format!("setsid sleep {sleep} &") } else { String::new() };
    let result = run_script(&format!("./hook; {daemon}"), &options)?;
    let is_own = result.writes.as_ref().is_some_and(|writes| writes.len() == 1)
        && result.written("out") == Some(format!("{run}\n").as_bytes());
    ensure!(is_own, "run {run} has a wrong record: {result:?}");
    Ok(())
}

fn holdings(sleep: &str) -> anyhow::Result<Holdings> {
    let texts = |directory, file| -> anyhow::Result<Vec<String>> {
        let entries = fs::read_dir(directory)?.flatten();
        Ok(entries.filter_map(|entry| fs::read_to_string(entry.path().join(file)).ok()).collect())
    };
    let temporary = fs::read_dir(std::env::temp_dir())?.flatten();
    Ok(Holdings {
        descriptors: fs::read_dir("/proc/self/fd")?.count(),
        children: texts("/proc/self/task", "children")?.concat().split_whitespace().count(),
        sleepers: texts("/proc", "cmdline")?.iter().filter(|line| line.contains(sleep)).count(),
        mounts: fs::read_to_string("/proc/self/mounts")?.lines().count(),
        temporary_files: temporary
            .filter(|entry| entry.file_name().to_string_lossy().starts_with("hookproof_mirror_"))
            .count(),
    })
}
