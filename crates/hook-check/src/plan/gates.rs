//! Writing into a state file the value that a shell script waits for.
//!
//! A script reads the file into a variable, takes a part of that with `jq` or `grep`, and tests the
//! part some lines later. The trace has each of these steps.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::Planner;
use crate::code::Location;
use crate::experiment::is_manifest;
use crate::inputs::samples;
use crate::lab::Staged;
use crate::source::Comparison;
use crate::text::{base_name, is_identifier, words};
use crate::trace::{Access, FileUse, Grep, Trace, jq_paths};
use crate::trial::Trial;
use crate::world::{Origin, Supplied};

/// The part of a file that a variable holds.
#[derive(Debug, Clone, PartialEq, Eq)]
enum Part {
    Whole,
    /// The JSON value at this dotted path.
    Field(String),
    /// The rest of the line that starts with this text.
    Line(String),
    /// The number of lines that have this text.
    Count(String),
}

impl Planner<'_> {
    /// For each test of a value from a file, the file with which it would come out the other way.
    /// The last test comes first, since that is where the hook gave up.
    pub(super) fn turning_files(&self, trial: &Trial) -> Vec<Supplied> {
        if trial.trace.files.is_empty() {
            return Vec::new();
        }
        let variables = self.variables_from_files(&trial.trace);
        let mut files = whole_files_turned(trial);
        for (location, value) in turning_values(&trial.trace) {
            let tested = words(self.code.line(location)).find_map(|name| variables.get(name));
            let Some((file, part)) = tested else {
                continue;
            };
            let Some(path) = self.place_for(trial, file).filter(|path| !is_manifest(path)) else {
                continue;
            };
            // Only made-up text is kept, so that nothing of the user's own reaches a report.
            let mut given = trial.experiment.world.files.iter();
            let before = match given.find(|it| it.path == path && it.origin.is_made_up()) {
                Some(Supplied { staged: Staged::File(text), .. }) => text,
                _ => "",
            };
            let staged = Staged::File(part.set(before, &value));
            files.push(Supplied { path, staged, origin: Origin::TestedFor });
        }
        files
    }

    /// The variables of a shell that hold something from a file.
    fn variables_from_files<'t>(&self, trace: &'t Trace) -> HashMap<&str, (&'t FileUse, Part)> {
        let reads = trace.files.iter().filter(|file| file.access == Access::Reads);
        let reads: HashMap<_, _> = reads.map(|file| (file.location, file)).collect();
        let mut variables: HashMap<&str, (&FileUse, Part)> = HashMap::new();
        let mut locations: Vec<_> = trace.steps.iter().map(|step| step.location).collect();
        locations.dedup();
        for location in locations.into_iter().take(MAX_LINES) {
            let Some((name, value)) = assignment(self.code.line(location)) else {
                continue;
            };
            let source =
                match reads.get(&location).copied().or_else(|| self.redirected(trace, value)) {
                    Some(file) => Some((file, Part::Whole)),
                    None => words(value).find_map(|word| variables.get(word)).cloned(),
                };
            if let Some((file, part)) = source {
                variables.insert(name, (file, part_taken_at(trace, location).unwrap_or(part)));
            }
        }
        variables
    }

    /// The file that `command` reads through `<"$NAME"`. Bash does not trace a redirection, so it
    /// is known only if another line uses the same variable.
    fn redirected<'t>(&self, trace: &'t Trace, command: &str) -> Option<&'t FileUse> {
        let (_, target) =
            command.split_once('<').filter(|(_, rest)| !rest.starts_with(['<', '(']))?;
        let name = words(target).next()?;
        let is_named = |file: &&FileUse| words(self.code.line(file.location)).any(|it| it == name);
        trace.files.iter().rfind(is_named)
    }
}

/// The made-up files whose whole text was tested as a number, by whatever way it got there.
fn whole_files_turned(trial: &Trial) -> Vec<Supplied> {
    let mut files = Vec::new();
    for file in trial.experiment.world.files.iter().filter(|file| file.origin.is_made_up()) {
        let Staged::File(text) = &file.staged else {
            continue;
        };
        let tested = trial.trace.gates.iter().filter(|gate| gate.subject == text.trim());
        // The highest of several thresholds has the most to show.
        if let Some(gate) = tested.max_by_key(|gate| gate.turning_value.parse::<u32>().ok()) {
            let staged = Staged::File(Part::Whole.set(text, &gate.turning_value));
            files.push(Supplied { path: file.path.clone(), staged, origin: Origin::TestedFor });
        }
    }
    files
}

/// The most lines of a run that are followed. State is read near the start.
const MAX_LINES: usize = 400;

/// The variable that `line` sets, and the text of its value.
fn assignment(line: &str) -> Option<(&str, &str)> {
    let (head, value) = line.split_once('=')?;
    let name = head.split_whitespace().next_back()?;
    (is_identifier(name) && head.ends_with(name)).then_some((name, value))
}

fn part_taken_at(trace: &Trace, location: Location) -> Option<Part> {
    let mut starts = trace.starts.iter().filter(|start| start.location == location);
    starts.find_map(|start| match base_name(&start.words[0]) {
        "jq" => start.words[1..].iter().flat_map(|word| jq_paths(word)).next().map(Part::Field),
        "grep" | "egrep" => {
            let call = Grep::of(&start.words);
            let pattern = call.patterns.first()?;
            let text = match call.dialect {
                'F' => (*pattern).to_owned(),
                _ => samples::of_regex(pattern).into_iter().next()?,
            };
            Some(if call.counts { Part::Count(text) } else { Part::Line(text) })
        }
        "wc" => Some(Part::Count("sample".to_owned())),
        _ => None,
    })
}

/// For each test, a value with which it would come out the other way. The last test comes first.
fn turning_values(trace: &Trace) -> Vec<(Location, String)> {
    const MAX_TESTS: usize = 40;
    let mut values = Vec::new();
    for gate in trace.gates.iter().rev().take(MAX_TESTS) {
        values.push((gate.location, gate.turning_value.clone()));
    }
    for test in trace.tests.iter().rev().filter(|test| !test.holds).take(MAX_TESTS) {
        let value = match test.comparison {
            Comparison::Regex => samples::of_regex(&test.pattern).into_iter().next(),
            _ => Some(samples::of_glob(&test.pattern)),
        };
        values.extend(value.filter(|it| !it.is_empty()).map(|value| (test.location, value)));
    }
    let order: HashMap<_, _> =
        trace.steps.iter().enumerate().map(|(at, step)| (step.location, at)).collect();
    values.sort_by_key(|(location, _)| std::cmp::Reverse(order.get(location)));
    values
}

impl Part {
    /// The `text` of a file, with `value` in this part.
    fn set(&self, text: &str, value: &str) -> String {
        const MAX_COUNT: usize = 5000;
        match self {
            Self::Whole => format!("{value}\n"),
            Self::Field(path) => {
                let mut root = serde_json::from_str(text).unwrap_or_default();
                let mut place: &mut Value = &mut root;
                for key in path.split('.') {
                    if !place.is_object() {
                        *place = json!({});
                    }
                    place = &mut place[key];
                }
                *place = serde_json::from_str(value).unwrap_or_else(|_| json!(value));
                format!("{root}\n")
            }
            Self::Line(start) => {
                let gap = if start.ends_with(['=', ' ']) { "" } else { " " };
                let line = format!("{start}{gap}{value}\n");
                let rest = without_lines(text, start);
                match rest.strip_prefix("---\n") {
                    Some(front_matter) => format!("---\n{line}{front_matter}"),
                    None => line + &rest,
                }
            }
            Self::Count(part) => {
                let count = value.parse().unwrap_or(1).min(MAX_COUNT);
                without_lines(text, part) + &format!("{part}\n").repeat(count)
            }
        }
    }
}

fn without_lines(text: &str, start: &str) -> String {
    text.split_inclusive('\n').filter(|line| !line.starts_with(start)).collect()
}

#[cfg(test)]
mod tests {
    use super::Part;

    #[test]
    fn a_part_is_set_and_the_rest_is_kept() {
        let field = Part::Field("run.tries".into());
        assert_eq!(field.set(r#"{"on":true}"#, "3"), "{\"on\":true,\"run\":{\"tries\":3}}\n");
        let line = Part::Line("stage:".into());
        assert_eq!(line.set("---\nstage: a\n---\nText\n", "b"), "---\nstage: b\n---\nText\n");
        assert_eq!(Part::Count("- [ ]".into()).set("# Plan\n", "2"), "# Plan\n- [ ]\n- [ ]\n");
    }
}
