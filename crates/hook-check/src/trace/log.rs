//! Reading the log of the probes.
//!
//! U+001E starts a record and U+001F separates its fields. The first three are its kind, a file and
//! a line. The others depend on the kind:
//!
//! | Kind | Fields |
//! | --- | --- |
//! | `shell` | the shell's flags, directory, the command as bash traces it |
//! | `line`, `covered`, `input` | |
//! | `branches` | numbers that differ when other branches ran |
//! | `ran` | status, `event` if its stdin was the hook's, start of its input, stderr, words |
//! | `starts` | words |
//! | `stand-in` | status, words |
//! | `missing`, `unset` | name |
//! | `field` | dotted path, whether it was sent |
//! | `test` | comparison, subject, pattern, whether it held |
//! | `file` | path, access, whether it exists |
//! | `error` | class, message |
//! | `exit`, `stdin` | a number |

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Access, FileUse, Mark, Raised, Start, StdinRead, Test, Trace};
use crate::code::{Code, Location};
use crate::lab::{Calls, Disk, Run, Setup};
use crate::source::{Comparison, Language};
use crate::text::base_name;
use crate::world::stand_in_name;

/// The most records of one run that are read. A long real hook has a few thousand.
const MAX_RECORDS: usize = 50_000;

/// The making of the trace of one run.
pub(crate) struct Reading<'a> {
    pub(super) code: &'a mut Code,
    pub(super) disk: &'a dyn Disk,
    pub(super) setup: &'a Setup,
    pub(super) trace: Trace,
    /// The directory of the latest shell command.
    pub(super) cwd: PathBuf,
    /// The latest value of each shell variable.
    pub(super) values: HashMap<String, String>,
    scripts: HashMap<String, Option<usize>>,
}

impl<'a> Reading<'a> {
    /// The trace of `run`. Scripts that turn up in it are added to `code`.
    pub(crate) fn trace(
        code: &'a mut Code,
        disk: &'a dyn Disk,
        setup: &'a Setup,
        run: &'a Run,
    ) -> Trace {
        let (trace, values, scripts) = Default::default();
        let cwd = setup.cwd.clone();
        let mut reading = Self { code, disk, setup, trace, cwd, values, scripts };
        let mut records = run.log.split('\x1e').filter(|record| !record.is_empty());
        for record in records.by_ref().take(MAX_RECORDS) {
            reading.record(record);
        }
        reading.trace.is_cut |= records.next().is_some();
        if let Some(calls) = &run.calls {
            reading.calls(calls);
        }
        reading.trace
    }

    fn record(&mut self, record: &str) {
        let fields: Vec<_> = record.split('\x1f').collect();
        let [kind, file, line, fields @ ..] = fields.as_slice() else {
            self.trace.is_cut |= record == "cut";
            return;
        };
        if let ("shell", [_, cwd, _]) = (*kind, fields) {
            self.cwd = PathBuf::from(cwd);
        }
        let is_unplaced = file.is_empty() && *line == "0";
        let location = if is_unplaced { self.trace.last } else { self.locate(file, line) };
        let Some(location) = location.or(is_unplaced.then_some(Location { script: 0, line: 1 }))
        else {
            return;
        };
        match (*kind, fields) {
            ("shell", [flags, _, command]) => self.shell(location, flags, command),
            ("line", []) => self.line(location),
            ("covered", []) => drop(self.trace.marks.insert(Mark::Line(location))),
            ("branches", _) => drop(self.trace.marks.insert(Mark::Other(record.to_owned()))),
            ("input", []) => self.trace.touches_stdin = true,
            ("ran", [status, input, subject, stderr, words @ ..]) if !words.is_empty() => {
                let start = start(location, words, status.parse().ok(), stderr);
                self.ran(start, *input == "event", subject);
            }
            ("starts", words) if !words.is_empty() => self.starts(start(location, words, None, "")),
            ("stand-in", [status, words @ ..]) if !words.is_empty() => {
                let start = start(location, words, status.parse().ok(), "");
                self.add_start(Start { is_stand_in: true, ..start });
            }
            ("missing", [name]) => self.add_missing(location, name, true),
            _ => self.lookup(kind, location, fields),
        }
    }

    fn lookup(&mut self, kind: &str, location: Location, fields: &[&str]) {
        // Node.js logs its lines only at the end, so its other records say where it is.
        // The line that calls `main` and passes on its status says nothing.
        let is_entry = kind == "exit" && self.code.line(location).contains("main()");
        if self.code.script(location.script).language != Language::Shell && !is_entry {
            self.trace.last = Some(location);
        }
        match (kind, fields) {
            ("unset", [name]) => self.trace.unset.push((location, (*name).to_owned())),
            ("field", [path, sent]) => {
                self.trace.fields.push((location, (*path).to_owned(), *sent == "1"));
            }
            ("test", [how, subject, pattern, holds]) => self.add_test(Test {
                location,
                comparison: comparison(how),
                subject: Some((*subject).to_owned()),
                pattern: (*pattern).to_owned(),
                holds: *holds == "1",
            }),
            ("file", [path, access, exists]) => self.file(location, path, access, *exists == "1"),
            ("error", [class, message]) => {
                let (class, message) = ((*class).to_owned(), (*message).to_owned());
                self.trace.marks.insert(Mark::Other(format!("{class} at {location:?}")));
                self.trace.raised.push(Raised { location, class, message });
            }
            ("exit", [code]) => self.trace.exits.extend(code.parse().map(|it| (location, it))),
            ("stdin", [bytes]) => {
                self.trace.stdin_reads.push(StdinRead { location, is_empty: Some(*bytes == "0") });
            }
            _ => {}
        }
    }

    /// The place that a probe means by `file` and `line`, if it lies in the hook's own code.
    fn locate(&mut self, file: &str, line: &str) -> Option<Location> {
        let line = line.parse().ok()?;
        if matches!(file, "" | "main" | "environment") {
            return Some(Location { script: Code::COMMAND, line });
        }
        // Code in a string is put down to the line that started its interpreter.
        if file.starts_with(['<', '[']) {
            self.trace.marks.insert(Mark::Other(format!("{file}:{line}")));
            let started = self.trace.steps.iter().rev().find(|step| {
                Language::of_interpreter(&step.name).is_some_and(|it| it != Language::Shell)
            });
            return Some(started.map_or(Location { script: 0, line: 1 }, |step| step.location));
        }
        if !self.scripts.contains_key(file) {
            let index = self.code.learn(&self.real(&self.cwd.join(file)), self.disk);
            self.scripts.insert(file.to_owned(), index);
        }
        Some(Location { script: self.scripts[file]?, line })
    }

    /// Where a path that the run saw lies on the disk.
    fn real(&self, path: &Path) -> PathBuf {
        for (link, staged) in &self.setup.files {
            if let (Ok(rest), crate::lab::Staged::Link(target)) = (path.strip_prefix(link), staged)
            {
                return target.join(rest);
            }
        }
        path.components().collect()
    }

    pub(super) fn line(&mut self, location: Location) {
        self.trace.marks.insert(Mark::Line(location));
        self.trace.last = Some(location);
    }

    fn file(&mut self, location: Location, path: &str, access: &str, exists: bool) {
        let is_search = Path::new(path).parent().is_some_and(|folder| {
            folder.ends_with("bin") && !folder.starts_with(&self.setup.session.project)
        });
        if is_search {
            if !self.has_program(base_name(path)) {
                self.add_missing(location, base_name(path), false);
            }
            return;
        }
        let access = match access {
            "reads" => Access::Reads,
            "lists" => Access::Lists,
            _ => Access::Seeks,
        };
        self.trace.files.push(FileUse { location, path: path.into(), access, exists });
    }

    /// Notes a program that Python or Node.js starts, by itself or through a shell.
    fn starts(&mut self, start: Start) {
        let words = match start.words.as_slice() {
            [shell, flag, line] if shell.ends_with("sh") && flag == "-c" => {
                let command = line.rsplit("&&").next().unwrap_or(line).split(['|', ';']).next();
                super::commands::split_words(command.unwrap_or_default())
            }
            _ => start.words.clone(),
        };
        if let Some(program) = words.first() {
            if self.has_program(program) || crate::tools::is_plumbing(program) {
                self.add_start(Start { words, ..start });
            } else {
                self.add_missing(start.location, program, true);
            }
        }
    }

    pub(super) fn ended(&mut self, start: Start) {
        let is_it = |other: &&mut Start| other.status.is_none() && other.words == start.words;
        match self.trace.starts.iter_mut().rev().take(50).find(is_it) {
            Some(known) => *known = start,
            None => self.starts(start),
        }
    }

    pub(super) fn add_start(&mut self, start: Start) {
        self.trace.marks.insert(Mark::Other(base_name(&start.words[0]).to_owned()));
        self.trace.starts.push(start);
    }

    pub(super) fn add_test(&mut self, test: Test) {
        self.trace.marks.insert(Mark::Test(test.location, test.pattern.clone(), test.holds));
        self.trace.tests.push(test);
    }

    pub(super) fn add_missing(&mut self, location: Location, program: &str, is_started: bool) {
        // A hook tries these in turn until one is there. If none is, its errors say so.
        if crate::tools::is_alternative(base_name(program)) {
            return;
        }
        let known = self.trace.missing.iter_mut().find(|(_, name, _)| name == program);
        match known {
            Some((_, _, was_started)) => *was_started |= is_started,
            None => self.trace.missing.push((location, program.to_owned(), is_started)),
        }
    }

    /// Whether the run could start `program`.
    pub(super) fn has_program(&self, program: &str) -> bool {
        if program.contains('/') {
            self.exists(&self.cwd.join(program))
        } else {
            self.setup.stand_ins.contains_key(program) || self.disk.is_installed(program)
        }
    }

    /// Whether something was at `path` when the run began.
    pub(super) fn exists(&self, path: &Path) -> bool {
        let path = self.real(path);
        let (project, home) = (Path::new(&self.setup.session.project), &self.setup.session.home);
        let staged = self.setup.files.iter().map(|(staged, _)| staged.as_path());
        let mut given = staged.chain(self.setup.stand_ins.keys().map(Path::new));
        // The harness has made what its event names, such as the transcript.
        let is_named = self.setup.event.fields().values().any(|it| it.as_str() == path.to_str());
        // A hook may look a program up first, and then start it by its full path.
        let is_stand_in =
            stand_in_name(&path).is_some_and(|it| self.setup.stand_ins.contains_key(it));
        if is_named || is_stand_in || given.any(|given| project.join(given).starts_with(&path)) {
            return true;
        }
        let is_private = (path.starts_with(home) || path.starts_with("/tmp"))
            && !self
                .code
                .roots
                .iter()
                .any(|root| path.starts_with(root) || root.starts_with(&path));
        !is_private && self.disk.kind(&path).is_some()
    }

    /// Adds what only the system calls show, which is all that is known of other languages.
    fn calls(&mut self, calls: &Calls) {
        let location = self.trace.last.unwrap_or(Location { script: Code::COMMAND, line: 1 });
        for words in calls.programs.iter().filter(|words| !words.is_empty()) {
            let name = base_name(&words[0]);
            let is_known = self.trace.starts.iter().any(|it| base_name(&it.words[0]) == name);
            if self.code.mentions(name) && !is_known {
                let (words, stderr) = (words.clone(), String::new());
                self.add_start(Start { location, words, status: None, stderr, is_stand_in: false });
            }
        }
        for path in &calls.missing {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let path = self.setup.cwd.join(path);
            let is_known = self.trace.files.iter().any(|file| file.path == path);
            let is_module = Language::of_path(&path).is_some() || name == "package.json";
            if !is_known
                && !is_module
                && name.len() > 3
                && self.code.mentions(&name)
                && self.code.is_opaque()
            {
                self.file(location, &path.to_string_lossy(), "seeks", false);
            }
        }
        self.trace.is_cut |= calls.is_cut;
    }
}

fn start(location: Location, words: &[&str], status: Option<i32>, stderr: &str) -> Start {
    let words = words.iter().map(|word| (*word).to_owned()).collect();
    Start { location, words, status, stderr: stderr.to_owned(), is_stand_in: false }
}

fn comparison(name: &str) -> Comparison {
    match name {
        "equals" => Comparison::Equals,
        "starts" => Comparison::Starts,
        "ends" => Comparison::Ends,
        "regex" => Comparison::Regex,
        "glob" => Comparison::Glob,
        _ => Comparison::Contains,
    }
}
