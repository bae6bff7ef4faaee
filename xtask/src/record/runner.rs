//! Runs recordings in as few sessions as is safe.

use std::collections::HashMap;

use anyhow::bail;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use run_harness::{Harness, Observed};
use serde_json::{Value, json};

use super::progress::Progress;
use super::recording::Recording;

/// The most sessions that are spent on getting the same result twice.
const ATTEMPTS: usize = 4;

/// The most hooks in a shared session. They all start at once.
const BATCH: usize = 32;

/// How often progress is printed where no bar can be drawn.
const LOG_EVERY: u64 = 100;

/// A recording that could not be run.
#[derive(Debug)]
pub(super) struct Failure {
    pub(super) id: String,
    pub(super) cause: String,
}

/// Puts the result of each recording into `progress`, unless it is there already.
pub(super) fn run(
    harness: &Harness,
    recordings: &[&Recording],
    progress: &Progress,
    jobs: usize,
) -> anyhow::Result<Vec<Failure>> {
    let pending: Vec<_> =
        recordings.iter().copied().filter(|it| progress.get(it).is_none()).collect();
    let bar = ProgressBar::new(recordings.len() as u64)
        .with_style(ProgressStyle::with_template("{bar:30} {pos}/{len}, {eta} left {wide_msg}")?)
        .with_position((recordings.len() - pending.len()) as u64);

    let run_batch = |batch: &Vec<&Recording>| -> anyhow::Result<Vec<Failure>> {
        let mut failures = Vec::new();
        let mut shared = record_together(harness, batch).into_iter();
        for recording in batch {
            bar.set_message(recording.id.clone());
            match settle(harness, recording, shared.next()) {
                Ok(observed) => progress.put(recording, observed)?,
                Err(cause) => {
                    failures
                        .push(Failure { id: recording.id.clone(), cause: format!("{cause:#}") });
                }
            }
            bar.inc(1);
            if bar.is_hidden() && bar.position().is_multiple_of(LOG_EVERY) {
                eprintln!("{}: {}/{}", harness.name(), bar.position(), recordings.len());
            }
        }
        Ok(failures)
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).build()?;
    let failures: anyhow::Result<Vec<_>> =
        pool.install(|| batches(&pending).par_iter().map(run_batch).collect());
    bar.finish_and_clear();
    Ok(failures?.into_iter().flatten().collect())
}

/// A result that agrees with the recording or with an earlier attempt. Load can upset a single one.
fn settle(
    harness: &Harness,
    recording: &Recording,
    first: Option<Observed>,
) -> anyhow::Result<Observed> {
    let attempts = std::iter::repeat_with(|| harness.record(&recording.inputs));
    let (mut seen, mut errors) = (Vec::from_iter(recording.observed.clone()), 0);
    for attempt in first.map(Ok).into_iter().chain(attempts).take(ATTEMPTS) {
        match attempt {
            Ok(observed) if seen.contains(&observed) => return Ok(observed),
            Ok(observed) => seen.push(observed),
            Err(error) if errors > 0 => return Err(error.into()),
            Err(_) => errors += 1,
        }
    }
    bail!("no two of {ATTEMPTS} sessions agree")
}

/// Groups the recordings that only ask whether one mute hook is started for the same vetoed call.
pub(super) fn batches<'a>(recordings: &[&'a Recording]) -> Vec<Vec<&'a Recording>> {
    let mut batches = Vec::<Vec<_>>::new();
    let mut open = HashMap::new();
    for &recording in recordings {
        let inputs = &recording.inputs;
        let mute = |hook: &Value| hook["exit"] == 0 && hook["stdout"] == "" && hook["stderr"] == "";
        let can_share = inputs["assume"]["vetoed_by_other_hook"] == true
            && matches!(inputs["hooks"].as_array().map(Vec::as_slice), Some([hook]) if mute(hook));
        let session = can_share.then(|| [&inputs["event"], &inputs["payload"], &inputs["assume"]]);
        match session.and_then(|session| open.get(&session)).map(|&index| &mut batches[index]) {
            Some(batch) if Vec::len(batch) < BATCH => batch.push(recording),
            _ => {
                open.extend(session.map(|session| (session, batches.len())));
                batches.push(vec![recording]);
            }
        }
    }
    batches
}

/// A first result for each recording of a batch, from one session. Empty if there is none to share.
fn record_together(harness: &Harness, batch: &[&Recording]) -> Vec<Observed> {
    let [first, _, ..] = batch else { return Vec::new() };
    let mut inputs = first.inputs.clone();
    inputs["hooks"] = json!(batch.iter().map(|it| &it.inputs["hooks"][0]).collect::<Vec<_>>());
    // If this fails, each is tried alone, and then its own error is reported.
    let Ok(all) = harness.record(&inputs) else { return Vec::new() };
    let share = |&ran| {
        let mut one = all.clone();
        one.ran = vec![ran];
        one
    };
    all.ran.iter().map(share).collect()
}
