//! A file of recordings.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::Context;
use run_harness::Observed;
use serde_json::{Map, Value};

use super::progress::Progress;

#[derive(Debug)]
pub(super) struct Recording {
    pub(super) id: String,
    /// Everything but what was observed.
    pub(super) inputs: Value,
    /// `None` for a new recording, which has only its inputs.
    pub(super) observed: Option<Observed>,
    line: String,
}

impl Recording {
    pub(super) fn parse(line: &str) -> anyhow::Result<Self> {
        let mut inputs: Map<String, Value> = serde_json::from_str(line)?;
        let observed = inputs.shift_remove("observed").map(serde_json::from_value).transpose()?;
        let id = inputs.get("id").and_then(Value::as_str).context("it has no `id`")?.to_owned();
        Ok(Self { id, inputs: inputs.into(), observed, line: line.to_owned() })
    }

    /// What has been observed in this run, if it is news.
    pub(super) fn change(&self, progress: &Progress) -> Option<Observed> {
        progress.get(self).filter(|now| self.observed.as_ref() != Some(now))
    }
}

pub(super) fn read(file: &Path) -> anyhow::Result<Vec<Recording>> {
    let text =
        fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let parse = |(number, line)| {
        Recording::parse(line)
            .with_context(|| format!("{}:{number}: not a recording", file.display()))
    };
    lines.map(parse).collect()
}

/// Replaces the file in one step. A line that has not changed stays as it is, byte for byte.
pub(super) fn rewrite(
    file: &Path,
    recordings: &[Recording],
    change: impl Fn(&Recording) -> Option<Observed>,
) -> anyhow::Result<()> {
    let draft = file.with_extension("draft");
    let mut text = Vec::new();
    for recording in recordings {
        if let Some(observed) = change(recording) {
            let mut line = recording.inputs.clone();
            line["observed"] = serde_json::to_value(observed)?;
            writeln!(text, "{line}")?;
        } else {
            writeln!(text, "{}", recording.line)?;
        }
    }
    let replaced = fs::write(&draft, text).and_then(|()| fs::rename(&draft, file));
    replaced.with_context(|| format!("cannot rewrite {}", file.display()))
}
