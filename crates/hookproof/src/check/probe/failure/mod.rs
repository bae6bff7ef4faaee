//! Telling a hook that is broken from one that cannot run here.

mod node;
mod paths;
mod python;
mod shell;

use std::path::{Path, PathBuf};
use std::time::Duration;

use hook_protocol::Carries;
use run_script::{Change, Exit, ScriptResult};

use super::trial::is_litter;
use crate::check::code::Code;
use crate::check::stimuli::{Act, is_phantom_variable};
use crate::pattern;
use crate::project::Hook;

/// Why a hook did not get to do its work.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::check) enum Failure {
    /// The script or program at this path does not exist.
    MissingScript(String),
    /// This file lacks its run bit.
    NotExecutable(PathBuf),
    /// A script cannot be started, for this reason and with this cure.
    BadInterpreter(String, &'static str),
    /// It is written for bash and run by another shell, which says this.
    Bashism(String),
    /// It died of this error in its own code.
    ScriptError(String),
    /// It could not open this file or directory.
    MissingFile(String),
    /// It opened this stream by its name, which a socket does not allow.
    StreamByName(String),
    /// It opened the terminal, and has none.
    NoTerminal,
    /// It was still running at its deadline.
    TimedOut(Duration),
    /// This machine or the confinement is to blame, in this way.
    Environment(String),
}

impl Failure {
    /// Whether no other event would get further.
    pub(super) fn ends_probing(&self) -> bool {
        !matches!(self, Self::MissingFile(_) | Self::StreamByName(_) | Self::NoTerminal)
    }

    /// The failure of a hook that lacks `what`, through no fault of its own.
    fn not_installed(what: impl std::fmt::Display) -> Self {
        Self::Environment(format!("it needs {what}, which is not installed here"))
    }

    fn crlf() -> Self {
        Self::BadInterpreter(
            "it has Windows line endings (CRLF)".to_owned(),
            "save it with LF endings, and add `*.sh text eol=lf` to .gitattributes",
        )
    }
}

/// What is known of a run, for finding out how it failed.
pub(super) struct Diagnosis<'a> {
    pub(super) hook: Hook<'a>,
    pub(super) code: &'a Code,
    pub(super) result: &'a ScriptResult,
    /// The root of the project as the hook saw it.
    pub(super) root: &'a Path,
    pub(super) cwd: &'a Path,
    pub(super) act: &'a Act,
}

impl Diagnosis<'_> {
    pub(super) fn failure(&self) -> Option<Failure> {
        const MAX_LINES: usize = 200;
        const MAX_LINE_BYTES: usize = 2000;
        let stderr = self.result.stderr.text();
        let lines = stderr.split_inclusive('\n').take(MAX_LINES);
        let stderr: String = lines.filter(|line| line.len() < MAX_LINE_BYTES).collect();
        let is_noisy = !self.result.exit.is_success() || !stderr.trim().is_empty();
        if let Some(obstacle) = self.obstacle(&stderr, is_noisy) {
            return Some(Failure::Environment(obstacle.to_owned()));
        }
        unopened_device(&stderr)
            .or_else(|| self.in_python(&stderr))
            .or_else(|| self.in_node(&stderr))
            .or_else(|| stderr.split('\n').find_map(|line| self.in_shell(line)))
            .or_else(|| self.caught_error(&stderr))
    }

    /// A slip in its code that the hook has caught, and told nobody of but a log.
    fn caught_error(&self, stderr: &str) -> Option<Failure> {
        let slip = pattern!(
            r"(object|module '[\w.]+') has no attribute '\w+'|name '\w+' is not defined",
            r"|object is not (callable|iterable|subscriptable)|missing \d+ required positional",
            r"|[\w.]+ is not a function|Cannot read properties of (null|undefined)",
            r"|ReferenceError: \w+ is not defined",
        );
        // On any other event it may be passing on what a linter or a test says of the project.
        let is_about_text = matches!(self.act, Act::Command { .. })
            || self.hook.row().is_some_and(|row| row.carries == Carries::Prompt);
        if !is_about_text || !self.result.exit.is_success() {
            return None;
        }
        let writes = self.result.writes.iter().flatten();
        let created = writes.filter(|write| write.change == Change::Created);
        let logs = created.filter_map(|write| str::from_utf8(write.content()?).ok());
        let mut slips = logs.chain([stderr]).filter_map(|text| slip.find(text));
        let found = slips.find(|found| !self.code.text.contains(found.as_str()))?;
        Some(Failure::ScriptError(format!("{} (an error that it catches)", found.as_str())))
    }

    /// What confinement kept the hook from doing, if that shows.
    fn obstacle(&self, stderr: &str, is_noisy: bool) -> Option<&'static str> {
        const LONGEST_WRAPPED_ERROR: usize = 4000;
        let result = self.result;
        let offline = pattern!(
            r"(?i)network (connectivity is|was) disabled|not found in the cache|ENOTCACHED",
            r"|only-if-cached|failed to (fetch|download)|could not (resolve host|find a version)",
            r"|ECONNREFUSED|connection refused",
        );
        let read_only = pattern!(
            r"(cannot (create|touch|remove)|tee:).*Permission denied|Read-only file system"
        );
        let stdout = result.stdout.text();
        let has_egress = result.egress.as_ref().is_some_and(|attempts| !attempts.is_empty());
        let matters =
            |path: &PathBuf| !is_litter(path) || stderr.contains(&*path.to_string_lossy());
        let is_refused = |path: &PathBuf| !path.starts_with("/dev") && matters(path);
        if !result.limits_reached.is_empty()
            || result.stdout.is_truncated()
            || result.stderr.is_truncated()
        {
            Some("it floods its output, the disk or the process table")
        } else if (is_noisy && has_egress)
            || offline.is_match(stderr)
            || (stdout.len() < LONGEST_WRAPPED_ERROR && offline.is_match(&stdout))
        {
            Some("it needs the network")
        } else if is_noisy && result.refused_writes.iter().flatten().any(is_refused) {
            Some("it writes where confinement does not let it")
        } else if read_only.is_match(stderr) && !stderr.contains("/dev/tty") {
            Some("it writes to a place that is read-only here")
        } else {
            None
        }
    }

    /// An interpreter that dies does not exit with the block code, so a trace beside that code is
    /// another program's, such as a test suite's.
    fn relays_output(&self) -> bool {
        self.result.exit == Exit::Code(self.hook.harness.protocol.block_exit_code)
    }

    /// A variable that only the user could set is no fault of the hook.
    fn unset(&self, variable: &str) -> Option<Failure> {
        let is_users = variable.starts_with(char::is_uppercase)
            && !variable.starts_with("CLAUDE_")
            && !is_phantom_variable(variable);
        let is_configured =
            self.hook.config.options.get("env").is_some_and(|env| env.get(variable).is_some());
        (is_users && !is_configured)
            .then(|| Failure::Environment(format!("it needs the variable {variable}")))
    }
}

fn unopened_device(stderr: &str) -> Option<Failure> {
    let cause = pattern!(r"(?i)no such device or address|ENXIO");
    let stream = pattern!(r"/dev/(std(in|out|err)|fd/[012])\b");
    if stderr.contains("/dev/tty") {
        return Some(Failure::NoTerminal);
    }
    let name = stderr.lines().filter(|line| cause.is_match(line)).find_map(|it| stream.find(it))?;
    Some(Failure::StreamByName(name.as_str().to_owned()))
}

/// The first group that takes part in a match of `finder` in `text`.
fn captured<'a>(finder: &regex_lite::Regex, text: &'a str) -> Option<&'a str> {
    Some(finder.captures(text)?.iter().skip(1).flatten().next()?.as_str())
}
