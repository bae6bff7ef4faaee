//! The latest tool call of a project's newest session, from its transcript.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use adapters::vocabulary::{Fact, Role};
use adapters::{Harness, Session};
use anyhow::{Context, anyhow};
use serde_json::Value;

/// Only the end of a transcript is read, since a long session's has hundreds of megabytes.
const MAX_TAIL_BYTES: u64 = 16 << 20;

/// The name of the tool, and its input.
pub(crate) fn find(harness: &Harness, project: &Path) -> anyhow::Result<(String, Value)> {
    let home = std::env::home_dir().context("--last needs HOME to be set")?;
    let folder = transcripts_of(harness, project, &home).with_context(|| {
        format!("--last cannot read the transcripts of {}; give --tool and --input", harness.title)
    })?;
    let path = newest_in(&folder)
        .with_context(|| format!("this project has no transcript in {}", folder.display()))?;
    let tail = tail(&path).with_context(|| format!("cannot read {}", path.display()))?;
    last_call(&tail).map_err(|fault| anyhow!("{} {fault}; give --tool and --input", path.display()))
}

/// The folder of the project's transcripts, if the recordings show it to be named for the project.
fn transcripts_of(harness: &Harness, project: &Path, home: &Path) -> Option<PathBuf> {
    const RECORDED_PROJECT: &str = "/project";
    let session = Session::new(RECORDED_PROJECT, home.to_string_lossy());
    let event = harness.event(harness.event_for(Role::BeforeTool)?, &session);
    let folder = Path::new(harness.fact(Fact::Transcript, &event)?.as_str()?).parent()?;
    if !folder.ends_with(flattened(RECORDED_PROJECT)) {
        return None;
    }
    let folder = folder.with_file_name(flattened(&project.to_string_lossy()));
    let moved = harness.vocabulary().transcripts_variable.and_then(std::env::var_os);
    let Some(moved) = moved.filter(|moved| !moved.is_empty()) else {
        return Some(folder);
    };
    let mut below_home = folder.strip_prefix(home).ok()?.iter();
    below_home.next();
    Some(Path::new(&moved).join(below_home.as_path()))
}

fn flattened(path: &str) -> String {
    path.replace(|char: char| !char.is_ascii_alphanumeric(), "-")
}

fn newest_in(folder: &Path) -> Option<PathBuf> {
    let paths = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    paths
        .filter(|path| path.extension().is_some_and(|it| it == "jsonl") && path.is_file())
        .max_by_key(|path| path.metadata().and_then(|metadata| metadata.modified()).ok())
}

fn tail(path: &Path) -> std::io::Result<String> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(MAX_TAIL_BYTES)))?;
    let mut bytes = Vec::new();
    file.take(MAX_TAIL_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// An agent that asks for us has its own call of `why --last` at the end of the transcript.
fn is_this_question(call: &Value) -> bool {
    let line = call["input"]["command"].as_str().unwrap_or_default();
    line.split_once("hookproof why ").is_some_and(|(_, flags)| flags.contains("--last"))
}

/// The last call in `transcript`, or what is wrong with it.
fn last_call(transcript: &str) -> Result<(String, Value), String> {
    for line in transcript.split_inclusive('\n').rev() {
        let mended = hook_protocol::mend_surrogates(line.trim_start_matches('\u{feff}'));
        match serde_json::from_str(&mended) {
            Ok(entry) => {
                if let Some(call) = call_in(&entry) {
                    return Ok(call);
                }
            }
            // An earlier call must not pass for this one. A line without an end is still being written.
            Err(error) if line.ends_with('\n') && line.contains("\"tool_use\"") => {
                return Err(format!("has its latest tool call on a line that is no JSON: {error}"));
            }
            Err(_) => {}
        }
    }
    Err("has no tool call in a known form".to_owned())
}

fn call_in(entry: &Value) -> Option<(String, Value)> {
    let blocks = entry["message"]["content"].as_array()?;
    let call =
        blocks.iter().rfind(|block| block["type"] == "tool_use" && !is_this_question(block))?;
    Some((call["name"].as_str()?.to_owned(), call.get("input")?.clone()))
}
