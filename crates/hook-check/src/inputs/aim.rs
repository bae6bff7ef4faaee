//! Changing an event so that a test which failed on it holds.

use std::path::{Path, PathBuf};

use adapters::vocabulary::Act;

use super::{FILLER, PLAIN_COMMAND, PLAIN_TEXT, Places, files, samples};
use crate::experiment::Experiment;
use crate::lab::Staged;
use crate::source::{Comparison, UNKNOWN};
use crate::trace::Test;

/// A part of an experiment that a hook can test.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    Command,
    Output,
    Path,
    /// The text that is written to the file.
    Content,
    /// The text of the file on the disk.
    Disk,
    Text,
    /// The text of the supplied file with this index.
    Supplied(usize),
    /// The message of the latest commit.
    Commit,
    /// A name: that of the matcher's subject, or another argument of the tool.
    Name,
}

impl Experiment {
    /// The text in each slot.
    pub(crate) fn slots(&self) -> Vec<(Slot, String)> {
        let mut slots = Vec::new();
        match &self.action.act {
            Act::Command { line, output } => {
                slots.extend([(Slot::Command, line.clone()), (Slot::Output, output.clone())]);
            }
            Act::Text(text) => slots.push((Slot::Text, text.clone())),
            Act::File { .. } => {}
        }
        if let Some(Act::File { path, clean, added }) = self.file() {
            slots.push((Slot::Path, path.display().to_string()));
            slots.push((Slot::Content, format!("{clean}{added}").trim().to_owned()));
        }
        slots.extend(self.world.commit.clone().map(|message| (Slot::Commit, message)));
        for (index, file) in self.world.files.iter().enumerate() {
            if let (Staged::File(text), true) = (&file.staged, file.origin.is_made_up()) {
                slots.push((Slot::Supplied(index), text.trim().to_owned()));
            }
        }
        slots
    }

    /// The slots whose text `test` was made of. One that does not show its subject may be of any.
    pub(crate) fn slots_tested_by(&self, test: &Test) -> Vec<Slot> {
        let slots = self.slots();
        let Some(subject) = &test.subject else {
            let mut main = slots.into_iter().map(|(slot, _)| slot);
            return Vec::from_iter(main.next());
        };
        if let Some(file) = subject.strip_prefix(UNKNOWN) {
            return Vec::from_iter(self.slot_of_file(Path::new(file)));
        }
        let subject = subject.trim().trim_matches('"').to_lowercase();
        let mut holding = Vec::new();
        let mut held = Vec::new();
        for (slot, text) in slots {
            let text = text.to_lowercase();
            let first_line = text.lines().next().unwrap_or_default();
            if !first_line.is_empty() && subject.contains(first_line) {
                holding.push(slot);
            } else if subject.len() > 1 && crate::text::has_phrase(&text, &subject) {
                held.push(slot);
            }
        }
        if holding.is_empty() { held.into_iter().take(1).collect() } else { holding }
    }

    fn slot_of_file(&self, file: &Path) -> Option<Slot> {
        if matches!(self.file(), Some(Act::File { path, .. }) if file.ends_with(path)) {
            return Some(Slot::Disk);
        }
        let mut supplied = self.world.files.iter();
        let index = supplied.position(|it| file.ends_with(&it.path) && it.origin.is_made_up());
        // Any other file that changes with the event is the transcript.
        let is_transcript = file.extension().is_some_and(|it| it == "jsonl");
        index.map(Slot::Supplied).or(is_transcript.then_some(Slot::Text))
    }
}

/// What an aim needs to know of the hook's surroundings.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Target<'a> {
    pub(crate) places: &'a Places,
    pub(crate) project: &'a Path,
    /// Whether the event comes before the file is written.
    pub(crate) is_before_write: bool,
}

/// The variations of `parent` in which `test` should hold for the text of `slot`.
pub(crate) fn aims_at(
    test: &Test,
    slot: Slot,
    parent: &Experiment,
    target: Target<'_>,
) -> Vec<Experiment> {
    let samples = match test.comparison {
        Comparison::Regex => samples::of_regex(&test.pattern),
        Comparison::Glob if test.pattern.starts_with('/') => {
            vec![test.pattern.replace('*', "sample")]
        }
        Comparison::Glob => vec![samples::of_glob(&test.pattern)],
        _ => vec![test.pattern.clone()],
    };
    let usable = samples.iter().filter(|it| !it.trim().is_empty() && !it.contains('\0'));
    usable.filter_map(|sample| aim(test, slot, sample, parent, target)).collect()
}

fn aim(
    test: &Test,
    slot: Slot,
    sample: &str,
    parent: &Experiment,
    target: Target<'_>,
) -> Option<Experiment> {
    let mut child = parent.clone();
    let line = format!("{sample}\n");
    if let Slot::Supplied(index) = slot {
        let Staged::File(text) = &mut child.world.files.get_mut(index)?.staged else {
            return None;
        };
        if test.comparison == Comparison::Equals {
            text.clear();
        }
        text.push_str(&line);
        return Some(child);
    }
    if slot == Slot::Commit {
        let message = child.world.commit.as_mut()?;
        *message = if is_anchored(test).0 { line } else { format!("{message}\n\n{sample}") };
        return Some(child);
    }
    let is_of_file = matches!(slot, Slot::Path | Slot::Content | Slot::Disk);
    let act = if is_of_file { child.file_mut()? } else { &mut child.action.act };
    match (slot, &mut *act) {
        (Slot::Command, Act::Command { line, .. }) => {
            *line = with_sample(line, PLAIN_COMMAND, test, sample, FILLER);
        }
        (Slot::Output, Act::Command { output, .. }) => *output = format!("{sample}\n{output}"),
        (Slot::Text, Act::Text(text)) => {
            *text = with_sample(text, PLAIN_TEXT, test, sample, "the orders page");
        }
        (Slot::Path, Act::File { path, added, .. }) => {
            *act = files::with_added(files::clean(aimed_path(test, sample, path, target)?), added);
        }
        (Slot::Disk, Act::File { clean, .. }) if target.is_before_write => clean.push_str(&line),
        (Slot::Content | Slot::Disk, Act::File { added, .. }) => added.push_str(&line),
        _ => return None,
    }
    Some(child)
}

fn is_anchored(test: &Test) -> (bool, bool) {
    let pattern = &test.pattern;
    match test.comparison {
        Comparison::Equals => (true, true),
        Comparison::Starts => (true, false),
        Comparison::Ends => (false, true),
        Comparison::Contains => (false, false),
        Comparison::Regex => (
            pattern.trim_start_matches('(').starts_with('^'),
            pattern.trim_end_matches(')').ends_with('$'),
        ),
        Comparison::Glob => (!pattern.starts_with('*'), !pattern.ends_with('*')),
    }
}

/// The command or prompt `text`, with `sample` where `test` looks for it. `ending` completes one
/// that would stop short.
fn with_sample(text: &str, plain: &str, test: &Test, sample: &str, ending: &str) -> String {
    let (at_start, at_end) = is_anchored(test);
    let subject = test.subject.as_deref().unwrap_or(text).trim();
    if at_start && subject != text && !subject.is_empty() && text.contains(subject) {
        return text.replacen(subject, sample.trim(), 1);
    }
    let kept = text.trim_end_matches(ending).trim_end();
    let restates = kept.split(' ').next() == sample.trim_start().split(' ').next();
    let mut result = if text == plain || at_start || (restates && sample.len() > kept.len()) {
        sample.trim_start().to_owned()
    } else {
        format!("{kept} {}", sample.trim_start())
    };
    if text == plain && !at_start && sample.starts_with([' ', '-', '>', '|']) {
        result = format!("{FILLER} {result}");
    }
    let stops_short = result.ends_with([' ', '=']) || !result.contains(' ');
    if stops_short && !at_end {
        result =
            format!("{}{ending}", if result.ends_with([' ', '=']) { result } else { result + " " });
    }
    result
}

fn aimed_path(test: &Test, sample: &str, current: &Path, target: Target<'_>) -> Option<PathBuf> {
    // A test of a patch names the path after words of the patch's own.
    let sample =
        sample.strip_prefix("***").and_then(|it| it.split_whitespace().last()).unwrap_or(sample);
    let root = format!("{}/", target.project.display());
    if let Some(inner) = sample.strip_prefix(&root) {
        return target.places.path_for(inner, current);
    }
    let Some(path) = target.places.path_for(sample, current) else {
        return with_fragment(current, sample);
    };
    let is_outside =
        is_anchored(test).0 && sample.starts_with('/') && test.comparison != Comparison::Regex;
    Some(if is_outside { Path::new("/").join(path) } else { path })
}

/// `path` with a `fragment` in its name, such as the capital or the space that a naming rule forbids.
fn with_fragment(path: &Path, fragment: &str) -> Option<PathBuf> {
    let (stem, extension) = (path.file_stem()?.to_str()?, path.extension()?.to_str()?);
    let is_part_of_name = fragment.len() <= 2 && !fragment.contains(['/', '.', '\\']);
    is_part_of_name.then(|| path.with_file_name(format!("{stem}{fragment}one.{extension}")))
}

/// Whether `test` can hold only for a path that is relative.
pub(crate) fn needs_relative_path(test: &Test) -> bool {
    let pattern = test.pattern.trim_start_matches(['^', '(', '?', ':']);
    let is_open = pattern.starts_with(['/', '*', '|', '[', '~']) || pattern.starts_with(".*");
    is_anchored(test).0 && !is_open && !pattern.starts_with("\\/") && !pattern.starts_with(".+")
}
