//! Assertions on the files that a hook changed and the hosts that it tried to reach.

use std::path::PathBuf;

use globset::{GlobBuilder, GlobSet};
use run_script::{EgressAttempt, Limit};

use super::{Checked, Fault};
use crate::HookRun;
use crate::text::excerpt;

/// Only a confined run keeps these records, and a run without them passes none of these.
///
/// A pattern is a glob. For a path it is relative to the project, absolute, or starts with `~/`; a
/// `*` stays within one name, and `**` does not. For a host it may end in `:PORT`. What confinement
/// refused counts as done, and Python's `__pycache__` does not count.
impl HookRun {
    /// Checks that the hook changed a path that matches `pattern`.
    ///
    /// # Errors
    ///
    /// It changed none, or writes were not recorded.
    pub fn try_wrote(&self, pattern: &str) -> Checked<'_> {
        self.unless(
            self.writes().and_then(|seen| seen.includes(pattern)).err(),
            format!("write `{pattern}`"),
        )
    }

    /// Checks that the hook completed and changed no path that matches `pattern`.
    ///
    /// # Errors
    ///
    /// It changed one or did not complete, or writes were not recorded.
    pub fn try_no_write(&self, pattern: &str) -> Checked<'_> {
        let fault = self.writes().and_then(|seen| self.rules_out(&seen, &[pattern], true)).err();
        self.unless(fault, format!("leave `{pattern}` alone"))
    }

    /// Checks that the hook completed and that each path it changed matches one of `patterns`.
    ///
    /// # Errors
    ///
    /// It changed another or did not complete, or writes were not recorded.
    pub fn try_wrote_only(&self, patterns: &[&str]) -> Checked<'_> {
        let fault = self.writes().and_then(|seen| self.rules_out(&seen, patterns, false)).err();
        self.unless(fault, format!("write {}", nothing_but(patterns)))
    }

    /// Checks that the hook tried to reach a host that matches `pattern`.
    ///
    /// # Errors
    ///
    /// It tried none, or egress was not recorded.
    pub fn try_egress(&self, pattern: &str) -> Checked<'_> {
        self.unless(
            self.egress().and_then(|seen| seen.includes(pattern)).err(),
            format!("contact `{pattern}`"),
        )
    }

    /// Checks that the hook was started and that each host it tried matches one of `patterns`.
    ///
    /// # Errors
    ///
    /// It tried another, or tried none and did not complete; or egress was not recorded.
    pub fn try_egress_only(&self, patterns: &[&str]) -> Checked<'_> {
        let fault = self.egress().and_then(|seen| self.rules_out(&seen, patterns, false)).err();
        self.unless(fault, format!("contact {}", nothing_but(patterns)))
    }

    fn writes(&self) -> Result<Record, Fault> {
        let written = self.recorded(self.script.writes.as_deref(), "writes were")?;
        let paths = written
            .iter()
            .map(|write| &write.path)
            .chain(self.script.refused_writes.iter().flatten());
        let home = run_script::confined_home();
        let spellings = |path: &PathBuf| {
            let in_home = path.strip_prefix(&home).map(|rest| format!("~/{}", rest.display()));
            in_home.into_iter().chain([path.display().to_string()]).collect()
        };
        let items = paths.filter(|path| path.iter().all(|name| name != "__pycache__"));
        Ok(Record { verb: "wrote", items: items.map(spellings).collect(), excuses_failure: false })
    }

    fn egress(&self) -> Result<Record, Fault> {
        let attempts = self.recorded(self.script.egress.as_deref(), "egress was")?;
        let spellings = |attempt: &EgressAttempt| vec![attempt.to_string(), attempt.host.clone()];
        let excuses_failure = attempts.iter().any(|attempt| !attempt.allowed);
        Ok(Record {
            verb: "contacted",
            items: attempts.iter().map(spellings).collect(),
            excuses_failure,
        })
    }

    fn recorded<'a, T>(&self, record: Option<&'a [T]>, what: &str) -> Result<&'a [T], Fault> {
        record.ok_or_else(|| {
            self.incomplete().filter(|_| !self.ran).unwrap_or_else(|| {
                Fault::new(format!("its {what} not recorded"), "run it confined, on Linux")
            })
        })
    }

    /// Checks that `record` is whole, and has no item whose match with `patterns` is `matching`.
    fn rules_out(&self, record: &Record, patterns: &[&str], matching: bool) -> Result<(), Fault> {
        let unwanted = record.select(patterns, matching)?;
        if !unwanted.is_empty() {
            let happened = format!("it {} {}", record.verb, listed(&unwanted));
            return Err(Fault::new(happened, "keep it from that, or expect it"));
        }
        if self.script.limits_reached.contains(&Limit::Record) {
            return Err(Fault::new("it did more than is recorded", "test it on a smaller job"));
        }
        self.incomplete().filter(|_| !record.excuses_failure).map_or(Ok(()), Err)
    }
}

/// The paths or hosts of a run.
struct Record {
    verb: &'static str,
    /// Each in all the spellings that a pattern may match. The first is shown.
    items: Vec<Vec<String>>,
    /// Whether it shows a refusal that a sound hook may well fail on.
    excuses_failure: bool,
}

impl Record {
    fn select(&self, patterns: &[&str], matching: bool) -> Result<Vec<&str>, Fault> {
        let globs = patterns.iter().map(|pattern| {
            GlobBuilder::new(pattern.trim_start_matches("./")).literal_separator(true).build()
        });
        let globs =
            globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new).map_err(|error| {
                Fault::new(format!("the expectation is faulty: {error}"), "mend the pattern")
            })?;
        let selected = self
            .items
            .iter()
            .filter(|item| item.iter().any(|name| globs.is_match(name)) == matching);
        Ok(selected.map(|item| item[0].as_str()).collect())
    }

    fn includes(&self, pattern: &str) -> Result<(), Fault> {
        if !self.select(&[pattern], true)?.is_empty() {
            return Ok(());
        }
        let happened = format!("it {} {}", self.verb, listed(&self.select(&[], false)?));
        Err(Fault::new(happened, "check the pattern, and that this event triggers the hook"))
    }
}

fn listed(names: &[&str]) -> String {
    if names.is_empty() { "nothing".to_owned() } else { excerpt(&names.join(", ")) }
}

fn nothing_but(patterns: &[&str]) -> String {
    if patterns.is_empty() { listed(patterns) } else { format!("only {}", listed(patterns)) }
}
