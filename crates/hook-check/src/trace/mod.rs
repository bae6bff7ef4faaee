//! What happened inside one run.
//!
//! A probe in bash, Python or Node.js logs it, and the system calls add what they show. A probe
//! can change what a hook does, so no verdict rests on a traced run alone.

mod commands;
mod log;
pub mod probes;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(crate) use self::commands::{Grep, jq_paths};
pub(crate) use self::log::Reading;
use crate::code::{Code, Location};
use crate::source::Comparison;
use crate::tools::Tool;

/// A test that the hook made of a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Test {
    pub(crate) location: Location,
    pub(crate) comparison: Comparison,
    /// The text, if it is known.
    pub(crate) subject: Option<String>,
    pub(crate) pattern: String,
    pub(crate) holds: bool,
}

/// A test of a number, or for empty text, in a shell.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Gate {
    pub(crate) location: Location,
    pub(crate) subject: String,
    /// A value of its subject with which it would come out the other way.
    pub(crate) turning_value: String,
}

/// A program that the hook started.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Start {
    pub(crate) location: Location,
    pub(crate) words: Vec<String>,
    pub(crate) status: Option<i32>,
    /// What it printed on stderr, wherever the hook sent that.
    pub(crate) stderr: String,
    pub(crate) is_stand_in: bool,
}

/// How a hook used a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Seeks,
    Reads,
    Lists,
    Runs,
}

/// A path that the hook used or looked for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct FileUse {
    pub(crate) location: Location,
    pub(crate) path: PathBuf,
    pub(crate) access: Access,
    pub(crate) exists: bool,
}

/// An exception, whether or not it was caught.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Raised {
    pub(crate) location: Location,
    pub(crate) class: String,
    pub(crate) message: String,
}

/// A read of the hook's stdin.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct StdinRead {
    pub(crate) location: Location,
    /// Whether it got nothing, if that is known.
    pub(crate) is_empty: Option<bool>,
}

/// A command of a shell.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct ShellStep {
    pub(crate) location: Location,
    /// Its first word.
    pub(crate) name: String,
    /// Whether `set -e` was on.
    pub(crate) exits_on_error: bool,
}

/// Something that can be new in a run. A run that has no new mark leads nowhere.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Mark {
    Line(Location),
    Step(Location, String),
    Test(Location, String, bool),
    Other(String),
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Trace {
    pub(crate) marks: BTreeSet<Mark>,
    /// The last line that ran.
    pub(crate) last: Option<Location>,
    pub(crate) steps: Vec<ShellStep>,
    pub(crate) tests: Vec<Test>,
    pub(crate) gates: Vec<Gate>,
    pub(crate) starts: Vec<Start>,
    /// The programs that it looked for in vain, and whether it then tried to start them.
    pub(crate) missing: Vec<(Location, String, bool)>,
    /// The dotted paths that it looked up in the event, and whether each was sent.
    pub(crate) fields: Vec<(Location, String, bool)>,
    /// The variables that it read, and that were not set.
    pub(crate) unset: Vec<(Location, String)>,
    pub(crate) files: Vec<FileUse>,
    pub(crate) raised: Vec<Raised>,
    /// The exit codes that its code asked for.
    pub(crate) exits: Vec<(Location, i32)>,
    pub(crate) stdin_reads: Vec<StdinRead>,
    /// Whether it took something from stdin in a way that is no read of the whole.
    pub(crate) touches_stdin: bool,
    /// Whether there was more than the trace holds.
    pub(crate) is_cut: bool,
}

impl Trace {
    pub(crate) fn has_line(&self, location: Location) -> bool {
        self.marks.contains(&Mark::Line(location))
    }

    /// How many different lines and commands ran.
    pub(crate) fn depth(&self) -> usize {
        self.marks.iter().filter(|mark| matches!(mark, Mark::Line(_) | Mark::Step(..))).count()
    }

    /// Whether the same lines and commands ran in `other`.
    pub(crate) fn has_path_of(&self, other: &Self) -> bool {
        let is_code = |mark: &&Mark| matches!(mark, Mark::Line(_) | Mark::Step(..));
        self.marks.iter().filter(is_code).eq(other.marks.iter().filter(is_code))
    }

    /// The tools that it started, each with its start.
    pub(crate) fn tools(&self) -> impl Iterator<Item = (Tool, &Start)> {
        self.starts.iter().filter_map(|start| Some((Tool::started_by(&start.words)?, start)))
    }

    /// Whether it started `program` with one of the `subcommands`, which white space separates.
    pub(crate) fn has_started(&self, program: &str, subcommands: &str) -> bool {
        self.starts.iter().any(|start| {
            crate::text::base_name(&start.words[0]) == program
                && start.words.iter().any(|word| crate::text::is_among(word, subcommands))
        })
    }

    /// Where the hook left its scripts. A command that wraps them has nothing to add.
    pub(crate) fn last_in_scripts(&self) -> Option<Location> {
        let is_in_script = |location: &Location| location.script != Code::COMMAND;
        let last_step = self.steps.iter().map(|step| step.location).rfind(is_in_script);
        self.last.filter(is_in_script).or(last_step).or(self.last)
    }

    /// Whether any line of the script with this index ran.
    pub(crate) fn has_run(&self, script: usize) -> bool {
        self.marks.iter().any(|mark| matches!(mark, Mark::Line(at) if at.script == script))
    }

    pub(crate) fn has_read(&self, path: &Path) -> bool {
        self.files.iter().any(|file| file.path == path && file.access == Access::Reads)
    }

    pub(crate) fn reads_event(&self) -> bool {
        self.touches_stdin || !self.stdin_reads.is_empty() || !self.fields.is_empty()
    }
}
