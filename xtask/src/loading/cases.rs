//! Projects that are started in the real harness, each with a witness hook that runs or does not.
//!
//! The forms are learnt from the harness's list of hooks. These cases check them against what runs.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use fastrand::Rng;
use run_harness::{Error, Failure, Harness, Script};
use serde::{Deserialize, Serialize};

use super::document::{self, Document, Files, WITNESS};
use super::mutate::mutant;

/// What the ids of random cases start with. The others are written by hand.
const RANDOM: &str = "random/";

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Case {
    id: String,
    files: Files,
    /// The prompt, if it matters, as one that invokes a skill does.
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt: Option<String>,
    /// Whether the witness ran. A new case lacks it.
    ran: Option<bool>,
}

pub(super) fn read(file: &Path) -> anyhow::Result<Vec<Case>> {
    let text =
        fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    Ok(text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

pub(super) fn write(file: &Path, cases: &[Case]) -> anyhow::Result<()> {
    let mut text = String::new();
    for case in cases {
        text += &(serde_json::to_string(case)? + "\n");
    }
    Ok(fs::write(file, text)?)
}

/// Replaces the random ones among `cases` by `count` new ones, which follow from `seed`.
pub(super) fn draw(cases: &mut Vec<Case>, documents: &[Document], count: usize, seed: u64) {
    cases.retain(|case| !case.id.starts_with(RANDOM));
    let mut random = Rng::with_seed(seed);
    // A document is drawn by the root of its size, so that the small ones get their turn.
    let mut lots = Vec::new();
    for document in documents {
        let keys: usize = document.sketch.objects.iter().map(|object| object.fields.len()).sum();
        lots.extend(std::iter::repeat_n(document, keys.isqrt()));
    }
    let end = cases.len() + count;
    while cases.len() < end {
        let document = lots[random.usize(..lots.len())];
        let mutant = mutant(&document.sketch, &mut random);
        // Codex is started with flags that set two features, which replace a value that is no table.
        let is_masked = mutant.get("features").is_some_and(|features| !features.is_object());
        if !is_masked && let Some(files) = (document.project)(&mutant) {
            let id = format!("{RANDOM}{seed}/{}/{}", end - cases.len(), document.name);
            cases.push(Case { id, files, prompt: None, ran: None });
        }
    }
}

/// Starts `harness` on each case, or on each that is new.
pub(super) fn record(harness: &Harness, cases: &mut [Case], only_new: bool) -> anyhow::Result<()> {
    for case in cases.iter_mut().filter(|case| case.ran.is_none() || !only_new) {
        let project = tempfile::tempdir()?;
        let setup =
            document::set_up(&case.files, project.path())?.timeout(Duration::from_secs(100));
        let script = Script::prompt(case.prompt.as_deref().unwrap_or("Hello."));
        let ran = match harness.run(&setup, &script) {
            Ok(transcript) => {
                transcript.hooks.iter().any(|hook| hook.command.as_deref() == Some(WITNESS))
            }
            // A harness may refuse to start at all.
            Err(Error::Harness {
                failure: Failure::Crashed(_) | Failure::NeverCalledModel,
                ..
            }) => false,
            Err(error) => {
                println!("{}: not run: {error}", case.id);
                continue;
            }
        };
        if case.ran.replace(ran) == Some(!ran) {
            println!(
                "{}: the witness {}",
                case.id,
                if ran { "runs now" } else { "runs no longer" }
            );
        }
    }
    Ok(())
}
