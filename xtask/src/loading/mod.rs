//! Measures which config a real harness loads.
//!
//! The result is the `forms.json` of its adapter, and the cases that a test holds the loader to.

mod cases;
mod document;
mod learn;
mod mutate;
mod sketch;
mod typescript;

use std::collections::HashMap;
use std::fmt::Write;
use std::fs;
use std::time::{Duration, Instant};

use adapters::config::form::{Form, Forms};
use anyhow::{Context, ensure};
use run_harness::{Ended, Harness, Survey};
use serde_json::Value;

use self::document::{Document, Files, WITNESS};
use self::learn::Answer;
use crate::{record, workspace};

const HARNESSES: [&str; 2] = ["claude-code", "codex"];

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The harness to record, whose variable names its binary [default: each]
    #[arg(long, value_parser = HARNESSES)]
    harness: Option<String>,
    /// Record only this part [default: both]
    #[arg(long, value_enum)]
    only: Option<Part>,
    /// Draw this many random cases in place of the present ones, and record only what is new
    #[arg(long, value_name = "COUNT")]
    draw: Option<usize>,
    /// Where the random numbers start
    #[arg(long, default_value_t = 1, requires = "draw")]
    seed: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Part {
    /// What the adapter knows
    Forms,
    /// What the tests hold it to
    Cases,
}

impl Args {
    pub(crate) fn execute(self) -> anyhow::Result<()> {
        for name in self.harness.as_deref().map_or(HARNESSES.to_vec(), |name| vec![name]) {
            let harness = record::installed(name, None)?;
            let documents = document::all(&harness)?;
            if self.only != Some(Part::Cases) {
                record_forms(&harness, &documents)?;
            }
            if self.only != Some(Part::Forms) {
                let file = workspace::root().join(format!("tests/fixtures/loading/{name}.jsonl"));
                let mut cases = cases::read(&file)?;
                if let Some(count) = self.draw {
                    cases::draw(&mut cases, &documents, count, self.seed);
                }
                cases::record(&harness, &mut cases, self.draw.is_some())?;
                cases::write(&file, &cases)?;
            }
        }
        Ok(())
    }
}

fn record_forms(harness: &Harness, documents: &[Document]) -> anyhow::Result<()> {
    let mut forms = Forms { version: harness.version()?, ..Forms::default() };
    for document in documents {
        let start = Instant::now();
        let (form, probes) = measure(harness, document).with_context(|| document.name)?;
        println!(
            "{} {}: {probes} probes in {:.0?}",
            harness.name(),
            document.name,
            start.elapsed()
        );
        forms.documents.insert(document.name.to_owned(), form);
    }
    let adapter = harness.name().replace('-', "_");
    let file = workspace::root().join(format!("crates/adapters/src/{adapter}/config/forms.json"));
    let mut text = String::new();
    lay_out(&serde_json::to_value(forms)?, 0, &mut text)?;
    Ok(fs::write(file, text + "\n")?)
}

/// The form of `document`, and the number of probes that it took, all in one session.
fn measure(harness: &Harness, document: &Document) -> anyhow::Result<(Form, usize)> {
    let plain = document.sketch.example(sketch::WORD);
    let files = (document.project)(&plain).context("the plain document has no text")?;
    let project = tempfile::tempdir()?;
    let setup = document::set_up(&files, project.path())?.timeout(Duration::from_secs(4000));

    let mut answers = HashMap::new();
    let (form, control) = harness.survey(&setup, |survey| {
        let mut probe = |value: Value| {
            // What a format cannot hold, such as `null` in TOML, no user can write.
            let Some(files) = (document.project)(&value) else {
                return Ok(Answer { is_taken: true, complaint: String::new() });
            };
            if !answers.contains_key(&files) {
                answers.insert(files.clone(), ask(survey, &files)?);
            }
            Ok(answers[&files].clone())
        };
        let form = learn::learn(&mut probe, &document.sketch, false)?;
        Ok((form, ask(survey, &files)?))
    })?;
    // Had a probe left the harness in a bad state, all later ones would count as refused.
    ensure!(
        control.is_taken,
        "at the end, even the plain document is refused: {}",
        control.complaint
    );
    Ok((form, answers.len()))
}

fn ask(survey: &mut Survey<'_>, files: &Files) -> Result<Answer, Ended> {
    for (path, text) in files {
        survey.write(path, text)?;
    }
    let listing = survey.list()?;
    let is_taken = listing.hooks.iter().any(|hook| hook.text == WITNESS);
    Ok(Answer { is_taken, complaint: listing.errors.join("\n") })
}

/// Writes JSON with each part that fits on one line, so that a diff shows a line for each key.
fn lay_out(value: &Value, indent: usize, text: &mut String) -> std::fmt::Result {
    const WIDTH: usize = 160;
    let flat = value.to_string();
    let (children, brackets): (Vec<_>, _) = match value {
        Value::Object(fields) if flat.len() > WIDTH => (
            fields
                .iter()
                .map(|(key, it)| (format!("{}:", Value::from(key.as_str())), it))
                .collect(),
            ['{', '}'],
        ),
        Value::Array(items) if flat.len() > WIDTH && items[0].is_object() => {
            (items.iter().map(|it| (String::new(), it)).collect(), ['[', ']'])
        }
        _ => return text.write_str(&flat),
    };
    for (index, (label, child)) in children.into_iter().enumerate() {
        let before = if index == 0 { brackets[0] } else { ',' };
        write!(text, "{before}\n {:indent$}{label}", "")?;
        lay_out(child, indent + 1, text)?;
    }
    text.write_char(brackets[1])
}
