//! Which verdicts may be kept: those that rest on the record alone, and quote no file.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use hook_check::lab::Disk;
use hook_check::{Assessment, Hook, Memo, Status, TIME_BUDGET};
use run_script::Use;
use serde_json::Value;

use super::watch::Record;

/// The programs that tell the time, the age of a folder, or something by chance.
const CLOCK_PROGRAMS: [&str; 5] = ["date", "shuf", "stat", "timeout", "uptime"];

/// How scripts ask for the same, in lower case. It takes no call that a record could show.
const CLOCK_WORDS: &str = " -nt | -ot |%(%|$seconds|--since|-mmin|-newer|ctime|date()|date.now|\
    date.today|datetime|epochrealtime|epochseconds|gmtime|import time|localtime|mtime|new date|\
    random|strftime|time import|time()|time.now";

/// How many bytes in a row show that a text is from a file.
const QUOTE_BYTES: usize = 12;

/// One hook's assessment, with what it rests on.
pub(super) struct Candidate<'a> {
    pub(super) hook: Hook<'a>,
    pub(super) assessment: &'a Assessment,
    pub(super) record: &'a Record,
    pub(super) disk: &'a dyn Disk,
}

impl Candidate<'_> {
    /// Its memo, if that may be kept.
    pub(super) fn admitted(&self) -> Option<Memo> {
        if self.record.is_incomplete || self.depends_on_speed() {
            return None;
        }
        let mut code = self.hook.command().to_owned();
        code.extend(self.hook.config.args.iter().flatten().flat_map(|argument| [" ", argument]));
        code.extend(self.record.scripts.iter().filter_map(|path| self.disk.text(path)));
        if self.reads_clock(&code) && !self.only_logs() {
            return None;
        }
        let memo = Memo::of(self.assessment);
        if self.names_secret(&code) || self.quotes_file(&memo, &code) { None } else { Some(memo) }
    }

    /// Whether a faster or a slower machine could have come to another verdict.
    fn depends_on_speed(&self) -> bool {
        let runs = &self.record.runs;
        let deadline = self.hook.config.handler.deadline(&self.hook.harness.protocol);
        let half_deadline = deadline.map_or(Duration::MAX, |deadline| deadline / 2);
        runs.iter().any(|run| run.elapsed > half_deadline)
            || runs.iter().map(|run| run.elapsed).sum::<Duration>() > TIME_BUDGET
    }

    fn reads_clock(&self, code: &str) -> bool {
        let code = code.to_lowercase();
        CLOCK_WORDS.split('|').any(|word| code.contains(word))
            || self.record.sources.iter().any(|(path, how)| {
                let path = Path::new(path);
                *how == Use::Opened
                    && CLOCK_PROGRAMS.iter().any(|name| path.ends_with(name))
                    && path.is_file()
            })
    }

    /// Whether the hook works, and has nothing to say or to refuse at any time.
    fn only_logs(&self) -> bool {
        self.assessment.hook.status == Status::Works
            && self.assessment.findings.is_empty()
            && self.record.runs.iter().all(|run| run.code == Some(0) && run.output.is_empty())
    }

    /// Whether the hook named a file that it leaves after something private.
    fn names_secret(&self, code: &str) -> bool {
        self.assessment.footprint.files().any(|(path, _)| {
            let path = path.to_string_lossy();
            self.disk.mask(&path, code) != path
        })
    }

    /// Whether `path` is a file of the project's own. The messages of a tool stand in its package.
    fn is_users(&self, path: &Path) -> bool {
        let Ok(inside) = path.strip_prefix(self.hook.project) else { return false };
        !inside.iter().any(|name| name == "node_modules" || name == "site-packages")
            && path.is_file()
    }

    /// Whether `memo` has text that the hook printed from a file other than its own `code`.
    fn quotes_file(&self, memo: &Memo, code: &str) -> bool {
        let Ok(memo) = serde_json::to_value(memo) else { return true };
        let mut said = HashSet::new();
        add_windows(&memo, &mut said);
        let printed = self.record.runs.iter().flat_map(|run| windows(&run.output));
        let mut quotes: HashSet<_> = printed.filter(|window| said.contains(window)).collect();
        for window in windows(code) {
            quotes.remove(window);
        }
        if quotes.is_empty() {
            return false;
        }
        let opened = self.record.sources.iter().filter(|(_, how)| **how == Use::Opened);
        let own = opened.map(|(path, _)| Path::new(path)).filter(|path| self.is_users(path));
        let mut texts = own.filter_map(|path| self.disk.text(path));
        texts.any(|text| windows(&text).any(|window| quotes.contains(window)))
    }
}

fn windows(text: &str) -> impl Iterator<Item = &[u8]> {
    text.as_bytes().windows(QUOTE_BYTES)
}

fn add_windows<'a>(value: &'a Value, all: &mut HashSet<&'a [u8]>) {
    match value {
        Value::String(text) => all.extend(windows(text)),
        Value::Array(items) => items.iter().for_each(|item| add_windows(item, all)),
        Value::Object(fields) => fields.values().for_each(|field| add_windows(field, all)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
