//! The results of a run so far, kept on disk so that an interrupted run can go on.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, ensure};
use run_harness::Observed;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::recording::Recording;

const VERSION: u64 = 1;

#[derive(Debug, Serialize, Deserialize)]
struct Line {
    version: u64,
    inputs: Value,
    observed: Observed,
}

impl Line {
    fn new(inputs: Value, observed: Observed) -> Self {
        Self { version: VERSION, inputs, observed }
    }

    /// The line break comes first, to end a line that was cut short.
    fn text(&self) -> serde_json::Result<String> {
        Ok(format!("\n{}", serde_json::to_string(self)?))
    }
}

#[derive(Debug)]
pub(super) struct Progress {
    path: PathBuf,
    file: File,
    /// By inputs, not by id, so that a recording that has been edited is run again.
    results: Mutex<HashMap<Value, Observed>>,
}

impl Progress {
    pub(super) fn open(path: PathBuf) -> anyhow::Result<Self> {
        let context = || format!("cannot use {}", path.display());
        path.parent().map(fs::create_dir_all).transpose().with_context(context)?;
        let mut file = File::options()
            .create(true)
            .read(true)
            .append(true)
            .open(&path)
            .with_context(context)?;
        let mut text = Vec::new();
        file.read_to_end(&mut text).with_context(context)?;

        // An interruption can cut a line short. That recording is simply run again.
        let lines = text.split(|&byte| byte == b'\n').map(serde_json::from_slice::<Value>);
        let mut results = HashMap::new();
        for line in lines.flatten() {
            let is_newer = line["version"].as_u64() > Some(VERSION);
            ensure!(!is_newer, "{} is from a newer version of this command", path.display());
            let Line { inputs, observed, .. } =
                serde_json::from_value(line).with_context(context)?;
            results.insert(inputs, observed);
        }
        Ok(Self { path, file, results: Mutex::new(results) })
    }

    pub(super) fn get(&self, recording: &Recording) -> Option<Observed> {
        self.results.lock().unwrap_or_else(PoisonError::into_inner).get(&recording.inputs).cloned()
    }

    pub(super) fn put(&self, recording: &Recording, observed: Observed) -> anyhow::Result<()> {
        let line = Line::new(recording.inputs.clone(), observed);
        let mut results = self.results.lock().unwrap_or_else(PoisonError::into_inner);
        let written = (&self.file).write_all(line.text()?.as_bytes());
        results.insert(line.inputs, line.observed);
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Forgets the results of `done`. Those of other recordings belong to a run that may go on.
    pub(super) fn forget(self, done: &[&Recording]) -> anyhow::Result<()> {
        let mut results = self.results.into_inner().unwrap_or_else(PoisonError::into_inner);
        for recording in done {
            results.remove(&recording.inputs);
        }
        let lines =
            results.into_iter().map(|(inputs, observed)| Line::new(inputs, observed).text());
        let text: String = lines.collect::<Result<_, _>>()?;
        if text.is_empty() { fs::remove_file(&self.path) } else { fs::write(&self.path, text) }
            .with_context(|| format!("cannot update {}", self.path.display()))
    }
}
